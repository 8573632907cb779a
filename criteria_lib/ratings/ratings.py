"""The one table that every analysis takes."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from html import escape
from itertools import combinations

import numpy as np
import pandas as pd

from ..arrays import Array
from ..checks import unknown
from .scale import Scale


@dataclass(frozen=True, eq=False, repr=False)
class Ratings:
    """Complete rows of ratings, with their scales and an account of the rows left out.

    `frame` has `user`, `item` and `segment` where they were named, one column a criterion, and `overall`, all on the
    raters' own scales. `gaps` has, for each rating column, the rows that lack it and the rows lost to it alone.
    """

    frame: pd.DataFrame
    scales: dict[str, Scale]
    name: str = "your data"
    dropped: dict[str, int] = field(default_factory=dict)
    gaps: pd.DataFrame | None = None
    simulated: bool = False
    user_attributes: pd.DataFrame | None = None
    item_attributes: pd.DataFrame | None = None
    titles: pd.Series | None = None

    @property
    def criteria(self) -> list[str]:
        return [column for column in self.scales if column != "overall"]

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return list(combinations(self.criteria, 2))

    @property
    def users(self) -> list[Hashable]:
        return self.frame["user"].drop_duplicates().sort_values().tolist() if "user" in self.frame else []

    @property
    def source(self) -> str:
        """The name that goes on every table and figure made from these rows."""
        return f"{self.name} (simulated)" if self.simulated else self.name

    def require(self, *columns: str) -> None:
        for column in columns:
            if column not in self.frame:
                raise ValueError(f"This needs a {column} column. Name one with read_ratings(..., {column}=...).")

    def of_user(self, user: Hashable | None) -> "Ratings":
        """One user's rows, or all rows for `None`."""
        if user is None:
            return self
        self.require("user")
        rows = self.frame[self.frame["user"] == user]
        if rows.empty:
            raise unknown("user", user, self.users)
        return replace(self, frame=rows, dropped={}, gaps=None)

    def rater_numbers(self) -> Array:
        """Each row's user, numbered from 0 as they appear. With no user column, all rows are one rater's."""
        return pd.factorize(self.frame["user"])[0] if "user" in self.frame else np.zeros(len(self.frame), dtype=int)

    def row_counts(self) -> pd.Series:
        """Rows read, dropped by reason, and kept."""
        dropped = {f"dropped: {reason}": count for reason, count in self.dropped.items()}
        kept = len(self.frame)
        return pd.Series({"read": kept + sum(dropped.values()), **dropped, "kept": kept}, name="rows")

    def notes(self) -> list[str]:
        """What a reader should know before any result, in sentences."""
        notes = ["Rows " + "; ".join(f"{what} {count:,}" for what, count in self.row_counts().items()) + "."]
        if self.gaps is not None and self.gaps["rows lacking it"].any():
            costly = self.gaps["rows lacking it"].loc[lambda counts: counts > 0].nlargest(5)
            notes.append("Most often lacking: " + ", ".join(f"{name} ({n:,})" for name, n in costly.items()) + ".")
        ids = [column for column in ("user", "item") if column in self.frame]
        if ids:
            notes.append(
                "Different " + "; ".join(f"{column}s: {self.frame[column].nunique():,}" for column in ids) + "."
            )
        if len(ids) == 2 and (repeats := self.frame.duplicated(ids).sum()):
            notes.append(f"{repeats:,} rows repeat a user-item pair, and are kept.")
        for name in self.criteria:
            if self.frame[name].nunique() == 1:
                notes.append(f"{name} never varies, so nothing can be learned about it.")
            elif self.scales[name].band_width() > 1:
                notes.append(f"In pair cells, {name} is grouped as {', '.join(self.scales[name].band_names())}.")
        return notes

    def __repr__(self) -> str:
        return "\n".join([f"Ratings: {self.source}", *self.notes()])

    def _repr_html_(self) -> str:
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.notes())
        return f'<div class="tex2jax_ignore mathjax_ignore"><b>{escape(self.source)}</b><ul>{notes}</ul></div>'
