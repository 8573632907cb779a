"""The Pearson method's sums, compiled. They visit only the ratings that exist.

Deviations d are ratings less their rater's mean. The neighbours' are listed item by item: those of item x are at the
places `starts[x]` to `starts[x + 1]` of `raters` and `theirs`.
"""

import numpy as np

from ..arrays import Array
from ..compiling import compiled

ROUNDING = 1e-9  # a smaller sum of squares, or of weights, is zero


@compiled
def correlations(
    items: Array, ours: Array, starts: Array, raters: Array, theirs: Array, users: int
) -> tuple[Array, Array]:
    """For one user, with the deviations `ours` on `items`: w(u, v), and v's mean deviation on those items. (users,)"""
    sums = np.zeros((users, 6))
    for item, a in zip(items, ours):  # noqa: B905
        for place in range(starts[item], starts[item + 1]):
            b = theirs[place]
            own = sums[raters[place]]
            own[0] += 1
            own[1] += a
            own[2] += b
            own[3] += a * a
            own[4] += b * b
            own[5] += a * b
    weights = np.zeros(users)
    shared_means = np.zeros(users)
    for rater in range(users):
        count, sum_a, sum_b, sum_aa, sum_bb, sum_ab = sums[rater]
        if count < 2:
            continue
        squares_a = sum_aa - sum_a**2 / count
        squares_b = sum_bb - sum_b**2 / count
        if squares_a > ROUNDING and squares_b > ROUNDING:
            weights[rater] = (sum_ab - sum_a * sum_b / count) / np.sqrt(squares_a * squares_b)
            shared_means[rater] = sum_b / count
    return weights, shared_means


@compiled
def votes(items: Array, weights: Array, offsets: Array, starts: Array, raters: Array, theirs: Array) -> Array:
    """Σᵥ w(v) (d(v, x) − offset(v)) / Σᵥ |w(v)| for each of `items`; 0 where no neighbour has a say."""
    result = np.zeros(len(items))
    for number, item in enumerate(items):
        total = 0.0
        total_weight = 0.0
        for place in range(starts[item], starts[item + 1]):
            rater = raters[place]
            total += weights[rater] * (theirs[place] - offsets[rater])
            total_weight += abs(weights[rater])
        if total_weight > ROUNDING:
            result[number] = total / total_weight
    return result
