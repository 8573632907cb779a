"""Figures for Part I, other than surfaces."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from ..experiments.part1.methods import YARDSTICKS
from ..experiments.part1.summary import checked_trials, selection_shares
from ..experiments.results import require_columns, require_one_source
from ..ratings.ratings import Ratings
from ..ratings.source import source_of
from .style import BLUE, GREY, ORANGE, PALETTE, finish, label, name_rows, panels


def rating_counts(ratings: Ratings, column: str, rescaled: bool = False, ax: Axes | None = None) -> Axes:
    """Bars of how often each level of one column was given.

    Args:
        ratings: The data.
        column: A criterion, or "overall".
        rescaled: Show the levels on the 0-1 scale.
        ax: Where to draw. By default, in a new figure.

    Returns:
        The axes. Save the picture with `ax.figure.savefig(...)`, or show it in a notebook with `explorers.show(ax)`.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import plots
        >>> ax = plots.rating_counts(cl.simulate_ratings(), "overall")
    """
    ax = ax or panels()
    scale = ratings.scales[column]
    counts = ratings.frame[column].value_counts().sort_index()
    levels, given = (scale.rescale(x) if rescaled else np.array(x) for x in (scale.levels, counts.index))
    ax.bar(given, counts, 0.8 * np.diff(levels).min(), color=BLUE)
    if len(levels) <= 13:
        ax.set_xticks(
            levels,
            [f"{x:.2g}" if rescaled else label(name, 9) for x, name in zip(levels, scale.band_names(13), strict=True)],
        )
    title = f"The most common {label(column, 20)}\nrating is {given[counts.argmax()]:.3g}"
    return finish(ax, title, ratings.source, label(column) + ", rescaled" * rescaled, "ratings")


def trends(ratings: Ratings, rescaled: bool = False, ax: Axes | None = None) -> Axes:
    """The mean overall rating at each level of each criterion.

    Args:
        ratings: The data.
        rescaled: Show every rating on the 0-1 scale.
        ax: Where to draw. By default, in a new figure.

    Returns:
        The axes. Save the picture with `ax.figure.savefig(...)`, or show it in a notebook with `explorers.show(ax)`.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import plots
        >>> ax = plots.trends(cl.simulate_ratings(curvature=1))
    """
    ax = ax or panels()
    frame = ratings.frame
    lines = list[Any]()
    for k, name in enumerate(ratings.criteria):
        means = frame.groupby(ratings.scales[name].band(frame[name]))[[name, "overall"]].mean()
        x, y = (ratings.scales[column].rescale(means[column]) if rescaled else means[column] for column in means)
        lines += ax.plot(x, y, marker="osD^"[k % 4], color=PALETTE[k % 10])
    ax.legend(
        lines,
        [label(name, 16) for name in ratings.criteria],
        fontsize=9 - 3 * (len(lines) > 8),
        ncols=1 + len(lines) // 8,
        frameon=False,
        loc="lower right",
    )
    title = (
        "Rescaled, every criterion\nruns from 0 to 1"
        if rescaled
        else "As given, each criterion\nruns over its own scale"
    )
    return finish(ax, title, ratings.source, "criterion's rating", "mean overall rating")


def weights(fitted: pd.Series, source: str = "", ax: Axes | None = None) -> Axes:
    """A linear model's bias and weights, against the prior's.

    Args:
        fitted: The `weights_` of an `InteractionModel`.
        source: The data's name, for the corner of the figure.
        ax: Where to draw. By default, in a new figure.

    Returns:
        The axes. Save the picture with `ax.figure.savefig(...)`, or show it in a notebook with `explorers.show(ax)`.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import plots
        >>> frame = cl.simulate_ratings(500).frame
        >>> model = cl.InteractionModel((1, 5), "linear").fit(frame.drop(columns="overall"), frame["overall"])
        >>> ax = plots.weights(model.weights_, "a simulated survey")
    """
    ax = ax or panels()
    prior = np.r_[0, np.full(len(fitted) - 1, 1 / (len(fitted) - 1))]
    rows = name_rows(ax, fitted.index, 16)
    ax.barh(rows, fitted, 0.6, color=BLUE, label="fitted")
    ax.plot(prior, rows, "|", color="black", markersize=18, markeredgewidth=2, label="prior")
    ax.set_xlim(min(-0.3, fitted.min() - 0.05), max(0.8, fitted.max() + 0.05))
    ax.legend(frameon=False, loc="upper right", markerscale=0.6)
    return finish(ax, f"The weights are up to {np.abs(fitted - prior).max():.2f}\nfrom the prior", source, "weight")


def penalty_path(errors: pd.Series, penalty: float, source: str = "", ax: Axes | None = None) -> Axes:
    """Cross-validated error by penalty, with one penalty marked.

    Args:
        errors: One column of an `InteractionModel`'s `cv_rmse_`.
        penalty: The one to mark.
        source: The data's name, for the corner of the figure.
        ax: Where to draw. By default, in a new figure.

    Returns:
        The axes. Save the picture with `ax.figure.savefig(...)`, or show it in a notebook with `explorers.show(ax)`.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import plots
        >>> frame = cl.simulate_ratings(500).frame
        >>> model = cl.InteractionModel((1, 5), "linear").fit(frame.drop(columns="overall"), frame["overall"])
        >>> ax = plots.penalty_path(model.cv_rmse_["linear"], model.penalty_, "a simulated survey")
    """
    ax = ax or panels()
    powers = np.log10(errors.index.to_numpy())
    ax.plot(powers, errors, color=BLUE)
    ax.axvline(np.log10(penalty), color=ORANGE)
    ticks = range(int(powers.min()), int(powers.max()) + 1, 2)
    ax.set_xticks(ticks, [f"{10.0**power:g}" for power in ticks])
    title = f"Error is lowest at a penalty of {errors.idxmin():.3g};\nthe orange line is at {penalty:.3g}"
    return finish(ax, title, source, "penalty λ", "cross-validated RMSE")


def trial_errors(trials: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A box of each method's test errors over the trials.

    Args:
        trials: From `compare_models`.
        ax: Where to draw. By default, in a new figure.

    Returns:
        The axes. Save the picture with `ax.figure.savefig(...)`, or show it in a notebook with `explorers.show(ax)`.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import plots
        >>> ax = plots.trial_errors(cl.compare_models(cl.simulate_ratings(500), trials=10))
    """
    trials = checked_trials(trials)
    names = trials["method"].astype(str)
    if trials["source"].nunique() > 1:
        names = names + ", " + trials["source"].astype(str)
    ax = ax or panels(height=max(3, 1.4 + 0.4 * names.nunique()))
    sns.boxplot(
        x=trials["rmse"].to_numpy(),
        y=names.map(lambda name: label(name, 60)).to_numpy(),
        color=BLUE,
        fill=False,
        fliersize=2,
        width=0.5,
        ax=ax,
    )
    honest = (trials["method"] != "lower bound").to_numpy()
    means = trials["rmse"][honest].groupby(names[honest]).mean()
    title = (
        f"The lower bound aside, {label(means.idxmin(), 60)} has the lowest mean error"
        if len(means)
        else "The lower bound"
    )
    return finish(ax, title, source_of(trials), "test RMSE, one value a trial")


