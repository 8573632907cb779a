"""What the account of the data says of how a file was read."""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Array
from ...checks import listing
from ...ratings.cells import cell_text, cell_value, numbered
from ...ratings.scale import Scale
from .table import Table

CLEAR_FALL = 3.5  # standard errors; many pairs of levels are compared
FEWEST = 5  # ratings at a level


def on_no_answer(table: Table, values: Mapping[str, Array], declared: Mapping[str, Collection[Any]]) -> list[str]:
    """The words and codes that were taken for no answer unasked, and the declared codes that match no cell."""
    taken: dict[str, None] = {}
    met: set[Any] = set()
    for name, ratings in values.items():
        column = table.columns[name]
        codes = set(map(cell_value, declared[name]))
        taken |= dict.fromkeys(f"{code:g}" for code in column.missing)
        met.update(column.missing)
        for cell in table.cells[name][np.isnan(ratings)].dropna().unique():
            value = cell_value(cell)
            label = column.value_labels.get(value, cell_text(cell))  # type: ignore[arg-type]
            readings = {value, cell_value(label), *(numbered(value) or ())}
            met |= readings & codes
            if not readings & codes and (len(label) > 4 or value == "none"):
                taken[label] = None
    unmet = dict.fromkeys(code for codes in declared.values() for code in codes if cell_value(code) not in met)
    remarks = [f"Taken as no answer: {listing(taken)}."] if taken else []
    return [*remarks, f"Declared missing, but in no cell: {listing(unmet)}."] if unmet else remarks


def against_the_data(values: Mapping[str, Array], scales: Mapping[str, Scale], labels: Mapping[str, str]) -> list[str]:
    """For each scale of words: a later answer that clearly goes with lower ratings than an earlier one.

    A criterion is held against the overall rating, which comes last, and that against the criteria's mean.
    """
    *criteria, overall = values
    remarks = []
    for name in values if criteria else ():
        if not scales[name].labels:
            continue
        others = [overall] if name != overall else criteria
        beside = pd.DataFrame({other: scales[other].rescale(values[other]) for other in others}).mean(axis=1)
        if fall := _clearest_fall(beside, values[name], scales[name]):
            what = "overall ratings" if name != overall else "ratings of the criteria"
            remarks.append(
                f"Warning: the order of {labels[name]} runs against the data: {fall[1]!r} goes with lower {what} than "
                f"{fall[0]!r}. Check the order, unless the question is worded in reverse."
            )
    return remarks


def _clearest_fall(beside: pd.Series, values: Array, scale: Scale) -> Sequence[str]:
    by_level = beside.groupby(values).agg(["mean", "count"])
    by_level = by_level[by_level["count"] >= FEWEST]
    noise = beside.std() + 1e-9
    falls = {
        (earlier, later): (first["mean"] - second["mean"]) / (noise * np.sqrt(1 / first["count"] + 1 / second["count"]))
        for (earlier, first), (later, second) in combinations(by_level.iterrows(), 2)
    }
    if max(falls.values(), default=0) < CLEAR_FALL:
        return ()
    return [scale.labels[place] for place in scale.position(max(falls, key=falls.__getitem__))]
