"""The perceptron's steps, compiled. The joint kernel is never built.

Equation 6 is F(u, x) = Σ α(u′, x′) K_users(u, u′) K_items(x, x′). The loop keeps `spread` = α × K_items, (users,
items), so that a score is one pass over the users, and an update one pass over the items.
"""

import numpy as np
from numba import njit

from ..arrays import Array
from .update_rules import algorithm_1, inlined, margin_rule


@njit(cache=True, fastmath=True)
def take_steps(
    examples: Array,
    order: Array,
    user_kernel: Array,
    item_kernel: Array,
    margin: float | None,
    apart: bool,
    first_step: int,
    spread: Array,
    thresholds: Array,
    threshold_lags: Array,
) -> tuple[Array, Array]:
    """Learn from `examples[order]`, and give each example's change of α and its lag, both (examples,).

    `examples` is (examples, 3): user, item and level. `thresholds` is (1, levels − 1), or if the users learn `apart`,
    (users, levels − 1). The last three arrays are updated in place. A lag is Σ change × its step's number, from which
    the mean over all steps follows.
    """
    changes = np.zeros(len(examples))
    lags = np.zeros(len(examples))
    own = np.empty(thresholds.shape[1])
    for step in range(len(order)):
        example = order[step]
        user = examples[example, 0]
        item = examples[example, 1]
        level = examples[example, 2]
        if apart:
            owner = user
            score = user_kernel[user, user] * spread[user, item]
        else:
            owner = 0
            score = _column_dot(user_kernel, user, spread, item)

        for s in range(len(own)):
            own[s] = thresholds[owner, s]
        change = algorithm_1(score, level, own) if margin is None else margin_rule(score, level, own, margin)
        for s in range(len(own)):
            threshold_lags[owner, s] += (own[s] - thresholds[owner, s]) * (first_step + step)
            thresholds[owner, s] = own[s]

        if change != 0:
            changes[example] += change
            lags[example] += change * (first_step + step)
            spread_row = spread[user]
            likeness = item_kernel[item]
            for other in range(len(spread_row)):
                spread_row[other] += change * likeness[other]
    return changes, lags


@inlined
def _column_dot(user_kernel: Array, user: int, spread: Array, item: int) -> float:
    """Σᵥ K_users(user, v) × spread(v, item). Four running sums let the scattered loads overlap."""
    likeness = user_kernel[user]
    column = np.uint64(item)  # unsigned places spare a check for negatives
    in_fours = len(likeness) // 4 * 4
    a = b = c = d = 0.0
    for start in range(0, in_fours, 4):
        v = np.uint64(start)
        a += likeness[v] * spread[v, column]
        b += likeness[v + np.uint64(1)] * spread[v + np.uint64(1), column]
        c += likeness[v + np.uint64(2)] * spread[v + np.uint64(2), column]
        d += likeness[v + np.uint64(3)] * spread[v + np.uint64(3), column]
    for rest in range(in_fours, len(likeness)):
        a += likeness[rest] * spread[rest, column]
    return a + b + c + d
