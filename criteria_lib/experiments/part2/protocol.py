"""The paper's experiments, and the cold-start ones that it leaves as a hope."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ...jrank.kernels import PAPER_KERNELS
from ...jrank.rating_table import Table
from ...ratings.ratings import Ratings
from ...recommender.joint_ridge import RIDGE_KERNELS, JointRidge
from ..trials import run_trials
from .split import ALL, Ranker, Sizes, Split

SUMS = ["+".join(names) for size in range(1, 5) for names in combinations(PAPER_KERNELS, size)]
LEARNERS = ("PRank", "JRank")
COLLABORATIVE = "identity+correlation+quadratic"
TABLE_1 = [Ranker(method, kernels, "correlation") for kernels in SUMS for method in LEARNERS]
TABLE_2 = [Ranker(method, "correlation", kernels) for kernels in SUMS for method in LEARNERS]
TABLE_3 = [
    Ranker("JRank", COLLABORATIVE, "correlation+quadratic", epochs=10),
    Ranker("JRank", COLLABORATIVE, COLLABORATIVE, epochs=10),
    Ranker("JRank", ALL, ALL, epochs=10),
    Ranker("Pearson"),
]
COLD_KERNELS = {
    "attributes only": ("attribute",),
    "ratings only": ("correlation", "quadratic", "quality", "co-rating"),
    "attributes and ratings": RIDGE_KERNELS,
}
Rows = list[dict[str, Any]]


def compare_rankers(
    ratings: Ratings,
    trials: int = 100,
    seed: int = 0,
    n_jobs: int = -1,
    *,
    rankers: Sequence[Ranker] = TABLE_3,
    training_users: int | None = None,
    training_items: int | None = None,
    input_users: int | None = None,
    test_items: int | None = None,
    new_items: bool = False,
    progress: bool = True,
) -> pd.DataFrame:
    """Test errors in long form: trial, method, user_kernels, item_kernels, mae, zero_one, rank_utility.

    By default this is the paper's Table 3: 100 training users and 1,000 training items, or fewer in a small table.
    `new_items` hides every rating of the test items. `attrs["repeats"]` counts the repeated pairs set aside.
    """
    table = Table.from_ratings(ratings)
    given = {"training_users": training_users, "training_items": training_items}
    sizes = replace(Sizes.for_table(table, 1000), input_users=input_users, test_items=test_items, new_items=new_items)
    sizes = replace(sizes, **{name: size for name, size in given.items() if size is not None})  # type: ignore[arg-type]
    return _long_form(
        lambda draw: score_rankers(Split(table, sizes, draw), rankers), ratings, table, trials, seed, n_jobs, progress
    )


def score_rankers(split: Split, rankers: Sequence[Ranker]) -> Rows:
    return [ranker.describe() | split.score(*split.predict(ranker)) for ranker in rankers]


def ablations(
    ratings: Ratings, trials: int = 100, seed: int = 0, n_jobs: int = -1, *, progress: bool = True
) -> dict[str, pd.DataFrame]:
    """The trials behind "table 1" to "table 3" and "figure 1" to "figure 4". A figure's x values are in `size`."""
    table = Table.from_ratings(ratings)
    rows = _long_form(partial(_ablation_trial, table), ratings, table, trials, seed, n_jobs, progress)
    parts = rows.groupby("experiment", sort=False)
    return {
        name: part.drop(columns="experiment").dropna(axis=1, how="all").reset_index(drop=True) for name, part in parts
    }


