"""Figures for Part II."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..arrays import Array
from ..experiments.part2.labels import checked_trials, model_labels
from ..experiments.part2.summary import means_by
from ..experiments.results import require_columns
from ..jrank.measures import HIGHER_IS_BETTER
from ..ratings.source import source_of
from .style import BLUE, DIVERGING, GREY, ORANGE, PALETTE, finish, label, name_rows, panels

MEASURE_NAMES = {
    "mae": "mean absolute error",
    "zero_one": "zero-one error",
    "rank_utility": "rank utility",
}


def _axis_name(measure: str) -> str:
    return f"{MEASURE_NAMES[measure]}\n({'higher' if HIGHER_IS_BETTER[measure] else 'lower'} is better)"


def _best(means: pd.Series, measure: str) -> str:
    return label(means.idxmax() if HIGHER_IS_BETTER[measure] else means.idxmin(), 44)


def _labelled(trials: pd.DataFrame, with_kernels: bool = True) -> pd.DataFrame:
    """The trials, with a `method` that tells every model from every other."""
    trials = checked_trials(trials)
    return trials.assign(method=model_labels(trials, with_kernels))


def thresholds(
    cuts: Array,
    scores: Array,
    ratings: Array,
    title: str,
    marked: int | None = None,
    ax: Axes | None = None,
    names: Sequence[str] = (),
) -> Axes:
    """Scores on a line, one row for each true rating, with that rating's stretch of the line shaded.

    Args:
        cuts: The thresholds, rising.
        scores: One for each example.
        ratings: Each example's true rating: 1, 2, 3 and so on.
        title: The figure's title.
        marked: The place of an example to highlight.
        ax: Where to draw. By default, in a new figure.
        names: A label for each example.

    Returns:
        The axes. Save the picture with `ax.figure.savefig(...)`, or show it in a notebook with `explorers.show(ax)`.

    Example:
        >>> import numpy as np
        >>> from criteria_lib import plots
        >>> ax = plots.thresholds(np.array([-1, 1]), np.array([-2, 0, 2]), np.array([1, 2, 3]), "All in place")
    """
    ax = ax or panels()
    reach = max(3, np.abs(np.r_[cuts, scores]).max() + 1)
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
    """A small table of ratings, coloured by their alphas.

    Args:
        alpha: Users by items, as a model's `alpha_`.
        ratings: The same shape, with NaN where there is no rating.
        title: The figure's title.
        ax: Where to draw. By default, in a new figure.

    Returns:
        The axes. Save the picture with `ax.figure.savefig(...)`, or show it in a notebook with `explorers.show(ax)`.

    Example:
        >>> import pandas as pd
        >>> from criteria_lib import plots
        >>> ratings = pd.DataFrame({"Duel": [3, 1], "Kiss": [1, None]}, ["Ann", "Bo"])
        >>> ax = plots.alphas(ratings - 2, ratings, "After one pass")
    """
    ax = ax or panels()
    limit = max(4, np.abs(alpha.to_numpy()).max())
    ax.imshow(alpha.where(ratings.notna()), cmap=DIVERGING, vmin=-2 * limit, vmax=2 * limit, aspect="auto")
    for row, column in zip(*np.nonzero(ratings.notna()), strict=True):
        ax.text(
            column, row, f"rated {ratings.iat[row, column]:g}\nα = {alpha.iat[row, column]:g}", ha="center", va="center"
        )
    ax.set_xticks(range(alpha.shape[1]), map(label, alpha.columns))
    name_rows(ax, alpha.index)
    return finish(ax, title)


def kernel_matrix(gram: Array, title: str, source: str = "", ax: Axes | None = None, members: str = "items") -> Axes:
    """A kernel as a heat map: red for alike, and blue for opposed.

    Args:
        gram: The kernel, (members, members).
        title: The figure's title.
        source: The data's name, for the corner of the figure.
        ax: Where to draw. By default, in a new figure.
        members: What the rows are, for the axis.

    Returns:
        The axes. Save the picture with `ax.figure.savefig(...)`, or show it in a notebook with `explorers.show(ax)`.

    Example:
        >>> import numpy as np
        >>> from criteria_lib import plots
        >>> ax = plots.kernel_matrix(np.eye(5), "The identity kernel")
    """
    ax = ax or panels()
    limit = max(np.abs(gram - np.diag(gram.diagonal())).max(), 0.1)
    ax.imshow(gram, cmap=DIVERGING, vmin=-limit, vmax=limit, interpolation="none")
    ax.set(xticks=[], yticks=[])
    return finish(ax, title, source, f"red: alike, up to {limit:.2f}; blue: opposed", f"{len(gram)} {members}")


def neighbours(likeness: pd.Series, name: str, source: str = "", ax: Axes | None = None) -> Axes:
    """Bars for the eight things most like one thing.

    Args:
        likeness: Its kernel value with each other thing, by name.
        name: Its own name.
        source: The data's name, for the corner of the figure.
        ax: Where to draw. By default, in a new figure.

    Returns:
        The axes. Save the picture with `ax.figure.savefig(...)`, or show it in a notebook with `explorers.show(ax)`.

    Example:
        >>> import pandas as pd
        >>> from criteria_lib import plots
        >>> ax = plots.neighbours(pd.Series({"Chase": 0.8, "Kiss": 0.1}), "Duel")
    """
    ax = ax or panels()
    nearest = likeness[likeness > 1e-9].nlargest(8)
    if len(nearest):
        ax.barh(name_rows(ax, nearest.index, 28), nearest, 0.6, color=BLUE)
    else:
        ax.set(xticks=[], yticks=[])
    ax.tick_params(labelsize=9)
    return finish(
        ax, f"{'Nearest to' if len(nearest) else 'Nothing is like'}\n{label(name, 26)}", source, "kernel value"
    )


def ranker_errors(trials: pd.DataFrame, axes: Sequence[Axes] | None = None) -> Axes:
    """Each model's mean on the three measures, over faint dots for its trials.

    Args:
        trials: From `compare_rankers` or `improvements`.
        axes: Three axes to draw on. By default, those of a new figure.

    Returns:
        The first axes. Save the picture with `ax.figure.savefig(...)`, or show it with `explorers.show(ax)`.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import plots
        >>> topics = cl.load_dataset("itm", or_simulated=True)
        >>> ax = plots.ranker_errors(cl.compare_rankers(topics, trials=2, rankers=[cl.Ranker(), cl.Ranker("Pearson")]))
    """
    trials = _labelled(trials)
    if "size" in trials and trials["size"].nunique() > 1:
        raise ValueError("These trials vary `size`. Pick one size, or draw them with learning_curve.")
    methods = trials["method"].unique()
    axes = panels(3, 2.2 + 0.3 * len(methods)) if axes is None else axes
    rows = pd.Index(methods).get_indexer(trials["method"])
    for ax, measure in zip(axes, MEASURE_NAMES, strict=True):
        means = trials.groupby("method", sort=False)[measure].mean()
        ax.plot(trials[measure], rows, "o", color=GREY, alpha=0.3, markersize=4)
        ax.plot(means, name_rows(ax, methods, 200), "D", color=BLUE)
        for row, mean in enumerate(means):
            ax.text(mean, row - 0.17, f"{mean:.3f}", ha="center", fontsize=9)
        if ax is not axes[0]:
            ax.set_yticks([])
        ax.margins(x=0.15)
        ax.locator_params(axis="x", nbins=3)
        best = f"Best:\n{_best(means, measure)}" if means.notna().any() else "No rating is above neutral"
        finish(ax, best, source_of(trials), _axis_name(measure))
    return axes[0]


def kernel_sums(trials: pd.DataFrame, side: str, measure: str = "mae", ax: Axes | None = None) -> Axes:
    """Table 1 or 2 of Part II, as dots with 95% intervals.

    Args:
        trials: That table's trials, from `ablations`.
        side: "user_kernels" for Table 1, and "item_kernels" for Table 2.
        measure: "mae", "zero_one" or "rank_utility".
        ax: Where to draw. By default, in a new figure.

    Returns:
        The axes. Save the picture with `ax.figure.savefig(...)`, or show it in a notebook with `explorers.show(ax)`.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import plots
        >>> topics = cl.load_dataset("itm", or_simulated=True)
        >>> ax = plots.kernel_sums(cl.ablations(topics, trials=1)["table 1"], "user_kernels")
    """
    require_columns(trials, [side], "ablations")
    trials = _labelled(trials, with_kernels=False)
    [other_side] = {"user_kernels", "item_kernels"} - {side}
    if trials[other_side].nunique() > 1:
        raise ValueError(f"This draws sums of {side}, and these trials vary the {other_side}.")
    table = means_by(trials, ["method", side])
    sums = table.index.unique(side)
    methods = sorted(table.index.unique("method"))
    ax = ax or panels(height=5)
    name_rows(ax, sums, 44)
    for k, method in enumerate(methods):
        own = table.loc[method]
        rows = sums.get_indexer(own.index) + 0.24 * (k - (len(methods) - 1) / 2)
        style = {"fmt": "os^D"[k % 4], "color": (BLUE, ORANGE, *PALETTE[4:])[k % 8], "markersize": 4}
        ax.errorbar(own[measure], rows, xerr=own[f"{measure} ±"], label=label(method, 80), **style)
    ax.legend(loc="lower right")
    title = f"{label(methods[0], 80)} does best with\n{_best(table.loc[methods[0], measure], measure)}"
    return finish(ax, title, source_of(trials), _axis_name(measure), side.replace("_", " "))


def learning_curve(trials: pd.DataFrame, x: str, axes: Sequence[Axes] | None = None) -> Axes:
    """The three measures against `size`, one line a model, with 95% bands.

    Args:
        trials: A figure's trials from `ablations`, or those of `cold_start`.
        x: What `size` counts, for the axis.
        axes: Three axes to draw on. By default, those of a new figure.

    Returns:
        The first axes. Save the picture with `ax.figure.savefig(...)`, or show it with `explorers.show(ax)`.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import plots
        >>> topics = cl.load_dataset("itm", or_simulated=True)
        >>> ax = plots.learning_curve(cl.cold_start(topics, trials=1, known=[0, 5]), "ratings known")
    """
    require_columns(trials, ["size"], "ablations or cold_start")
    table = means_by(_labelled(trials), ["method", "size"]).reset_index().sort_values("size", kind="stable")
    axes = panels(3, 3.6) if axes is None else axes
    for ax, measure in zip(axes, MEASURE_NAMES, strict=True):
        for k, (method, own) in enumerate(table.groupby("method", sort=False)):
            half = own[f"{measure} ±"]
            ax.plot(own["size"], own[measure], marker="os^D"[k % 4], markersize=4, color=PALETTE[k % 10], label=method)
            ax.fill_between(
                own["size"], own[measure] - half, own[measure] + half, color=PALETTE[k % 10], alpha=0.12, linewidth=0
            )
        ax.locator_params(axis="x", integer=True, nbins=5)
        last = table[table["size"] == table["size"].max()].set_index("method")[measure]
        finish(
            ax,
            f"Best at {table['size'].max():g}:\n{_best(last, measure)}",
            source_of(trials),
            x,
            _axis_name(measure),
        )
    axes[0].legend(frameon=False, fontsize=8)
    return axes[0]
