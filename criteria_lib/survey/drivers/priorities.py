"""What to improve first: what a better rating of each criterion would be worth."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np
import pandas as pd

from ...arrays import Array
from ...ratings.ratings import Ratings
from ...ratings.scale import Scale
from ...ratings.source import with_source
from ..labels import with_labels
from .curves import CurveModel, Likings, hats
from .estimates import Estimate
from .responses import Responses
from .shapes import shapes_of

FEW_ANSWERED = 1 / 3  # of the answers that the commonest question has


def priorities(ratings: Ratings, *, seed: int = 0) -> pd.DataFrame:
    """Say how each criterion is rated, what one level more would be worth, and what shape its curve has.

    It uses every row with an overall rating, and any weights. The worth is an association, not a proven cause.

    Args:
        ratings: The data, with at least one criterion.
        seed: Deals the raters to the blocks behind the intervals, and fills the gaps.

    Returns:
        One row a criterion. `answered` counts its answers, `mean` is their mean, and `top_share` the share of them at
        the top level. `gain` is the rise in the mean overall rating, in points, if all who can rated it one level
        higher, with a 95% interval from `low` to `high`. `shape` is "steady", "must-have", "delighter",
        "deal-breaker", "best in the middle", "reversed" or "unclear". For an overall rating of 0 to 10, `nps_gain`,
        `nps_low` and `nps_high` give the same rise in the net promoter score. A criterion with too few answers to
        use has no gain. `source` names the data.

    Example:
        >>> import criteria_lib as cl
        >>> cl.priorities(cl.simulate_ratings(criteria=["food", "service"]))[["mean", "gain", "shape"]].round(1)
                   mean  gain   shape
        criterion
        food        3.0   0.2  steady
        service     3.0   0.2  steady
    """
    return priorities_of(CurveModel(Responses(ratings, seed)))


def priorities_of(model: CurveModel) -> pd.DataFrame:
    responses = model.responses
    ratings = responses.ratings
    answers = np.nan_to_num(responses.x).T
    at_top = [own == scale.high for own, scale in zip(answers, responses.scales, strict=True)]
    gain = _gains(model, model.levels)
    span = responses.overall.span
    columns = {
        "answered": responses.answered.sum(axis=0),
        "mean": responses.means(answers, responses.answered.T).value,
        "top_share": responses.means(at_top, responses.answered.T).value,
        "gain": gain.value,
        "low": gain.low.clip(-span),
        "high": gain.high.clip(max=span),
        "shape": shapes_of(model),
    }
    if has_promoters(responses.overall):
        score = _gains(model, promoter_points(model.levels))
        columns |= {"nps_gain": score.value, "nps_low": score.low.clip(-200), "nps_high": score.high.clip(max=200)}
    table = pd.DataFrame(columns, pd.Index(ratings.criteria, name="criterion"))
    table.loc[responses.set_aside, table.filter(regex="gain|low|high").columns] = np.nan
    return with_source(with_labels(table, ratings), ratings.source)


def first_choice(table: pd.DataFrame) -> Hashable | None:
    """The largest clear gain. A question that few answered may apply only to them, so it counts only for them."""
    reach = table["answered"] / table["answered"].max()
    sure = (table["gain"] * reach.where(reach < FEW_ANSWERED, 1))[table["low"] > 0]
    return None if sure.empty else sure.idxmax()


def has_promoters(overall: Scale) -> bool:
    return overall.levels == tuple(range(11))


def promoter_points(ratings: Array) -> Array:
    """The net promoter score is their mean: the percentage who give 9 or 10, less the percentage who give 0 to 6."""
    return 100.0 * (ratings > 8.5) - 100.0 * (ratings < 6.5)


def _gains(model: CurveModel, worth: Array) -> Estimate:
    def question(likings: Likings) -> Iterator[Array]:
        now = likings.expected(likings.total, worth)
        for j, scale in enumerate(model.responses.scales):
            yield likings.expected(likings.moved(j, _stepped(likings.table[:, j], scale, 1)), worth) - now

    return model.estimate(question)


def what_if(model: CurveModel, criterion: int, steps: Sequence[int]) -> Estimate:
    """If all moved a criterion by so many levels: the mean overall rating, and its change. (steps, 2)."""
    scale = model.responses.scales[criterion]

    def question(likings: Likings) -> Iterator[Array]:
        now = likings.expected(likings.total)
        for step in steps:
            change = (
                likings.expected(likings.moved(criterion, _stepped(likings.table[:, criterion], scale, step))) - now
            )
            yield from (likings.overall + change, change)

    return model.estimate(question)(lambda figures: figures.reshape(len(figures), -1, 2))


def _stepped(values: Array, scale: Scale, steps: int) -> Array:
    """So many levels higher, as far as the scale goes."""
    places = np.arange(len(scale.levels))
    return np.interp(np.interp(values, scale.levels, places) + steps, places, scale.levels)


def curves(ratings: Ratings, *, seed: int = 0) -> pd.DataFrame:
    """Give each criterion's curve: the expected overall rating at each of its levels, with the others as they are.

    Args:
        ratings: The data, with at least one criterion.
        seed: Deals the raters to the blocks behind the intervals, and fills the gaps.

    Returns:
        One row for each `criterion` and `level`, with the level's `name`, its number of `ratings`, the `expected`
        overall rating with a 95% interval from `low` to `high`, the criterion's `shape` as in `priorities`, and
        `source`. Of a scale with over 11 levels, 11 evenly spaced values are given.

    Example:
        >>> import criteria_lib as cl
        >>> table = cl.curves(cl.simulate_ratings(criteria=["food"], levels=3))
        >>> table[["criterion", "level", "expected"]].round(1)
          criterion  level  expected
        0      food    1.0       1.5
        1      food    2.0       2.0
        2      food    3.0       2.5
    """
    model = CurveModel(Responses(ratings, seed))
    return curves_of(model, shapes_of(model))


def curves_of(model: CurveModel, shapes: Sequence[str]) -> pd.DataFrame:
    responses = model.responses
    ratings = responses.ratings
    ends = responses.overall.low, responses.overall.high
    tables = []
    for j, (curve, knots, scale) in enumerate(zip(model.curves, model.knots, responses.scales, strict=True)):
        words = dict(zip(scale.levels, scale.labels, strict=False))
        nearest = hats(responses.x[responses.answered[:, j], j], knots).argmax(axis=1)
        columns = {
            "criterion": ratings.criteria[j],
            "level": knots,
            "name": [words.get(knot, f"{knot:.4g}") for knot in knots],
            "ratings": np.bincount(nearest, minlength=len(knots)),
            "expected": curve.value.clip(*ends),
            "low": curve.low.clip(*ends),
            "high": curve.high.clip(*ends),
            "shape": shapes[j],
        }
        unknown = dict.fromkeys(["expected", "low", "high"] if responses.set_aside[j] else [], np.nan)
        tables.append(pd.DataFrame(columns | unknown))
    return with_source(with_labels(pd.concat(tables, ignore_index=True), ratings), ratings.source)
