"""Figures for Part I, other than surfaces."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from ..experiments.part1.summary import selection_shares
from ..ratings.ratings import Ratings
from .style import BLUE, GREY, ORANGE, PALETTE, finish, label, name_rows, panels


def rating_counts(ratings: Ratings, column: str, rescaled: bool = False, ax: Axes | None = None) -> Axes:
    ax, scale, counts = ax or panels(), ratings.scales[column], ratings.frame[column].value_counts().sort_index()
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
    """The mean overall rating at each level of each criterion."""
    ax, frame, lines = ax or panels(), ratings.frame, list[Any]()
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
    """A linear model's bias and weights against the prior's."""
    ax, prior = ax or panels(), np.r_[0, np.full(len(fitted) - 1, 1 / (len(fitted) - 1))]
    rows = name_rows(ax, fitted.index, 16)
    ax.barh(rows, fitted, 0.6, color=BLUE, label="fitted")
    ax.plot(prior, rows, "|", color="black", markersize=18, markeredgewidth=2, label="prior")
    ax.set_xlim(min(-0.3, fitted.min() - 0.05), max(0.8, fitted.max() + 0.05))
    ax.legend(frameon=False, loc="upper right", markerscale=0.6)
    return finish(ax, f"The weights are up to {np.abs(fitted - prior).max():.2f}\nfrom the prior", source, "weight")


def penalty_path(errors: pd.Series, penalty: float, source: str = "", ax: Axes | None = None) -> Axes:
    """Cross-validated error by penalty, with one penalty marked."""
    ax, powers = ax or panels(), np.log10(errors.index.to_numpy())
    ax.plot(powers, errors, color=BLUE)
    ax.axvline(np.log10(penalty), color=ORANGE)
    ticks = range(int(powers.min()), int(powers.max()) + 1, 2)
    ax.set_xticks(ticks, [f"{10.0**power:g}" for power in ticks])
    title = f"Error is lowest at a penalty of {errors.idxmin():.3g};\nthe orange line is at {penalty:.3g}"
    return finish(ax, title, source, "penalty λ", "cross-validated RMSE")


def trial_errors(trials: pd.DataFrame, ax: Axes | None = None) -> Axes:
    ax, means = ax or panels(height=3), trials.groupby("method")["rmse"].mean().drop("lower bound", errors="ignore")
    sns.boxplot(trials, x="rmse", y="method", color=BLUE, fill=False, fliersize=2, width=0.5, ax=ax)
    title = f"The lower bound aside, {means.idxmin()} has the lowest mean error"
    return finish(ax, title, trials.attrs["source"], "test RMSE, one value a trial")


def selected_models(trials: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """How often each model was chosen, in one user's trials of one method."""
    ax, shares = ax or panels(), 100 * selection_shares(trials).iloc[0].nlargest(8)
    ax.barh(
        name_rows(ax, shares.index, 26),
        shares,
        0.6,
        color=[GREY if name == "linear" else BLUE for name in shares.index],
    )
    ax.set(xlim=(0, 100), ylim=(7.6, -0.6))
    title = f"{label(shares.index[0])} is chosen\nin {shares.iloc[0]:.0f}% of trials"
    return finish(ax, title, trials.attrs["source"], "% of trials")


def trial_gains(trials: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each trial's gain over the linear model, in one user's trials."""
    ax, errors = ax or panels(), trials.pivot(index="trial", columns="method", values="rmse")
    linear, errors = errors["linear"], errors.drop(columns=["linear", "prior only", "lower bound"], errors="ignore")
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
    return finish(ax, title, trials.attrs["source"], "% less error than linear", "trials")


def user_gains(table: pd.DataFrame, method: str = "nonlinear", ax: Axes | None = None) -> Axes:
    """Each user's reduction against their number of rows, from the per-user summary."""
    ax, users = (
        ax or panels(),
        table.drop(["micro", "macro", "left out"], errors="ignore").dropna(subset="reduction_pct"),
    )
    rows, gains = users["articles"].astype(float), users["reduction_pct"]
    ax.scatter(rows, gains, color=[BLUE if gain >= 0 else ORANGE for gain in gains])
    for user in gains.abs().nlargest(4).index:
        ax.annotate(label(user), (rows[user], gains[user]), xytext=(5, 0), textcoords="offset points", fontsize=9)
    ax.axhline(0, color="black", linewidth=1)
    title = f"{method}: {(gains < -1).sum()} of {len(gains)} users\nlose more than 1%"
    return finish(ax, title, table.attrs["source"], "user's ratings", "% less error than linear")


def cv_gains(errors: pd.Series, selected: str, source: str = "", ax: Axes | None = None) -> Axes:
    """What the paper's rule looks at: each model's best cross-validated error against the linear model's."""
    ax, gains = ax or panels(), 100 * (1 - errors.drop("linear") / errors["linear"])
    ax.barh(
        name_rows(ax, gains.index), gains, 0.6, color=[ORANGE if name == selected else GREY for name in gains.index]
    )
    ax.axvline(0, color="black", linewidth=1)
    ax.locator_params(axis="x", nbins=4)
    return finish(ax, f"The paper's rule picks\n{label(selected)}", source, "% less error than linear")


def effects(verdicts: pd.DataFrame, ax: Axes | None = None, most: int = 15) -> Axes:
    """The effects of the pairs that could be tested, with their intervals; of many pairs, those with most evidence."""
    tested, found = verdicts.dropna(subset="effect"), (verdicts["verdict"] == "interact").sum()
    shown = tested.nsmallest(most, "p_value") if len(tested) > most else tested
    ax = ax or panels(height=1.8 + 0.28 * len(shown))
    names = [
        f"{label(a, 22)} x {label(b, 22)}".replace(r"\$", "$")
        for a, b in zip(shown["first"], shown["second"], strict=True)
    ]
    rows, colors = name_rows(ax, names, 50), [ORANGE if verdict == "interact" else GREY for verdict in shown["verdict"]]
    ax.hlines(rows, shown["low"], shown["high"], colors=colors, linewidth=2)
    ax.scatter(shown["effect"], rows, color=colors, zorder=3, clip_on=False)
    ax.set_xlim(0)
    ax.locator_params(axis="x", nbins=4)
    title = f"The test finds an interaction\nin {found} of {len(verdicts)} pairs" + " (orange)" * bool(found)
    return finish(ax, title, verdicts.attrs["source"], "effect in points, 95% interval")


def importance_shares(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    shares = 100 * table.sort_values("share", ascending=False)
    ax = ax or panels(height=1.6 + 0.28 * len(shares))
    rows = name_rows(ax, shares.index)
    ax.barh(rows, shares["share"], 0.6, color=BLUE)
    ax.hlines(rows, shares["low"], shares["high"], color="black")
    title = f"{label(shares.index[0])} has the largest share"
    return finish(ax, title, table.attrs["source"], "% of the explained variance, 95% interval")
