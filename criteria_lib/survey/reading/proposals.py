"""What each rating column's scale may be, and whether the file leaves any doubt of it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ...checks import listing
from ...ratings.cells import cell_text, cell_value, numbered
from ...ratings.no_answer import is_no_answer
from ...ratings.scale import Scale
from .answers import in_order, known_words
from .numbers import USUAL_CODES, propose_ends
from .order import guessed_order, likings
from .table import Table

TURNED = " (turned round, since they run from best to worst)"
MOST_WORDS = 30  # a column with more different ones is free text
ONE_TOO_MANY = (6, 8, 12)  # levels: a usual scale, and perhaps a code for no answer
WHOLE_SET = 5  # levels; a shorter usual set may lack a middle that the file has in other words
SLIPS = 0.02  # words that are a smaller share of a column of numbers are slips


@dataclass(frozen=True)
class Proposal:
    """One scale for the `columns` that share their answers."""

    columns: list[str]
    scale: Scale | None  # None for free text
    basis: str = ""  # what leaves no doubt of it, or nothing
    codes: list[float] = field(default_factory=list)  # taken to mean no answer
    unsure: list[float] = field(default_factory=list)  # just off the scale: ratings, or codes?
    strays: list[str] = field(default_factory=list)  # those of the scale's labels that seem to mean no answer

    @property
    def spec(self) -> Any:
        """The scale as an argument of `read_ratings`."""
        if self.scale is None:
            return None
        labels = [label for label in self.scale.labels if label not in self.strays]
        return labels or tuple(tidy(end) for end in (self.scale.low, self.scale.high))

    def doubt(self) -> str:
        names = listing(self.columns, 30)
        if self.scale is None:
            return f"{names} holds too many different words for a rating. Is it the right column?"
        if self.scale.labels:
            order = " < ".join(self.spec)
            asked = f" Does {listing(self.strays)} mean no answer?" if self.strays else ""
            return f"{names}: are these answers in order, from worst to best, and is each a rating? {order}.{asked}"
        asked = "".join(f" Is {number:g} a rating, or a code for no answer?" for number in self.unsure)
        return f"{names}: bare numbers do not say where their scale ends. It looks like {self.scale}.{asked}"


def tidy(number: float) -> float:
    return int(number) if float(number).is_integer() else float(number)


@dataclass(frozen=True)
class _Answers:
    """What a column holds, less its ways to give no answer."""

    counts: dict[float | str, int]
    spelling: dict[float | str, str]
    labels: dict[float, str]  # of numbers, from the file's value labels or from numbered labels
    basis: str

    @classmethod
    def of(cls, table: Table, name: str, missing: Collection[Any]) -> _Answers:
        absent = set(map(cell_value, missing))
        declared = table.columns[name].value_labels
        absent |= {code for code, label in declared.items() if _gives_none(cell_value(label), absent)}
        labels = {code: label for code, label in declared.items() if code not in absent}
        counts: dict[float | str, int] = {}
        spelling: dict[float | str, str] = {}
        for cell, count in table.cells[name].value_counts().items():
            value = cell_value(cell)
            number, words = numbered(value) or (value, "")
            if count and not (_gives_none(value, absent) or number in absent or words in absent - {""}):
                counts[number] = counts.get(number, 0) + count
                spelling.setdefault(number, cell_text(cell))
                if words and isinstance(number, float):
                    labels.setdefault(number, cell_text(cell))
        if not any(isinstance(value, str) and value != "none" for value in counts):
            counts.pop("none", None)  # among numbers, this is how Python writes a gap
        return cls(counts, spelling, labels, "the file's value labels" if declared else "the numbered labels")

    @property
    def words(self) -> set[str]:
        """Its answers in words, unless they are so few among numbers as to be slips."""
        words = {value for value in self.counts if isinstance(value, str)}
        rare = sum(self.counts[word] for word in words) < SLIPS * sum(self.counts.values())
        return words & known_words() if rare else words

    @property
    def numbers(self) -> set[float]:
        return {value for value in self.counts if isinstance(value, float)}


def _gives_none(value: float | str, absent: set[float | str]) -> bool:
    return value in absent or (is_no_answer(value) and value != "none")


def propose(
    table: Table, rated: Sequence[str], missing: Mapping[str, Collection[Any]] = frozendict()
) -> list[Proposal]:
    """For the `rated` columns, of which the last is the overall rating."""
    answers = {name: _Answers.of(table, name, missing.get(name, ())) for name in rated}
    labelled = [name for name in rated if answers[name].labels and not answers[name].words]
    worded = [name for name in rated if answers[name].words]
    proposals = []
    for names in _sharing({name: set(map(cell_value, answers[name].labels.values())) for name in labelled}):
        proposals += _from_labels(names, answers, table)
    for names in _sharing({name: answers[name].words for name in worded}):
        proposals += _from_words(names, answers, table)
    taken = {name for proposal in proposals for name in proposal.columns}
    bare = {name: _as_numbers(table.cells[name], answers[name].numbers) for name in rated if name not in taken}
    for names, (low, high), codes, unsure in propose_ends(bare):
        proposals.append(Proposal(names, Scale((low, high), stepped=True), "", codes, unsure))
    return sorted(proposals, key=lambda proposal: rated.index(proposal.columns[0]))


def _as_numbers(cells: pd.Series, numbers: Collection[float]) -> np.ndarray:
    """The cells that hold one of these `numbers`, and NaN for the rest."""
    codes, different = pd.factorize(cells)
    values = [(numbered(value) or (value,))[0] for value in map(cell_value, different)]
    return np.array([*(value if value in numbers else np.nan for value in values), np.nan])[codes]


def _sharing(answers: Mapping[str, set[Any]]) -> list[list[str]]:
    """Groups of columns that have two answers in common, or all of one's. One "Neutral" is not enough."""
    groups: list[tuple[list[str], set[Any]]] = []
    for name in sorted(answers, key=lambda name: -len(answers[name])):
        for names, held in groups:
            if len(held & answers[name]) >= min(2, len(answers[name])):
                names.append(name)
                held |= answers[name]
                break
        else:
            groups.append(([name], set(answers[name])))
    return [sorted(names, key=list(answers).index) for names, _ in groups]


