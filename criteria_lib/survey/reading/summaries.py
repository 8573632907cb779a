"""Rows that sum up a table, such as "Mean", and would pass for responses."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from ...ratings.cells import cell_text, cell_value
from .standard_scales import known_words

FOOT_ROWS = 20  # how far up from the end summaries are looked for
SUMMARY = re.compile(
    r"(grand |overall )?(means?|averages?|avg|medians?|totals?|sums?|counts?|s\.?d|st(d|andard)?\.? ?dev(iation)?|std"
    r"|variance|minimum|maximum|mittelwert|durchschnitt|gesamt|summe|moyenne|promedio|gemiddelde)( score| rating)?[.:]?"
    r"|(top|best|worst|highest|lowest) (score|rating)[.:]?"
)
SUMMARY_OR_NAME = {"n", "min", "max", "mode"}  # a summary only beside a surer one, or under numbers
SUBTOTALS = ("mean", "median", "average", "total", "subtotal")  # as a spreadsheet ends the name of a group's row

Row = tuple[int, Sequence[Any]]


def at_the_foot(foot: list[Row], rated: Collection[int]) -> list[int]:
    """The numbers of the last rows that hold a word such as "Mean", outside the ratings, and then only numbers."""
    found = {}
    for number, row in reversed(foot[-FOOT_ROWS:]):
        filled = [(place, cell_value(cell)) for place, cell in enumerate(row) if cell_text(cell)]
        if not filled:
            continue
        place, word = filled[0]
        alone = sum(other[place] == row[place] for _, other in foot) == 1
        numbers = all(isinstance(value, float) for _, value in filled[1:])
        if alone and numbers and place not in rated and (word in SUMMARY_OR_NAME or SUMMARY.fullmatch(str(word))):
            under_numbers = all(isinstance(cell_value(other[place]), float) for _, other in foot[:3])
            found[number] = under_numbers or word not in SUMMARY_OR_NAME
        elif len(filled) > 1:  # a lone cell is a footnote
            break
    return list(found) if any(found.values()) else []


def suspects(chunk: list[Row], first_cells: Sequence[Any]) -> list[Row]:
    """The rows, anywhere, that start with a word such as "North Average" and go on with numbers alone."""
    text = "\n".join(map(str, first_cells)).lower() + "\n"
    if not any(f"{word}\n" in text for word in SUBTOTALS):
        return []
    words = [str(cell).lower() for cell in first_cells]
    counts = Counter(words)
    if len(known_words().intersection(words)) > 1:  # they are answers
        return []
    return [
        (number, row)
        for (number, row), word in zip(chunk, words, strict=True)
        if word.rpartition(" ")[2] in SUBTOTALS
        and counts[word] == 1
        and all(isinstance(cell_value(cell), float) for cell in row[1:] if cell_text(cell))
    ]
