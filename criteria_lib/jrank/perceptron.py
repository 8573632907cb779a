"""The ordinal perceptron: Equation 1, the two update rules, and the loop over Equation 6.

Levels count from 0, and `thresholds` (levels − 1,) has θₛ between the levels s and s + 1. Each rule moves the
thresholds in place, and returns the change to that rating's α.
"""

import numpy as np

from ..arrays import Array
from ..compiling import compiled

TIE = 1e-9  # a score this near a threshold or a margin is on it, so that rounding never decides a step


def cut(scores: Array, thresholds: Array) -> Array:
    """Equation 1: the first level whose threshold lies above the score.

    `scores` is (pairs,). `thresholds` is (levels − 1,), or (pairs, levels − 1) to give each pair its own.
    """
    reached = scores[:, None] >= thresholds - TIE
    return np.logical_and.accumulate(reached, axis=1).sum(axis=1)


@compiled
def algorithm_1(score: float, level: int, thresholds: Array) -> float:
    """Lines 6 to 13 of Algorithm 1: learn from a mistake, by its size."""
    predicted = 0
    while predicted < len(thresholds) and score >= thresholds[predicted] - TIE:  # Equation 1
        predicted += 1
    if predicted > level:
        thresholds[level:predicted] += 1
    elif predicted < level:
        thresholds[predicted:level] -= 1
    return float(level - predicted)


@compiled
def margin_rule(score: float, level: int, thresholds: Array, margin: float) -> float:
    """Learn from each threshold that the score does not clear by the margin γ.

    Section 3.2 says only when to update: if the score is within γ of a threshold of its level, or beyond it. The step
    is our reading, and is Algorithm 1's, taken one threshold at a time.

    With yₛ = +1 if the rating lies above θₛ, and −1 if not:  where yₛ(F − θₛ) < γ,  α += yₛ  and  θₛ −= yₛ
    """
    change = 0.0
    for s in range(len(thresholds)):
        side = 1.0 if level > s else -1.0
        too_close = side * (score - thresholds[s]) < margin - TIE
        step = side if too_close else 0.0
        change += step
        thresholds[s] -= step
    return change


@compiled
def take_steps(
    steps: Array,
    user_kernel: Array,
    item_kernel: Array,
    margin: float | None,
    item_sums: Array,
    thresholds: Array,
    timed_moves: Array,
) -> Array:
    """Algorithm 1's loop. `steps` (steps, 4) has a user, an item, a level and the time. Gives each one's change of α.

    The joint kernel of Equation 5 is never built. With `item_sums` = α K_items (users, items), Equation 6 is

        F(u, x) = Σ α(u′, x′) K_users(u, u′) K_items(x, x′) = Σ K_users(u, u′) item_sums(u′, x)

    so a step takes O(users + items). The last three arrays are updated in place. `timed_moves` adds up each move of a
    threshold times its time, which only the averaged perceptron needs.
    """
    changes = np.zeros(len(steps))
    before = np.empty_like(thresholds)
    for step in range(len(steps)):
        user, item, level, time = steps[step]
        score = 0.0
        for other in range(len(user_kernel)):
            score += user_kernel[user, other] * item_sums[other, item]

        before[:] = thresholds
        change = (
            algorithm_1(score, level, thresholds) if margin is None else margin_rule(score, level, thresholds, margin)
        )
        for s in range(len(thresholds)):
            timed_moves[s] += (thresholds[s] - before[s]) * time

        if change != 0:
            changes[step] = change
            for other in range(len(item_kernel)):
                item_sums[user, other] += change * item_kernel[item, other]
    return changes
