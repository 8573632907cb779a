"""A report as one HTML page."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.axes import Axes

from ... import plots
from ...plots.export import alt_text, html_table, render
from ...plots.reused_axes import placed
from ...plots.style import inches_for
from ...ratings.notes import in_figures, notes_on_answers
from ...spreadsheets import csv_bytes
from ..drivers.priorities import ranked
from ..labels import as_shown
from ..plots.answers import priority_axes
from .analysis import Findings
from .files import MARK, data_url, origin_mark
from .sentences import SHAPES, answers
from .tables import page_tables

NARROW = 3.9  # inches: a chart this wide keeps its text's size on a phone
CURVES_SHOWN = 6
MAPS_SHOWN = 2


def page(report: Findings) -> str:
    ratings = report.ratings
    environment = Environment(
        loader=PackageLoader("criteria_lib.survey.report", "."), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("report.html").render(
        marks=MARK + origin_mark(ratings),
        report=report,
        ratings=ratings,
        notes=notes_on_answers(ratings),
        rows=in_figures(ratings.answer_counts()),
        units=report.units,
        answers=answers(report),
        tables={name: html_table(table) for name, table in page_tables(report).items()},
        files={name: data_url(csv_bytes(table)) for name, table in report.tables.items()},
        charts={name: [*map(_picture, axes)] for name, axes in _charts(report).items()},
    )


def _picture(ax: Axes) -> dict[str, str]:
    figure: Any = ax.figure
    return {"src": data_url(render(figure, "svg"), "image/svg+xml"), "alt": alt_text(figure)}


def _charts(report: Findings) -> dict[str, list[Axes]]:
    ratings = report.ratings
    names = as_shown(report.priorities).dropna(subset="gain").index
    maps = [plots.surface(surface, plots.panels(height=3.5, width=NARROW)) for surface in report.surfaces]
    charts = {"maps": maps[:MAPS_SHOWN], "more_maps": maps[MAPS_SHOWN:]}
    if report.too_thin:
        return charts | {name: [] for name in ("priorities", "shares", "curves", "more_curves")}

    def curve(criterion: str) -> Axes:
        height = 2.25 + inches_for(names, 27)
        [ax] = placed(height, (0.2, 1 - 1.75 / height, 0.74, 1.27 / height), width=3)
        return plots.curve(report.curves, ratings, criterion, ax)

    shapes = ranked(report.priorities).dropna(subset="gain")["shape"]
    named = [name for shape in SHAPES for name in shapes.index[shapes == shape]]
    shown = named[:CURVES_SHOWN] or list(shapes.index[:3])
    height = 1.6 + 1.1 * inches_for(names, 21) * len(names)
    [bars] = placed(height, (0.42, 0.7 / height, 0.54, 1 - 1.3 / height), width=NARROW)
    return charts | {
        "priorities": [plots.priorities(report.priorities, ratings, priority_axes(names, NARROW))],
        "shares": [plots.importance_shares(report.importance, bars)] if len(names) > 1 else [],
        "curves": [curve(name) for name in shown],
        "more_curves": [curve(name) for name in shapes.index if name not in shown],
    }
