"""Ratings as positions in a user-by-item table: the ids, the levels, the size limit and the rule for repeats."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..arrays import Array
from ..checks import listing
from ..ratings.ids import id_places
from ..ratings.ratings import Ratings
from ..ratings.scale import nearest
from .attributes import attribute_features

MAX_SIDE = 10_000  # kernels are dense: this many users, or items, take 800 MB for each kernel
MAX_LEVELS = 1001


def pairs_of(X: Any) -> pd.DataFrame:
    """The columns `user` and `item`, or the only two columns, in that order."""
    X = pd.DataFrame(X)
    if {"user", "item"} <= set(X.columns):
        return X[["user", "item"]]
    if X.shape[1] != 2:
        raise ValueError(f"X needs the columns user and item, or just two columns. It has {listing(X.columns)}.")
    return X.set_axis(["user", "item"], axis=1)


def rating_rows(X: Any, y: Any) -> pd.DataFrame:
    pairs = pairs_of(X)
    if np.ndim(y) != 1 or len(pairs) != len(y) or pairs.empty:
        raise ValueError(
            f"X has {len(pairs)} rows and y has the shape {np.shape(y)}. They need the same rows, and some."
        )
    return pairs.reset_index(drop=True).assign(overall=pd.Series(y).array)


def ordered_levels(levels: Sequence[Any] | None, ratings: pd.Series) -> pd.Index:
    """The declared levels, lowest first; else an ordered categorical's; else the numbers that occur."""
    if levels is None and isinstance(ratings.dtype, pd.CategoricalDtype) and ratings.cat.ordered:
        levels = ratings.cat.categories
    elif levels is None:
        if not pd.api.types.is_numeric_dtype(ratings):
            raise ValueError("The ratings are not numbers, so their order is unknown. Give levels, lowest first.")
        levels = np.unique(ratings.dropna()).tolist()
    index = pd.Index(levels)
    rising = index.is_monotonic_increasing or not pd.api.types.is_numeric_dtype(index)
    if not (index.is_unique and rising and 0 < len(index) <= MAX_LEVELS):
        raise ValueError(f"levels must be up to {MAX_LEVELS} different values, lowest first, not {listing(index)}.")
    return index


def level_places(levels: pd.Index, ratings: pd.Series) -> Array:
    places = levels.get_indexer(ratings)
    if (places < 0).any():
        off = ratings[places < 0]
        raise ValueError(f"{len(off)} rating(s) are not among the levels {listing(levels)}: {listing(off.unique())}.")
    return places


@dataclass(frozen=True, eq=False)
class Table:
    """Known users and items, and rated pairs as positions. Of a repeated pair the last rating counts."""

    users: pd.Index
    items: pd.Index
    levels: pd.Index
    user: Array
    item: Array
    level: Array
    trained: Array  # false for the ratings that enter only the kernels
    repeats: int
    user_attributes: pd.DataFrame | None
    item_attributes: pd.DataFrame | None

    @classmethod
    def of(
        cls,
        rows: pd.DataFrame,
        levels: Sequence[Any] | None = None,
        user_attributes: pd.DataFrame | None = None,
        item_attributes: pd.DataFrame | None = None,
        kernel_ratings: pd.DataFrame | None = None,
    ) -> "Table":
        columns = ["user", "item", "overall"]
        if kernel_ratings is not None and not set(columns) <= set(kernel_ratings):
            raise ValueError("kernel_ratings needs the columns user, item and overall.")
        parts = [rows[columns]] if kernel_ratings is None else [kernel_ratings[columns], rows[columns]]
        users, items = _ids("user", parts, user_attributes), _ids("item", parts, item_attributes)
        every = pd.concat(parts, ignore_index=True)
        order = ordered_levels(levels, every["overall"])
        user, item = id_places(users, every["user"], "user"), id_places(items, every["item"], "item")
        last = ~pd.Index(user * len(items) + item).duplicated(keep="last")
        level, trained = level_places(order, every["overall"]), np.arange(len(every)) >= len(every) - len(rows)
        kept = (user[last], item[last], level[last], trained[last])
        return cls(users, items, order, *kept, int((~last).sum()), user_attributes, item_attributes)

    @classmethod
    def from_ratings(cls, ratings: Ratings) -> "Table":
        ratings.require("user", "item")
        scale, frame = ratings.scales["overall"], ratings.frame
        frame = frame.assign(overall=scale.snap(frame["overall"]))
        sides = [(ratings.user_attributes, frame["user"]), (ratings.item_attributes, frame["item"])]
        return cls.of(
            frame, scale.levels, *(None if known is None else known[known.index.isin(ids)] for known, ids in sides)
        )

    @cached_property
    def values(self) -> Array:
        """Each level as a number: itself, or for words its rank from 1."""
        numeric = pd.api.types.is_numeric_dtype(self.levels)
        return self.levels.to_numpy(float) if numeric else np.arange(1.0, len(self.levels) + 1)

    @cached_property
    def user_features(self) -> sparse.csr_array | None:
        return None if self.user_attributes is None else attribute_features(self.user_attributes.reindex(self.users))

    @cached_property
    def item_features(self) -> sparse.csr_array | None:
        return None if self.item_attributes is None else attribute_features(self.item_attributes.reindex(self.items))

    def matrix(self, rows: Array | slice = slice(None)) -> Array:
        """Users by items, with NaN where `rows` hold no rating."""
        seen = np.full((len(self.users), len(self.items)), np.nan)
        seen[self.user[rows], self.item[rows]] = self.values[self.level[rows]]
        return seen

    def places(self, X: Any) -> tuple[Array, Array]:
        """The positions of the pairs in X, with −1 for a new user or item."""
        pairs = pairs_of(X)
        return id_places(self.users, pairs["user"], "user"), id_places(self.items, pairs["item"], "item")

    def nearest_level(self, scores: Array) -> Array:
        return nearest(self.values, scores)


def _ids(kind: str, parts: list[pd.DataFrame], attributes: pd.DataFrame | None) -> pd.Index:
    if attributes is not None and not attributes.index.is_unique:
        raise ValueError(f"The {kind} attributes repeat {listing(attributes.index[attributes.index.duplicated()])}.")
    sources = [pd.Index(np.asarray(part[kind].unique())).infer_objects() for part in parts]
    known = sources[-1]
    if len({isinstance(value, str) for value in known.dropna()}) > 1:
        raise ValueError(f"The {kind} ids mix text and numbers. Use text for all or numbers for all.")
    for ids in [*sources, *([] if attributes is None else [attributes.index])]:
        new = ids[id_places(known, ids, kind) < 0]
        known = known.append(new) if len(new) else known
    if len(known) > MAX_SIDE:
        raise ValueError(
            f"{len(known):,} {kind}s is past the limit of {MAX_SIDE:,}. Keep the {kind}s with most ratings."
        )
    return known.sort_values()
