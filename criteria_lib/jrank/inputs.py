"""Which columns of an estimator's X hold the users and the items."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from ..checks import listing, require_matching_rows

IdColumns = tuple[Hashable, Hashable]  # the user's, then the item's
USUAL: IdColumns = ("user", "item")


def id_columns(X: Any, fitted: IdColumns | None = None) -> IdColumns | None:
    """The names of the user and item columns of X, or None if X has no names and counts by position.

    Once a model is `fitted` on named columns, only those names, or `user` and `item`, will do.
    """
    if not isinstance(X, pd.DataFrame):
        return None
    if not X.columns.is_unique:
        raise ValueError(f"X has more than one column called {listing(X.columns[X.columns.duplicated()])}.")
    for names in fitted, USUAL:
        if names is not None and set(names) <= set(X.columns):
            return names
    if X.columns.tolist() == [0, 1]:  # what pandas calls the columns of tuples and arrays
        return (0, 1)
    if fitted not in (None, (0, 1)):
        raise ValueError(f"The model was fitted on the columns {listing(fitted or ())}. X has {listing(X.columns)}.")
    if X.shape[1] != 2:
        raise ValueError(f"X needs the columns user and item, or just two columns. It has {listing(X.columns)}.")
    first, second = X.columns
    if first == "item" or second == "user":
        return second, first
    return first, second


def pairs_of(X: Any, fitted: IdColumns | None = None) -> pd.DataFrame:
    """X as the columns `user` and `item`."""
    names = id_columns(X, fitted)
    pairs = pd.DataFrame(X) if names is None else X[list(names)]
    if len(pairs) == 0:
        return pd.DataFrame(columns=USUAL)
    if pairs.shape[1] != 2:
        raise ValueError(f"Each row of X must be a user and an item, and these rows have {pairs.shape[1]} value(s).")
    return pairs.set_axis(USUAL, axis=1)


def rating_rows(X: Any, y: Any, fitted: IdColumns | None = None) -> pd.DataFrame:
    """X and y as the columns `user`, `item` and `overall`."""
    pairs = pairs_of(X, fitted)
    require_matching_rows(pairs, y)
    return pairs.reset_index(drop=True).assign(overall=pd.Series(y).array)
