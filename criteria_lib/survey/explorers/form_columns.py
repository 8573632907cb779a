"""The form's view of a table's columns: a preview, and the criteria to tick."""

from collections.abc import Callable, Collection
from html import escape
from itertools import groupby

import ipywidgets as widgets

from ...plots.export import html_table
from ...ratings.cells import cell_text
from ..reading.table import Column, Table

PREVIEW_ROWS = 4
PREVIEW_LETTERS = 40
WRAPS = (
    "<style>.criteria-tick, .criteria-tick label { height: auto; white-space: normal; line-height: 1.5 }"
    ".criteria-preview td, .criteria-preview th { padding: 0 0.6em; line-height: 1.7; white-space: nowrap }"
    ".criteria-preview th { text-align: left }</style>"
)


def words(text: str, tag: str = "span") -> widgets.HTML:
    """Users' text, which stays text."""
    return widgets.HTML(f'<{tag} class="tex2jax_ignore mathjax_ignore" style="line-height: 1.5">{escape(text)}</{tag}>')


def tick(text: str, value: bool = False) -> widgets.Checkbox:
    """Its text wraps, and is never read as mathematics."""
    box = widgets.Checkbox(value, description=text, indent=False, layout={"width": "auto", "margin": "1px 8px"})
    if set(text) & set("$\\"):  # a checkbox typesets its description whatever its own classes say
        box.description_allow_html = True
        box.description = words(text).value
    return box.add_class("criteria-tick")


def full_wording(name: str, column: Column) -> str:
    return name if column.wording in ("", name) or column.name == column.part else f"{column.wording} ({column.name})"


def preview(table: Table) -> str:
    def cut(cell: object) -> str:
        text = cell_text(cell)
        return text if len(text) <= PREVIEW_LETTERS else text[: PREVIEW_LETTERS - 1] + "…"

    top = table.cells[:PREVIEW_ROWS].astype(object).fillna("").map(cut).reset_index(drop=True)
    headings = [cut(column.part or name) for name, column in table.columns.items()]
    return f'{WRAPS}<div class="criteria-preview">{html_table(top.set_axis(headings, axis=1))}</div>'


class CriteriaTicks:
    """A tick for each column under its full wording, and one for each whole grid."""

    def __init__(self, columns: dict[str, Column], ticked: Collection[str], on_change: Callable[[], None]) -> None:
        self.ticks: dict[str, widgets.Checkbox] = {}
        self.grids: list[tuple[widgets.Checkbox, list[str]]] = []
        self.on_change = on_change
        self._following = False
        rows: list[widgets.Widget] = []
        for question, members in groupby(columns.items(), lambda entry: entry[1].question):
            own = {name: tick(one.part or full_wording(name, one), name in ticked) for name, one in members}
            self.ticks |= own
            for box in own.values():
                box.observe(lambda _: self.set(()), "value")
            if question:
                whole = tick(question, all(box.value for box in own.values()))
                self.grids.append((whole, list(own)))
                whole.observe(lambda change, names=list(own): self.set(names, change["new"]), "value")
                rows += [whole, widgets.VBox(list(own.values()), layout={"margin": "0 0 4px 26px"})]
            else:
                rows += own.values()
        for row in rows:
            row.layout.flex = "none"
        self.box = widgets.VBox(rows, layout={"max_height": "24em", "overflow": "hidden auto"})

    @property
    def value(self) -> list[str]:
        return [name for name, box in self.ticks.items() if box.value]

    def set(self, names: Collection[str], ticked: bool = True) -> None:
        if self._following:
            return
        self._following = True
        for name in names:
            self.ticks[name].value = ticked
        for whole, parts in self.grids:
            whole.value = all(self.ticks[name].value for name in parts)
        self._following = False
        self.on_change()
