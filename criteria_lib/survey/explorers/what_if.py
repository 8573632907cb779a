"""The what-if explorer: move a criterion, and see the overall rating follow in each segment."""

from functools import cache
from itertools import compress

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ...explorers.controls import choice, slider
from ...explorers.explorer import Explorer
from ...plots.reused_axes import ReusedAxes, placed
from ...plots.style import label
from ...ratings.ratings import Ratings
from ...ratings.source import with_source
from ..drivers.curves import MOST_KNOTS, CurveModel
from ..drivers.estimates import Estimate
from ..drivers.priorities import what_if
from ..drivers.responses import Responses
from ..plots import answers
from ..units import Units

STEPS = (-2, -1, 0, 1, 2)
MOST_SEGMENTS = 6
FEWEST_ROWS = 30


def explore_what_if(ratings: Ratings, *, seed: int = 0) -> Explorer:
    """The mean overall rating if one criterion were rated higher or lower: for everyone, and by segment.

    Each of the six largest segments with 30 rows or more gets curves of its own.

    Args:
        ratings: The data, with at least one criterion.
        seed: Deals the raters to the blocks behind the intervals, and fills the gaps.

    Returns:
        An `Explorer`. Make it the last line of a notebook's cell to show it.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import explorers
        >>> explorer = explorers.explore_what_if(cl.simulate_ratings())
    """
    ratings = ratings.labelled()
    responses = Responses(ratings, seed)
    units = Units(responses.overall, fine=min(len(scale.levels) for scale in responses.scales) > MOST_KNOTS)
    sizes = pd.Series(np.bincount(responses.segment)[: len(responses.segments)])
    largest = sorted(sizes[(sizes >= FEWEST_ROWS) & (sizes < len(responses.y))].nlargest(MOST_SEGMENTS).index)
    models = [CurveModel(responses), *(CurveModel(responses.only(responses.segment == k)) for k in largest)]
    names = ["everyone", *(str(responses.segments[k]) for k in largest)]
    unasked = responses.unasked()[largest]
    height = 1.8 + 0.35 * len(models)
    reused_axes = ReusedAxes(lambda: placed(height, (0.2, 0.75 / height, 0.76, 1 - 1.3 / height))[0])

    @cache
    def outcomes(criterion: str) -> list[Estimate]:
        return [what_if(model, ratings.criteria.index(criterion), STEPS) for model in models]

    def draw(criterion: str, levels: int) -> Axes:
        place = STEPS.index(levels)
        rows = [
            (own.value[STEPS.index(0), 0], own.value[place, 0], own.low[place, 0], own.high[place, 0])
            for own in outcomes(criterion)
        ]
        table = pd.DataFrame(rows, names, ["now", "then", "low", "high"]).clip(units.scale.low, units.scale.high)
        table.iloc[1 + np.flatnonzero(unasked[:, ratings.criteria.index(criterion)]), 1:] = np.nan
        change = outcomes(criterion)[0][place, 1]
        amount, low, high = (units.said_change(float(own)) for own in (change.value, change.low, change.high))
        moved = f"{abs(levels)} level{'s' * (abs(levels) > 1)} {'higher' if levels > 0 else 'lower'}"
        title = f"With {label(criterion)} {moved}, everyone moves by {amount} {units.of_change} ({low} to {high})"
        ax = reused_axes()
        answers.what_if(with_source(table, ratings.source), units, title if levels else "As things are", ax)
        ends = np.array([[own.low[:, 0], own.high[:, 0]] for own in outcomes(criterion)])
        ends = ends.clip(units.scale.low, units.scale.high)
        margin = 0.03 * units.scale.span
        ax.set_xlim(units.mean(ends.min() - margin), units.mean(ends.max() + margin))  # the same for every step
        return ax

    return Explorer(draw, criterion=choice(compress(ratings.criteria, ~responses.set_aside)), levels=slider(STEPS, 1))
