"""A veto: at one criterion's poor levels, the overall rating is low whatever something else is.

If that is another criterion, the pair is of the kind "one vetoes the other". If it is all the others together, the
criterion is a deal-breaker.
"""

import numpy as np

from ...arrays import Array

LOW = 0.35  # of the overall scale's range: a veto holds the rating below this
WORTHLESS = 0.35  # and what is vetoed keeps less than this share of its worth
NOTHING = 0.02  # of that range: so small a worth is none, whatever it is elsewhere


def vetoes(curve: Array, ratings: Array, counts: Array) -> bool:
    """Whether the `ratings` are low and flat at the levels before the criterion's `curve` has risen.

    The curve runs from its poor levels to its good ones. `ratings`, on 0 to 1, and `counts` have a row for each of
    those, and a column for each level of what may be vetoed.
    """
    steps = np.diff(curve)
    risen = np.flatnonzero(steps >= steps.max() - abs(steps.max()) / 2)[-1] + 1  # the first level past its steep part
    low_so_far = np.nansum(counts * (ratings - LOW), axis=1).cumsum()[:risen] < 0
    if not low_so_far.any():
        return False
    below = slice(np.flatnonzero(low_so_far)[-1] + 1)
    worth_left, worth = (abs(slope(ratings[side], counts[side])) for side in (below, slice(risen, None)))
    return bool(worth_left < max(WORTHLESS * worth, NOTHING))


def slope(values: Array, counts: Array) -> float:
    """Of the lines along each row, which share it, weighted by the counts."""
    steps = np.arange(counts.shape[1])
    centred = steps - (counts @ steps / counts.sum(axis=1))[:, None]
    return np.nansum(counts * centred * values) / np.sum(counts * centred**2)
