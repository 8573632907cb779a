"""The paper's Table 1 and Figure 1: the cells of each pair, counted and fitted."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np
import pandas as pd

from ...arrays import Array
from ...interactions.design import combine, design_and_target
from ...interactions.surface import Surface
from ...ratings.ratings import Ratings
from ...ratings.source import with_source
from ..trials import run_trials
from .split import MIN_ROWS, Part, Split


def cell_counts(ratings: Ratings) -> pd.DataFrame:
    """The paper's Table 1: how many combinations of each pair of criteria hold a rating.

    Args:
        ratings: The data.

    Returns:
        One row a pair: `first`, `second` and `cells`, with the data's `dataset` and `source`.

    Example:
        >>> import criteria_lib as cl
        >>> cl.cell_counts(cl.simulate_ratings(criteria=["food", "service"]))[["first", "second", "cells"]]
          first   second  cells
        0  food  service     25
    """
    rows = []
    for pair in ratings.pairs:
        _, one_row_each = combine([ratings.frame[name].to_numpy() for name in pair])
        rows.append((*pair, len(one_row_each), ratings.dataset))
    return with_source(pd.DataFrame(rows, columns=["first", "second", "cells", "dataset"]), ratings.source)


def interaction_surface(
    ratings: Ratings, pair: tuple[str, str], user: Hashable | None = None, *, trials: int = 1000, seed: int = 0
) -> Surface:
    """The paper's Figure 1: the cell weights of one pair's model, tuned anew in each trial, averaged over the trials.

    Args:
        ratings: The data.
        pair: Two criteria. The first one's levels become the rows.
        user: Whose rows to use, or None for everyone's. It takes 14 rows.
        trials: The number of random splits, each of which learns from three quarters of the rows.
        seed: Sets the splits.

    Returns:
        A `Surface`. Its `values` are in points of the overall scale, and NaN where `counts` is 0. Its `size` is their
        root mean square over the ratings, and `pure()` takes each criterion's own curve out.

    Example:
        >>> import criteria_lib as cl
        >>> ratings = cl.simulate_ratings(5000, levels=3, interaction=0.8)
        >>> surface = cl.interaction_surface(ratings, ("food", "service"), trials=10)
        >>> surface.pure().values.loc["3"].round(1).tolist()  # with the best food, by the level of service
        [-0.5, -0.1, 0.2]
    """
    own = ratings.of_user(user)
    design, target = design_and_target(own)
    model = design.pair_model(design.pair_number(pair))
    who = "The table" if user is None else f"User {user}"
    if len(target) < MIN_ROWS:
        raise ValueError(f"{who} has {len(target)} rating(s). Ten folds and a test share need {MIN_ROWS}.")
    for name in pair:
        if own.frame[name].nunique() == 1:
            raise ValueError(f"{who} has one value of {name} throughout, so it cannot interact with anything.")
    part = Part(np.arange(len(target)), design, target)

    def cell_weights(rng: np.random.Generator) -> Array:
        return Split(part, rng, [model]).weights(model)[design.cell_columns(model)]

    mean = np.mean(run_trials(cell_weights, trials, seed, n_jobs=1), axis=0)
    surface = Surface.of(design, own.scales, pair, mean, design.combination, user)
    return replace(surface, source=ratings.source)