def _ablation_trial(table: Table, seed: int) -> Rows:
    usual, rows = Sizes.for_table(table), Rows()
    others, split = len(table.users) - usual.training_users, Split(table, usual, seed)

    def run(experiment: str, split: Split, rankers: list[Ranker], size: int | None = None) -> None:
        rows.extend({"experiment": experiment, "size": size} | row for row in score_rankers(split, rankers))

    def steps(most: int, shares: Sequence[float]) -> list[int]:
        return sorted({max(1, round(most * share)) for share in shares})

    three = [Ranker("JRank"), Ranker("PRank"), Ranker("Pearson")]
    run("table 1", split, TABLE_1)
    run("table 2", split, TABLE_2)
    run("table 3", Split(table, Sizes.for_table(table, 1000), seed), TABLE_3)
    for epochs in (1, 2, 3, 5, 7, 10):
        run("figure 1", split, [replace(ranker, epochs=epochs) for ranker in three], epochs)
    for size in steps(others, (0.06, 0.15, 0.4, 1)):
        drawn = split if size == others else Split(table, replace(usual, input_users=size), seed)
        run("figure 2", drawn, [Ranker(), Ranker("JRank", COLLABORATIVE, COLLABORATIVE), Ranker("Pearson")], size)
    for size in steps(usual.training_users, (0.1, 0.5, 1, 2)):
        sizes = replace(usual, training_users=size, input_users=others - usual.training_users)
        run("figure 3", Split(table, sizes, seed), three, size)
    for size in steps(usual.training_items, (0.125, 0.25, 0.5, 1)):
        sizes = replace(usual, training_items=size, test_items=len(table.items) - usual.training_items)
        run("figure 4", split if size == usual.training_items else Split(table, sizes, seed), three, size)
    return rows


def improvements(
    ratings: Ratings, trials: int = 20, seed: int = 0, n_jobs: int = -1, *, progress: bool = True
) -> pd.DataFrame:
    """From the paper's JRank to the recommender, one change at a time, on the same splits."""
    table, quality = Table.from_ratings(ratings), f"{ALL}+quality"
    perceptrons = {
        "Pearson": Ranker("Pearson"),
        "JRank": Ranker(),
        "+ averaging": Ranker(average=True),
        "+ quality kernel": Ranker(item_kernels=quality, average=True),
    }

    def trial(draw: int) -> Rows:
        split = Split(table, Sizes.for_table(table), draw)
        predictions = {name: split.predict(ranker) for name, ranker in perceptrons.items()}
        for name, kernels in ("+ ridge", RIDGE_KERNELS[:-1]), ("+ co-rating kernels", RIDGE_KERNELS):
            scores, levels = JointRidge(table, split.visible, kernels, draw).predict(split.test, split.train)
            predictions[name] = scores, table.nearest_level(scores)
        predictions["+ read-out"] = scores, levels
        return [{"method": name} | split.score(*predicted) for name, predicted in predictions.items()]

    return _long_form(trial, ratings, table, trials, seed, n_jobs, progress)


def cold_start(
    ratings: Ratings,
    trials: int = 20,
    seed: int = 0,
    n_jobs: int = -1,
    *,
    known: Sequence[int] = (0, 1, 3, 5, 10),
    kernels: Mapping[str, Sequence[str]] = COLD_KERNELS,
    progress: bool = True,
) -> pd.DataFrame:
    """The recommender's errors for new users, in long form: trial, method, size, and the three measures.

    The model is fitted on the input users alone. Each training user then arrives with `size` of their training
    ratings (or all, if they have fewer), and is scored on the test items.
    """
    table = Table.from_ratings(ratings)

    def trial(draw: int) -> Rows:
        split, rows = Split(table, Sizes.for_table(table), draw), []
        shuffled = np.random.default_rng(draw).permutation(np.flatnonzero(split.train))
        turn = pd.Series(shuffled).groupby(table.user[shuffled]).cumcount().to_numpy()
        for name, chosen in kernels.items():
            model = JointRidge(table, split.visible & ~split.train, chosen, draw)
            for size in known:
                rows.append(
                    {"method": name, "size": size} | split.score(*model.predict(split.test, shuffled[turn < size]))
                )
        return rows

    return _long_form(trial, ratings, table, trials, seed, n_jobs, progress)


def _long_form(
    trial: Callable[[int], Rows], ratings: Ratings, table: Table, trials: int, seed: int, n_jobs: int, progress: bool
) -> pd.DataFrame:
    results = run_trials(lambda rng: trial(int(rng.integers(2**62))), trials, seed, n_jobs, progress)
    long = pd.DataFrame([{"trial": number} | row for number, rows in enumerate(results) for row in rows])
    long.attrs = {"source": ratings.source, "repeats": table.repeats}
    return long
