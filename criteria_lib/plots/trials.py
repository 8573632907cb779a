"""Part I's trials."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..experiments.part1.methods import BASELINES
from ..experiments.part1.summary import checked_trials, selection_shares
from ..experiments.results import require_columns, require_one_source
from ..ratings.source import indexed_by, source_of
from .style import BLUE, GREY, ORANGE, PALETTE, finish, label, name_dot, name_label, name_rows, panels, say
from .tooltips import Tooltip, on_dots

SPOKEN = {
    "prior only": "the prior alone",
    "linear": "the linear model",
    "nonlinear": "the nonlinear choice",
    "guarded": "the guarded choice",
    "pooled": "the pooled model",
    "all pairs": "the model with all pairs",
}
BINS = 24
TIE_PCT = 1e-6  # a smaller gain is rounding
LOSS_PCT = 1  # a smaller loss is not worth naming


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
    several = trials["source"].nunique() > 1
    errors = trials.groupby(["source", "method"], sort=False)["rmse"]
    means = errors.mean()
    ax = ax or panels(height=max(3, 1.4 + 0.4 * len(means)))
    rows = name_rows(ax, [f"{method}, {source}" if several else method for source, method in means.index], 50)
    boxes: dict[str, Any] = {f"{part}props": {"color": BLUE} for part in ("box", "whisker", "cap", "median")}
    boxes["flierprops"] = {"markersize": 2, "markeredgecolor": BLUE}
    values = [own for _, own in errors]
    ax.boxplot(values, positions=rows, orientation="horizontal", widths=0.5, manage_ticks=False, **boxes)
    honest = means.drop("lower bound", level="method", errors="ignore")
    if several or len(honest) < 2:
        title = "How the test error varies from trial to trial"
    else:
        _, best = honest.idxmin()
        title = f"Of the methods that do not see the test rows, {SPOKEN.get(best) or label(best)} has the least error"
    return finish(ax, title, source_of(trials), "test RMSE, one value a trial")


def selected_models(trials: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Bars of how often each model was chosen, or a sentence if it was always the same one.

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
    favourite = SPOKEN.get(shares.index[0]) or name_label(shares.index[0], 26)
    if len(shares) == 1:
        return say(ax, f"Every trial chooses {favourite}.", source_of(trials))
    colours = [GREY if name == "linear" else BLUE for name in shares.index]
    ax.barh(name_rows(ax, shares.index, 26), shares, 0.6, color=colours)
    ax.set(xlim=(0, 100), ylim=(max(len(shares), 4) - 0.4, -0.6), xticks=[0, 50, 100])
    title = f"{shares.iloc[0]:.0f}% of trials choose {favourite}"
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
    if "linear" not in errors or errors.columns.isin(["linear", *BASELINES]).all():
        raise ValueError('This needs trials of "linear", and of a method to compare with it.')
    ax = ax or panels()
    linear = errors["linear"]
    errors = errors.drop(columns=["linear", *BASELINES], errors="ignore")
    gains = 100 * errors.rsub(linear, axis=0) / max(linear.mean(), 1e-6)
    best = gains.mean().idxmax()
    if (gains.abs() <= TIE_PCT).all(axis=None):
        return say(
            ax, f"In every trial, {SPOKEN.get(best) or label(best)} ties with the linear model.", source_of(trials)
        )
    low, high = np.nanpercentile(gains, [0.5, 99.5])
    width = max(high - low, 0.01) / BINS
    edges = width * (np.arange(np.floor(low / width), np.ceil(high / width) + 2) - 0.5)  # ties get a bin centred on 0
    for colour, (method, gain) in zip(PALETTE, gains.items(), strict=False):
        counts, _ = np.histogram(gain.dropna().clip(low, high), edges)
        name = f"{label(method, 12)}\n{gain.mean():+z.1f}%"
        ax.stairs(counts, edges, color=colour, linewidth=2, label=name)
    ax.set_ylim(0)
    ax.axvline(0, color="black", linewidth=1)
    ax.locator_params(nbins=4)
    ax.legend(fontsize=9, frameon=False, loc="upper left", bbox_to_anchor=(1, 1), handlelength=0.8, borderaxespad=0)
    wins = (gains[best] > TIE_PCT).sum()
    title = f"{(SPOKEN.get(best) or label(best)).capitalize()} beats linear in {wins:,} of {len(gains):,} trials"
    return finish(ax, title, source_of(trials), "% less error than linear", "trials")


def user_gains(table: pd.DataFrame, method: str | None = None, ax: Axes | None = None, marked: Hashable = None) -> Axes:
    """A dot for each user: their gain over the linear model, against their number of rows.

    Args:
        table: From `summarize`, for trials per user.
        method: What to call the method in the title. By default, its own name.
        ax: Where to draw. By default, in a new figure.
        marked: A user whose dot gets a ring. By default, those who gain and lose most are named.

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
    users = user_dots(table)
    rows = users["articles"].astype(float)
    gains = users["reduction_pct"]
    ax.scatter(rows, gains, color=[BLUE if gain >= 0 else ORANGE for gain in gains])
    ax.axhline(0, color="black", linewidth=1)
    ax.margins(0.12)
    ax.locator_params(nbins=4)
    if marked in gains.index:
        ax.scatter(rows[marked], gains[marked], s=170, facecolors="none", edgecolors="black", linewidths=1.5)
    extremes = {gains.idxmin(), gains.idxmax()} if marked is None and len(gains) else set()
    for user in extremes:
        on_the_right = rows[user] > (rows.min() + rows.max()) / 2
        name_dot(ax, label(user, 12), rows[user], gains[user], on_its_left=on_the_right)

    def describe(dot: int) -> Tooltip:
        user = gains.index[dot]
        change = f"{abs(gains[user]):.1f}% {'less' if gains[user] >= 0 else 'more'} error than linear"
        return Tooltip(f"User {user}, {rows[user]:,.0f} ratings: {change}", user)

    on_dots(ax, np.column_stack([rows, gains]), describe)
    losers = (gains < -LOSS_PCT).sum()
    who = "no user loses" if losers == 0 else f"{losers} of {len(gains)} users {'loses' if losers == 1 else 'lose'}"
    title = f"With {SPOKEN.get(method) or label(method)},\n{who} over {LOSS_PCT}%"
    return finish(ax, title, source_of(table), "user's ratings", "% less error than linear")


def user_dots(table: pd.DataFrame) -> pd.DataFrame:
    """Where each user's dot lies. The averages have no articles, and those left out no reduction."""
    return indexed_by(table, "user")[["articles", "reduction_pct"]].dropna()


def _of_one_user(trials: pd.DataFrame) -> pd.DataFrame:
    trials = checked_trials(trials)
    require_one_source(trials)
    if trials["user"].nunique() > 1:
        raise ValueError('This takes the trials of one user, as in trials[trials["user"] == 67].')
    return trials
