"""The way from a figure or a table to a page."""

import io
from html import escape
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from ..ratings.source import source_of
from .fonts import boxes_for_missing_letters

SHARP_DPI = 200  # two dots for each of a page's pixels


def alt_text(figure: Figure) -> str:
    """What a figure says: each panel's finding and axes, then its footnotes."""
    parts = []
    for ax in figure.axes:
        parts += [ax.get_title(), *(text.get_text() for text in ax.texts if text.get_gid() == "finding")]
        names = {"Across": ax.get_xlabel(), "Up": ax.get_ylabel()}
        if ax.get_title() and (ax.axison or ax.name == "3d"):
            parts += [f"{direction}: {name}" for direction, name in names.items() if name]
    parts += [text.get_text() for text in figure.texts]
    sentences = [" ".join(part.replace(r"\$", "$").split()).rstrip(".") for part in parts if part]
    return ". ".join(sentences) + "."


def render(figure: Figure, kind: str = "png") -> bytes:
    """A figure as PNG, sharp on a high-density screen, or as SVG whose text the browser sets, in any script."""
    file = io.BytesIO()
    options: dict[str, Any] = {"dpi": SHARP_DPI} if kind == "png" else {"metadata": {"Date": None}}
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "criteria"}), boxes_for_missing_letters():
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
    if "articles" in texts and "left out" in texts.index:  # a bare number there would read as a count of users
        texts.loc["left out", "articles"] += " articles"
    for level in {"user_kernels", "item_kernels"} & set(texts.index.names):  # spaces let a long sum wrap
        texts = texts.rename(index=lambda name: str(name).replace("+", " + "), level=level)
    with pd.option_context("display.max_colwidth", None):
        body = texts.to_html(border=0, index=not isinstance(table.index, pd.RangeIndex) or bool(table.index.name))
    return f'<div class="tex2jax_ignore mathjax_ignore" style="overflow-x: auto">{body}{source_line(source)}</div>'


def source_line(source: str) -> str:
    return f'<small class="tex2jax_ignore mathjax_ignore">Data: {escape(source)}</small>' if source else ""
