"""Which columns the file settles, and the question to put about each group of the others."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import pandas as pd

from ...checks import listing
from ...ratings.cells import cell_value
from .answers import Answer, ratings_among, ratings_in_any
from .directions import Coding, by_the_file
from .table import Table

MOST_SHOWN = 14  # answers; of more, those at both ends are shown

type Answers = Mapping[str, Collection[Answer]]  # by column


def settled(answers: Answers, overall: str) -> dict[str, Coding]:
    """The columns that need no question. Those with two answers in common share a scale, if one holds them all."""
    worded = {name: set(ratings_among(own)) for name, own in answers.items() if any(one.words for one in own)}
    groups: list[tuple[list[str], set[Answer]]] = []
    for name in sorted(worded, key=lambda name: -len(worded[name])):
        labelled = {one for one in worded[name] if one.words}
        for names, held in groups:
            if labelled and len(held & labelled) >= min(2, len(labelled)) and _top(held) == _top(worded[name]):
                names.append(name)
                held |= worded[name]
                break
        else:
            groups.append(([name], set(worded[name])))
    codings = {
        name: by_the_file(held, name == overall) or by_the_file(worded[name], name == overall)
        for names, held in groups
        for name in names
    }
    return {name: coding for name, coding in codings.items() if coding}


def _top(answers: Collection[Answer]) -> float | None:
    """The highest bare number, which tells scales of different length apart when their ends have the same words."""
    return max((one.number for one in answers if one.number is not None and not one.words), default=None)


def with_the_same_answers(answers: Answers) -> list[list[str]]:
    """Groups of columns. A column of words may lack some of its group's. Fewer bare numbers may be another scale."""
    given = {name: set(ratings_among(own)) for name, own in answers.items()}
    groups: dict[str, list[str]] = {}
    for name, own in given.items():
        worded = any(one.words for one in own)
        holding = (other for other in given if given[other] == own or (worded and given[other] > own))
        groups.setdefault(max(holding, key=lambda other: len(given[other])), []).append(name)
    return list(groups.values())


def counts_of(table: Table, names: Sequence[str]) -> Counter[Any]:
    """How often each code occurs in these columns."""
    counts: Counter[Any] = Counter()
    for name in names:
        for cell, count in table.cells[name].value_counts().items():
            counts[cell_value(cell)] += count
    return counts


def question(table: Table, names: Sequence[str], answers: Answers) -> str:
    """It shows the file's own codes and labels, and proposes nothing."""
    given = ratings_in_any(answers[name] for name in names)
    counts = counts_of(table, names)

    def counted(one: Answer) -> str:
        where = f", {_line_of(one, table.cells[list(names)])}" if counts[one.code] == 1 else ""  # perhaps a slip
        return f"{listing([one.shown])} ({counts[one.code]:,}×{where})"

    half = MOST_SHOWN // 2
    shown = (
        map(counted, given)
        if len(given) <= MOST_SHOWN
        else [*map(counted, given[:half]), "…", *map(counted, given[-half:])]
    )
    numbers = [one.shown for one in given if one.number is not None]
    ends = "".join(f" Is {end} a rating, or a code for no answer?" for end in dict.fromkeys(numbers[:1] + numbers[-1:]))
    asked = (
        f"Which end is the best?{ends}"
        if len(numbers) == len(given)
        else "What is their order from worst to best, and is each a rating?"
    )
    return (
        f"{listing(names, 30)}: the answers are {', '.join(shown)}. {asked}"
        if given
        else f"{listing(names, 30)}: no answers."
    )


def _line_of(answer: Answer, cells: pd.DataFrame) -> str:
    holding = [
        cell for _, column in cells.items() for cell in column.dropna().unique() if cell_value(cell) == answer.code
    ]
    return f"{cells.index.name or 'index'} {cells.isin(holding).any(axis=1).idxmax()}"
