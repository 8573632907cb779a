"""The paper's Table 1 and Figure 1: the cells of each pair, counted and fitted."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np
import pandas as pd

from ...arrays import Array
from ...interactions.design import design_and_target
from ...interactions.selection import Selector
from ...interactions.surface import Surface
from ...ratings.ratings import Ratings
from ..trials import run_trials
from .protocol import MIN_ROWS, split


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
