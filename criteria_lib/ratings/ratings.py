"""The one table that every analysis takes."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from html import escape
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..checks import unknown
from .account import IDS, WEIGHT, complete_rows, repeats, row_counts, same_answer
from .notes import in_figures, notes_on_answers
from .read_only import ReadOnlyRows
from .scale import Scale

ROLES = (*IDS, WEIGHT, "overall")  # the columns that are no criteria


class CompleteRows:
    """`Ratings.frame`: it takes a table and stores it as `answers`, and gives that table's complete rows."""

    def __set__(self, ratings: Ratings, table: pd.DataFrame) -> None:
        # `dataclasses.replace` hands `frame` on, and the incomplete rows must come along.
        whole = vars(table).get("picked_from", table)
        object.__setattr__(ratings, "answers", whole.copy(deep=False))  # pandas copies the data only once it is edited

    def __get__(self, ratings: Ratings | None, _: Any) -> pd.DataFrame:
        if ratings is None:
            raise AttributeError("frame has no default")
        complete, _ = complete_rows(ratings.answers, ratings.scales)
        if complete.all():
            return ratings.answers
        rows = ReadOnlyRows(ratings.answers[complete])
        object.__setattr__(rows, "picked_from", ratings.answers.copy(deep=False))
        return rows


@dataclass(frozen=True, eq=False, repr=False)
class Ratings:
    """Rows of ratings, with their scales and an account of the rows left out.

    Get one from `read_ratings`, `load_dataset` or `simulate_ratings`.

    Attributes:
        frame: The complete rows, on the raters' own scales: `user`, `item`, `segment` and `sampling_weight` where they
            were named, one column a criterion, and `overall`. The papers' models use these. They are picked from
            `answers`, keep its index, and cannot be edited unless they are all of it.
        answers: The one table that is stored: every row with an overall rating. The report and its answers use these.
            An edit to it reaches every analysis.
        scales: The scale of each criterion, then of `overall`.
        name: What the data is called in tables and figures.
        left_out: How many rows of the file are not in `answers`, by reason.
        gaps: For each rating column, the rows that lack it and the rows lost to it alone.
        simulated: Whether the rows are made up. Every result then says so.
        user_attributes: What is known of the users, indexed by id, or None.
        item_attributes: The same for the items.
        titles: The items' names, indexed by id, or None.
        labels: The words shown for each rating column. By default, its name.
        legend: What the overall rating, its two ends, any weight and any group are, in the file's own words.
        remarks: What was taken or noticed in reading the file.
        origin: The path of the file, with any sheet. Otherwise "".

    Example:
        >>> import criteria_lib as cl
        >>> ratings = cl.simulate_ratings(100, criteria=["food", "service"], raters=3)
        >>> ratings.criteria, ratings.pairs, ratings.users
        (['food', 'service'], [('food', 'service')], [1, 2, 3])
        >>> ratings.row_counts().to_dict()
        {'read': 100, 'kept': 100}
        >>> ratings.of_user(2).source
        'made-up survey, user 2 (simulated)'
    """

    frame: CompleteRows = CompleteRows()
    scales: dict[str, Scale]  # type: ignore[misc]
    name: str = "your data"
    left_out: Mapping[str, int] = frozendict()
    gaps: pd.DataFrame | None = None
    simulated: bool = False
    user_attributes: pd.DataFrame | None = None
    item_attributes: pd.DataFrame | None = None
    titles: pd.Series | None = None
    labels: Mapping[str, str] = frozendict()
    legend: str = ""
    remarks: tuple[str, ...] = ()
    origin: str = ""
    answers: pd.DataFrame = field(init=False)
    # Not an argument, so that `replace` never hands it on to a part of the data set or to a changed copy.
    _as_loaded: tuple[str, pd.DataFrame] | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "labels", {name: self.labels.get(name, name) for name in self.scales})

    @property
    def dataset(self) -> str:
        """The name given to `load_dataset` if this is that real data set, whole and unedited, and otherwise empty."""
        return self._as_loaded[0] if self._as_loaded and self._as_loaded[1].equals(self.answers) else ""

    @property
    def is_weighted(self) -> bool:
        return WEIGHT in self.answers

    @property
    def weights(self) -> Array:
        """For each row of `answers`. Without a weight column they are all 1."""
        return self.answers[WEIGHT].to_numpy(float) if self.is_weighted else np.ones(len(self.answers))

    @property
    def criteria(self) -> list[str]:
        """The criteria's names, in order."""
        return [column for column in self.scales if column != "overall"]

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Every pair of criteria."""
        return list(combinations(self.criteria, 2))

    @property
    def users(self) -> list[Hashable]:
        """The users' ids, sorted."""
        if "user" not in self.answers:
            return []
        return self.frame["user"].drop_duplicates().sort_values().tolist()

    @property
    def source(self) -> str:
        """The name that goes on every table and figure made from these rows."""
        return f"{self.name} (simulated)" if self.simulated else self.name

    def require(self, *columns: str) -> None:
        """Raise `ValueError` unless the table has these `columns`, such as "user"."""
        for column in columns:
            if column not in self.answers:
                raise ValueError(f"This needs a {column} column. Name one with read_ratings(..., {column}=...).")

    def require_complete_rows(self) -> None:
        if self.frame.empty:
            raise ValueError("The papers' models need complete rows, and there are none. Leave out some criteria.")

    def of_user(self, user: Hashable | None) -> Ratings:
        """One user's rows.

        Args:
            user: The user's id, or None for all rows.

        Returns:
            `Ratings` whose name says whose they are.
        """
        if user is None:
            return self
        self.require("user")
        own = self.answers[self.answers["user"].isin([user])]
        if own.empty:
            raise unknown("user", user, self.users)
        whose = f", user {own['user'].iloc[0]}"
        return replace(self, frame=own, name=self.name.removesuffix(whose) + whose, left_out={}, gaps=None)

    def labelled(self) -> Ratings:
        """For showing.

        Returns:
            The same ratings, with each criterion's column named by its label.
        """
        names = {name: self.labels[name] + " rating" * (self.labels[name] in ROLES) for name in self.criteria}
        if all(name == label for name, label in names.items()):
            return self
        scales = {names.get(name, name): scale for name, scale in self.scales.items()}
        gaps = None if self.gaps is None else self.gaps.rename(index=names)
        labels = {"overall": self.labels["overall"]}
        return replace(self, frame=self.answers.rename(columns=names), scales=scales, gaps=gaps, labels=labels)

    def rater_numbers(self) -> Array:
        """Each row's user, numbered from 0 as they appear. With no user column, all rows are one rater's."""
        if "user" not in self.answers:
            return np.zeros(len(self.frame), dtype=int)
        return pd.factorize(self.frame["user"])[0]

    def same_answer(self) -> Array:
        """Find the rows that may be lazy.

        Returns:
            For each row, whether two or more criteria are all at one place on their scales, or on sliders within a
            tenth of the range. Where three or more share a scale, only the largest such grid of questions counts.
        """
        return same_answer(self.frame, self.scales)

    def repeats(self) -> Array:
        """Find the rows that were sent again.

        Returns:
            For each row, whether it equals an earlier one in user, item and every rating. That takes both ids.
        """
        return repeats(self.frame, self.scales)

    @property
    def dropped(self) -> dict[str, int]:
        """How many rows of the file are not in `frame`, by reason."""
        _, dropped = complete_rows(self.answers, self.scales, self.left_out)
        return dropped

    def row_counts(self) -> pd.Series:
        """The account of `frame`.

        Returns:
            The numbers of rows read, dropped for each reason, and kept.
        """
        return row_counts(len(self.frame), self.dropped)

    def answer_counts(self) -> pd.Series:
        """The account of `answers`.

        Returns:
            The numbers of rows read, dropped for each reason, and kept.
        """
        return row_counts(len(self.answers), self.left_out)

    def notes(self) -> list[str]:
        """What a reader should know before any result, in sentences."""
        notes = [f"Rows {in_figures(self.answer_counts())}."]
        if len(self.frame) < len(self.answers):
            notes.append(f"The papers' models need complete rows. For them: {in_figures(self.row_counts()[1:])}.")
        return [*notes, *filter(None, [self.legend]), *notes_on_answers(self)]

    def __repr__(self) -> str:
        return "\n".join([f"Ratings: {self.source}", *self.notes()])

    def _repr_html_(self) -> str:
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.notes())
        return f'<div class="tex2jax_ignore mathjax_ignore"><b>{escape(self.source)}</b><ul>{notes}</ul></div>'
