"""The likely ends of columns of bare numbers. They are only ever put to a user, never taken."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from ...arrays import Array

USUAL_TOPS = (5, 7, 10, 100)
USUAL_CODES = (-999, -99, -98, -9, -8, -1, 8, 9, 77, 88, 97, 98, 99, 997, 998, 999, 9999)
Ends = tuple[float, float]


def propose_ends(columns: Mapping[str, Array]) -> Iterator[tuple[list[str], Ends, list[float], list[float]]]:
    """For each group of columns: its ends, the likely codes, and the numbers that may be either codes or ratings."""
    given = {name: np.unique(values[~np.isnan(values)]) for name, values in columns.items()}
    ends = {name: _ends(_run(given[name], columns[name])) for name in columns}
    if not ends:
        return
    usual = [own for own in ends.values() if own[0] == 1 or own[1] != 5] or list(ends.values())
    common = Counter(usual).most_common(1)[0][0]
    for name, (low, high) in ends.items():
        # Surveys keep to one scale. So one that is a step longer may hold a code, and a shorter one an unused level.
        near = high > 2 and high in (common[1] - 1, common[1]) and low >= common[0] - 1
        if near or _changes_partway(columns[name], common[1]):
            ends[name] = common
        if high == 10 == common[1] and any(own == (0, 10) for own in ends.values()):
            ends[name] = (0, 10)
    for low, high in dict.fromkeys(ends.values()):
        names = [name for name in columns if ends[name] == (low, high)]
        off = sorted({number for name in names for number in given[name].tolist() if not low <= number <= high})
        unsure = [
            number for number in off if number in (low - 1, high + 1) and number + np.sign(number - low) not in off
        ]
        codes = [number for number in off if number in USUAL_CODES and number not in unsure]
        changed = any(_changes_partway(columns[name], high) for name in names)
        yield names, (low, high), [] if changed else codes, [] if changed else unsure


def _run(given: Array, values: Array) -> Array:
    """The numbers that lie together, without usual codes or lone slips beyond a gap."""
    while len(given) > 1:
        gap = max(1, np.median(np.diff(given))) * (1 if len(given) < 20 else 10)
        lone = (values == given[-1]).sum() == 1 and given[-1] > 2 * given[-2]
        codes_above = np.flatnonzero((np.diff(given) > gap) & np.isin(given[1:], USUAL_CODES))
        if len(codes_above) and np.isin(given[codes_above[0] + 1 :], USUAL_CODES).all():
            given = given[: codes_above[0] + 1]
        elif lone:
            given = given[:-1]
        elif given[0] in USUAL_CODES and given[0] < 0 and given[1] - given[0] > gap:
            given = given[1:]
        else:
            break
    return given


def _ends(run: Array) -> Ends:
    if len(run) == 0:
        return 1, 5
    low = float(min(run[0], 1))
    top = float(run[-1])
    if low < 0:
        return -max(-low, top), max(-low, top)
    if top <= 3:
        return (low, top) if top > low else (0, 1)
    if top in (6, 11):  # far more often a code beside five or ten levels than a scale of its own
        return low, top - 1
    high = next((usual for usual in USUAL_TOPS if top <= usual <= 1.5 * top), top)
    return (0 if high == 100 else low), float(high)


def _changes_partway(values: Array, top: float) -> bool:
    """Whether the numbers above `top` all lie within one stretch of the rows, too many to be chance."""
    above = np.flatnonzero(values > top)
    return len(above) >= 8 and len(np.unique(values[above])) > 1 and above[-1] - above[0] < len(values) / 2
