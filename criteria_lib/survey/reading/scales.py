"""Each rating column's scale and values: as declared, or as the file leaves no doubt. Any doubt is put to the user."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pandas.api.types import is_numeric_dtype

from ...arrays import Array
from ...ratings.cells import cell_value, numbered, plain
from ...ratings.scale import Scale
from ...ratings.values import WORD, checked_scale, parse_cells
from .proposals import TURNED, Proposal, propose, tidy
from .table import Table

WORDING_ROWS = 5  # how far down the questions' wording may stand


class ScaleError(ValueError):
    """All that is wrong or in doubt in a file, with the arguments that would read it if the guesses are right."""

    def __init__(self, problems: Sequence[str], scale: dict[str, Any], missing: dict[str, list[Any]]) -> None:
        super().__init__(problems, scale, missing)
        self.problems = problems
        self.scale = scale
        self.missing = missing

    def __str__(self) -> str:
        arguments = f"scale={self.scale!r}" + (f", missing={self.missing!r}" if self.missing else "")
        return self.with_advice(arguments)

    def with_advice(self, arguments: str) -> str:
        advice = ["Check these against your questionnaire, change what is wrong, and give them:", arguments]
        return "\n".join([*self.problems, *(advice if self.scale else [])])


@dataclass(frozen=True)
class Reading:
    scales: dict[str, Scale]
    values: dict[str, Array]
    taken: list[Proposal]  # the scales that were not declared


def read_values(
    table: Table, rated: Sequence[str], declared: Mapping[str, Scale], missing: Mapping[str, Collection[Any]]
) -> Reading:
    declared = {name: scale for name, scale in declared.items() if not _runs_backwards(table, name, scale, missing)}
    undeclared = [name for name in rated if name not in declared]
    proposals = _about(undeclared, table, rated, missing)
    scales = {name: one.scale for one in proposals for name in one.columns if one.scale} | dict(declared)
    problems = [one.doubt() for one in proposals if not one.basis]
    set_aside = {name: [*one.codes, *one.unsure] for one in proposals for name in one.columns}
    values = {}
    for name in filter(scales.__contains__, rated):
        codes = [*missing[name], *set_aside.get(name, ())]
        values[name] = parse_cells(table.cells[name], scales[name], codes, table.columns[name].value_labels)

    wording = _wording(table, values)
    faulty = []
    for name in values:
        values[name][wording] = np.nan
        try:
            scales[name] = checked_scale(table.cells[name], values[name], scales[name])
        except ValueError as fault:
            problems.append(str(fault))
            faulty.append(name)
    if problems:
        worded = [one for one in _about(faulty, table, rated, missing) if one.scale and one.scale.labels]
        raise _error(problems, table, declared, missing, [*(one for one in proposals if not one.basis), *worded])
    return Reading({name: scales[name] for name in rated}, values, proposals)


def _runs_backwards(table: Table, name: str, scale: Scale, missing: Mapping[str, Collection[Any]]) -> bool:
    """Two declared ends do not say which is the good one. Labels that run from best to worst do."""
    cells = table.cells[name]
    different = () if is_numeric_dtype(cells) else cells.unique()
    if scale.labels or not (table.columns[name].value_labels or any(map(numbered, map(cell_value, different)))):
        return False
    [one] = propose(table, [name], missing)
    same_ends = one.scale is not None and (one.scale.low, one.scale.high) == (scale.low, scale.high)
    return same_ends and one.basis.endswith(TURNED)


def _about(
    names: Sequence[str], table: Table, rated: Sequence[str], missing: Mapping[str, Collection[Any]]
) -> list[Proposal]:
    """The proposals for some columns, made in the light of all."""
    proposals = propose(table, rated, missing) if names else []
    narrowed = [replace(one, columns=[name for name in one.columns if name in names]) for one in proposals]
    return [one for one in narrowed if one.columns]


def _error(
    problems: list[str],
    table: Table,
    declared: Mapping[str, Scale],
    missing: Mapping[str, Collection[Any]],
    proposals: list[Proposal],
) -> ScaleError:
    as_given = {name: Proposal([name], scale).spec for name, scale in declared.items()}
    specs = as_given | {name: one.spec for one in proposals for name in one.columns if one.scale}
    codes = {name: list(own) for name, own in missing.items()}
    for one in proposals:
        for name in one.columns if one.scale else ():
            present = parse_cells(table.cells[name], Scale((0, 1)))
            codes[name] += [tidy(code) for code in (*one.unsure, *one.codes) if code in present]
            held = {*table.cells[name].dropna().unique(), *table.columns[name].value_labels.values()}
            codes[name] += [stray for stray in one.strays if cell_value(stray) in map(cell_value, held)]
    in_order = {name: specs[name] for name in missing if name in specs} if specs != as_given else {}
    hints = table.remarks if table.assumed_encoding else []
    return ScaleError([*problems, *hints], in_order, {name: own for name, own in codes.items() if own})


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
