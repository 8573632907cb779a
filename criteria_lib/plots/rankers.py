"""Figures for Part II."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..arrays import Array
from ..experiments.part2.summary import summarize_rankers
from .style import BLUE, DIVERGING, GREY, ORANGE, PALETTE, finish, label, name_rows, panels

MEASURE_NAMES = {
    "mae": "mean absolute error",
    "zero_one": "zero-one error",
    "rank_utility": "rank utility",
}


def _axis_name(measure: str) -> str:
    return f"{MEASURE_NAMES[measure]}\n({'higher' if measure == 'rank_utility' else 'lower'} is better)"


def _best(means: pd.Series, measure: str) -> str:
    return label(means.idxmax() if measure == "rank_utility" else means.idxmin(), 44)


def thresholds(
    cuts: Array,
    scores: Array,
    ratings: Array,
    title: str,
    marked: int | None = None,
    ax: Axes | None = None,
    names: Sequence[str] = (),
) -> Axes:
    """Scores on a line, one row for each true rating, with that rating's stretch of the line shaded."""
    ax, reach = ax or panels(), max(3, np.abs(np.r_[cuts, scores]).max() + 1)
    edges = np.r_[-reach, cuts, reach]
    ax.barh(levels := np.arange(1, len(edges)), np.diff(edges), 0.8, edges[:-1], color=BLUE, alpha=0.2)
    ax.vlines(cuts, 0.5, len(edges) - 0.5, color="black", linewidth=1, linestyles="dashed")
    rows = pd.Series(ratings).groupby(ratings)
    heights = (ratings + 0.27 * (rows.cumcount() - (rows.transform("size") - 1) / 2)).to_numpy()  # no dot hides another
    ax.scatter(scores, heights, color=BLUE)
    for name, score, height in zip(names, scores, heights, strict=False):
        ax.annotate(label(name), (score, height), xytext=(8, -3), textcoords="offset points", fontsize=8)
    if marked is not None:
        ax.scatter(scores[marked], heights[marked], color=ORANGE, s=110, zorder=3)
    ax.set_yticks(levels)
    return finish(ax, title, "a small example (simulated)", "score F; dashed lines are thresholds", "true rating")


def alphas(alpha: pd.DataFrame, ratings: pd.DataFrame, title: str, ax: Axes | None = None) -> Axes:
    """A small table of ratings, coloured by their alphas."""
    ax, limit = ax or panels(), max(4, np.abs(alpha.to_numpy()).max())
    ax.imshow(alpha.where(ratings.notna()), cmap=DIVERGING, vmin=-2 * limit, vmax=2 * limit, aspect="auto")
    for row, column in zip(*np.nonzero(ratings.notna()), strict=True):
        ax.text(
            column, row, f"rated {ratings.iat[row, column]:g}\nα = {alpha.iat[row, column]:g}", ha="center", va="center"
        )
    ax.set_xticks(range(alpha.shape[1]), map(label, alpha.columns))
    name_rows(ax, alpha.index)
    return finish(ax, title)


def kernel_matrix(gram: Array, title: str, source: str = "", ax: Axes | None = None, members: str = "items") -> Axes:
    ax, limit = ax or panels(), max(np.abs(gram - np.diag(gram.diagonal())).max(), 0.1)
    ax.imshow(gram, cmap=DIVERGING, vmin=-limit, vmax=limit, interpolation="none")
    ax.set(xticks=[], yticks=[])
    return finish(ax, title, source, f"red: alike, up to {limit:.2f}; blue: opposed", f"{len(gram)} {members}")


def neighbours(likeness: pd.Series, name: str, source: str = "", ax: Axes | None = None) -> Axes:
    ax, nearest = ax or panels(), likeness[likeness > 1e-9].nlargest(8)
    if len(nearest):
        ax.barh(name_rows(ax, nearest.index, 28), nearest, 0.6, color=BLUE)
    else:
        ax.set(xticks=[], yticks=[])
    ax.tick_params(labelsize=9)
    return finish(
        ax, f"{'Nearest to' if len(nearest) else 'Nothing is like'}\n{label(name, 26)}", source, "kernel value"
    )


def ranker_errors(trials: pd.DataFrame, axes: Sequence[Axes] | None = None) -> Axes:
    """Each method's mean on the three measures, over faint dots for its trials."""
    methods = trials["method"].unique()
    axes = panels(3, 2.2 + 0.3 * len(methods)) if axes is None else axes
    rows = pd.Index(methods).get_indexer(trials["method"])
    for ax, measure in zip(axes, MEASURE_NAMES, strict=True):
        means = trials.groupby("method", sort=False)[measure].mean()
        ax.plot(trials[measure], rows, "o", color=GREY, alpha=0.3, markersize=4)
        ax.plot(means, name_rows(ax, methods), "D", color=BLUE)
        for row, mean in enumerate(means):
            ax.text(mean, row - 0.17, f"{mean:.3f}", ha="center", fontsize=9)
        if ax is not axes[0]:
            ax.set_yticks([])
        ax.margins(x=0.15)
        ax.locator_params(axis="x", nbins=3)
        best = f"Best:\n{_best(means, measure)}" if means.notna().any() else "No rating is above neutral"
        finish(ax, best, trials.attrs["source"], _axis_name(measure))
    return axes[0]


def kernel_sums(trials: pd.DataFrame, side: str, measure: str = "mae", ax: Axes | None = None) -> Axes:
    """Table 1 or 2 as dots with 95% intervals. `side` is "user_kernels" or "item_kernels"."""
    ax, table = ax or panels(height=5), summarize_rankers(trials).reset_index().set_index(side)
    for method, color, shift in ("JRank", BLUE, -0.12), ("PRank", ORANGE, 0.12):
        own = table[table["method"] == method]
        rows = np.array(name_rows(ax, own.index, 44)) + shift
        ax.errorbar(
            own[measure], rows, xerr=own[f"{measure} ±"], fmt="os"[shift > 0], color=color, label=method, markersize=4
        )
    ax.legend(loc="lower right")
    title = f"JRank does best with\n{_best(table[table['method'] == 'JRank'][measure], measure)}"
    return finish(ax, title, trials.attrs["source"], _axis_name(measure), side.replace("_", " "))


def learning_curve(trials: pd.DataFrame, x: str, axes: Sequence[Axes] | None = None) -> Axes:
    """The three measures against `size`, one line a method, with 95% bands."""
    axes, table = panels(3, 3.6) if axes is None else axes, summarize_rankers(trials).reset_index()
    if "item_kernels" in table:
        bare = (table["item_kernels"] != "") & ~table["item_kernels"].str.contains("attribute")
        table.loc[bare, "method"] += ", no attributes"
    for ax, measure in zip(axes, MEASURE_NAMES, strict=True):
        for k, (method, own) in enumerate(table.groupby("method", sort=False)):
            half = own[f"{measure} ±"]
            ax.plot(own["size"], own[measure], marker="os^D"[k % 4], markersize=4, color=PALETTE[k], label=method)
            ax.fill_between(
                own["size"], own[measure] - half, own[measure] + half, color=PALETTE[k], alpha=0.12, linewidth=0
            )
        ax.locator_params(axis="x", integer=True, nbins=5)
        last = table[table["size"] == table["size"].max()].set_index("method")[measure]
        finish(
            ax,
            f"Best at {table['size'].max():g}:\n{_best(last, measure)}",
            trials.attrs["source"],
            x,
            _axis_name(measure),
        )
    axes[0].legend(frameon=False, fontsize=8)
    return axes[0]
