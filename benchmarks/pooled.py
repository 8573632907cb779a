"""The pooled model against LightGBM and EBM on the same splits, with a quarter of each user's rows held out."""

import warnings
from functools import partial
from itertools import product
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from interpret.glassbox import ExplainableBoostingRegressor

import criteria_lib as cl
from criteria_lib.experiments.trials import run_trials

from .timing import interval, seconds, show

SPLITS = 10
SEED = 1000  # the design was settled on lower seeds


def best_lightgbm(X: pd.DataFrame, y: pd.Series) -> tuple[dict[str, Any], int]:
    """The best of eight settings, each with its best number of trees, by three-fold cross-validation."""
    tried = []
    for leaves, smallest, smoothing in product((4, 15), (5, 30), (10, 50)):
        settings = {
            "num_leaves": leaves,
            "min_data_in_leaf": smallest,
            "cat_smooth": smoothing,
            "min_data_per_group": smallest,
        }
        settings |= {"objective": "l2", "learning_rate": 0.05, "verbose": -1, "num_threads": 1}  # type: ignore[dict-item]
        stop: Any = [lightgbm.early_stopping(30, verbose=False)]
        errors: Any = lightgbm.cv(settings, lightgbm.Dataset(X, y), 1000, nfold=3, stratified=False, callbacks=stop)[
            "valid l2-mean"
        ]
        tried.append((errors[-1], len(errors), settings))
    _, trees, settings = min(tried, key=lambda entry: entry[0])
    return settings, trees


def tuned_lightgbm(X: pd.DataFrame, y: pd.Series, best: tuple[dict[str, Any], int] | None = None) -> Any:
    settings, trees = best or best_lightgbm(X, y)
    return lightgbm.train(settings, lightgbm.Dataset(X, y), trees)


def ebm(X: pd.DataFrame, y: pd.Series) -> Any:
    """Its defaults, which choose its interactions and stop its boosting on inner validation rows."""
    with warnings.catch_warnings(action="ignore"):
        return ExplainableBoostingRegressor(n_jobs=1).fit(X, y)


def features(ratings: cl.Ratings) -> pd.DataFrame:
    return ratings.frame[["user", *ratings.criteria]].astype({"user": "category"})


def errors(ratings: cl.Ratings, rng: np.random.Generator) -> dict[str, float]:
    X = features(ratings)
    y = ratings.frame["overall"]
    scale = ratings.scales["overall"]
    turn = pd.Series(rng.random(len(y))).groupby(ratings.frame["user"])
    test = turn.rank() <= np.floor(turn.transform("size") / 4 + rng.random(len(ratings.users))[turn.ngroup()])
    fits = {"pooled": cl.PooledModel(ratings.scales).fit, "LightGBM": tuned_lightgbm, "EBM": ebm}
    guesses = {name: fit(X[~test], y[~test]).predict(X[test]).clip(scale.low, scale.high) for name, fit in fits.items()}
    return {name: np.sqrt(np.mean((guess - y[test]) ** 2)) / scale.span for name, guess in guesses.items()}


def speed(ratings: cl.Ratings) -> dict[str, float]:
    X = features(ratings)
    y = ratings.frame["overall"]
    ours = seconds(lambda: cl.PooledModel(ratings.scales).fit(X, y))
    verdict = seconds(lambda: cl.find_interactions(ratings), 3)
    peers = {
        "LightGBM, tuning included": partial(tuned_lightgbm, X, y),
        "LightGBM, one fit": partial(tuned_lightgbm, X, y, best_lightgbm(X, y)),
        "EBM": partial(ebm, X, y),
    }
    ratios = {f"{name} / pooled": seconds(fit) / ours for name, fit in peers.items()}
    return {"pooled, s": ours, "verdict, s": verdict} | ratios


def growth(raters: int) -> float:
    frame = cl.simulate_ratings(10 * raters, raters=raters, rater_differences=0.5).frame
    return seconds(lambda: cl.PooledModel((1, 5)).fit(frame.drop(columns="overall"), frame["overall"]))


if __name__ == "__main__":
    data = {name: cl.load_dataset(name) for name in ("yow", "itm", "opentable")}
    show("Speed", {name: speed(ratings) for name, ratings in data.items()})
    times = pd.Series({raters: growth(raters) for raters in (100, 1000, 10_000)})
    show("Users with ten rows each", {"seconds": times, "/ the last": times / times.shift()})
    trials = cl.compare_models(
        data["yow"], True, 1000, SEED, methods=["linear", "nonlinear", "guarded", "pooled"], progress=False
    )
    gains = {method: cl.summarize(trials, method)["reduction_pct"] for method in ("nonlinear", "guarded", "pooled")}
    show(
        "Yow-now per user, % less error than linear",
        {m: {"micro": g["micro"], "worst user": g.min()} for m, g in gains.items()},
    )
    for name, ratings in data.items():
        rmse = pd.DataFrame(run_trials(partial(errors, ratings), SPLITS, SEED, 2, False))
        show(name, {"RMSE": rmse.mean(), "less pooled": rmse.sub(rmse["pooled"], axis=0).apply(interval)})
