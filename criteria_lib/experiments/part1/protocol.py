"""The paper's experiment: repeated random splits, for everyone together or for each user."""

from collections.abc import Hashable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from ...arrays import Array
from ...checks import listing
from ...interactions.design import LINEAR
from ...ratings.ratings import Ratings
from ...ratings.source import with_source
from ..own_models import Named, chosen_methods
from ..trials import run_trials
from .methods import CHOOSERS, METHODS, PAPER_METHODS, Method, own_method
from .split import MIN_ROWS, Experiment, Split, split_rows

EVERYONE = "everyone"


def compare_models(
    ratings: Ratings,
    per_user: bool = False,
    trials: int = 1000,
    seed: int = 0,
    n_jobs: int = -1,
    *,
    methods: Sequence[str | Named] = PAPER_METHODS,
    progress: bool = True,
) -> pd.DataFrame:
    """Wolfe and Zhang's experiment: hold out a quarter of the rows, learn from the rest, and measure the error.

    Args:
        ratings: The data, with at least one criterion.
        per_user: Split each user's rows, and give each user their own model. Users with under 14 rows are left out.
        trials: The number of random splits.
        seed: Sets the splits. They depend on nothing else, so methods from separate calls are paired too.
        n_jobs: The number of processes. With -1 it is one a core, unless the job is short. No result depends on it.
        methods: Any of "prior only", "lower bound", "linear", "nonlinear" (the paper's choice of model), "guarded"
            (see `InteractionModel`) and "pooled" (see `PooledModel`), which learns from all users at once. Or any
            scikit-learn regressor, as a (name, estimator) pair. A copy is fitted to the training rows of each trial,
            and with `per_user` of each user. Its X has the criteria, and X and y are on the raters' scales.
        progress: Whether to show a progress bar.

    Returns:
        One row for each `trial`, `user` (or "everyone") and `method`, with the test `rmse` on the 0-1 scale, the model
        `selected`, and the user's number of `rows`. The other columns describe the run, for `summarize`: `per_user`,
        `seed`, `main_method` (the last one named), `left_out_rows`, `left_out_users`, `dataset` and `source`.

    Example:
        >>> import criteria_lib as cl
        >>> trials = cl.compare_models(cl.simulate_ratings(interaction=0.5), trials=5, methods=["linear", "nonlinear"])
        >>> trials[["trial", "method", "rmse", "selected"]].head(2).round(2)
           trial     method  rmse        selected
        0      0     linear  0.17          linear
        1      0  nonlinear  0.16  food x service
    """
    chosen = chosen_methods(methods, METHODS, own_method, seed)
    names = list(chosen)
    ratings.require_complete_rows()
    rows = _rows_of_each(ratings, per_user)
    kept = {user: own for user, own in rows.items() if len(own) >= MIN_ROWS}
    left_out = [user for user in rows if user not in kept]
    if not kept:
        most = max(map(len, rows.values()), default=0)
        who = "no user has more than" if per_user else "there are"
        raise ValueError(f"Ten folds and a test share need {MIN_ROWS} rows, and {who} {most}.")

    results = run_trials(partial(run_trial, Experiment(ratings, kept), chosen), trials, seed, n_jobs, progress)
    errors, selected = zip(*(entry for result in results for entry in result), strict=True)
    trial, user, method = np.indices((trials, len(kept), len(names))).reshape(3, -1)
    columns = {
        "trial": trial,
        "user": pd.Index(list(kept))[user],
        "method": pd.Index(names)[method],
        "rmse": np.array(errors),
        "selected": selected,
        "rows": np.array([len(own) for own in kept.values()])[user],
        "per_user": bool(per_user),
        "seed": seed,
        "main_method": names[-1],
        "left_out_rows": sum(len(rows[user]) for user in left_out),
        "left_out_users": listing(left_out, 5),
        "dataset": ratings.dataset,
    }
    return with_source(pd.DataFrame(columns), ratings.source)


def run_trial(
    experiment: Experiment, methods: dict[str, Method], rng: np.random.Generator
) -> list[tuple[float, str | None]]:
    """For each part, and in it for each method: the test error and the name of the model chosen."""
    models = None if CHOOSERS & set(methods) else [LINEAR]
    splits = [Split(part, *split_rows(len(part.rows), rng), models) for part in experiment.parts]
    by_method = [method(experiment, splits) for method in methods.values()]
    results = []
    for split, *of_split in zip(splits, *by_method, strict=True):
        results += [(split.rmse(predictions), selected) for predictions, selected in of_split]
    return results


def _rows_of_each(ratings: Ratings, per_user: bool) -> dict[Hashable, Array]:
    if not per_user:
        return {EVERYONE: np.arange(len(ratings.frame))}
    ratings.require("user")
    return ratings.frame.groupby("user").indices
