"""Ratings as positions in a user-by-item table, with the rule for repeats."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..arrays import Array
from ..checks import listing
from ..ratings.ids import NEW, id_indices
from ..ratings.ratings import Ratings
from ..ratings.scale import nearest
from .attributes import Attributes, indexed_by_id
from .inputs import USUAL, IdColumns
from .levels import level_indices, ordered_levels

ABOVE_THE_MIDDLE = 0.5001  # of the scale's range; the middle level stays out, however it was rounded
COLUMNS = ["user", "item", "overall"]


@dataclass(frozen=True, eq=False)
class RatingTable:
    """Known users, items and levels, and each rating as a position among them. Of a repeated pair the last counts."""

    users: pd.Index
    items: pd.Index
    levels: pd.Index
    user: Array  # (ratings,)
    item: Array  # (ratings,)
    level: Array  # (ratings,)
    trained: Array  # (ratings,): false for those of input users, which enter only the kernels
    repeats: int
    user_attributes: Attributes
    item_attributes: Attributes

    @classmethod
    def of(
        cls,
        rows: pd.DataFrame,
        levels: Sequence[Any] | None = None,
        user_attributes: pd.DataFrame | None = None,
        item_attributes: pd.DataFrame | None = None,
        kernel_ratings: pd.DataFrame | None = None,
        id_names: IdColumns = USUAL,
    ) -> RatingTable:
        parts = [rows[COLUMNS]]
        if kernel_ratings is not None:
            if not set(COLUMNS) <= set(kernel_ratings):
                raise ValueError("kernel_ratings needs the columns user, item and overall.")
            parts.insert(0, kernel_ratings[COLUMNS])
        user_attributes = indexed_by_id(user_attributes, rows["user"], "user", id_names[0])
        item_attributes = indexed_by_id(item_attributes, rows["item"], "item", id_names[1])
        users = _known_ids("user", rows, kernel_ratings, user_attributes)
        items = _known_ids("item", rows, kernel_ratings, item_attributes)
        every = pd.concat(parts, ignore_index=True)
        ordered = ordered_levels(levels, every["overall"])
        user = id_indices(users, every["user"], "user")
        item = id_indices(items, every["item"], "item")
        level = level_indices(ordered, every["overall"])
        trained = np.arange(len(every)) >= len(every) - len(rows)
        superseded = pd.Index(user * len(items) + item).duplicated(keep="last")
        attributes = Attributes(user_attributes, users), Attributes(item_attributes, items)
        table = cls(users, items, ordered, user, item, level, trained, int(superseded.sum()), *attributes)
        return table.keeping(~superseded)

    @classmethod
    def from_ratings(cls, ratings: Ratings) -> RatingTable:
        """The overall ratings, with the attributes of only those users and items that have any."""
        ratings.require("user", "item")
        scale = ratings.scales["overall"]
        frame = ratings.frame.assign(overall=scale.snap(ratings.frame["overall"]))

        def of_rated(attributes: pd.DataFrame | None, kind: str) -> pd.DataFrame | None:
            attributes = indexed_by_id(attributes, frame[kind], kind)
            if attributes is None:
                return None
            return attributes[id_indices(_ids_in(frame, kind), attributes.index, kind) != NEW]

        users = of_rated(ratings.user_attributes, "user")
        items = of_rated(ratings.item_attributes, "item")
        return cls.of(frame, scale.levels, users, items)

    def keeping(self, rows: Array) -> RatingTable:
        """The same users and items, with only these ratings."""
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows  # places are faster to take by than marks
        return replace(
            self, user=self.user[rows], item=self.item[rows], level=self.level[rows], trained=self.trained[rows]
        )

    @cached_property
    def values(self) -> Array:
        """(levels,): each as a number. That is itself, or for a word its rank from 1."""
        if pd.api.types.is_numeric_dtype(self.levels):
            return self.levels.to_numpy(float)
        return np.arange(1.0, len(self.levels) + 1)

    @cached_property
    def rating(self) -> Array:
        """(ratings,): each as a number."""
        return self.values[self.level]

    def inputs(self) -> RatingTable:
        """The ratings that items and neighbours are compared by: the input users', or if there are none, all."""
        return self if self.trained.all() else self.keeping(~self.trained)

    def matrix(self) -> sparse.csr_array:
        """(users, items), with an entry for each rating."""
        return sparse.csr_array((self.rating, (self.user, self.item)), (len(self.users), len(self.items)))

    def chosen(self) -> sparse.csr_array:
        """(users, items), with a 1 for each rating."""
        ones = np.ones(len(self.user), np.float32)
        return sparse.csr_array((ones, (self.user, self.item)), (len(self.users), len(self.items)))

    @cached_property
    def is_liked(self) -> Array:
        """(levels,): those above the middle of the scale, or the only one."""
        return self.values - self.values[0] >= ABOVE_THE_MIDDLE * np.ptp(self.values)

    def nearest_level(self, scores: Array) -> Array:
        return nearest(self.values, scores)


def rows_by_user(user: Array) -> dict[int, Array]:
    return pd.Series(user).groupby(user).indices


def indices_among(chosen: Array, count: int) -> Array:
    """(count + 1,): where each position stands among the `chosen`, or `NEW`. The last entry takes `NEW` to `NEW`."""
    places = np.full(count + 1, NEW)
    places[chosen] = np.arange(len(chosen))
    places[NEW] = NEW
    return places


def _ids_in(table: pd.DataFrame, kind: str) -> pd.Index:
    return pd.Index(np.asarray(table[kind].unique())).infer_objects()


def _known_ids(
    kind: str, rows: pd.DataFrame, kernel_ratings: pd.DataFrame | None, attributes: pd.DataFrame | None
) -> pd.Index:
    """Every id of one side that any of the tables names, sorted."""
    known = _ids_in(rows, kind)
    if len({isinstance(value, str) for value in known.dropna()}) > 1:
        raise ValueError(f"The {kind} ids mix text and numbers. Use text for all or numbers for all.")
    sources = [known]
    if kernel_ratings is not None:
        sources.append(_ids_in(kernel_ratings, kind))
    if attributes is not None:
        if not attributes.index.is_unique:
            repeated = attributes.index[attributes.index.duplicated()]
            raise ValueError(f"The {kind} attributes repeat {listing(repeated)}.")
        sources.append(attributes.index)
    for ids in sources:
        new = ids[id_indices(known, ids, kind) == NEW]
        if len(new):
            known = known.append(new)
    return known.sort_values()
