"""Shares from real surveys with gaps made in them: ours, against complete rows, pairwise deletion and scikit-learn."""

import sys
from collections.abc import Callable
from functools import partial
from time import perf_counter

import numpy as np
import pandas as pd
from sklearn.impute import IterativeImputer

import criteria_lib as cl
from criteria_lib.arrays import Array
from criteria_lib.experiments.trials import run_trials
from criteria_lib.survey.drivers.gaps import DRAWS
from criteria_lib.survey.drivers.importance import shapley_r2, shares_of

from .skipping import SKIPPING, with_gaps
from .timing import show

ROWS = 2000
SETS = 24
SEED = 1000  # the design was settled on other seeds


def linear_shares(covariance: pd.DataFrame) -> Array:
    return shares_of(shapley_r2(covariance.to_numpy()))


def imputed(table: pd.DataFrame) -> Array:
    """Multiple imputation as scikit-learn's guide gives it, with as many draws as ours."""
    imputers = (
        IterativeImputer(sample_posterior=True, skip_complete=True, random_state=seed) for seed in range(max(DRAWS))
    )
    return np.mean([linear_shares(pd.DataFrame(one.fit_transform(table)).cov()) for one in imputers], axis=0)


def errors(ratings: cl.Ratings, skipping: str, rng: np.random.Generator) -> dict[str, float]:
    """Each method's mean error of a share, against the same method on the table without gaps."""

    def ours(table: pd.DataFrame) -> Array:
        read = cl.read_ratings(table, overall="overall", criteria=ratings.criteria, scale=ratings.scales)
        return cl.importance(read)["share"].to_numpy()

    methods: dict[str, Callable[[pd.DataFrame], Array]] = {
        "ours": ours,
        "complete rows": lambda table: linear_shares(table.dropna().cov()),
        "pairwise deletion": lambda table: linear_shares(table.cov()),
        "IterativeImputer": imputed,
    }
    whole = ratings.frame[list(ratings.scales)].sample(ROWS, random_state=rng, ignore_index=True)
    gapped = with_gaps(whole, ratings.criteria, skipping, rng)
    figures: dict[str, float] = {}
    for name, method in methods.items():
        truth = ours(whole) if name == "ours" else linear_shares(whole.cov())
        start = perf_counter()
        figures[name] = np.abs(method(gapped) - truth).mean()
        if name in ("ours", "IterativeImputer"):
            figures[f"{name}, s"] = perf_counter() - start
    return figures


if __name__ == "__main__":
    sets = int(sys.argv[1]) if sys.argv[1:] else SETS
    table = {}
    for skipping in SKIPPING:
        for name in "opentable", "yow", "itm":
            ratings = cl.load_dataset(name)
            runs = run_trials(partial(errors, ratings, skipping), sets, SEED, 2, False)
            table[skipping, ratings.name] = pd.DataFrame(runs).mean()
    results = pd.DataFrame(table).T
    show(f"The mean error of a share, over {sets} samples of {ROWS} rows", results)
    means = results.groupby(level=0).mean()
    show("Over the data sets: ours over theirs", means.rdiv(means["ours"], axis=0).filter(regex="[^s]$|rows"))
    show("IterativeImputer's time over ours", means["IterativeImputer, s"] / means["ours, s"])
