"""JRank with kernels switched on and off."""

import ipywidgets as widgets
import pandas as pd
from matplotlib.axes import Axes

from .. import plots
from ..experiments.part2.rankers import PEARSONS, Ranker
from ..experiments.part2.split import Sizes, Split
from ..jrank.kernels import PAPER_KERNELS
from ..jrank.rating_table import RatingTable
from ..plots.reused_axes import ReusedAxes, placed
from ..ratings.ratings import Ratings
from ..ratings.source import with_source
from .controls import slider
from .explorer import Explorer

SPLITS = 4  # enough to show the luck of a split, and few enough to refit at once


def explore_rankers(ratings: Ratings) -> Explorer:
    """JRank refitted on four splits at every change, beside three baselines on the same splits.

    Args:
        ratings: The data, with users and items.

    Returns:
        An `Explorer`. Make it the last line of a notebook's cell to show it.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import explorers
        >>> explorer = explorers.explore_rankers(cl.load_dataset("itm", or_simulated=True))
    """
    table = RatingTable.from_ratings(ratings)
    splits = [Split(table, Sizes.for_table(table), seed) for seed in range(SPLITS)]
    rivals = [*PEARSONS, Ranker("user mean")]
    baselines = [split.result(rival) | {"trial": split.seed} for split in splits for rival in rivals]

    reused_axes = ReusedAxes(lambda: placed(3.6, *((left, 0.25, 0.24, 0.59) for left in (0.21, 0.475, 0.74))))

    def draw(epochs: int, margin: float, **ticked: bool) -> Axes:
        users, items = ([name for name in PAPER_KERNELS if ticked[f"{side}_{name}"]] for side in ("user", "item"))
        ranker = Ranker("JRank", users, items, epochs, margin or None)
        rows = [split.result(ranker) | {"trial": split.seed} for split in splits]
        trials = with_source(pd.DataFrame(rows + baselines), ratings.source)
        return plots.ranker_errors(trials, reused_axes())

    boxes = {
        f"{side}_{name}": widgets.Checkbox(True, indent=False, layout={"width": "21%"})
        for side in ("user", "item")
        for name in PAPER_KERNELS
    }
    margins = [("none", 0), *((f"{margin:g}", margin) for margin in (0.5, 1, 2, 5, 10))]
    return Explorer(draw, **boxes, epochs=slider(range(1, 11), 5), margin=slider(margins, 1))
