"""The paper's experiment: repeated random splits, for everyone together or for each user."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from math import ceil

import numpy as np
import pandas as pd

from ...arrays import Array
from ...checks import unknown
from ...interactions.design import Design, design_and_target
from ...interactions.selection import GUARD, Selector
from ...pooled.features import Features
from ...pooled.posterior import fit_pooled
from ...ratings.ratings import Ratings
from ..trials import run_trials

PAPER_METHODS = ("prior only", "lower bound", "linear", "nonlinear")
METHODS = (*PAPER_METHODS, "guarded", "pooled")
TEST_SHARE = 0.25
MIN_ROWS = 14  # the fewest that leave ten training rows
EVERYONE = "everyone"


def split(rows: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Shuffled training rows and test rows."""
    order, held = rng.permutation(rows), ceil(TEST_SHARE * rows)
    return order[held:], order[:held]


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
    """Test errors on the rescaled overall rating, in long form: trial, user, method, rmse, selected.

    With `per_user`, a quarter of each user's rows is held out and each user gets their own model, except that "pooled"
    learns from all training rows at once. Users with too few rows are listed in `attrs["left_out"]`, and by
    `summarize`. The splits depend on `seed` alone, so methods from separate calls are paired too.
    """
    methods = list(dict.fromkeys([methods] if isinstance(methods, str) else methods))
    for method in methods or [""]:
        if method not in METHODS:
            raise unknown("method", method, METHODS)
    if per_user:
        ratings.require("user")
    parts = ratings.frame.groupby("user").indices if per_user else {EVERYONE: np.arange(len(ratings.frame))}
    parts = dict(zip(pd.Index(list(parts)).tolist(), parts.values(), strict=True))
    kept = {user: rows for user, rows in parts.items() if len(rows) >= MIN_ROWS}
    if not kept:
        most = max(map(len, parts.values()), default=0)
        who = "no user has more than" if per_user else "there are"
        raise ValueError(f"Ten folds and a test share need {MIN_ROWS} rows, and {who} {most}.")
    results = run_trials(_Trial(ratings, kept, methods), trials, seed, n_jobs, progress)
    table = pd.MultiIndex.from_product([range(trials), list(kept), methods], names=["trial", "user", "method"])
    errors, selected = zip(*(entry for result in results for entry in result), strict=True)
    table = table.to_frame(index=False).assign(rmse=errors, selected=selected)
    table.attrs = {
        "source": ratings.source,
        "per_user": per_user,
        "rows": {user: len(rows) for user, rows in kept.items()},
        "left_out": {user: len(rows) for user, rows in parts.items() if user not in kept},
    }
    return table


class _Trial:
    def __init__(self, ratings: Ratings, parts: dict[Hashable, Array], methods: list[str]) -> None:
        frame, self.parts, self.methods = ratings.frame, list(parts.values()), methods
        self.design, self.target = design_and_target(ratings)
        self.rater = ratings.rater_numbers()
        columns = {name: frame[name].to_numpy() for name in ratings.criteria}
        self.selectors, self.bounds = [], []
        for rows in self.parts:
            design = Design.of({name: column[rows] for name, column in columns.items()}, ratings.scales)
            self.selectors.append(Selector(design, self.target[rows]))
            self.bounds.append(np.bincount(design.combination, self.target[rows]) / np.bincount(design.combination))

    @cached_property
    def blocks(self) -> list[Array]:
        return Features.of(self.design).blocks(self.design)

    def __call__(self, rng: np.random.Generator) -> list[tuple[float, str | None]]:
        splits = [split(len(rows), rng) for rows in self.parts]
        held = [rows[test] for rows, (_, test) in zip(self.parts, splits, strict=True)]
        pooled = self._pooled(np.concatenate(held)) if "pooled" in self.methods else self.target
        results: list[tuple[float, str | None]] = []
        for selector, bound, (train, test), rows in zip(self.selectors, self.bounds, splits, held, strict=True):
            fits: dict[str, tuple[Array, str | None]]
            fits = {"prior only": (selector.prior_prediction, None), "lower bound": (bound, None)}
            fits |= self._selected(selector, train)
            combination, truth = selector.design.combination[test], selector.target[test]
            for method in self.methods:
                miss = truth - (pooled[rows] if method == "pooled" else fits[method][0][combination])
                results.append((np.sqrt(miss @ miss / len(miss)), fits.get(method, (0, None))[1]))
        return results

    def _selected(self, selector: Selector, train: Array) -> dict[str, tuple[Array, str | None]]:
        wanted = [method for method in ("linear", "nonlinear", "guarded") if method in self.methods]
        if not wanted:
            return {}
        design, tuning = selector.design, selector.tune(train, [0] if wanted == ["linear"] else None)
        chosen = {
            method: 0 if method == "linear" else tuning.choose(GUARD * (method == "guarded")) for method in wanted
        }
        fits = {m: design.predict(selector.fit(train, m, tuning.penalties[m]), m) for m in set(chosen.values())}
        return {method: (fits[model], design.models[model]) for method, model in chosen.items()}

    def _pooled(self, held: Array) -> Array:
        train, combination = np.delete(np.arange(len(self.target)), held), self.design.combination
        users = self.rater.max() + 1
        posterior = fit_pooled(self.blocks, self.rater[train], combination[train], self.target[train], users)
        predictions = np.full(len(self.target), np.nan)
        predictions[held] = posterior.predict(np.hstack(self.blocks)[combination[held]], self.rater[held])
        return predictions
