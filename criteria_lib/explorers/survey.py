"""The form that takes an analyst from a file to a report without code."""

from collections.abc import Callable
from html import escape
from typing import Any

import ipywidgets as widgets
import pandas as pd

from ..data.datasets import load_dataset
from ..data.download import ORIGINS, is_downloaded
from ..data.simulate import simulate_ratings
from ..ratings.ratings import Ratings
from ..reading.files import Source, cell_text, read_columns
from ..reading.proposals import Proposal, propose
from ..reading.reader import read_ratings
from ..reading.values import typed_scale
from ..report.page import data_url
from ..report.report import make_report
from .display import explain, notice, output_of, show_live, still
from .picture import Picture

NONE = "(none)"
MADE_UP = "cl.simulate_ratings(1500, rater_differences=0.5, interaction=0.4)"
WIDE = {"description_width": "8em"}


class SurveyForm:
    """Choose a file, its columns and its scales, and get the report. Make it the last line of a notebook's cell.

    Attributes:
        ratings: The table that was last analysed, or None.

    Example:
        >>> from criteria_lib import explorers
        >>> form = explorers.SurveyForm()
        >>> form.ratings is None
        True
    """

    def __init__(self) -> None:
        self.ratings: Ratings | None = None
        self.source: Source | Ratings | None = None
        self.table = pd.DataFrame()
        self.source_code = ""
        examples = [
            NONE,
            "a simulated survey",
            *(name for name in ORIGINS if name != "ml-100k" and is_downloaded(name)),
        ]
        self.upload = widgets.FileUpload(description="Upload a file", layout={"width": "12em"})
        self.path = widgets.Text(description="or its path", continuous_update=False, style=WIDE)
        self.example = widgets.Dropdown(options=examples, description="or an example", style=WIDE)
        self.roles = {
            role: widgets.Dropdown(description=role, style=WIDE) for role in ("overall", "user", "item", "segment")
        }
        self.criteria = widgets.SelectMultiple(description="criteria", rows=7, style=WIDE)
        self.scales: dict[str, tuple[widgets.Text, widgets.Text]] = {}
        self.proposed: dict[str, tuple[str, str]] = {}
        self.scale_rows = widgets.VBox()
        self.message = widgets.HTML()
        self.result = widgets.HTML()
        self.button = widgets.Button(description="Make the report", button_style="primary")

        self.upload.observe(self._guarded(self._open_upload), "value")
        self.path.observe(
            self._guarded(lambda: self._open(self.path.value.strip('" '), repr(self.path.value.strip('" ')))), "value"
        )
        self.example.observe(self._guarded(self._open_example), "value")
        for control in self.roles["overall"], self.criteria:
            control.observe(self._guarded(self._offer_scales), "value")
        self.button.on_click(self._guarded(self._analyse))
        kernel_watch = Picture([self.button])  # it shows nothing until the kernel is gone
        kernel_watch.show(None, "", [None])
        self.box = widgets.VBox(
            [
                kernel_watch,
                widgets.HTML("<b>1. Choose a table</b>"),
                widgets.HBox([self.upload, self.path, self.example], layout={"flex_flow": "row wrap"}),
                widgets.HTML("<b>2. Choose its columns.</b> Hold Ctrl, ⌘ or Shift to pick several criteria."),
                widgets.HBox([widgets.VBox(list(self.roles.values())), self.criteria]),
                widgets.HTML(
                    "<b>3. Confirm each scale</b>, as <i>1 to 5</i> or <i>Poor &lt; Fair &lt; Good</i>, "
                    "and any codes for no answer."
                ),
                self.scale_rows,
                self.button,
                self.message,
                self.result,
            ]
        )

    def _ipython_display_(self) -> None:
        hint = "Run this cell to use the form: choose a table and its columns, confirm the scales, make the report."
        show_live(self.box, still(output_of(None, ""), hint))

    def _guarded(self, action: Callable[[], None]) -> Callable[[Any], None]:
        def run(_: Any) -> None:
            self.message.value = notice("Working…", "#0173b2")
            self.result.value = ""
            try:
                action()
                self.message.value = notice(self._state(), "#0173b2")
            except Exception as error:
                self.message.value = explain(error)

        return run

    def _state(self) -> str:
        return (
            repr(self.ratings)
            if self.result.value
            else f"{len(self.table):,} rows and {self.table.shape[1]} columns are open."
        )

    def _open_upload(self) -> None:
        file = self.upload.value[0]
        self._open(file, repr(file["name"]))

    def _open_example(self) -> None:
        if (name := self.example.value) == NONE:
            return
        if name in ORIGINS:
            origin = load_dataset(name)
            code = f"cl.load_dataset({name!r})"
        else:
            origin = simulate_ratings(1500, rater_differences=0.5, interaction=0.4)
            code = MADE_UP
        self._open(origin, code)
        for role, control in self.roles.items():
            control.value = role if role in origin.frame else NONE
        self.criteria.value = origin.criteria

    def _open(self, source: Source | Ratings, code: str) -> None:
        """Choices that still fit are kept, so a mended file can be uploaded again."""
        self.table = read_columns(source.frame if isinstance(source, Ratings) else source)
        self.source = source
        self.source_code = code
        columns = list(self.table)
        chosen = {role: c.value for role, c in self.roles.items()}
        picked = self.criteria.value
        self.criteria.options = columns
        for role, control in self.roles.items():
            control.options = [NONE, *columns]
            control.value = chosen[role] if chosen[role] in columns else NONE
        self.criteria.value = [name for name in picked if name in columns]
        self._offer_scales()

    def _rated(self) -> list[str]:
        return [
            name for name in dict.fromkeys([*self.criteria.value, self.roles["overall"].value]) if name in self.table
        ]

    def _offer_scales(self) -> None:
        rated = self._rated()
        rows = []
        for name, proposal in propose(self.table[rated], rated[-1]).items() if rated else ():
            boxes = self.scales.setdefault(
                name, (widgets.Text(description="scale"), widgets.Text(description="no answer"))
            )
            offered = _as_text(proposal)
            for box, before, now, width in zip(
                boxes, self.proposed.get(name, ("", "")), offered, ("38%", "20%"), strict=True
            ):
                box.value = now if box.value == before else box.value
                box.layout.width = width  # typed text stays
            self.proposed[name] = offered
            found = ", ".join(
                f"{cell_text(cell) or 'blank'} ({count}×)" for cell, count in proposal.found[:12].sort_index().items()
            )
            about = f"<b>{escape(str(name))}</b>: {escape(found[:400])}{' …' * (len(proposal.found) > 12)}"
            rows.append(
                widgets.HBox(
                    [widgets.HTML(f'<div style="line-height: 1.4">{about}</div>', layout={"width": "40%"}), *boxes]
                )
            )
        self.scale_rows.children = rows

    def _analyse(self) -> None:
        if self.source is None or self.roles["overall"].value == NONE or not self.criteria.value:
            raise ValueError("Choose a table, its overall rating and at least one criterion first.")
        settings: dict[str, Any] = {
            role: control.value for role, control in self.roles.items() if control.value != NONE
        }
        typed = {name: [box.value for box in self.scales[name]] for name in self._rated()}
        settings["criteria"] = list(self.criteria.value)
        settings["scale"] = {
            name: typed_scale(text.split("<" if "<" in text else " to ")) for name, (text, _) in typed.items()
        }
        settings["missing"] = {
            name: [code.strip() for code in codes.split(",")] for name, (_, codes) in typed.items() if codes.strip()
        }
        self.ratings = read_ratings(self.source, **settings)
        self.message.value = notice(f"{self.ratings!r}\nWorking…", "#0173b2")
        page = make_report(self.ratings).html()
        arguments = "".join(f"    {name}={value!r},\n" for name, value in settings.items())
        self.code = (
            f"import criteria_lib as cl\n\nratings = cl.read_ratings(\n    {self.source_code},\n{arguments})\n"
            'cl.make_report(ratings).save("report.html")'
        )
        self.result.value = (
            f'<p><a download="report.html" href="{data_url(page.encode(), "text/html")}" '
            'style="text-decoration: underline"><b>Download the report</b></a></p>'
            f'<iframe title="Report" srcdoc="{escape(page)}" '
            'style="width: 100%; height: 640px; border: 1px solid #888; box-sizing: border-box"></iframe>'
            "<b>The same in Python</b>"
            f'<pre style="line-height: 1.3; white-space: pre-wrap">{escape(self.code)}</pre>'
        )


def _as_text(proposal: Proposal) -> tuple[str, str]:
    scale = " < ".join(proposal.scale) if isinstance(proposal.scale, list) else "{:g} to {:g}".format(*proposal.scale)
    return scale, ", ".join(f"{code:g}" for code in proposal.missing)