def selected_models(trials: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Bars of how often each model was chosen.

    Args:
        trials: From `compare_models`, cut down to one user and one method.
        ax: Where to draw. By default, in a new figure.

    Returns:
        The axes. Save the picture with `ax.figure.savefig(...)`, or show it in a notebook with `explorers.show(ax)`.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import plots
        >>> trials = cl.compare_models(cl.simulate_ratings(500), trials=10)
        >>> ax = plots.selected_models(trials[trials["method"] == "nonlinear"])
    """
    trials = _of_one_user(trials)
    if trials["method"].nunique() > 1:
        raise ValueError('This takes the trials of one method, as in trials[trials["method"] == "nonlinear"].')
    ax = ax or panels()
    shares = 100 * selection_shares(trials).iloc[0].nlargest(8)
    ax.barh(
        name_rows(ax, shares.index, 26),
        shares,
        0.6,
        color=[GREY if name == "linear" else BLUE for name in shares.index],
    )
    ax.set(xlim=(0, 100), ylim=(7.6, -0.6))
    title = f"{label(shares.index[0])} is chosen\nin {shares.iloc[0]:.0f}% of trials"
    return finish(ax, title, source_of(trials), "% of trials")


def trial_gains(trials: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Histograms of each method's gain over the linear model, trial by trial.

    Args:
        trials: From `compare_models`, cut down to one user. They must include "linear".
        ax: Where to draw. By default, in a new figure.

    Returns:
        The axes. Save the picture with `ax.figure.savefig(...)`, or show it in a notebook with `explorers.show(ax)`.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import plots
        >>> ax = plots.trial_gains(cl.compare_models(cl.simulate_ratings(500), trials=10))
    """
    errors = _of_one_user(trials).pivot(index=["seed", "trial"], columns="method", values="rmse")
    if "linear" not in errors or errors.columns.isin(["linear", *YARDSTICKS]).all():
        raise ValueError('This needs trials of "linear", and of a method to compare with it.')
    ax = ax or panels()
    linear = errors["linear"]
    errors = errors.drop(columns=["linear", *YARDSTICKS], errors="ignore")
    gains = 100 * errors.rsub(linear, axis=0) / max(linear.mean(), 1e-6)
    low, high = np.nanpercentile(gains, [0.5, 99.5])
    width = max(high - low, 0.01) / 24
    edges = width * (
        np.arange(np.floor(low / width), np.ceil(high / width) + 2) - 0.5
    )  # exact ties get a bar centred on 0
    for color, (method, gain) in zip(PALETTE, gains.items(), strict=False):
        ax.stairs(
            np.histogram(gain.clip(low, high), edges)[0],
            edges,
            color=color,
            linewidth=2,
            label=f"{method}: {gain.mean():+.1f}%",
        )
    ax.axvline(0, color="black", linewidth=1)
    ax.margins(y=0.1 + 0.12 * gains.shape[1])
    ax.legend(fontsize=9, loc="upper left", framealpha=0.9)
    best = gains.mean().idxmax()
    title = f"{best} beats linear\nin {(gains[best] > 1e-6).sum():,} of {len(gains):,} trials"
    return finish(ax, title, source_of(trials), "% less error than linear", "trials")


def user_gains(table: pd.DataFrame, method: str | None = None, ax: Axes | None = None) -> Axes:
    """A dot for each user: their gain over the linear model, against their number of rows.

    Args:
        table: From `summarize`, for trials per user.
        method: What to call the method in the title. By default, its own name.
        ax: Where to draw. By default, in a new figure.

    Returns:
        The axes. Save the picture with `ax.figure.savefig(...)`, or show it in a notebook with `explorers.show(ax)`.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import plots
        >>> trials = cl.compare_models(cl.simulate_ratings(500, raters=5), per_user=True, trials=5)
        >>> ax = plots.user_gains(cl.summarize(trials))
    """
    require_columns(table, ["articles", "reduction_pct"], 'summarize, on trials per user that include "linear"')
    require_one_source(table)
    ax = ax or panels()
    method = method or (table["method"].iloc[0] if "method" in table else "nonlinear")
    # The averages have no articles, and those left out no reduction.
    users = _indexed_by(table, "user").dropna(subset=["articles", "reduction_pct"])
    rows = users["articles"].astype(float)
    gains = users["reduction_pct"]
    ax.scatter(rows, gains, color=[BLUE if gain >= 0 else ORANGE for gain in gains])
    for user in gains.abs().nlargest(4).index:
        ax.annotate(label(user), (rows[user], gains[user]), xytext=(5, 0), textcoords="offset points", fontsize=9)
    ax.axhline(0, color="black", linewidth=1)
    title = f"{method}: {(gains < -1).sum()} of {len(gains)} users\nlose more than 1%"
    return finish(ax, title, source_of(table), "user's ratings", "% less error than linear")


def cv_gains(errors: pd.Series, selected: str, source: str = "", ax: Axes | None = None) -> Axes:
    """What the paper's rule looks at: each model's cross-validated gain over the linear one.

    Args:
        errors: Each model's lowest cross-validated error, by name.
        selected: The model to highlight.
        source: The data's name, for the corner of the figure.
        ax: Where to draw. By default, in a new figure.

    Returns:
        The axes. Save the picture with `ax.figure.savefig(...)`, or show it in a notebook with `explorers.show(ax)`.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import plots
        >>> frame = cl.simulate_ratings(500).frame
        >>> model = cl.InteractionModel((1, 5)).fit(frame.drop(columns="overall"), frame["overall"])
        >>> ax = plots.cv_gains(model.cv_rmse_.min(), model.selected_, "a simulated survey")
    """
    ax = ax or panels()
    gains = 100 * (1 - errors.drop("linear") / errors["linear"])
    ax.barh(
        name_rows(ax, gains.index), gains, 0.6, color=[ORANGE if name == selected else GREY for name in gains.index]
    )
    ax.axvline(0, color="black", linewidth=1)
    ax.locator_params(axis="x", nbins=4)
    return finish(ax, f"The paper's rule picks\n{label(selected)}", source, "% less error than linear")


def effects(verdicts: pd.DataFrame, ax: Axes | None = None, most: int = 15) -> Axes:
    """The effect of each pair that could be tested, with its 95% interval.

    Args:
        verdicts: From `find_interactions`.
        ax: Where to draw. By default, in a new figure.
        most: Of more pairs than this, only those with the most evidence are drawn.

    Returns:
        The axes. Save the picture with `ax.figure.savefig(...)`, or show it in a notebook with `explorers.show(ax)`.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import plots
        >>> ax = plots.effects(cl.find_interactions(cl.simulate_ratings(interaction=0.5)))
    """
    require_one_source(verdicts)
    tested = verdicts.dropna(subset="effect")
    found = (verdicts["verdict"] == "interact").sum()
    shown = tested.nsmallest(most, "p_value") if len(tested) > most else tested
    ax = ax or panels(height=1.8 + 0.28 * len(shown))
    names = [
        f"{label(a, 22)} x {label(b, 22)}".replace(r"\$", "$")
        for a, b in zip(shown["first"], shown["second"], strict=True)
    ]
    rows = name_rows(ax, names, 50)
    colors = [ORANGE if verdict == "interact" else GREY for verdict in shown["verdict"]]
    ax.hlines(rows, shown["low"], shown["high"], colors=colors, linewidth=2)
    ax.scatter(shown["effect"], rows, color=colors, zorder=3, clip_on=False)
    ax.set_xlim(0)
    ax.locator_params(axis="x", nbins=4)
    title = f"The test finds an interaction\nin {found} of {len(verdicts)} pairs" + " (orange)" * bool(found)
    return finish(ax, title, source_of(verdicts), "effect in points, 95% interval")


def importance_shares(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Bars of each criterion's share of the explained variance, with 95% intervals.

    Args:
        table: From `importance`.
        ax: Where to draw. By default, in a new figure.

    Returns:
        The axes. Save the picture with `ax.figure.savefig(...)`, or show it in a notebook with `explorers.show(ax)`.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import plots
        >>> ax = plots.importance_shares(cl.importance(cl.simulate_ratings()))
    """
    require_columns(table, ["share", "low", "high"], "importance")
    require_one_source(table)
    shares = 100 * _indexed_by(table, "criterion")[["share", "low", "high"]].sort_values("share", ascending=False)
    ax = ax or panels(height=1.6 + 0.28 * len(shares))
    rows = name_rows(ax, shares.index)
    ax.barh(rows, shares["share"], 0.6, color=BLUE)
    ax.hlines(rows, shares["low"], shares["high"], color="black")
    title = f"{label(shares.index[0])} has the largest share"
    return finish(ax, title, source_of(table), "% of the explained variance, 95% interval")


def _of_one_user(trials: pd.DataFrame) -> pd.DataFrame:
    trials = checked_trials(trials)
    require_one_source(trials)
    if trials["user"].nunique() > 1:
        raise ValueError('This takes the trials of one user, as in trials[trials["user"] == 67].')
    return trials


def _indexed_by(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """A table that was read from a file has its row names as a column."""
    return table.set_index(name) if name in table else table
