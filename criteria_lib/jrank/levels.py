"""The ordered levels of a rating scale."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..checks import listing

MAX_LEVELS = 1001  # 0 to 100 in tenths; more different values than that are measurements, not levels


def ordered_levels(levels: Sequence[Any] | None, ratings: pd.Series) -> pd.Index:
    """The declared levels, lowest first; else an ordered categorical's; else the numbers that occur."""
    if levels is not None:
        index = pd.Index(levels)
    elif isinstance(ratings.dtype, pd.CategoricalDtype) and ratings.cat.ordered:
        index = ratings.cat.categories
    elif pd.api.types.is_numeric_dtype(ratings):
        index = pd.Index(np.unique(ratings.dropna()).tolist())
    else:
        raise ValueError("The ratings are not numbers, so their order is unknown. Give levels, lowest first.")
    rising = index.is_monotonic_increasing or not pd.api.types.is_numeric_dtype(index)
    if not (index.is_unique and rising and 0 < len(index) <= MAX_LEVELS):
        raise ValueError(f"levels must be up to {MAX_LEVELS} different values, lowest first, not {listing(index)}.")
    return index


def level_indices(levels: pd.Index, ratings: pd.Series) -> Array:
    """Each rating's level, counted from 0."""
    places = levels.get_indexer(ratings)
    off = ratings[places < 0]
    if len(off):
        raise ValueError(f"{len(off)} rating(s) are not among the levels {listing(levels)}: {listing(off.unique())}.")
    return places
