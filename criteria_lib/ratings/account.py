"""Which rows of a table can be used, with a count of the others by reason; and which rows look careless."""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise

import numpy as np
import pandas as pd

from ..arrays import Array
from .scale import Scale

IDS = ("user", "item", "segment")
WEIGHT = "sampling_weight"  # "weight" alone could be a criterion
NO_OVERALL = "no overall rating"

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


def same_answer(table: pd.DataFrame, scales: Mapping[str, Scale]) -> Array:
    """Straightlining: whether a row has two or more criteria, all at one place on their scales."""
    places = (scale.rescale(table[name]) for name, scale in scales.items() if name != "overall")
    same = np.full(len(table), len(scales) > 2)
    for one, following in pairwise(places):
        same &= np.abs(one - following) < 1e-9
    return same


def repeats(table: pd.DataFrame, scales: Mapping[str, Scale]) -> Array:
    """Whether a row equals an earlier one in user, item and every rating. That takes both ids."""
    if "user" not in table or "item" not in table:
        return np.zeros(len(table), dtype=bool)
    named = table[["user", "item"]].notna().all(axis=1)
    return (named & table.duplicated(["user", "item", *scales])).to_numpy()
