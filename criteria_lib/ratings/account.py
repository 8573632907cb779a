"""Which rows of a table can be used, with a count of the others by reason; and which rows look careless."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np
import pandas as pd

from ..arrays import Array
from .scale import Scale

IDS = ("user", "item", "segment")
WEIGHT = "sampling_weight"  # "weight" alone could be a criterion
NO_OVERALL = "no overall rating"
GRID = 3  # this many criteria on one scale are taken for a grid of questions
SLIDER = 0.1  # of its range: on a slider, answers this close are one answer

type Counts = Mapping[str, int]


def usable_rows(table: pd.DataFrame, unread: Counts = frozendict()) -> tuple[Array, dict[str, int], pd.DataFrame]:
    """The rows with an overall rating and any weight; the count of the others; and each rating column's gaps."""
    lacking = table.drop(columns=[*IDS, WEIGHT], errors="ignore").isna()
    reasons = {"no rating": lacking.all(axis=1), NO_OVERALL: lacking["overall"]}
    if WEIGHT in table:
        reasons["no weight"] = ~(table[WEIGHT] > 0)
    lacking = lacking[~reasons["no rating"]]
    gaps = {"rows lacking it": lacking.sum(), "rows lacking only it": lacking[lacking.sum(axis=1) == 1].sum()}
    return *_without(reasons, unread), pd.DataFrame(gaps).rename_axis("column")


def complete_rows(
    answers: pd.DataFrame, scales: Mapping[str, Scale], left_out: Counts = frozendict()
) -> tuple[Array, dict[str, int]]:
    """The rows with every rating and id, and the count of the others, with those already `left_out`."""
    reasons = {"incomplete": np.any([np.isnan(answers[name].to_numpy(float)) for name in scales], axis=0)}
    reasons |= {f"no {role}": answers[role].isna() for role in IDS if role in answers}
    return _without(reasons, {"incomplete" if reason == NO_OVERALL else reason: n for reason, n in left_out.items()})


def _without(reasons: Mapping[str, Array], earlier: Counts) -> tuple[Array, dict[str, int]]:
    """A row counts under its first reason."""
    counts = Counter(earlier)
    kept: Array = np.array(True)
    for reason, marks in reasons.items():
        rows = np.asarray(marks)
        counts[reason] += int(np.count_nonzero(kept & rows))
        kept = kept & ~rows
    return kept, dict(+counts)


def row_counts(kept: int, dropped: Counts) -> pd.Series:
    reasons = {f"dropped: {reason}": count for reason, count in dropped.items()}
    return pd.Series({"read": kept + sum(dropped.values()), **reasons, "kept": kept}, name="rows")


def largest_grid(scales: Sequence[Scale]) -> Array:
    """Marks the most criteria that have one number of levels. If those are too few for a grid, it marks all."""
    levels = np.array([len(scale.levels) for scale in scales])
    grid = levels == np.bincount(levels).argmax()
    return grid | (grid.sum() < GRID)


def at_one_place(places: Array, scales: Sequence[Scale]) -> Array:
    """Straightlining: whether a row has one answer throughout the largest grid. `places` are the criteria on 0 to 1."""
    grid = largest_grid(scales)
    sliders = all(len(scale.levels) > 2 / SLIDER for scale in compress(scales, grid))
    return np.ptp(places[:, grid], axis=1) < (SLIDER if sliders else 1e-9)


def same_answer(table: pd.DataFrame, scales: Mapping[str, Scale]) -> Array:
    """`at_one_place` for a table's rows. That takes two criteria."""
    criteria = {name: scale for name, scale in scales.items() if name != "overall"}
    if len(criteria) < 2:
        return np.zeros(len(table), dtype=bool)
    places = np.column_stack([scale.rescale(table[name]) for name, scale in criteria.items()])
    return at_one_place(places, [*criteria.values()])


def repeats(table: pd.DataFrame, scales: Mapping[str, Scale]) -> Array:
    """Whether a row equals an earlier one in user, item and every rating. That takes both ids."""
    if "user" not in table or "item" not in table:
        return np.zeros(len(table), dtype=bool)
    named = table[["user", "item"]].notna().all(axis=1)
    return (named & table.duplicated(["user", "item", *scales])).to_numpy()
