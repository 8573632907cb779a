"""JRank against two plain NumPy versions, since no library offers it. All three must reach the same alphas."""

from functools import partial

import numpy as np

import criteria_lib as cl
from criteria_lib.arrays import Array
from criteria_lib.experiments.part2.ablations import TABLE_1, TABLE_2
from criteria_lib.experiments.part2.rankers import ALL
from criteria_lib.experiments.part2.split import Sizes, Split
from criteria_lib.jrank.perceptron import TIE, cut, take_steps
from criteria_lib.jrank.rating_table import RatingTable, indices_among
from criteria_lib.jrank.training import Training

from .timing import megabytes, seconds, show


def five_epochs(training: Training) -> tuple[Array, Array]:
    """Each example's user and item, as rows of the kernels, and its level; and the order of the steps."""
    table = training.table.keeping(training.table.trained)
    user = indices_among(training.users.learned, len(table.users))[table.user]
    item = indices_among(training.items.learned, len(table.items))[table.item]
    rng = np.random.default_rng(0)
    return np.column_stack([user, item, table.level]), np.concatenate([rng.permutation(len(user)) for _ in range(5)])


def plain_fit(
    examples: Array, order: Array, users: Array, items: Array, gram: bool, apart: bool = False
) -> tuple[Array, Array]:
    """Equation 6 as printed, or with every pair's likeness to every other worked out first."""
    user, item, level = examples.T
    joint = users[np.ix_(user, user)] * items[np.ix_(item, item)] if gram else None
    alpha = np.zeros(len(user))
    thresholds = np.zeros((len(users) if apart else 1, 4))
    sides = np.where(level[:, None] > np.arange(4), 1.0, -1.0)
    for row in order:
        likeness = users[user[row]][user] * items[item[row]][item] if joint is None else joint[row]
        own = thresholds[user[row] if apart else 0]
        pushes = sides[row] * (sides[row] * (likeness @ alpha - own) < 1 - TIE)
        alpha[row] += pushes.sum()
        own -= pushes
    return alpha, thresholds


def plain_trial(split: Split, gram: bool) -> None:
    """It borrows our kernels and measures, and scores with matrix products."""
    training = split.training
    examples, order = five_epochs(training)
    user = indices_among(training.users.asked, len(split.table.users))[split.held_out.user]
    item = indices_among(training.items.asked, len(split.table.items))[split.held_out.item]
    for ranker in TABLE_1 + TABLE_2:
        users, _ = training.users.kernel(ranker.user_kernels)
        items, cross = training.items.kernel(ranker.item_kernels)
        apart = ranker.method == "PRank"
        if apart:
            users = np.diag(users.diagonal())
        alpha, thresholds = plain_fit(examples, order, users, items, gram, apart)
        table = np.zeros((len(users), len(items)))
        table[examples[:, 0], examples[:, 1]] = alpha
        scores = (users @ table @ cross)[user, item]
        split.score(scores, cut(scores, thresholds[user] if apart else thresholds))


def compare(table: RatingTable, seed: int) -> dict[str, float]:
    def fresh() -> Split:
        return Split(table, Sizes.for_table(table), seed)

    def our_trial() -> None:
        split = fresh()
        for ranker in TABLE_1 + TABLE_2:
            split.score(*split.predict(ranker))

    training = fresh().training
    examples, order = five_epochs(training)
    users, _ = training.users.kernel(ALL)
    items, _ = training.items.kernel(ALL)

    def our_loop() -> Array:
        steps = np.column_stack([examples[order], np.arange(len(order))])
        changes = take_steps(steps, users, items, 1.0, np.zeros((len(users), len(items))), np.zeros(4), np.zeros(4))
        return np.bincount(order, changes)

    ours = our_loop()
    assert all((plain_fit(examples, order, users, items, gram)[0] == ours).all() for gram in (False, True))
    fit = seconds(our_loop)
    printed, gram = (seconds(partial(plain_fit, examples, order, users, items, gram)) for gram in (False, True))
    trial = seconds(our_trial, 2)
    return {
        "ratings": len(examples),
        "the learning loop, ms": 1000 * fit,
        "as printed / ours": printed / fit,
        "Gram matrix / ours": gram / fit,
        "a trial of Tables 1 and 2, s": trial,
        "faster plain trial / ours": seconds(lambda: plain_trial(fresh(), gram < printed)) / trial,
    }


if __name__ == "__main__":
    films = RatingTable.from_ratings(cl.load_dataset("ml-100k"))
    show("Three splits of MovieLens", {seed: compare(films, seed) for seed in range(3)})
    many = cl.load_dataset("ml-1m").frame
    fits = {kind.__name__: partial(kind().fit, many, many["overall"]) for kind in (cl.JRank, cl.PRank)}
    show("A fit to MovieLens 1M", {name: {"s": seconds(fit), "MB": megabytes(fit)} for name, fit in fits.items()})
