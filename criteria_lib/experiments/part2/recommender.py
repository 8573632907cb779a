"""The experiments that go past the paper: the steps from JRank to the recommender, and new users."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ...checks import require_count
from ...jrank.rating_table import RatingTable
from ...jrank.training import Training
from ...ratings.ratings import Ratings
from ...recommender.estimator import KernelRecommender
from ...recommender.joint_ridge import FAMILIES
from .protocol import Rows, run_splits
from .rankers import ALL, PEARSONS, Ranker
from .split import Sizes, Split

FIRST_STEPS = {
    **{ranker.method: ranker for ranker in PEARSONS},
    "JRank": Ranker("JRank"),
    "+ averaging": Ranker("JRank", average=True),
    "+ quality kernel": Ranker("JRank", item_kernels=f"{ALL}+quality", average=True),
}
FIRST_RIDGE = [family for family in FAMILIES if family not in ("co-rating", "joint")]
COLD_KERNELS = {
    "attributes only": ["attribute"],
    "ratings only": [name for name in FAMILIES if name != "attribute"],
    "attributes and ratings": list(FAMILIES),
}


def improvements(
    ratings: Ratings, trials: int = 20, seed: int = 0, n_jobs: int = -1, *, progress: bool = True
) -> pd.DataFrame:
    """From the paper's JRank to `KernelRecommender`, one change at a time, on the same splits.

    Args:
        ratings: The data, with users and items.
        trials: The number of random splits.
        seed: Sets the splits, and the order of learning.
        n_jobs: The number of processes. With -1 it is one a core, unless the job is short. No result depends on it.
        progress: Whether to show a progress bar.

    Returns:
        One row for each `trial` and `method`, with `mae`, `zero_one` and `rank_utility`, and the run's `seed`,
        `repeats`, `dataset` and `source`. A method that starts with "+" includes the changes before it.

    Example:
        >>> import criteria_lib as cl
        >>> cl.improvements(cl.load_dataset("itm", or_simulated=True), trials=1)["method"].tolist()
        ['Pearson', 'Pearson, shared means', 'JRank', '+ averaging', '+ quality kernel', '+ ridge',
         '+ co-rating kernels', '+ user kernel', '+ read-out']
    """

    def trial(table: RatingTable, split_seed: int) -> Rows:
        split = Split(table, Sizes.for_table(table), split_seed)
        predictions = {name: split.predict(ranker) for name, ranker in FIRST_STEPS.items()}

        full = KernelRecommender(seed=split_seed)._learn(split.training)
        ridge_steps = {
            "+ ridge": KernelRecommender(FIRST_RIDGE, seed=split_seed)._learn(split.training),
            "+ co-rating kernels": full._without_joint_term(),
            "+ user kernel": full,
        }
        for name, model in ridge_steps.items():
            scores, levels = split.ask(model)
            predictions[name] = scores, table.nearest_level(scores)
        predictions["+ read-out"] = scores, levels
        return [{"method": name} | split.score(*predicted) for name, predicted in predictions.items()]

    return run_splits(trial, ratings, trials, seed, n_jobs, progress)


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
    """`KernelRecommender`'s errors for new users.

    The model is fitted on the input users alone. Each training user then arrives with a few of their training ratings,
    and is scored on the test items.

    Args:
        ratings: The data, with users and items.
        trials: The number of random splits.
        seed: Sets the splits, and the order of learning.
        n_jobs: The number of processes. With -1 it is one a core, unless the job is short. No result depends on it.
        known: The numbers of ratings to arrive with. A user who has fewer brings them all.
        kernels: The models to compare: for each name, its kernels.
        progress: Whether to show a progress bar.

    Returns:
        One row for each `trial`, `method` (the model's name) and `size` (the ratings known), with `mae`, `zero_one`
        and `rank_utility`, the model's `kernels`, and the run's `seed`, `repeats`, `dataset` and `source`.

    Example:
        >>> import criteria_lib as cl
        >>> topics = cl.load_dataset("itm", or_simulated=True)
        >>> cl.cold_start(topics, trials=1, known=[0, 5], kernels={"plain": ["quality"]})[["method", "size"]]
          method  size
        0  plain     0
        1  plain     5
    """
    for size in known:
        require_count("Each of known", size, least=0)

    def trial(table: RatingTable, split_seed: int) -> Rows:
        split = Split(table, Sizes.for_table(table), split_seed)
        inputs = Training.whole(table.keeping(split.visible & ~split.train))
        arriving = table.keeping(np.random.default_rng(split_seed).permutation(np.flatnonzero(split.train)))
        turn = pd.Series(arriving.user).groupby(arriving.user).cumcount().to_numpy()
        rows = []
        for name, chosen in kernels.items():
            model = KernelRecommender(chosen, seed=split_seed)._learn(inputs)
            about = {"kernels": chosen if isinstance(chosen, str) else "+".join(chosen)}
            for size in known:
                brought = arriving.keeping(turn < size)
                informed = model._with_indices(brought.user, brought.item, brought.level)
                rows.append({"method": name, "size": size} | split.score(*split.ask(informed)) | about)
        return rows

    return run_splits(trial, ratings, trials, seed, n_jobs, progress)
