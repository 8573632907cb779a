"""Whether groups differ: in how happy they are, and apart from that, in what matters to them."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from ...arrays import Array, one_thread
from ...ratings.ratings import Ratings
from ...ratings.source import with_source
from ..labels import with_labels
from .curves import CurveModel
from .estimates import Estimate
from .gaps import BORROWED_ROWS, rows_of_each
from .importance import as_curves, bent_criteria, centred, moments_of, shapley_r2, shares_of
from .responses import MAX_SEGMENTS, Responses
from .shapes import LEAST

FEWEST_BLOCKS = 5  # a segment with fewer raters is never said to differ
HAPPINESS = {1: "happier", 0: "", -1: "less happy"}


def compare_segments(ratings: Ratings, *, seed: int = 0) -> pd.DataFrame:
    """Compare each segment with the others: is it happier, and does each criterion weigh more or less in it?

    It uses every row with an overall rating, and any weights. Rows with no segment are in no comparison. Each
    segment borrows from the others as if 20 of their rows were its own, which steadies a small one.

    Args:
        ratings: Data with a `segment` column of up to 200 values, such as regions, waves or products.
        seed: Deals the raters to the blocks behind the intervals, and fills the gaps.

    Returns:
        One row for each `segment` and `criterion`. `rows` counts the segment, and `mean` is its mean overall rating.
        `share` is the criterion's share of what is explained there, and `slope` its worth in overall points for one
        point, with a 95% interval from `low` to `high`. `differs` says whether that is clearly not `others_slope`,
        by more than a ceiling explains, and adjusted for the number of comparisons. `happiness` is "happier", "less
        happy" or "", by the same rule; `mean_low` and `mean_high` are the interval of `mean`. Neither is said
        unless the segment is `comparable`: it and the others have five raters each. A criterion that hardly anyone in
        the segment answered has NaN. `source` names the data.

    Example:
        >>> import criteria_lib as cl
        >>> rows = cl.simulate_ratings(criteria=["food"], raters=1).frame.assign(wave=["May"] * 1000 + ["June"] * 1000)
        >>> ratings = cl.read_ratings(rows, overall="overall", criteria=["food"], segment="wave", scale=(1, 5))
        >>> cl.compare_segments(ratings)[["segment", "rows", "mean", "slope", "differs"]].round(1)
          segment  rows  mean  slope  differs
        0    June  1000   3.0    0.5    False
        1     May  1000   3.0    0.5    False
    """
    ratings.require("segment")
    responses = Responses(ratings, seed)
    if obstacle := obstacle_to_comparing(responses):
        raise ValueError(obstacle)
    return segments_of(CurveModel(responses))


def obstacle_to_comparing(responses: Responses) -> str:
    count = len(responses.segments)
    if count > MAX_SEGMENTS:
        return f"{count:,} segments is past the limit of {MAX_SEGMENTS}. Merge some to compare them."
    return "" if count > 1 else "There are not two segments, so there is nothing to compare."


def segments_of(model: CurveModel) -> pd.DataFrame:
    responses = model.responses
    ratings = responses.ratings
    count = len(responses.segments)
    m = len(ratings.criteria)
    with one_thread():
        figures, shares = _estimates(model)
    blocks = np.array([len(np.unique(responses.block[rows])) for rows in rows_of_each(responses.segment)])[:count]
    others = [len(np.unique(responses.block[~np.isin(responses.segment, [k, count])])) for k in range(count)]
    figures = replace(figures, blocks=blocks[:, None])
    ends = [0, 1, *range(2, 3 + 3 * m, m)]
    mean, happier, slope, apart, beyond = (figures[:, start:end] for start, end in pairwise(ends))
    rows = np.bincount(responses.segment)[:count]
    unasked = responses.unasked()
    if_asked = np.where(unasked, np.nan, 1)

    comparisons = count if count > 2 else 1  # two segments are compared once
    least = LEAST * responses.overall.span
    least_slope = least / np.array([scale.span for scale in responses.scales])
    comparable = (np.minimum(blocks, others) >= FEWEST_BLOCKS)[:, None]
    way = apart.sign(comparisons * m, least_slope) * _stands_apart(slope.value * if_asked, apart.value, rows)
    differs = comparable & (way != 0) & (way == beyond.sign(comparisons * m, least_slope))
    mood = comparable * happier.sign(comparisons, least) * _stands_apart(mean.value, happier.value, rows)
    few = blocks[:, None] < FEWEST_BLOCKS
    limits = responses.overall.low, responses.overall.high
    columns = {
        "segment": np.array(responses.segments)[:, None],
        "criterion": np.array(ratings.criteria, dtype=object),
        "rows": rows[:, None],
        "mean": mean.value,
        "share": shares * if_asked,
        "slope": slope.value * if_asked,
        "low": slope.low * if_asked,
        "high": slope.high * if_asked,
        "differs": differs,
        "others_slope": slope.value - apart.value,
        "comparable": comparable,
        "happiness": np.vectorize(HAPPINESS.get, [object])(mood),
        "mean_low": np.where(few, np.nan, mean.low.clip(*limits)),
        "mean_high": np.where(few, np.nan, mean.high.clip(*limits)),
    }
    table = pd.DataFrame({name: np.broadcast_to(column, (count, m)).ravel() for name, column in columns.items()})
    return with_source(with_labels(table, ratings), ratings.source)


def _stands_apart(values: Array, leads: Array, rows: Array) -> Array:
    """Whether a segment keeps half of its lead over the others against their median, which no one odd segment moves."""
    apart = np.zeros(values.shape, dtype=bool)
    for k, j in np.argwhere(~np.isnan(values)):
        others = ~np.isnan(values[:, j]) & (np.arange(len(rows)) != k)
        if others.any():
            middle = np.quantile(values[others, j], [0.4, 0.6], weights=rows[others], method="inverted_cdf")
            apart[k, j] = ((values[k, j] - middle) * leads[k, j] > leads[k, j] ** 2 / 2).all()
    return apart


def _estimates(model: CurveModel) -> tuple[Estimate, Array]:
    """`_figures`, and each segment's shares."""
    responses = model.responses
    count = len(responses.segments)
    curves = {j: model.curves[j].value for j in bent_criteria(model)}
    members = rows_of_each(responses.segment)
    weights = responses.weights * (responses.segment < count)
    draws: list[Array] = []
    curved = []
    for likings in model.likings():
        unexpected = likings.overall - likings.expected(likings.total)
        table = np.column_stack([np.ones(len(responses.y)), likings.table, responses.y, unexpected])
        moments = moments_of(table, weights, members)
        if not draws:
            blocks = responses.block.max() + 1
            cells = rows_of_each(responses.block * len(members) + responses.segment)
            cells += [np.arange(0)] * (blocks * len(members) - len(cells))
            by_block = moments_of(table, weights, cells).reshape(blocks, *moments.shape)
            without_each_block = np.array([_figures(moments - own)[:count] for own in by_block])
            borrowed = _doubt_of_borrowing(moments)[:count]
        draws.append(_figures(moments)[:count])
        table[:, 1:-2] = as_curves(model, likings.table, curves)
        curved.append(_blend(moments_of(table[:, :-1], weights, members))[0][:count])
    shares = np.array([shares_of(shapley_r2(scatter)) for scatter in np.mean(curved, axis=0)])
    figures = Estimate.of(draws, without_each_block)
    figures.unseen[0, :, 2 : 2 + borrowed.shape[1]] = borrowed
    return figures, shares


