"""Raters, items and segments differ in mood, and a criterion that merely rises with that mood looks like a driver.

So a criterion is judged by what it does within the groups. A *grouping* is an array that numbers each row's group.
"""

from collections.abc import Collection, Mapping

import numpy as np
from scipy.sparse import csc_array

from ...arrays import Array

HARDLY = 0.05  # of its variance: a column that keeps less within the groups cannot be judged there
MOST_SWEEPS = 50
SETTLED = 1e-6  # of the columns' variance: a sweep that takes out less is the last


def rows_of_each(group: Array) -> list[Array]:
    return np.split(group.argsort(kind="stable"), np.bincount(group).cumsum()[:-1])


def pooled(group: Array, large: Array) -> Array:
    """The grouping, with all groups that are not `large` as one, number 0.

    A row that is alone in its group has nothing to be compared with there, and would otherwise count for nothing.
    """
    return np.where(large[group], group + 1, 0)


def totals(group: Array, columns: Array, weights: Array) -> Array:
    """(rows, columns): for each row, the weighted sums over its group."""
    return (csc_array((weights, group, np.arange(len(group) + 1))) @ columns)[group]


def within_groups(columns: Array, groupings: Collection[Array], weights: Array) -> Array:
    """What a fixed effect for every group of every grouping leaves of `columns`, by least squares.

    The method is alternating projections: take out each grouping's means in turn, until nothing changes.
    """
    left = columns - weights @ columns / weights.sum()
    shares = [weights / np.bincount(group, weights)[group] for group in groupings]
    for _ in range(MOST_SWEEPS):
        for group, share in zip(groupings, shares, strict=True):
            means = totals(group, left, share)
            left -= means
        if len(groupings) < 2 or np.vdot(means, means) <= SETTLED * np.vdot(left, left):
            break
    return left


def hardly_varies(column: Array, groupings: Collection[Array], weights: Array) -> bool:
    """Whether its answers vary between the groups, and hardly within them."""
    given = ~np.isnan(column)
    if not given.any():
        return False
    inside, whole = (
        weights[given] @ within_groups(column[given], [group[given] for group in own], weights[given]) ** 2
        for own in (groupings, [])
    )
    return inside < HARDLY * whole - 1e-9


def widening(groupings: Mapping[str, Array], rows: int) -> float:
    """√(rows / (rows − groups)). Each group's mean takes a row's worth of noise out of what `within_groups` leaves.

    Users do not count: the jackknife leaves each out whole, and so sees all of their noise.
    """
    groups = sum(len(np.unique(group)) - 1 for name, group in groupings.items() if name != "user")
    return np.sqrt(rows / max(rows - groups, 1))
