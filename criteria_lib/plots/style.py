"""The one look that all figures share, and the way from a figure or a table to a page."""

import io
import warnings
from collections.abc import Iterable
from html import escape
from typing import Any

import matplotlib as mpl
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..ratings.source import source_of

PALETTE = sns.color_palette("colorblind")
BLUE = PALETTE[0]
ORANGE = PALETTE[3]
GREY = "0.5"
DIVERGING = "RdBu_r"


def label(text: Any, most: int = 32) -> str:
    """A user's text, cut to fit, with dollar signs that matplotlib will not read as mathematics."""
    text = " ".join(str(text).split())
    return (text if len(text) <= most else text[: most - 1] + "…").replace("$", r"\$")


def panels(count: int = 1, height: float = 3.6, *, left: float | None = None, gap: float = 0.35, **kinds: Any) -> Any:
    """Axes side by side in a new figure.

    Args:
        count: How many.
        height: The figure's, in inches.
        left: The left margin, as a share of the width. With one, the axes are placed at once, which redraws faster.
        gap: The space between the axes, as a share of their width. It counts only with `left`.
        kinds: Passed to each of the axes, such as `projection="3d"`.

    Returns:
        The axes, as an array if there are several.

    Example:
        >>> from criteria_lib import plots
        >>> left, right = plots.panels(2)
    """
    figure = Figure(figsize=(9 if count > 1 else 7.5, height), dpi=100, layout="constrained" if left is None else None)
    margins = {"left": left, "right": 0.97, "bottom": 0.7 / height, "top": 1 - 0.6 / height, "wspace": gap}
    return figure.subplots(1, count, subplot_kw=kinds, gridspec_kw=None if left is None else margins)


def finish(ax: Axes, title: str, source: str = "", x: str = "", y: str = "") -> Axes:
    """Title and label axes, and sign the figure with its data, so that simulated data always says so.

    Args:
        ax: The axes.
        title: The finding, as a person would say it.
        source: The data's name, for the corner of the figure.
        x: The label of the horizontal axis.
        y: That of the vertical one.

    Returns:
        The same axes.

    Example:
        >>> from criteria_lib import plots
        >>> plots.finish(plots.panels(), "Better food, better meals", "a simulated survey", "food").get_xlabel()
        'food'
    """
    ax.set_title(title, fontsize=11, y=1)  # a fixed height spares measuring every label
    ax.set(xlabel=x, ylabel=y)
    ax.spines[["top", "right"]].set_visible(False)
    if source and not any(text.get_gid() == "source" for text in ax.figure.texts):
        ax.figure.text(0.995, 0.008, f"Data: {label(source, 200)}", ha="right", fontsize=8, color="0.35", gid="source")
        if (layout := ax.get_figure(root=True).get_layout_engine()) is not None:  # type: ignore[union-attr]
            layout.set(rect=(0, 0.035, 1, 0.965))  # type: ignore[call-arg]
    return ax


def name_rows(ax: Axes, names: Iterable[Any], most: int = 32) -> range:
    """Label the y axis from the top down, and give the rows' places."""
    labels = [label(name, most) for name in names]
    ax.set_yticks(range(len(labels)), labels)
    ax.set_ylim(len(labels) - 0.4, -0.6)
    return range(len(labels))


def alt_text(figure: Figure) -> str:
    parts = [*(ax.get_title() for ax in figure.axes), *(text.get_text() for text in figure.texts)]
    return ". ".join(" ".join(part.replace(r"\$", "$").split()).rstrip(".") for part in parts if part) + "."


def render(figure: Figure, kind: str = "png") -> bytes:
    """A figure as PNG, or as SVG whose text the browser sets, in any script."""
    file = io.BytesIO()
    options: dict[str, Any] = {"pil_kwargs": {"compress_level": 2}} if kind == "png" else {"metadata": {"Date": None}}
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "criteria"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(file, format=kind, facecolor="white", **options)
    return file.getvalue()


def html_table(table: pd.DataFrame, digits: int = 3) -> str:
    """A table with its text escaped, its gaps blank and its data named. Columns of percentages keep two decimals."""

    def cell(column: Any, value: Any) -> str:
        if pd.isna(value) is True:
            return ""
        if not isinstance(value, float):
            return str(value)
        if column == "p_value":
            return "under 0.001" if value < 0.001 else f"{value:.3f}"
        places = 2 if "_pct" in str(column) else digits
        return f"{value:z.{places}f}"

    source = source_of(table)
    if "source" in table and (table["source"] == source).all():  # one name for all rows goes under the table
        table = table.drop(columns=["source", "dataset"], errors="ignore")
    texts = pd.DataFrame({k: [cell(name, value) for value in column] for k, (name, column) in enumerate(table.items())})
    texts = texts.set_axis(table.index).set_axis(table.columns, axis=1)
    with pd.option_context("display.max_colwidth", None):
        body = texts.to_html(border=0, index=not isinstance(table.index, pd.RangeIndex) or bool(table.index.name))
    caption = f"<small>Data: {escape(source)}</small>" if source else ""
    return f'<div class="tex2jax_ignore mathjax_ignore" style="overflow-x: auto">{body}{caption}</div>'