def _blend(moments: Array) -> tuple[Array, Array]:
    """Each segment's scatter with what it borrows; and the covariance within the other segments."""
    own = centred(moments)
    counts = moments[:, :1, :1]
    others = (own.sum(axis=0) - own) / np.maximum(counts.sum() - counts, 1)
    return own + BORROWED_ROWS * others, others


def _inverse(scatters: Array, m: int) -> Array:
    """Of the criteria's part. One that never varies, or has a twin, must not make it singular."""
    criteria = scatters[:, :m, :m]
    return np.linalg.inv(criteria + 1e-9 * np.eye(m) * (1 + criteria))


def _figures(moments: Array) -> Array:
    """From each segment's moments of [1, criteria, overall, unexpected]: (segments, 2 + 3 × criteria).

    They are its mean, and that less the others'; its slopes; those less the others'; and the same difference for the
    unexpected part of the overall rating, which a happier segment with the same curves does not have.
    """
    m = moments.shape[1] - 3
    counts = moments[:, 0, 0]
    totals = moments[:, 0, -2]
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.where(counts > 1e-9, totals / counts, np.nan)
        lead = mean - (totals.sum() - totals) / (counts.sum() - counts)
    own, others = (_inverse(scatter, m) @ scatter[:, :m, m:] for scatter in _blend(moments))
    return np.column_stack([mean, lead, own[:, :, 0], (own - others)[:, :, 0], (own - others)[:, :, 1]])


def _doubt_of_borrowing(moments: Array) -> Array:
    """The slopes' standard error from taking other rows for the segment's own: σ² × diag(A⁻¹ borrowed A⁻¹)."""
    m = moments.shape[1] - 3
    blended, others = _blend(moments)
    noise = centred(moments).sum(axis=0)[-1, -1] / moments[:, 0, 0].sum()
    inverse = _inverse(blended, m)
    return np.sqrt(np.maximum(noise * (inverse @ (BORROWED_ROWS * others[:, :m, :m]) @ inverse).diagonal(0, 1, 2), 0))
