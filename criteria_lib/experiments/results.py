"""What holds for every table of trials, also after it has been filtered, joined, or saved and read again."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ..checks import listing
from ..ratings.source import source_of

SAME_FIGURE = 1e-6  # allows for a CSV file's digits, and for another processor's rounding


def require_columns(table: Any, columns: Sequence[str], maker: str) -> None:
    """`table` has these columns and some rows. `maker` names the function whose result it should be."""
    lacking = [name for name in columns if not isinstance(table, pd.DataFrame) or name not in table]
    if lacking:
        raise ValueError(f"This takes a table from {maker}. It lacks the column(s) {listing(lacking)}.")
    if table.empty:
        raise ValueError(f"This takes a table from {maker}, and this one has no rows.")


def require_one_source(table: pd.DataFrame) -> None:
    if "source" in table and table["source"].nunique() > 1:
        raise ValueError(f"This takes the results of one data set at a time, and these are of {source_of(table)}.")


def in_plain_types(trials: pd.DataFrame, texts: list[str], numbers: list[str]) -> pd.DataFrame:
    """The same trials, with these columns as they were before any saving, whichever way a reader typed them."""
    trials = pd.DataFrame(trials).reset_index(drop=True)  # without attrs, which slow every step
    types = trials.dtypes
    for name in "source", "seed":
        if name in types and trials[name].hasnans:
            raise ValueError(f"Some of these trials have no {name}, so they cannot be told from the others.")
    for name in texts:
        if name in types and (types[name] != "str" or trials[name].hasnans):
            trials[name] = trials[name].astype(object).fillna("").astype(str)
    for name in numbers:
        if name in types and types[name] not in (np.float64, np.int64):
            trials[name] = trials[name].astype(object).replace("", np.nan).fillna(np.nan).astype(float)
    return trials


def each_once(trials: pd.DataFrame, keys: list[str], figures: list[str], advice: str = "") -> pd.DataFrame:
    """One row for each value of `keys`. Joined runs often share some trials, which must not count twice."""
    repeated = trials.duplicated(keys)
    if not repeated.any():
        return trials
    twins = trials.groupby(keys, dropna=False)[figures]
    if (twins.max() - twins.min() > SAME_FIGURE).any(axis=None):
        raise ValueError(
            "The table has different results for the same data, seed, trial and model. If it joins two data sets of "
            f'one name, tell them apart first, as in trials.assign(source="spring survey").{advice}'
        )
    return trials[~repeated]


def half_width(standard_error: Any, count: Any) -> Any:
    """Half of a mean's 95% interval: t(0.975, count − 1) × its standard error."""
    return stdtrit(count - 1, 0.975) * standard_error


def mean_interval(values: pd.Series, overlap: float = 0) -> tuple[float, float, float]:
    """The mean of one figure a trial, and its 95% interval. Pass differences for a paired interval.

    It covers the luck of the splits. To speak of new data too, give `overlap`, test rows over training rows. The
    variance then grows by 1 + overlap × trials, because the trials share their rows (Nadeau and Bengio 2003).
    """
    half = half_width(values.sem(), values.count()) * np.sqrt(1 + overlap * values.count())
    return values.mean(), values.mean() - half, values.mean() + half
