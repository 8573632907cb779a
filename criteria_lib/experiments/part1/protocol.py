"""The paper's experiment: repeated random splits, for everyone together or for each user."""

from collections.abc import Hashable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from ...arrays import Array
from ...checks import listing, unknown
from ...interactions.design import LINEAR
from ...ratings.ratings import Ratings
from ...ratings.source import with_source
from ..trials import run_trials
from .methods import CHOOSERS, METHODS, PAPER_METHODS
from .split import MIN_ROWS, Experiment, Split, split_rows

EVERYONE = "everyone"


def compare_models(
    ratings: Ratings,
    per_user: bool = False,
    trials: int = 1000,
    seed: int = 0,
    n_jobs: int = -1,
    *,
    methods: Sequence[str] = PAPER_METHODS,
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
            (see `InteractionModel`) and "pooled" (see `PooledModel`), which learns from all users at once.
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
    methods = _known_methods(methods)
    ratings.require_complete_rows()
    rows = _rows_of_each(ratings, per_user)
    kept = {user: own for user, own in rows.items() if len(own) >= MIN_ROWS}
    left_out = [user for user in rows if user not in kept]
    if not kept:
        most = max(map(len, rows.values()), default=0)
        who = "no user has more than" if per_user else "there are"
        raise ValueError(f"Ten folds and a test share need {MIN_ROWS} rows, and {who} {most}.")

    results = run_trials(partial(run_trial, Experiment(ratings, kept), methods), trials, seed, n_jobs, progress)
    errors, selected = zip(*(entry for result in results for entry in result), strict=True)
    trial, user, method = np.indices((trials, len(kept), len(methods))).reshape(3, -1)
    columns = {
        "trial": trial,
        "user": pd.Index(list(kept))[user],
        "method": pd.Index(methods)[method],
        "rmse": np.array(errors),
        "selected": selected,
        "rows": np.array([len(own) for own in kept.values()])[user],
        "per_user": bool(per_user),
        "seed": seed,
        "main_method": methods[-1],
        "left_out_rows": sum(len(rows[user]) for user in left_out),
        "left_out_users": listing(left_out, 5),
        "dataset": ratings.dataset,
    }
    return with_source(pd.DataFrame(columns), ratings.source)


def run_trial(experiment: Experiment, methods: list[str], rng: np.random.Generator) -> list[tuple[float, str | None]]:
    """For each part, and in it for each method: the test error and the name of the model chosen."""
    models = None if CHOOSERS & set(methods) else [LINEAR]
    splits = [Split(part, *split_rows(len(part.rows), rng), models) for part in experiment.parts]
    by_method = [METHODS[name](experiment, splits) for name in methods]
    results = []
    for split, *of_split in zip(splits, *by_method, strict=True):
        results += [(split.rmse(predictions), selected) for predictions, selected in of_split]
    return results


def _known_methods(methods: Sequence[str]) -> list[str]:
    names = [methods] if isinstance(methods, str) else list(dict.fromkeys(methods))
    if not names:
        raise ValueError(f"Name at least one method among {listing(METHODS)}.")
    for name in names:
        if name not in METHODS:
            raise unknown("method", name, METHODS)
    return names


def _rows_of_each(ratings: Ratings, per_user: bool) -> dict[Hashable, Array]:
    if not per_user:
        return {EVERYONE: np.arange(len(ratings.frame))}
    ratings.require("user")
    return ratings.frame.groupby("user").indices
