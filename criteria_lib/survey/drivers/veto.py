"""A veto: at one criterion's poor levels, the overall rating is low whatever something else is.

If that is another criterion, the pair is of the kind "one vetoes the other". If it is all the others together, the
criterion is a deal-breaker.
"""

import numpy as np

from ...arrays import Array

CLIFF = 2  # a veto's step is over this many times the mean of its criterion's other steps
LOW = 0.35  # of the overall scale's range: a veto holds the rating below this
WORTHLESS = 0.35  # and what is vetoed keeps less than this share of its worth
NOTHING = 0.02  # of that range: so small a worth is none, whatever it is elsewhere


def vetoes(curve: Array, ratings: Array, counts: Array) -> bool:
    """Whether the criterion's `curve` has a cliff, below which the `ratings` are low and flat.

    The curve runs from its poor levels to its good ones. `ratings`, on 0 to 1, and `counts` have a row for each of
    those, and a column for each level of what may be vetoed.
    """
    steps = np.diff(curve)
    if not steps.max() > CLIFF * max((steps.sum() - steps.max()) / max(len(steps) - 1, 1), 0):
        return False
    large = np.flatnonzero(steps > steps.max() / 2)  # a cliff inside a level shows as two steps
    below = slice(large[0] + 1)
    above = slice(large[-1] + 1, None)
    rating = np.nansum(counts[below] * ratings[below]) / counts[below].sum()
    worth_left, worth = (abs(slope(ratings[side], counts[side])) for side in (below, above))
    return bool(rating < LOW and worth_left < max(WORTHLESS * worth, NOTHING))


def slope(values: Array, counts: Array) -> float:
    """Of the lines along each row, which share it, weighted by the counts."""
    steps = np.arange(counts.shape[1])
    centred = steps - (counts @ steps / counts.sum(axis=1))[:, None]
    return np.nansum(counts * centred * values) / np.sum(counts * centred**2)
