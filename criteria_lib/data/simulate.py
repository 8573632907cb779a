"""Made-up ratings with planted effects, so that the right answer is known."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtr

from ..arrays import Array
from ..checks import require_count
from ..ratings.ratings import Ratings
from ..ratings.scale import Scale

NOISE = 0.15
CORRELATION = 0.4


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
    interaction: float = 0,
    seed: int = 0,
) -> Ratings:
    """Correlated criteria and an overall rating of .25 + .5 × their mean, rescaled, under noise of .15.

    Each of three things that pass for an interaction runs from 0 (off) to 1 (strong): `curvature` bends each
    criterion's effect, `ceiling` pushes ratings against the top of the scale, and `rater_differences` gives raters
    their own habits and weights. Only `interaction` is real: it adds that × (a − ½)(b − ½) for the first two criteria.
    """
    require_count("rows", rows)
    require_count("raters", raters)
    rng, m = np.random.default_rng(seed), len(criteria)
    rater = rng.integers(raters, size=rows)
    mood = np.sqrt(CORRELATION) * rng.normal(size=(rows, 1)) + np.sqrt(1 - CORRELATION) * rng.normal(size=(rows, m))
    habits = rater_differences * 0.7 * rng.normal(size=(raters, m))
    x = np.minimum(np.floor(ndtr(mood + habits[rater]) * levels), levels - 1) / (levels - 1)
    weights = 0.5 / m * (1 + rater_differences * rng.normal(size=(raters, m)))
    score = (weights[rater] * (x + 2 * curvature * x * (1 - x) - 0.5 - curvature / 4)).sum(axis=1)
    score = 0.5 + (1 + ceiling) * score + 0.35 * ceiling + rater_differences * 0.1 * rng.normal(size=raters)[rater]
    if interaction:
        score += interaction * (x[:, 0] - 0.5) * (x[:, 1] - 0.5)
    frame = pd.DataFrame(to_levels(x, levels), columns=list(criteria))
    frame.insert(0, "user", rater + 1)
    frame["overall"] = to_levels(score + NOISE * rng.normal(size=rows), levels)
    return simulated(frame, "made-up survey", levels)
