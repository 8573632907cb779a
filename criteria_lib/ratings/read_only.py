"""Rows that were picked from a stored table. An edit to them would be lost, so it is refused."""

from typing import Any, NoReturn

import pandas as pd

ADVICE = (
    "This is a copy of the complete rows, so an edit to it would reach no analysis. Edit ratings.answers, which has "
    "every row. Or make new ratings, with dataclasses.replace(ratings, frame=ratings.answers.assign(...))."
)


def _refuse(*_: Any, **__: Any) -> NoReturn:
    raise ValueError(ADVICE)


def _reading(name: str) -> property:
    """One of pandas' indexers, such as `loc`, that cannot be assigned to."""
    indexer = type(name, (type(getattr(pd.DataFrame(), name)),), {"__setitem__": _refuse})
    return property(lambda frame: indexer(name, frame))


class ReadOnlyRows(pd.DataFrame):
    """Whatever is computed or copied from them is an ordinary DataFrame."""

    __setitem__ = __delitem__ = insert = isetitem = _iset_item = _set_axis = _update_inplace = _refuse
    loc, iloc, at, iat = map(_reading, ["loc", "iloc", "at", "iat"])
