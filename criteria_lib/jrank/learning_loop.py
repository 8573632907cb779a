"""The compiled inner loop of the perceptron."""

import numpy as np
from numba import njit

from ..arrays import Array


@njit(cache=True, fastmath=True, inline="always")
def _column_dot(similar: Array, spread: Array, item: int) -> float:
    """Four running sums let the scattered loads overlap."""
    a = b = c = d = 0.0
    whole, column = len(similar) // 4 * 4, np.uint64(item)
    for start in range(0, whole, 4):
        k = np.uint64(start)
        a += similar[k] * spread[k, column]
        b += similar[k + np.uint64(1)] * spread[k + np.uint64(1), column]
        c += similar[k + np.uint64(2)] * spread[k + np.uint64(2), column]
        d += similar[k + np.uint64(3)] * spread[k + np.uint64(3), column]
    for other in range(whole, len(similar)):
        a += similar[other] * spread[other, column]
    return a + b + c + d


@njit(cache=True, fastmath=True)
def take_steps(
    examples: Array,
    order: Array,
    user_kernel: Array,
    item_kernel: Array,
    margin: float,
    tie: float,
    clock: int,
    spread: Array,
    thresholds: Array,
    threshold_lag: Array,
) -> Array:
    """Learn from `examples[order]`, each a user, an item and a level. A negative margin means Algorithm 1.

    `spread` is alpha × the item kernel, so a score is one pass over the users and an update one over the items. Gives
    each example's change of alpha and its lag. A lag adds up each change times its step, which is all averaging needs.
    """
    apart, changes = len(thresholds) > 1, np.zeros((len(examples), 2))
    for step in range(len(order)):
        example = order[step]
        user, item, level = examples[example, 0], examples[example, 1], examples[example, 2]
        own = user if apart else 0
        score = user_kernel[user, user] * spread[user, item] if apart else _column_dot(user_kernel[user], spread, item)
        change, stopped = 0.0, False
        for cut in range(thresholds.shape[1]):
            side, gap = 2.0 * (level > cut) - 1, score - thresholds[own, cut]
            stopped |= gap < -tie  # Equation 1 predicts the first level whose threshold lies above the score
            wrong = stopped == (side > 0) if margin < 0 else side * gap < margin - tie
            push = side * wrong
            change += push
            thresholds[own, cut] -= push
            threshold_lag[own, cut] -= push * (clock + step)
        if change:
            changes[example, 0] += change
            changes[example, 1] += change * (clock + step)
            row, alike = spread[user], item_kernel[item]
            for other in range(len(row)):
                row[other] += change * alike[other]
    return changes
