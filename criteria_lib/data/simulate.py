"""Made-up ratings with planted effects, so that the right answer is known."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtr

from ..arrays import Array
from ..checks import require_count
from ..ratings.ratings import Ratings
from ..ratings.scale import Scale

# On the 0-1 scale.
NOISE = 0.15  # about the error that is left on Yow-now with a model for each user
CORRELATION = 0.4  # between criteria; enough for one pair's interaction to leak into another's
# At full strength, each of these fools the paper's rule in most surveys of 2,000 rows.
CEILING_SHIFT = 0.35  # puts about half of the ratings at the top
HABIT_SD = 0.7  # of a rater's hidden mean for a criterion
BIAS_SD = 0.1  # of a rater's overall generosity
ITEMS = 10
ITEM_BIAS_SD = 0.2  # of what an item adds beyond its criteria


def to_levels(rescaled: Array, levels: int = 5) -> Array:
    """The nearest of the ratings 1 to `levels`."""
    return 1 + np.clip(np.round(rescaled * (levels - 1)), 0, levels - 1)


def simulated(frame: pd.DataFrame, name: str, levels: int = 5) -> Ratings:
    """`frame` as labelled `Ratings`, every rating column on 1 to `levels`."""
    scale = Scale(tuple(map(float, range(1, levels + 1))), stepped=True)
    return Ratings(frame, {name: scale for name in frame if name not in ("user", "item")}, name, simulated=True)


def simulate_ratings(
    rows: int = 2000,
    *,
    criteria: Sequence[str] = ("food", "service", "ambience", "value"),
    raters: int = 20,
    levels: int = 5,
    curvature: float = 0,
    ceiling: float = 0,
    rater_differences: float = 0,
    item_differences: float = 0,
    lazy: float = 0,
    interaction: float = 0,
    seed: int = 0,
) -> Ratings:
    """A made-up survey whose truth is known.

    On the 0-1 scale, overall = 0.25 + 0.5 × the mean of the criteria + noise of 0.15, rounded to a level. Curvature,
    a ceiling, and differences between raters or items only pass for an interaction. Each runs from 0 (off) to 1.

    Args:
        rows: The number of responses.
        criteria: The criteria's names. Their ratings are correlated.
        raters: The number of people whom the rows are dealt to at random.
        levels: Every scale runs from 1 to this.
        curvature: Bends each criterion's effect.
        ceiling: Pushes the overall ratings against the top of the scale.
        rater_differences: Gives the raters their own habits, weights and biases.
        item_differences: Deals the rows to ten items, each with its own strengths and its own bias beyond them.
        lazy: The share of the rows that give one answer throughout, which passes for an interaction too.
        interaction: The one real interaction: adds this × (a − ½)(b − ½) for the first two criteria.
        seed: The same seed gives the same survey.

    Returns:
        `Ratings` that are labelled as simulated, with the columns `user`, any `item`, the criteria and `overall`.

    Example:
        >>> import criteria_lib as cl
        >>> cl.simulate_ratings(500, raters=10, interaction=0.5)
        Ratings: made-up survey (simulated)
        Rows read 500; kept 500.
        Different users: 10.
        Rows with the same answer for every criterion: 19.
        Rows equal to another of the same user, perhaps by chance: 11. They are kept.
    """
    require_count("rows", rows)
    require_count("raters", raters)
    require_count("levels", levels, least=2)
    require_count("The number of criteria", len(criteria), least=2 if interaction else 1)
    if not 0 <= lazy <= 1:
        raise ValueError(f"lazy is a share between 0 and 1, not {lazy!r}.")
    rng = np.random.default_rng(seed)
    extra = np.random.default_rng([seed, 1])  # its own stream, so that items and lazy rows leave the rest as it is
    count = len(criteria)
    rater = rng.integers(raters, size=rows)

    mood = np.sqrt(CORRELATION) * rng.normal(size=(rows, 1))
    quirks = np.sqrt(1 - CORRELATION) * rng.normal(size=(rows, count))
    habits = rater_differences * HABIT_SD * rng.normal(size=(raters, count))
    item = extra.integers(ITEMS, size=rows)
    strengths = item_differences * HABIT_SD * extra.normal(size=(ITEMS, count))
    percentile = ndtr(mood + quirks + habits[rater] + strengths[item])
    x = np.minimum(np.floor(percentile * levels), levels - 1) / (levels - 1)

    weights = 0.5 / count * (1 + rater_differences * rng.normal(size=(raters, count)))
    bias = rater_differences * BIAS_SD * rng.normal(size=raters)
    effects = x - 0.5 + curvature * (2 * x * (1 - x) - 0.25)
    preference = (weights[rater] * effects).sum(axis=1)
    score = 0.5 + (1 + ceiling) * preference + CEILING_SHIFT * ceiling + bias[rater]
    score += item_differences * ITEM_BIAS_SD * extra.normal(size=ITEMS)[item]
    if interaction:
        score += interaction * (x[:, 0] - 0.5) * (x[:, 1] - 0.5)

    frame = pd.DataFrame(to_levels(x, levels), columns=list(criteria))
    frame.insert(0, "user", rater + 1)
    frame["overall"] = to_levels(score + NOISE * rng.normal(size=rows), levels)
    careless = extra.random(rows) < lazy
    frame.loc[careless, [*criteria, "overall"]] = np.tile(extra.integers(1, levels + 1, (careless.sum(), 1)), count + 1)
    if item_differences:
        frame.insert(1, "item", item + 1)
    return simulated(frame, "made-up survey", levels)
