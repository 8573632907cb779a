"""Each rating column's scale and values, with a higher value always the better one. What is not known is asked."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Array
from ...checks import listing
from ...ratings.cells import cell_value, plain
from ...ratings.scale import Scale, declared_scale
from ...ratings.values import WORD, checked_scale
from .answers import Answer, answers_in, ratings_among
from .directions import Coding, by_list, by_numbers
from .questions import question, settled, with_the_same_answers
from .table import Table

WORDING_ROWS = 5  # how far down the questions' wording may stand
HOW_TO_ANSWER = """Answer from your questionnaire.
- Numbers, labelled or not: scale=(worst, best). So scale=(5, 1) says that 1 is the best of five.
- Words, or words beside numbers: every level from worst to best, as in scale=["Bad", "So-so", "Fine"].
- Codes that are not ratings: missing=[8, 9].
- For one column: scale={"overall": (0, 10)}, missing={"overall": [99]}."""


class ScaleError(ValueError):
    """The `faults` in a file's ratings, and the `questions` that it leaves open."""

    def __init__(self, faults: Sequence[str], questions: Sequence[str]) -> None:
        super().__init__(faults, questions)
        self.faults = faults
        self.questions = questions

    def __str__(self) -> str:
        return self.with_advice(HOW_TO_ANSWER)

    def with_advice(self, advice: str) -> str:
        return "\n".join([*self.faults, *self.questions, advice if self.questions else ""]).strip()


def declared(spec: Any, name: str) -> tuple[Scale, bool]:
    """A `scale` argument as a rising scale, and whether it was given falling."""
    numbers = isinstance(spec, list | tuple | range) and len(spec) > 1 and not any(isinstance(one, str) for one in spec)
    falling = numbers and spec[0] > spec[-1]
    return declared_scale(spec[::-1] if falling else spec, name), falling


def read_values(
    table: Table, rated: Sequence[str], specs: Mapping[str, Any], missing: Mapping[str, Collection[Any]]
) -> tuple[dict[str, Array], dict[str, Scale], dict[str, Coding]]:
    """The values, scales and codings of the `rated` columns, of which the last is the overall rating."""
    answers = {name: answers_in(table, name, missing[name]) for name in rated}
    codings: dict[str, Any] = settled(answers, rated[-1])
    faults = []
    for name, spec in specs.items():
        scale, falling = declared(spec, name)
        complete = bool(table.columns[name].value_labels)
        if scale.labels:
            codings[name] = by_list(answers[name], scale)
        else:
            codings[name] = by_numbers(answers[name], scale, falling, name == rated[-1], complete)
    unknown = {name: answers[name] for name in rated if not codings.get(name)}
    if misfits := [name for name in unknown if name in specs]:
        faults.append(f"The ends given do not fit the labels of {listing(misfits, 30)}.")
    values = {name: _values(table.cells[name], answers[name], codings[name]) for name in rated if name not in unknown}

    wording = _wording(table, values)
    scales = {}
    for name, own in values.items():
        own[wording] = np.nan
        try:
            scales[name] = checked_scale(table.cells[name], own, codings[name].scale)
        except ValueError as fault:
            faults.append(str(fault))
    if faults or unknown:
        questions = [question(table, names, answers) for names in with_the_same_answers(unknown)]
        raise ScaleError([*faults, *(table.remarks if table.assumed_encoding else [])], questions)
    for name, scale in scales.items():
        if codings[name].falling:
            values[name] = (scale.low + scale.high - values[name]).round(10)
            levels = (scale.low + scale.high - np.flip(scale.levels)).round(10)
            scales[name] = Scale(tuple(levels.tolist()), scale.labels[::-1], scale.stepped)
    return values, scales, codings


def _values(cells: pd.Series, answers: Collection[Answer], coding: Coding) -> Array:
    """Each cell's level, with NaN for no answer and `WORD` for anything else."""
    levels = {one.code: WORD for one in ratings_among(answers) if one.code != "none"}
    levels |= {one.code: coding.levels[one] for one in answers if one in coding.levels}
    codes, different = pd.factorize(cells)
    return np.array([*(levels.get(cell_value(cell), np.nan) for cell in different), np.nan])[codes]


def _wording(table: Table, values: dict[str, Array]) -> Array:
    """Rows of text where ratings belong: further lines of a header, or the header again."""
    if not values:
        return np.zeros(len(table.cells), dtype=bool)
    cells = np.column_stack(list(values.values()))
    words = (cells == WORD).all(axis=1)
    rated = np.isfinite(cells).any(axis=1)
    wording = words & (np.arange(len(cells)) < min(int(rated.argmax()), WORDING_ROWS))
    if len(values) == 1:  # in a lone column only a sentence can be told from a slip
        wording[wording] = [" " in str(cell) for cell in table.cells[next(iter(values))][wording]]
    headers = [table.cells[name][words].map(plain).astype(str) == plain(table.columns[name].name) for name in values]
    wording[words] |= np.all(headers, axis=0)
    names = {plain(column.name) for column in table.columns.values()}
    for place, row in table.cells[list(values)][words & ~wording].drop_duplicates()[:1000].iterrows():
        if set(map(plain, row)) <= names:
            raise ValueError(
                f"The header comes again at {table.cells.index.name or 'index'} {place}, in another order. "
                "Put the columns of the joined tables in one order."
            )
    return wording
