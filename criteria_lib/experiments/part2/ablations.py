"""Every table and figure of the paper: which kernels earn their place, and how much data they need."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import pandas as pd

from ...jrank.kernels import PAPER_KERNELS
from ...jrank.rating_table import RatingTable
from ...ratings.ratings import Ratings
from .protocol import TABLE_3, Rows, run_splits
from .rankers import COLLABORATIVE, PEARSONS, Ranker
from .split import PAPER_ITEMS, TABLE_3_INPUT_USERS, TABLE_3_ITEMS, TRAINING_ITEMS, TRAINING_USERS, Sizes, Split

SUMS = ["+".join(names) for size in range(1, 5) for names in combinations(PAPER_KERNELS, size)]
TABLE_1 = [Ranker(method, kernels, "correlation") for kernels in SUMS for method in ("PRank", "JRank")]
TABLE_2 = [Ranker(method, "correlation", kernels) for kernels in SUMS for method in ("PRank", "JRank")]
RIVALS = [Ranker("JRank"), Ranker("PRank"), *PEARSONS]
WITHOUT_ATTRIBUTES = [Ranker("JRank", COLLABORATIVE, COLLABORATIVE), *PEARSONS]

# The points along each figure's x axis. Sizes are shares of the usual one, so that they suit any table.
EPOCHS = (1, 2, 3, 5, 7, 10)
INPUT_USER_SHARES = (0.06, 0.15, 0.4, 1)
TRAINING_USER_SHARES = (0.1, 0.5, 1, 2)
TRAINING_ITEM_SHARES = (0.125, 0.25, 0.5, 1)
PAPER_INPUT_USERS = (250, 1000, 2500, 5000)

Run = tuple[str, int | None, Split, Sequence[Ranker]]  # an experiment, a point on its x axis, and what to run there


def ablations(
    ratings: Ratings, trials: int = 100, seed: int = 0, n_jobs: int = -1, *, progress: bool = True
) -> dict[str, pd.DataFrame]:
    """Run the trials behind every table and figure of Basilico and Hofmann's paper.

    Args:
        ratings: The data, with users and items.
        trials: The number of random splits.
        seed: Sets the splits, and the order of learning.
        n_jobs: The number of processes. With -1 it is one a core, unless the job is short. No result depends on it.
        progress: Whether to show a progress bar.

    Returns:
        Tables of trials like that of `compare_rankers`, by name. "table 1" tries the sums of user kernels, "table 2"
        those of item kernels, and "table 3" sets JRank against Pearson. "figure 1" to "figure 4" vary the epochs, input
        users, training users and training items, which they hold in the column `size`.

    Example:
        >>> import criteria_lib as cl
        >>> results = cl.ablations(cl.load_dataset("itm", or_simulated=True), trials=1)
        >>> len(results["table 1"]), results["figure 1"]["size"].max().item()
        (30, 10.0)
    """
    return _by_experiment(run_splits(partial(_trial, _runs), ratings, trials, seed, n_jobs, progress))


def at_paper_size(
    ratings: Ratings, trials: int = 100, seed: int = 0, n_jobs: int = -1, *, progress: bool = True
) -> dict[str, pd.DataFrame]:
    """Run Table 3 and Figure 2 without attributes, with the paper's 5,000 input users and 1,613 items.

    Args:
        ratings: Data with at least 5,100 users and 1,613 items, such as MovieLens 1M.
        trials: The number of random splits.
        seed: Sets the splits, and the order of learning.
        n_jobs: The number of processes. With -1 it is one a core, unless the job is short. No result depends on it.
        progress: Whether to show a progress bar.

    Returns:
        The tables "table 3" and "figure 2", as from `ablations`.

    Example:
        >>> import criteria_lib as cl
        >>> results = cl.at_paper_size(cl.load_dataset("ml-1m", or_simulated=True), trials=1)
        >>> results["figure 2"]["input_users"].unique().tolist()
        [250, 1000, 2500, 5000]
    """
    return _by_experiment(run_splits(partial(_trial, _paper_size_runs), ratings, trials, seed, n_jobs, progress))


def _by_experiment(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    results = {}
    for name, own in rows.groupby("experiment", sort=False):
        unused = ["experiment"] if own["size"].notna().any() else ["experiment", "size"]
        results[name] = own.drop(columns=unused).reset_index(drop=True)
    return results


def _trial(runs: Callable[[RatingTable, int], Iterator[Run]], table: RatingTable, seed: int) -> Rows:
    rows = []
    for experiment, size, split, rankers in runs(table, seed):
        rows += [{"experiment": experiment, "size": size} | split.result(ranker) for ranker in rankers]
    return rows


def _runs(table: RatingTable, seed: int) -> Iterator[Run]:
    usual_split = Split(table, Sizes.for_table(table), seed)
    usual = usual_split.sizes
    other_users = len(table.users) - usual.training_users

    def split_with(**changes: int) -> Split:
        sizes = replace(usual, **changes)  # type: ignore[arg-type]
        return usual_split if sizes == usual else Split(table, sizes, seed)

    yield "table 1", None, usual_split, TABLE_1
    yield "table 2", None, usual_split, TABLE_2
    yield "table 3", None, Split(table, Sizes.for_table(table, TABLE_3_ITEMS), seed), TABLE_3
    for epochs in EPOCHS:
        yield "figure 1", epochs, usual_split, [replace(ranker, epochs=epochs) for ranker in RIVALS]
    for size in _sizes(other_users, INPUT_USER_SHARES):
        yield "figure 2", size, split_with(input_users=size), [Ranker("JRank"), *WITHOUT_ATTRIBUTES]
    # The input users stay the same, so they leave room for the most training users.
    sizes = _sizes(usual.training_users, TRAINING_USER_SHARES)
    largest = split_with(training_users=sizes[-1], input_users=len(table.users) - sizes[-1])
    for size in sizes:
        split = Split(table, replace(largest.sizes, training_users=size), seed)
        split.training.items = largest.training.items  # the same input users give the same item kernels
        yield "figure 3", size, split, RIVALS
    for size in _sizes(usual.training_items, TRAINING_ITEM_SHARES):
        yield "figure 4", size, split_with(training_items=size), RIVALS


def _paper_size_runs(table: RatingTable, seed: int) -> Iterator[Run]:
    users = TRAINING_USERS + TABLE_3_INPUT_USERS
    if len(table.users) < users or len(table.items) < PAPER_ITEMS:
        raise ValueError(
            f"The paper's sizes need {users:,} users and {PAPER_ITEMS:,} items, and this table has "
            f"{len(table.users):,} and {len(table.items):,}. Use ablations, which scales the sizes down."
        )

    def split_with(training_items: int, input_users: int) -> Split:
        return Split(table, Sizes(TRAINING_USERS, training_items, input_users, PAPER_ITEMS - training_items), seed)

    rankers = [ranker for ranker in TABLE_3 if "attribute" not in ranker.describe()["user_kernels"]]
    yield "table 3", None, split_with(TABLE_3_ITEMS, TABLE_3_INPUT_USERS), rankers
    for size in PAPER_INPUT_USERS:
        yield "figure 2", size, split_with(TRAINING_ITEMS, size), WITHOUT_ATTRIBUTES


def _sizes(usual: int, shares: Sequence[float]) -> list[int]:
    return sorted({max(1, round(usual * share)) for share in shares})
