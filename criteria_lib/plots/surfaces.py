"""Interaction surfaces as heat maps or in three dimensions. An empty cell is never drawn as if it were measured."""

from collections.abc import Sequence
from textwrap import wrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize

from ..interactions.surface import Surface
from .style import DIVERGING, finish, label, panels


def surface(shown: Surface, ax: Any = None, limit: float | None = None) -> Axes:
    """One surface with each cell's count of ratings: a heat map, or a solid if the axes are 3D.

    Args:
        shown: From `interaction_surface` or `PooledModel.surface`.
        ax: Where to draw. By default, in a new figure.
        limit: The colours run from minus this to plus this. By default, the largest value.

    Returns:
        The axes. Save the picture with `ax.figure.savefig(...)`, or show it in a notebook with `explorers.show(ax)`.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import plots
        >>> raw = cl.interaction_surface(cl.simulate_ratings(interaction=0.5), ("food", "service"), trials=5)
        >>> ax = plots.surface(raw.pure())
    """
    ax = ax or panels()
    values = shown.values.to_numpy()
    counts = shown.counts.to_numpy()
    limit = limit or _limit([shown])
    y, x = np.indices(values.shape)
    names = [label(axis.name, 28) for axis in (shown.values.columns, shown.values.index)]
    who = "Everyone" if shown.user is None else f"User {label(shown.user, 20)}"
    title = f"{who}: a typical rating\nmoves by {shown.size:.2f} points"
    colors: dict[str, Any] = {"cmap": DIVERGING, "vmin": -limit, "vmax": limit}
    if ax.name == "3d":
        ax.computed_zorder = False
        seen = counts > 0
        ax.plot_surface(x, y, values, edgecolor="0.4", linewidth=0.4, **colors)
        ax.scatter(x[seen], y[seen], values[seen], c=values[seen], edgecolors="0.2", depthshade=False, **colors)
        for cell in zip(*np.nonzero(seen), strict=True):
            ax.text(x[cell], y[cell], values[cell] + 0.06 * limit, counts[cell], fontsize=7, ha="center", va="bottom")
        ax.set(zlim=(-limit, 1.15 * limit), zticks=[])
        ax.set_box_aspect((4, 4, 2.2), zoom=1.03)
        ax.view_init(38, -115)
        ax.tick_params(pad=-2)
    else:
        ax.pcolormesh(x, y, values, **colors)
        sd = None if shown.sd is None else shown.sd.to_numpy()
        for cell in np.ndindex(values.shape):
            doubt = "" if sd is None else f"\n±{sd[cell]:.2f}"
            text = f"{values[cell]:+.2f}{doubt}\nn={counts[cell]}" if counts[cell] else "no\nratings"
            ink = "white" if abs(values[cell]) > 0.6 * limit else "black" if counts[cell] else "0.6"
            ax.text(
                x[cell],
                y[cell],
                text,
                ha="center",
                va="center",
                color=ink,
                fontsize=8.5 - 2.5 * (max(x.shape) > 5),
                in_layout=False,
            )
    ax.set_xticks(x[0], [label(name, 9) for name in shown.values.columns], fontsize=9)
    ax.set_yticks(y[:, 0], [label(name, 9) for name in shown.values.index], fontsize=9)
    return finish(ax, title, shown.source, *names)


def surfaces(shown: Sequence[Surface | str], solid: bool = False) -> Axes:
    """Surfaces side by side on one colour scale, in a new figure.

    Args:
        shown: The surfaces. A sentence in place of one says why it is missing.
        solid: Draw them in three dimensions, not as heat maps.

    Returns:
        The first axes. Save the picture with `ax.figure.savefig(...)`, or show it with `explorers.show(ax)`.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import plots
        >>> raw = cl.interaction_surface(cl.simulate_ratings(interaction=0.5), ("food", "service"), trials=5)
        >>> ax = plots.surfaces([raw, raw.pure()], solid=True)
    """
    axes = np.atleast_1d(panels(len(shown), 4.4, left=0.1, projection="3d" if solid else None))
    figure = axes[0].figure
    limit = _limit([entry for entry in shown if isinstance(entry, Surface)])
    width = 0.85 / len(shown)
    for place, (ax, entry) in enumerate(zip(axes, shown, strict=True)):
        box = (0.02 + place * width, 0.08, width, 0.8) if solid else (0.11 + place * width, 0.14, width - 0.1, 0.73)
        ax.set_position(box)
        if isinstance(entry, Surface):
            surface(entry, ax, limit)
        else:
            ax.remove()
            figure.text(0.05 + place * width, 0.5, "\n".join(wrap(label(entry, 300), 40)), va="center")
    bar = figure.colorbar(
        ScalarMappable(Normalize(-limit, limit), DIVERGING), figure.add_axes((0.885, 0.2, 0.015, 0.6))
    )
    bar.set_ticks(ticks := [-limit, 0, limit], labels=[f"{tick:+.2f}" if tick else "0" for tick in ticks], fontsize=9)
    bar.set_label("points added to the overall rating", fontsize=9, labelpad=-8)
    if solid:
        figure.text(0.005, 0.008, "Each dot is labelled with its count of ratings", fontsize=8, color="0.35")
    return figure.axes[0]


def _limit(shown: Sequence[Surface]) -> float:
    return max([0.05, *(np.nanmax(np.abs(entry.values.to_numpy()), initial=0) for entry in shown)])
