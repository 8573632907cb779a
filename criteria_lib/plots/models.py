"""One fitted model of Part I: its weights, and its errors in cross-validation."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .style import BLUE, GREY, ORANGE, finish, name_label, name_rows, panels, say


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
    ax.barh(rows, fitted, 0.6, color=BLUE)
    ax.plot(prior, rows, "|", color="black", markersize=18, markeredgewidth=2)
    ax.set_xlim(min(-0.3, fitted.min() - 0.05), max(0.8, fitted.max() + 0.05))
    title = f"The weights are up to {np.abs(fitted - prior).max():.2f} away from the prior"
    return finish(ax, title, source, "weight; black marks are the prior")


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
    title = f"The error is lowest at a penalty of {float(f'{errors.idxmin():.2g}'):g}"
    return finish(ax, title, source, f"penalty λ; the orange line is at {penalty:g}", "cross-validated RMSE")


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
    picked = {"linear": "the linear model", "all pairs": "the model with all pairs"}
    title = f"The paper's rule picks {picked.get(selected) or name_label(selected, 28)}"
    if len(gains) < 2:
        return say(ax, f"{title}.", source)
    colours = [ORANGE if name == selected else GREY for name in gains.index]
    ax.barh(name_rows(ax, gains.index), gains, 0.6, color=colours)
    ax.axvline(0, color="black", linewidth=1)
    ax.locator_params(axis="x", nbins=4)
    return finish(ax, title, source, "% less error than linear")
