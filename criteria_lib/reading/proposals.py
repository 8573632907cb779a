"""Scales and missing codes to put before a user for confirmation. Nothing reads a file by them unconfirmed."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .values import BLANKS, cell_value

USUAL_TOPS = (1, 5, 7, 10, 100)
USUAL_CODES = (-999, -99, -9, 97, 98, 99, 999)


@dataclass(frozen=True)
class Proposal:
    found: pd.Series  # each different cell's count
    scale: tuple[float, float] | list[str]
    missing: list[float]


def propose(table: pd.DataFrame, overall: str) -> dict[str, Proposal]:
    """For each rating column, the usual ends that hold its numbers, or its words in order of the overall rating."""
    found = {name: table[name].value_counts().loc[lambda counts: counts > 0] for name in table}
    values = {name: pd.Series(counts.to_numpy(), list(map(cell_value, counts.index))) for name, counts in found.items()}
    numbers = {name: counts[[isinstance(value, float) for value in counts.index]] for name, counts in values.items()}
    ends = {
        name: _ends(counts)
        for name, counts in numbers.items()
        if counts.sum() > values[name].drop(BLANKS, errors="ignore").sum() / 2
    }
    common = Counter(ends.values()).most_common(1)[0][0] if ends else (1, 5)
    proposals = {}
    for name, counts in found.items():
        if name not in ends:
            liking = pd.to_numeric(table[overall].astype(str).map(cell_value), errors="coerce")
            order = liking.groupby(table[name].astype(str).to_numpy()).mean().sort_values(kind="stable").index
            words = {cell_value(word): word for word in order if cell_value(word) not in BLANKS}
            proposals[name] = Proposal(counts, list(words.values())[:50], [])
            continue
        given = numbers[name].index.to_numpy(float)
        # Surveys keep to one scale, so a column that mostly fits the others' is offered theirs.
        fits = numbers[name][(given >= common[0]) & (given <= common[1])].sum() >= 0.7 * numbers[name].sum()
        low, high = common if fits and ends[name] != (0, 1) else ends[name]
        off = np.unique(given[(given < low) | (given > high)]).tolist()
        proposals[name] = Proposal(counts, (low, high), off if len(off) <= 2 else [])
    return proposals


def _ends(counts: pd.Series) -> tuple[float, float]:
    given = counts.index.to_numpy(float)
    plain = given[~np.isin(given, USUAL_CODES)]
    given = plain if len(plain) > 0 and plain.max() <= 20 else given
    return min(given.min(), 1), next(
        (top for top in USUAL_TOPS if given.max() <= top <= 1.5 * max(given.max(), 4)), given.max()
    )
