"""Which criteria matter, and which interact."""

import pandas as pd
from matplotlib.axes import Axes

from ...experiments.results import require_columns, require_one_source
from ...plots.style import (
    BLUE,
    GREY,
    MOST_LINES,
    ORANGE,
    finish,
    inches_for,
    label,
    labels_apart,
    name_rows,
    panels,
    say,
)
from ...ratings.source import indexed_by, source_of
from ..drivers.pairs.verdict import FOUND, INTERACT, ON_THIS_SCALE
from ..labels import as_shown

VERDICT_COLOURS = {INTERACT: ORANGE, ON_THIS_SCALE: BLUE}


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
    tested = as_shown(verdicts).dropna(subset="effect")
    shown = tested.nsmallest(most, "p_value") if len(tested) > most else tested
    ax = ax or panels(height=1.8 + 0.28 * len(shown))
    rows = name_rows(ax, shown["first"].astype(str) + " x " + shown["second"].astype(str), 46)
    colors = [VERDICT_COLOURS.get(verdict, GREY) for verdict in shown["verdict"]]
    ax.hlines(rows, shown["low"], shown["high"], colors=colors, linewidth=2)
    ax.scatter(shown["effect"], rows, color=colors, zorder=3, clip_on=False)
    ax.set_xlim(0)
    ax.locator_params(axis="x", nbins=4)
    strong, weak = ((verdicts["verdict"] == verdict).sum() for verdict in FOUND)
    said = [f"{strong} interact{'s' if strong == 1 else ''} (orange)"] if strong else []
    said += [f"{weak} interact{'s' if weak == 1 else ''} on this scale (blue)"] if weak else []
    hinted = (verdicts["p_value"] < 0.05).any()
    nothing = "No pair's effect is sure to matter" if hinted else "The test finds no interaction"
    of = f"Of {len(verdicts)} pairs," if len(verdicts) > 1 else "Of the one pair,"
    title = f"{of} {' and '.join(said)}" if said else nothing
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
    shares = 100 * indexed_by(as_shown(table), "criterion")[["share", "low", "high"]].dropna(
        subset="share"
    ).sort_values("share", ascending=False)
    ax = ax or panels(height=1.6 + (0.11 + inches_for(shares.index, 32)) * len(shares))
    if shares.empty:
        return say(ax, "The ratings do not vary enough to give shares.", source_of(table))
    if len(shares) == 1:
        return say(ax, f"{label(shares.index[0])} is the only criterion, so it has the whole share.", source_of(table))
    rows = name_rows(ax, shares.index, lines=MOST_LINES)
    ax.barh(rows, shares["share"], 0.6, color=BLUE)
    ax.hlines(rows, shares["low"], shares["high"], color="black")
    title = f"The largest share goes to {labels_apart(shares.index, 44)[0]}"
    return finish(ax, title, source_of(table), "% of what is explained")