def _from_labels(names: list[str], answers: Mapping[str, _Answers], table: Table) -> list[Proposal]:
    """Numbers with labels: at both ends, or on every level. Without those, they are bare numbers."""
    columns = [answers[name] for name in names]
    labels = {code: label for column in columns for code, label in column.labels.items()}
    if any(labels[code] != label for column in columns for code, label in column.labels.items()):
        return [one for name in names for one in _from_labels([name], answers, table)]
    codes = sorted(labels)
    numbers = set().union(*(column.numbers for column in columns))
    levels = np.arange(codes[0], codes[-1] + 1).tolist() if codes[-1] - codes[0] <= 100 else codes
    if len(codes) < 2 or not numbers <= set(levels):
        return []
    words = {code: (numbered(value := cell_value(labels[code])) or (0, value))[1] for code in codes}
    order = in_order({word for word in words.values() if word in known_words()}) or []
    ranks = {code: order.index(word) for code, word in words.items() if word in order}

    # A level past a gap, or a strange one at an end, may be a code that the file does not declare.
    gap = len(codes) < len(levels) and not set(codes[1:-1]) <= {(codes[0] + codes[-1]) / 2}
    strange = [code for code in (codes[0], codes[-1]) if code not in ranks]
    lone = len(ranks) == len(codes) - 1 > 2 and bool(strange)
    extra = len(codes) in ONE_TOO_MANY and codes[-1] in strange
    strays = [code for code in strange if (gap and code in USUAL_CODES) or (lone and len(ranks) >= WHOLE_SET)]
    if extra and not strays:
        liking = likings(table, names, _places(answers))
        strays = [codes[-1]] if liking.get(codes[-1], 1) < liking.get(codes[-2], 0) else []
    if gap or len(levels) > 11:
        levels = codes if numbers <= set(codes) else levels

    given = list(ranks.values())
    falling = len(given) > 1 and given == sorted(given, reverse=True)
    jumbled = not falling and given != sorted(given)
    by_rank = iter(sorted(ranks, key=ranks.__getitem__))
    ordered = levels[::-1] if falling else [next(by_rank) if level in ranks else level for level in levels]
    texts = tuple(labels.get(level, f"{level:g}") for level in ordered)
    if len(set(map(cell_value, texts))) < len(texts):
        return []
    basis = "" if gap or lone or extra or jumbled else columns[0].basis + TURNED * falling
    return [Proposal(names, Scale(tuple(levels), texts), basis, strays=[labels[code] for code in strays])]


def _from_words(names: list[str], answers: Mapping[str, _Answers], table: Table) -> list[Proposal]:
    words = set().union(*(answers[name].words for name in names))
    numbers = sorted(set().union(*(answers[name].numbers for name in names)))
    spelling = {value: text for name in reversed(names) for value, text in answers[name].spelling.items()}
    order = in_order(words)
    if order is None and len(names) > 1 and all(in_order(answers[name].words) for name in names):
        return [one for name in names for one in _from_words([name], answers, table)]
    if len(words) + len(numbers) > MOST_WORDS:
        return [Proposal(names, None)]
    # Words at the two ends of a run of numbers, as in Awful, 2, 3, 4, Superb.
    ends = len(words) == 2 and numbers and numbers[0] in (1, 2) and len(numbers) == numbers[-1] - numbers[0] + 1
    strays: list[float | str] = []
    if order is not None and not numbers:
        levels: list[float | str] = list(order)
    elif order is not None and ends:
        low, high = (word for word in order if word in words)
        levels = [low, *numbers, high]
    else:
        known = [word for word in in_order(words & known_words()) or [] if word in words]
        others: list[float | str] = [*sorted(words.difference(known)), *numbers]
        whole = len(known) >= WHOLE_SET and known == in_order(known)
        strays = [one for one in others if whole or (one in USUAL_CODES and len(numbers) <= 2)]
        rest = [one for one in others if one not in strays]
        levels = [*guessed_order([*known, *rest], known, table, names, _places(answers)), *strays]
    texts = {level: spelling.get(level) or str(level).capitalize() for level in levels}
    if len(levels) - len(strays) < 2:
        return [Proposal(names, None)]
    first = numbers[0] - 1 if ends else 1
    scale = Scale(tuple(np.arange(first, first + len(texts), dtype=float).tolist()), tuple(texts.values()))
    basis = "the answers' words" if order is not None and (ends or not numbers) else ""
    return [Proposal(names, scale, basis, strays=[texts[stray] for stray in strays])]


def _places(answers: Mapping[str, _Answers]) -> dict[str, dict[float | str, float]]:
    """For each column, the place of each answer whose place is known."""
    places: dict[str, dict[float | str, float]] = {}
    for name, own in answers.items():
        order = in_order(own.words & known_words()) or []
        numbers = own.numbers if len(own.numbers) >= len(own.words) else ()  # a few among words are codes
        places[name] = {word: place for place, word in enumerate(order)} if len(order) > len(numbers) else {}
        places[name] = places[name] or {number: number for number in numbers}
    return places
