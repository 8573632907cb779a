"""The compiled inner loop of the perceptron."""

import numpy as np
from numba import njit

from ..data.checks import Array


@njit(cache=True, fastmath=True)
def take_steps(
    examples: Array,
    order: Array,
    user_kernel: Array,
    item_kernel: Array,
    margin: float,
    tie: float,
    clock: int,
    alpha: Array,
    spread: Array,
    thresholds: Array,
    alpha_lag: Array,
    threshold_lag: Array,
) -> None:
    """Learn from `examples[order]`, each a user, an item and a level. A negative margin means Algorithm 1.

    `spread` is alpha × the item kernel, so a score is one pass over the users and an update one over the items.
    The lags add up each change times the step that made it, which is all that averaging needs.
    """
    apart = len(thresholds) > 1
    for step in range(len(order)):
        user, item, level = examples[order[step]]
        own, column = user if apart else 0, np.uint64(item)
        score = user_kernel[user, user] * spread[user, item] if apart else 0.0
        similar = user_kernel[user]
        for other in range(0 if apart else len(similar)):
            score += similar[other] * spread[other, column]
        change, stopped = 0.0, False
        for cut in range(thresholds.shape[1]):
            side, gap = 1.0 if level > cut else -1.0, score - thresholds[own, cut]
            stopped |= gap < -tie  # Equation 1 predicts the first level whose threshold lies above the score
            wrong = stopped == (side > 0) if margin < 0 else side * gap < margin - tie
            push = side * wrong
            change += push
            thresholds[own, cut] -= push
            threshold_lag[own, cut] -= push * (clock + step)
        if change:
            alpha[user, item] += change
            alpha_lag[user, item] += change * (clock + step)
            row, alike = spread[user], item_kernel[item]
            for other in range(len(row)):
                row[other] += change * alike[other]
