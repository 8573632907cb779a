"""The form's view of one scale: its levels in order, each of which can be moved or marked as no answer."""

from collections import Counter
from collections.abc import Callable
from math import isnan
from typing import Any

import ipywidgets as widgets

from ...ratings.cells import cell_text, cell_value, numbered
from ...ratings.no_answer import is_no_answer
from ..reading.proposals import Proposal, tidy
from ..reading.table import Table
from .form_columns import tick, words

UNDECIDED = "choose…"
RATING = "a rating"
NO_ANSWER = "no answer"
MOST_ODD = 12  # more values off the scale than this mean that the scale is wrong


class ScaleEditor:
    """One scale for all the columns that share it. Of words, it lists the levels; of numbers, it has the two ends."""

    def __init__(self, proposal: Proposal, table: Table, on_change: Callable[[], None]) -> None:
        self.proposal = proposal
        self.on_change = on_change
        self.counts = {name: _counts(table, name) for name in proposal.columns}
        self.total: Counter[str] = sum(self.counts.values(), Counter())
        self.proposed = list(proposal.scale.labels) if proposal.scale else []
        self.levels = list(self.proposed)
        self.absent = {level: tick(NO_ANSWER, level in proposal.strays) for level in self.levels}
        self.odd: dict[str, widgets.Dropdown] = {}
        self.confirmed = tick("These are in order, from worst to best", bool(proposal.basis))
        ends = (proposal.scale.low, proposal.scale.high) if proposal.scale else (1, 5)
        narrow = {"width": "12em"}
        self.lowest = widgets.FloatText(ends[0], description="lowest", step=1, layout=narrow)
        self.highest = widgets.FloatText(ends[1], description="highest", step=1, layout=narrow)
        for control in *self.absent.values(), self.confirmed, self.lowest, self.highest:
            control.observe(self._changed, "value")
        self.title = "; ".join(table.columns[name].part or table.columns[name].wording or name for name in self.counts)
        self.box = widgets.VBox(layout={"border_left": "3px solid #8888", "padding": "0 0 0 8px", "margin": "6px 0"})
        self._lay_out()

    def keep_edits_of(self, editors: list[ScaleEditor]) -> None:
        """Ticking one more column should not undo what was done to a scale."""
        for earlier in editors:
            if self.counts.keys() & earlier.counts.keys() and set(self.levels) == set(earlier.levels):
                if earlier.levels != earlier.proposed or earlier.confirmed.value:
                    self.levels = list(earlier.levels)
                    self.confirmed.value = earlier.confirmed.value
                if not self.levels and (earlier.lowest.value, earlier.highest.value) != earlier.proposal.spec:
                    self.lowest.value = earlier.lowest.value
                    self.highest.value = earlier.highest.value
                for own, its in (self.absent, earlier.absent), (self.odd, earlier.odd):
                    for cell in own.keys() & its.keys():
                        own[cell].value = its[cell].value
        self._lay_out()

    def move(self, level: str, by: int) -> None:
        place = self.levels.index(level)
        self.levels.insert(max(place + by, 0), self.levels.pop(place))
        self._changed()

    def settings(self) -> tuple[dict[str, Any], dict[str, list[Any]]]:
        """`scale` and `missing` for its columns. A scale that the file leaves no doubt of, unedited, is left out."""
        if self.proposal.scale is None:
            raise ValueError(self.proposal.doubt())
        if self.levels and not self.confirmed.value:
            raise ValueError(f"Put the answers to “{self.title}” in order, from worst to best, and tick that they are.")
        choices = {cell: self.odd[cell].value for cell in self._odd_cells()}
        for cell, choice in choices.items():
            if choice == UNDECIDED and _number(cell) in self.proposal.unsure:
                raise ValueError(f"In “{self.title}”, is {cell} a rating, or a code for no answer? Choose above.")
        codes = [cell for cell, choice in choices.items() if choice == NO_ANSWER]
        codes += [level for level in self.levels if self.absent[level].value]
        scales: dict[str, Any] = {}
        missing = {}
        for name, counts in self.counts.items():
            ratings = [_number(cell) for cell, choice in choices.items() if choice == RATING and cell in counts]
            ends = [self.lowest.value, self.highest.value, *ratings]
            levels = [level for level in self.levels if level not in codes]
            if not (self.proposal.basis and levels == self.proposal.spec):
                scales[name] = levels or (tidy(min(ends)), tidy(max(ends)))
            if own := [code for code in codes if cell_value(code) in map(cell_value, counts)]:
                missing[name] = [code if isinstance(cell_value(code), str) else tidy(_number(code)) for code in own]
        return scales, missing

    def _odd_cells(self) -> list[str]:
        """What is neither on the scale nor a usual way to give no answer."""
        levels = set(map(cell_value, self.levels))

        def is_on(cell: str) -> bool:
            return cell_value(cell) in levels if levels else self.lowest.value <= _number(cell) <= self.highest.value

        return sorted(cell for cell in self.total if not is_on(cell) and not is_no_answer(cell_value(cell)))[:MOST_ODD]

    def _changed(self, _: Any = None) -> None:
        self._lay_out()
        self.on_change()

    def _lay_out(self) -> None:
        rows = [words(self.title, "b")]
        if self.proposal.scale is None:
            self.box.children = [*rows, words(self.proposal.doubt())]
            return
        if self.levels:
            rows += [words("From worst to best:"), *map(self._level_row, self.levels)]
            rows += [] if self.proposal.basis else [self.confirmed]
        else:
            seen = sorted((cell for cell in self.total if not isnan(_number(cell))), key=_number)
            found = ", ".join(f"{cell} ({self.total[cell]:,}×)" for cell in seen[:13]) + " …" * (len(seen) > 13)
            rows += [words(f"Found: {found}"), widgets.HBox([self.lowest, self.highest])]
        rows += map(self._odd_row, self._odd_cells())
        levels = set(map(cell_value, self.levels))
        usual = [
            cell for cell in self.total if cell and is_no_answer(value := cell_value(cell)) and value not in levels
        ]
        if usual:
            rows.append(words("No answer: " + ", ".join(f"{cell} ({self.total[cell]:,}×)" for cell in usual)))
        self.box.children = rows

    def _level_row(self, level: str) -> widgets.HBox:
        count = sum(count for cell, count in self.total.items() if cell_value(cell) == cell_value(level))
        buttons = []
        for arrow, by, way in ("▲", -1, "up"), ("▼", 1, "down"):
            buttons.append(widgets.Button(description=arrow, tooltip=f"Move {level} {way}", layout={"width": "2.8em"}))
            buttons[-1].on_click(lambda _, by=by: self.move(level, by))
        name = words(f"{level} ({count:,}×)")
        name.layout.width = "24em"
        return widgets.HBox([*buttons, name, self.absent[level]])

    def _odd_row(self, cell: str) -> widgets.HBox:
        if cell not in self.odd:
            may_be_rating = not self.levels and not isnan(_number(cell))
            options = [UNDECIDED, *([RATING] if may_be_rating else []), NO_ANSWER]
            value = NO_ANSWER if _number(cell) in self.proposal.codes else UNDECIDED
            self.odd[cell] = widgets.Dropdown(
                options=options, value=value, description="It is", layout={"width": "16em"}
            )
            self.odd[cell].observe(lambda _: self.on_change(), "value")
        return widgets.HBox([words(f"{cell} ({self.total[cell]:,}×) is not on this scale."), self.odd[cell]])


def _counts(table: Table, name: str) -> Counter[str]:
    """Each different cell of a column, with a code as its value label."""
    labels = table.columns[name].value_labels
    counts: Counter[str] = Counter()
    for cell, count in table.cells[name].value_counts().items():
        counts[labels.get(cell) or cell_text(cell)] += count
    return +counts


def _number(cell: str) -> float:
    """NaN for a word."""
    value = cell_value(cell)
    number, _ = numbered(value) or (value, "")
    return number if isinstance(number, float) else float("nan")
