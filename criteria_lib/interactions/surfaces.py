"""Interaction surfaces: what each cell of a pair adds to the overall rating."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..data.checks import Array
from ..data.ratings import Ratings
from ..data.scale import Scale
from ..trials import run_trials
from .design import Design, design_and_target
from .experiments import MIN_ROWS, split
from .selection import Selector


@dataclass(frozen=True, eq=False)
class Surface:
    """`values` is in points of the overall scale, with the first criterion's levels as rows, and NaN in empty cells."""

    values: pd.DataFrame
    counts: pd.DataFrame
    user: Hashable | None
    covariance: Array | None = None  # of the cells, row by row
    source: str = ""

    @classmethod
    def of(
        cls,
        design: Design,
        scales: Mapping[str, Scale],
        pair: tuple[str, str],
        values: Array,
        combinations: Array,
        user: Hashable | None,
        covariance: Array | None = None,
    ) -> "Surface":
        """From rescaled `values` in the design's order of cells, and the `combinations` of the rows behind them."""
        number, span = design.model_number(tuple(pair)) - 1, scales["overall"].span
        order = np.arange(len(values)).reshape(design.sizes[design.pairs[number]])
        order = order if pair[0] == design.criteria[design.pairs[number, 0]] else order.T
        counts = np.bincount(design.cells(number)[combinations], minlength=len(values))[order]
        axes = [pd.Index(scales[name].band_names(), name=name) for name in pair]
        covariance = None if covariance is None else span**2 * covariance[np.ix_(order.ravel(), order.ravel())]
        points = np.where(counts, span * values[order], np.nan)
        return cls(pd.DataFrame(points, *axes), pd.DataFrame(counts, *axes), user, covariance)

    @property
    def sd(self) -> pd.DataFrame | None:
        if self.covariance is None:
            return None
        return 0 * self.values + np.sqrt(self.covariance.diagonal().clip(0)).reshape(self.values.shape)

    def pure(self) -> "Surface":
        """The surface with each criterion's own effect moved out: every row and column averages zero, by count."""
        rows, columns = self.values.shape
        effects = np.hstack([np.repeat(np.eye(rows), columns, axis=0), np.tile(np.eye(columns), (rows, 1))])
        root = np.sqrt(self.counts.to_numpy().ravel())
        removal = np.eye(len(root)) - effects @ np.linalg.pinv(effects * root[:, None], rtol=1e-10) * root
        values = removal @ np.nan_to_num(self.values.to_numpy().ravel())
        covariance = None if self.covariance is None else removal @ self.covariance @ removal.T
        return replace(self, values=0 * self.values + values.reshape(rows, columns), covariance=covariance)

    @property
    def size(self) -> float:
        """The root mean square over the ratings, in points."""
        return float(np.sqrt(np.nansum(self.counts * self.values**2) / self.counts.to_numpy().sum()))


def interaction_surface(
    ratings: Ratings, pair: tuple[str, str], user: Hashable | None = None, *, trials: int = 1000, seed: int = 0
) -> Surface:
    """The paper's Figure 1: the cell weights of one pair's model, tuned anew in each trial, averaged over trials."""
    ratings = ratings.of_user(user)
    design, target = design_and_target(ratings)
    model, selector = design.model_number(tuple(pair)), Selector(design, target)
    who = "The table" if user is None else f"User {user}"
    if len(target) < MIN_ROWS:
        raise ValueError(f"{who} has {len(target)} rating(s). Ten folds and a test share need {MIN_ROWS}.")
    for name in pair:
        if ratings.frame[name].nunique() == 1:
            raise ValueError(f"{who} has one value of {name} throughout, so it cannot interact with anything.")

    def cell_weights(rng: np.random.Generator) -> Array:
        train, _ = split(len(target), rng)
        weights = selector.fit(train, model, selector.tune(train, [model]).penalties[0])
        return weights[design.starts[model - 1] : design.starts[model]]

    mean = np.mean(run_trials(cell_weights, trials, seed, n_jobs=1), axis=0)
    return replace(Surface.of(design, ratings.scales, pair, mean, design.combination, user), source=ratings.source)


def cell_counts(ratings: Ratings) -> pd.DataFrame:
    """The paper's Table 1: how many of each pair's cells hold a rating."""
    frame = ratings.frame
    rows = [(*pair, len(frame[list(pair)].drop_duplicates())) for pair in ratings.pairs]
    table = pd.DataFrame(rows, columns=["first", "second", "cells"])
    table.attrs["source"] = ratings.source
    return table
