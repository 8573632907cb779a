"""Which columns of an estimator's X hold the users and the items."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from ..checks import listing, require_matching_rows

IdColumns = tuple[Hashable, Hashable]  # the user's, then the item's
USUAL: IdColumns = ("user", "item")
UNNAMED: IdColumns = (0, 1)  # what pandas calls the columns of tuples and arrays


def as_table(X: Any, fitted: IdColumns | None = None) -> pd.DataFrame:
    """X as a DataFrame. Dicts and records keep their names. Once a model is `fitted`, pairs get the usual ones."""
    if isinstance(X, pd.DataFrame):
        return X
    table = pd.DataFrame(X)
    if table.shape == (0, 0):
        return pd.DataFrame(columns=USUAL)
    if fitted is not None and tuple(table.columns) == UNNAMED:
        return table.set_axis(USUAL, axis=1)
    return table


def id_columns(X: pd.DataFrame, fitted: IdColumns | None = None) -> IdColumns:
    """The names of the user and item columns of X.

    Once a model is `fitted` on named columns, only those names, or `user` and `item`, or no names will do.
    """
    if not X.columns.is_unique:
        raise ValueError(f"X has more than one column called {listing(X.columns[X.columns.duplicated()])}.")
    for names in fitted, USUAL:
        if names is not None and set(names) <= set(X.columns):
            return names
    if tuple(X.columns) == UNNAMED:
        return UNNAMED
    if fitted not in (None, UNNAMED):
        raise ValueError(f"The model was fitted on the columns {listing(fitted or ())}. X has {listing(X.columns)}.")
    if X.shape[1] != 2:
        raise ValueError(f"X needs the columns user and item, or just two columns. It has {listing(X.columns)}.")
    first, second = X.columns
    if first == "item" or second == "user":
        return second, first
    return first, second


def pairs_of(X: Any, fitted: IdColumns | None = None) -> pd.DataFrame:
    """X as the columns `user` and `item`."""
    table = as_table(X, fitted)
    return table[list(id_columns(table, fitted))].set_axis(USUAL, axis=1)


def rating_rows(X: Any, y: Any, fitted: IdColumns | None = None) -> pd.DataFrame:
    """X and y as the columns `user`, `item` and `overall`."""
    pairs = pairs_of(X, fitted)
    require_matching_rows(pairs, y)
    return pairs.reset_index(drop=True).assign(overall=pd.Series(y).array)
