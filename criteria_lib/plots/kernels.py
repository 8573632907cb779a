"""What a kernel sees."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from ..arrays import Array
from .style import BLUE, DIVERGING, finish, label, letters_across, name_rows, panels, say
from .tooltips import Tooltip, on_cells, on_rows

NEIGHBOURS = 8
ALIKE = 1e-6  # a smaller kernel value is rounding


def kernel_matrix(
    gram: Array,
    title: str,
    source: str = "",
    ax: Axes | None = None,
    members: str = "items",
    names: Sequence[str] = (),
    marked: int | None = None,
) -> Axes:
    """A kernel as a heat map: red for alike, and blue for opposed.

    Args:
        gram: The kernel, (members, members).
        title: The figure's title.
        source: The data's name, for the corner of the figure.
        ax: Where to draw. By default, in a new figure.
        members: What the rows are, for the axis.
        names: Each member's name, which an explorer shows where the map is pointed at.
        marked: The place of a member whose row and column get a frame.

    Returns:
        The axes. Save the picture with `ax.figure.savefig(...)`, or show it in a notebook with `explorers.show(ax)`.

    Example:
        >>> import numpy as np
        >>> from criteria_lib import plots
        >>> ax = plots.kernel_matrix(np.eye(5), "The identity kernel")
    """
    ax = ax or panels()
    size = len(gram)
    limit = max(np.abs(gram - np.diag(gram.diagonal())).max(), 0.1)
    ax.imshow(gram, cmap=DIVERGING, vmin=-limit, vmax=limit, interpolation="nearest")
    ax.set(xticks=[], yticks=[])
    if marked is not None:
        for corner, width, height in ((-0.5, marked - 0.5), size, 1), ((marked - 0.5, -0.5), 1, size):
            ax.add_artist(Rectangle(corner, width, height, fill=False, edgecolor="black", linewidth=0.8, gid="marked"))

    def describe(row: int, column: int) -> Tooltip:
        return Tooltip(f"{names[row]}\n{names[column]}\nsimilarity {gram[row, column]:z.2f}", names[row])

    if len(names):
        on_cells(ax, (size, size), describe)
    return finish(ax, title, source, f"red is alike (darkest from {limit:.2f}), blue is opposed", f"{size} {members}")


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
    nearest = likeness[likeness > ALIKE].nlargest(NEIGHBOURS)
    if nearest.empty:
        return say(ax, f"Nothing else is like {label(name, 40)}.", source)
    if len(nearest) == 1:
        return say(ax, f"Only {label(nearest.index[0], 40)} is like {label(name, 40)}.", source)
    ax.barh(name_rows(ax, nearest.index, 40), nearest, 0.6, color=BLUE)
    ax.locator_params(axis="x", nbins=3)
    on_rows(ax, [Tooltip(f"{other}\nsimilarity {value:.2f}", other) for other, value in nearest.items()])
    return finish(ax, f"These are most like\n{label(name, letters_across(ax) + 2)}", source, "similarity")
