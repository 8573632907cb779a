"""The one table that every analysis takes."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from html import escape
from itertools import combinations, pairwise

import numpy as np
import pandas as pd

from ..arrays import Array
from ..checks import unknown
from .scale import Scale

WEIGHT = "sampling_weight"  # "weight" alone could be a criterion
ROLES = ("user", "item", "segment", WEIGHT, "overall")  # the columns that are no criteria


@dataclass(frozen=True, eq=False, repr=False)
class Ratings:
    """Rows of ratings, with their scales and an account of the rows left out.

    Get one from `read_ratings`, `load_dataset` or `simulate_ratings`.

    Attributes:
        frame: The complete rows, on the raters' own scales: `user`, `item`, `segment` and `sampling_weight` where they
            were named, one column a criterion, and `overall`. The papers' models use these.
        answers: The same columns, for every row with an overall rating. The report and its answers use these.
        scales: The scale of each criterion, then of `overall`.
        name: What the data is called in tables and figures.
        dropped: How many rows were left out of `frame`, by reason.
        gaps: For each rating column, the rows that lack it and the rows lost to it alone.
        simulated: Whether the rows are made up. Every result then says so.
        user_attributes: What is known of the users, indexed by id, or None.
        item_attributes: The same for the items.
        titles: The items' names, indexed by id, or None.
        labels: The words shown for each rating column. By default, its name.
        remarks: What was taken or noticed in reading the file.
        origin: The path of the file, with any sheet. Otherwise "".
        wider: `frame`, `answers`, and the rows left out of those. A copy with another `frame` has no other answers.
        dataset: The name given to `load_dataset`, if this is that real data set, whole. Otherwise "".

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

    frame: pd.DataFrame
    scales: dict[str, Scale]
    name: str = "your data"
    dropped: dict[str, int] = field(default_factory=dict)
    gaps: pd.DataFrame | None = None
    simulated: bool = False
    user_attributes: pd.DataFrame | None = None
    item_attributes: pd.DataFrame | None = None
    titles: pd.Series | None = None
    labels: dict[str, str] = field(default_factory=dict)
    remarks: tuple[str, ...] = ()
    origin: str = ""
    wider: tuple[pd.DataFrame, pd.DataFrame, dict[str, int]] | None = None
    # Not an argument, so that `replace` never hands it on to a part of the data set or to a changed copy.
    dataset: str = field(default="", init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "labels", {name: self.labels.get(name, name) for name in self.scales})
        if self.wider is not None and self.wider[0] is not self.frame:
            object.__setattr__(self, "wider", None)

    @property
    def answers(self) -> pd.DataFrame:
        """Every row with an overall rating. An unanswered criterion, or a blank id, is missing."""
        return self.frame if self.wider is None else self.wider[1]

    @property
    def is_weighted(self) -> bool:
        return WEIGHT in self.frame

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
        if "user" not in self.frame:
            return []
        return self.frame["user"].drop_duplicates().sort_values().tolist()

    @property
    def source(self) -> str:
        """The name that goes on every table and figure made from these rows."""
        return f"{self.name} (simulated)" if self.simulated else self.name

    def require(self, *columns: str) -> None:
        """Raise `ValueError` unless the table has these `columns`, such as "user"."""
        for column in columns:
            if column not in self.frame:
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
        rows, answers = (table[table["user"].isin([user])] for table in (self.frame, self.answers))
        if answers.empty:
            raise unknown("user", user, self.users)
        whose = f", user {answers['user'].iloc[0]}"
        name = self.name.removesuffix(whose) + whose
        lacking = len(answers) - len(rows)
        if not lacking:
            return replace(self, frame=rows, name=name, dropped={}, gaps=None)
        return replace(
            self, frame=rows, name=name, dropped={"incomplete": lacking}, gaps=None, wider=(rows, answers, {})
        )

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
        frame = self.frame.rename(columns=names)
        wider = self.wider and (frame, self.answers.rename(columns=names), self.wider[2])
        return replace(self, frame=frame, scales=scales, gaps=gaps, labels=labels, wider=wider)

    def rater_numbers(self) -> Array:
        """Each row's user, numbered from 0 as they appear. With no user column, all rows are one rater's."""
        if "user" not in self.frame:
            return np.zeros(len(self.frame), dtype=int)
        return pd.factorize(self.frame["user"])[0]

    def same_answer(self) -> Array:
        """Find the rows that may be lazy.

        Returns:
            For each row, whether it has two or more criteria, all at one place on their scales.
        """
        places = (self.scales[name].rescale(self.frame[name]) for name in self.criteria)
        same = np.full(len(self.frame), len(self.criteria) > 1)
        for one, following in pairwise(places):
            same &= np.abs(one - following) < 1e-9
        return same

    def repeats(self) -> Array:
        """Find the rows that were sent again.

        Returns:
            For each row, whether it equals an earlier one in user, item and every rating. That takes both ids.
        """
        if "user" not in self.frame or "item" not in self.frame:
            return np.zeros(len(self.frame), dtype=bool)
        named = self.frame[["user", "item"]].notna().all(axis=1)
        return (named & self.frame.duplicated(["user", "item", *self.scales])).to_numpy()

    def row_counts(self) -> pd.Series:
        """The account of `frame`.

        Returns:
            The numbers of rows read, dropped for each reason, and kept.
        """
        return _account(len(self.frame), self.dropped)

    def answer_counts(self) -> pd.Series:
        """The account of `answers`.

        Returns:
            The numbers of rows read, dropped for each reason, and kept.
        """
        return self.row_counts() if self.wider is None else _account(len(self.answers), self.wider[2])

    def notes(self) -> list[str]:
        """What a reader should know before any result, in sentences."""
        return [*self._notes_on_rows(), *self.notes_on_answers()]

    def notes_on_answers(self) -> list[str]:
        whole = replace(self, frame=self.answers)
        later = [*whole._notes_on_ids(), *whole._notes_on_care(), *whole._notes_on_criteria()]
        return [*self._notes_on_gaps(), *self._notes_on_weights(), *self.remarks, *later]

    def _notes_on_rows(self) -> list[str]:
        if len(self.answers) == len(self.frame):
            return [f"Rows {in_figures(self.row_counts())}."]
        complete = f"The papers' models need complete rows. For them: {in_figures(self.row_counts()[1:])}."
        return [f"Rows {in_figures(self.answer_counts())}.", complete]

    def _notes_on_weights(self) -> list[str]:
        if not self.is_weighted or self.answers.empty:
            return []
        weights = self.weights
        worth = weights.sum() ** 2 / (weights @ weights)
        return [f"Weights run from {weights.min():,.4g} to {weights.max():,.4g}. Effective rows: {worth:,.0f}."]

    def _notes_on_gaps(self) -> list[str]:
        if self.gaps is None or not self.gaps["rows lacking it"].any():
            return []
        lacking = self.gaps["rows lacking it"]
        costly = ", ".join(
            f"{self.labels.get(str(name), name)} ({count:,})"
            for name, count in lacking[lacking > 0].nlargest(5).items()
        )
        return [f"Most often lacking: {costly}."]

    def _notes_on_ids(self) -> list[str]:
        notes = []
        ids = [column for column in ("user", "item") if column in self.frame]
        if ids:
            different = "; ".join(f"{column}s: {self.frame[column].nunique():,}" for column in ids)
            notes.append(f"Different {different}.")
        for column in (column for column in (*ids, "segment") if column in self.frame):
            if blank := self.frame[column].isna().sum():
                notes.append(f"Rows with no {column}: {blank:,}.")
        if len(ids) == 2 and (repeats := self.frame.dropna(subset=ids).duplicated(ids).sum()):
            notes.append(f"{repeats:,} rows repeat a user-item pair, and are kept.")
        return notes

    def _notes_on_care(self) -> list[str]:
        notes = []
        if same := self.same_answer().sum():
            ends = {(self.scales[name].low, self.scales[name].high) for name in self.criteria}
            alike = (
                "the same answer for every criterion" if len(ends) == 1 else "every criterion equally far up its scale"
            )
            notes.append(f"Rows with {alike}: {same:,}.")
        if repeats := self.repeats().sum():
            notes.append(
                f"Repeats, equal in user, item and every rating: {repeats:,}. The interaction test skips them."
            )
        only_users = "user" in self.frame and "item" not in self.frame
        if only_users and (equal := self.frame.dropna(subset="user").duplicated(["user", *self.scales]).sum()):
            notes.append(f"Rows equal to another of the same user, perhaps by chance: {equal:,}. They are kept.")
        return notes

    def _notes_on_criteria(self) -> list[str]:
        notes = []
        for name in self.criteria:
            if self.frame[name].nunique() == 1:
                notes.append(f"{self.labels[name]} never varies, so nothing can be learned about it.")
            elif self.scales[name].band_width() > 1:
                bands = ", ".join(self.scales[name].band_names())
                notes.append(f"In pair cells, {self.labels[name]} is grouped as {bands}.")
        return notes

    def __repr__(self) -> str:
        return "\n".join([f"Ratings: {self.source}", *self.notes()])

    def _repr_html_(self) -> str:
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.notes())
        return f'<div class="tex2jax_ignore mathjax_ignore"><b>{escape(self.source)}</b><ul>{notes}</ul></div>'


def _account(kept: int, dropped: dict[str, int]) -> pd.Series:
    reasons = {f"dropped: {reason}": count for reason, count in dropped.items()}
    return pd.Series({"read": kept + sum(dropped.values()), **reasons, "kept": kept}, name="rows")


def in_figures(account: pd.Series) -> str:
    return "; ".join(f"{what} {count:,}" for what, count in account.items())
