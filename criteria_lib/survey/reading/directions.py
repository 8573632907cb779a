"""The one rule: a scale is taken unasked only if the file's words belong to a standard scale. All else is a question.

Each function gives a `Coding` of a column's answers, or None if they must be asked about.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...ratings.cells import cell_value
from ...ratings.scale import Scale
from .answers import Answer, ratings_among
from .standard_scales import known_words, shortest_scale

MOST_LABELLED = 11  # levels; a longer scale with only some of them labelled is one of numbers


@dataclass(frozen=True)
class Coding:
    scale: Scale  # as the file counts, so its best end may be the low one
    levels: dict[Answer, float]  # of the answers that are ratings
    falling: bool = False  # whether the low end is the best
    remark: str = ""  # what the file's words settled

    def said(self, level: float) -> str:
        """A level in the file's own words."""
        labels = dict(zip(self.scale.levels, self.scale.labels, strict=False))
        labels |= {own: one.text for one, own in self.levels.items() if one.words}
        return labels.get(level, f"{level:g}")

    @property
    def worst_and_best(self) -> list[str]:
        return [self.said(level) for level in sorted([self.scale.low, self.scale.high], reverse=self.falling)]


def by_list(answers: Collection[Answer], scale: Scale) -> Coding:
    """A list of words is always obeyed."""
    listed = {cell_value(label): level for label, level in zip(scale.labels, scale.levels, strict=True)}
    return Coding(scale, {one: listed[name] for one in answers for name in one.names[::-1] if name in listed})


def by_the_file(answers: Collection[Answer], needs_best_end: bool) -> Coding | None:
    """With nothing declared."""
    given = ratings_among(answers)
    standard = shortest_scale({one.words for one in given if one.words}, needs_best_end)
    numbers = _numbers(given, standard)
    ranks = [standard.index(one.words) for one in numbers if one.words] if standard else []
    in_order = len(set(ranks)) == len(ranks) > 1 and sorted(ranks) in (ranks, ranks[::-1])
    if in_order and len(numbers) == len(given):
        first, *_, last = numbers
        ends = Scale((numbers[first], numbers[last]), stepped=True)
        coding = (
            Coding(_labelled(ends, numbers), numbers, falling=ranks[0] > ranks[-1])
            if first.words and last.words
            else None
        )
    elif standard and all(one.words for one in given):
        spelt = {one.words: one.text for one in given}
        labels = tuple(spelt.get(word, word.capitalize()) for word in standard)
        levels = {one: standard.index(one.words) + 1.0 for one in given}
        coding = Coding(Scale(tuple(np.arange(1.0, len(labels) + 1).tolist()), labels), levels)
    else:
        return None
    return coding and replace(coding, remark="The file's words settle the scale")


def by_numbers(
    answers: Collection[Answer], scale: Scale, falling: bool, needs_best_end: bool, complete: bool
) -> Coding | None:
    """With the two ends declared, or every number. `complete` says that the file lists unused levels too."""
    given = ratings_among(answers)
    standard = shortest_scale({one.words for one in given if one.words})
    numbers = _numbers(given, standard[::-1] if falling else standard)
    near = {one: number for one, number in numbers.items() if scale.low - 1 <= number <= scale.high + 1}
    worded = [one for one in near if one.words]
    if len(worded) > 1:
        lowest, *_, highest = near.values()
        # In a text file, an end that nobody chose is not seen.
        unseen = 0 if complete else max(len(standard) - (highest - lowest + 1), 0) if standard else 1
        if lowest < scale.low or highest > scale.high or scale.span - (highest - lowest) > unseen:
            return None
    known = [one.words for one in worded if one.words in known_words()]
    order = shortest_scale({*known[:1], *known[-1:]}, needs_best_end)
    turned = not falling and bool(order) and order.index(known[0]) > order.index(known[-1])
    remark = "The file's words run against the ends given, and were followed" if turned else ""
    return Coding(_labelled(scale, near) if len(worded) > 1 else scale, numbers, falling or turned, remark)


def _numbers(given: Sequence[Answer], order: list[str]) -> dict[Answer, float]:
    """The answers that have a number, rising. Two words beside a run of numbers are its ends, in this `order`."""
    numbers: dict[Answer, Any] = {one: one.number for one in given if one.number is not None}
    run = list(numbers.values())
    loose = [one for one in given if one.number is None]
    if order and len(loose) == 2 and run and run[0] in (1, 2) and (np.diff(run) == 1).all():
        low, high = sorted(loose, key=lambda one: order.index(one.words))
        return {low: run[0] - 1, **numbers, high: run[-1] + 1}
    return numbers


def _labelled(ends: Scale, numbers: dict[Answer, float]) -> Scale:
    """With the file's labels on its levels, where those are few and whole or all have one."""
    texts = {number: one.text for one, number in numbers.items() if one.words}
    levels = np.arange(ends.low, ends.high + 1).tolist() if ends.span < MOST_LABELLED else list(texts)
    if not ends.stepped or not {ends.low, ends.high, *numbers.values()} <= set(levels):
        return ends
    return Scale(tuple(levels), tuple(texts.get(level, f"{level:g}") for level in levels))
