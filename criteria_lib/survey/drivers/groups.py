"""Raters, items and segments differ in mood, and a criterion that merely rises with that mood looks like a driver.

So a criterion is judged by what it does within the groups. A *grouping* is an array that numbers each row's group.
"""

from collections.abc import Iterable, Mapping

import numpy as np
from scipy.sparse import csr_array

from ...arrays import Array

HARDLY = 0.05  # of its variance: a column that keeps less within the groups cannot be judged there
MOST_SWEEPS = 50
SETTLED = 1e-5  # of the columns' variance: a sweep that takes out less is the last


def rows_of_each(group: Array) -> list[Array]:
    return np.split(group.argsort(kind="stable"), np.bincount(group).cumsum()[:-1])


def pooled(group: Array, large: Array) -> Array:
    """The grouping, with all groups that are not `large` as one, number 0.

    A row that is alone in its group has nothing to be compared with there, and would otherwise count for nothing.
    """
    return np.where(large[group], group + 1, 0)


def totals(group: Array, columns: Array) -> Array:
    """(rows, columns): for each row, the sums over its group."""
    return (csr_array((np.ones(len(group)), (group, np.arange(len(group))))) @ columns)[group]


def within_groups(columns: Array, groupings: Iterable[Array], weights: Array) -> Array:
    """What a fixed effect for every group of every grouping leaves of `columns`, by least squares. A NaN becomes 0.

    The method is alternating projections: take out each grouping's means in turn, until nothing changes.
    """
    weight = weights[:, None] * ~np.isnan(columns)
    left = np.nan_to_num(columns - np.nansum(weight * columns, axis=0) / weight.sum(axis=0))
    shares = [(group, weight / np.maximum(totals(group, weight), 1e-300)) for group in groupings]
    variance = whole = np.sum(weight * left**2)
    for _ in range(MOST_SWEEPS):
        for group, share in shares:
            left -= totals(group, share * left)
        before = variance
        variance = np.sum(weight * left**2)
        if len(shares) < 2 or before - variance <= SETTLED * whole:
            break
    return np.where(weight > 0, left, 0)


def hardly_vary(columns: Array, groupings: Iterable[Array], weights: Array) -> Array:
    """Marks the columns that vary between the groups, and hardly within them."""
    inside, whole = (weights @ within_groups(columns, own, weights) ** 2 for own in (groupings, []))
    return inside < HARDLY * whole - 1e-9


def widening(groupings: Mapping[str, Array], rows: int) -> float:
    """√(rows / (rows − groups)). Each group's mean takes a row's worth of noise out of what `within_groups` leaves.

    Users do not count: the jackknife leaves each out whole, and so sees all of their noise.
    """
    groups = sum(len(np.unique(group)) - 1 for name, group in groupings.items() if name != "user")
    return np.sqrt(rows / max(rows - groups, 1))
