"""The perceptron's steps, compiled. The joint kernel is never built.

Equation 6 is F(u, x) = Σ α(u′, x′) K_users(u, u′) K_items(x, x′). The loop keeps `spread` = K_users × α, (users,
items), so that a score is one row of `spread` times one row of K_items.

A change of α touches a whole column of `spread`, which lies scattered over memory. So changes are only noted down, and
a row takes in those that it has missed just before it is read. Users and items may swap roles here.

PRank's users share nothing. Its `spread` is α × K_items, which holds the scores themselves.
"""

import numpy as np

from ..arrays import Array
from ..compiling import compiled, inlined
from .update_rules import algorithm_1, margin_rule

NOTE = np.dtype([("user", np.uint32), ("item", np.uint32), ("change", np.float64)])  # unsigned places need no check


@compiled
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

    `examples` is (examples, 3): user, item and level. `thresholds` is (1, levels − 1). If the users learn `apart`, it
    is (users, levels − 1), and `user_kernel` is only the diagonal, (users, 1). The last three arrays are updated in
    place. A lag is Σ change × its step's number, from which the mean over all steps follows.
    """
    changes = np.zeros(len(examples))
    lags = np.zeros(len(examples))
    own = np.empty(thresholds.shape[1])
    notes = np.empty(len(order), NOTE)
    noted = 0
    taken_in = np.zeros(len(spread), np.int64)  # how many of the notes each row has seen
    for step in range(len(order)):
        example = order[step]
        user = examples[example, 0]
        item = examples[example, 1]
        level = examples[example, 2]
        if apart:
            owner = user
            score = user_kernel[user, 0] * spread[user, item]
        else:
            owner = 0
            _take_in(notes[taken_in[user] : noted], user_kernel[user], spread[user])
            taken_in[user] = noted
            score = _dot(spread[user], item_kernel[item])

        for s in range(len(own)):
            own[s] = thresholds[owner, s]
        change = algorithm_1(score, level, own) if margin is None else margin_rule(score, level, own, margin)
        for s in range(len(own)):
            threshold_lags[owner, s] += (own[s] - thresholds[owner, s]) * (first_step + step)
            thresholds[owner, s] = own[s]

        if change != 0:
            changes[example] += change
            lags[example] += change * (first_step + step)
            if apart:
                _add(change, item_kernel[item], spread[user])
            else:
                notes[noted].user = user
                notes[noted].item = item
                notes[noted].change = change
                noted += 1
    for user in range(len(spread)):
        _take_in(notes[taken_in[user] : noted], user_kernel[user], spread[user])
    return changes, lags


@inlined
def _take_in(notes: Array, likeness: Array, spread_row: Array) -> None:
    for place in range(len(notes)):
        note = notes[place]
        spread_row[note.item] += note.change * likeness[note.user]


@inlined
def _add(change: float, likeness: Array, spread_row: Array) -> None:
    for place in range(len(spread_row)):
        spread_row[place] += change * likeness[place]


@inlined
def _dot(a: Array, b: Array) -> float:
    total = 0.0
    for place in range(len(a)):
        total += a[place] * b[place]
    return total
