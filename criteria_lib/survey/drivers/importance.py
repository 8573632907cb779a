"""Each criterion's share of the variance that is explained: its Shapley value, relaimpo's `lmg`."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from scipy.special import comb, fdtrc

from ...arrays import Array, one_thread
from ...ratings.ratings import Ratings
from ...ratings.source import with_source
from ..labels import with_labels
from .curves import CurveModel, hats
from .estimates import LEVEL, Estimate
from .responses import Responses

LEAST_BEND = 0.01  # of the overall rating's variance: a smaller bend would hardly move a share
ROUNDING = 1e-10  # a smaller share of a variance is zero


def importance(ratings: Ratings, *, seed: int = 0) -> pd.DataFrame:
    """Split the explained variance among the criteria, from every row with an overall rating, and with any weights.

    A criterion's part is what it adds to R², averaged over every order in which the criteria could enter the model. It
    enters as its curve if that clearly bends, and otherwise as a straight line.

    Args:
        ratings: The data, with at least one criterion.
        seed: Deals the raters to the blocks behind the intervals, and fills the gaps.

    Returns:
        One row a criterion: `r2`, its part of R²; `share`, that over R², with a 95% interval from `low` to `high`;
        `slope`, in overall points for one point of the criterion; and `source`. The interval is a jackknife that
        leaves out up to 40 blocks of whole raters, so that a rater's rows do not pass for independent ones. A
        criterion with too few answers to use has NaN.

    Example:
        >>> import criteria_lib as cl
        >>> cl.importance(cl.simulate_ratings(criteria=["food", "service"]))[["share", "slope"]].round(1)
                   share  slope
        criterion
        food         0.5    0.2
        service      0.5    0.3
    """
    return importance_of(CurveModel(Responses(ratings, seed)))


def importance_of(model: CurveModel) -> pd.DataFrame:
    responses = model.responses
    ratings = responses.ratings
    bent = bent_criteria(model)
    parts = []
    slopes = []
    with one_thread():
        for draw, table in enumerate(responses.tables()):
            curves = {j: model.curves[j].draws[draw] for j in bent}
            parts.append(shapley_r2(scatter_of(as_curves(model, table, curves), responses.y, responses.weights)))
            lines = scatter_of(table, responses.y, responses.weights)
            slopes.append(np.linalg.lstsq(lines[:-1, :-1], lines[:-1, -1])[0])
        share = Estimate.of([shares_of(own) for own in parts], _shares_without_each_block(model, bent))
    r2 = np.mean(parts, axis=0)
    share = replace(share, draws=share.draws - share.value + shares_of(r2))
    columns = {
        "r2": r2,
        "share": share.value,
        "low": share.low.clip(0, 1),
        "high": share.high.clip(0, 1),
        "slope": np.mean(slopes, axis=0),
    }
    table = pd.DataFrame(columns, pd.Index(ratings.criteria, name="criterion"))
    table.loc[responses.set_aside] = np.nan
    return with_source(with_labels(table, ratings), ratings.source)


def bent_criteria(model: CurveModel) -> list[int]:
    """Those whose curve leaves its own best line clearly, by an F test, and by enough to matter."""
    responses = model.responses
    table = next(responses.tables())
    variance = np.cov(responses.y, aweights=responses.weights, ddof=0)
    bent = []
    for j, (curve, knots) in enumerate(zip(model.curves, model.knots, strict=True)):
        root = np.sqrt(np.average(hats(table[:, j], knots), axis=0, weights=responses.weights))
        line = np.column_stack([root, root * knots])
        off_line = root[:, None] * (np.eye(len(knots)) - line @ np.linalg.pinv(line))
        bend = curve.value @ off_line
        deviations = np.nan_to_num(curve.deviations) @ off_line
        covariance = deviations.T @ deviations
        noise = np.trace(covariance) + 1e-300
        if bend @ bend - noise > max(LEAST_BEND * variance, ROUNDING):
            freedom = max(noise**2 / (np.sum(covariance**2) + 1e-300), 1)
            p_value = fdtrc(freedom, freedom * (len(curve.shifts) - 1), bend @ bend / noise)
            bent += [j] if p_value * len(model.knots) < LEVEL else []
    return bent


def as_curves(model: CurveModel, table: Array, curves: dict[int, Array]) -> Array:
    """The table, with each criterion that has one of the `curves` replaced by its height there."""
    table = table.copy()
    for j, curve in curves.items():
        table[:, j] = np.interp(table[:, j], model.knots[j], curve)
    return table


def _shares_without_each_block(model: CurveModel, bent: list[int]) -> Array:
    """In the first filled table. A bent criterion's curve moves too, so it is kept as a column for each knot."""
    responses = model.responses
    table = next(responses.tables())
    columns = [hats(own, model.knots[j]) if j in bent else own - own.mean() for j, own in enumerate(table.T)]
    table = np.column_stack([np.ones(len(table)), *columns, responses.y - responses.y.mean()])
    moments = moments_of(table, responses.weights, responses.block_rows)
    shares = []
    for block, others in enumerate(moments.sum(axis=0) - moments):
        heights = [own.draws[0] + own.shifts[block] if j in bent else 1 for j, own in enumerate(model.curves)]
        to_curves = block_diag(1, *heights, 1)
        shares.append(shares_of(shapley_r2(centred(to_curves @ others @ to_curves.T))))
    return np.array(shares)


def shapley_r2(scatter: Array) -> Array:
    """Each criterion's gain in R², averaged over all orders of entry (Lindeman, Merenda and Gold 1980): (m,).

        partⱼ = Σ (R²(S ∪ {j}) − R²(S)) / (m × C(m − 1, |S|)), over the sets S of criteria without j

    `scatter` is (m + 1, m + 1), with the overall rating last. All 2ᵐ regressions come from sweeping one criterion at a
    time through a doubling stack of ever smaller matrices, which is O(2ᵐ) in all.
    """
    m = len(scatter) - 1
    spread = np.sqrt(scatter.diagonal())
    spread = np.where(spread > 0, spread, 1)
    stack = (scatter / np.outer(spread, spread))[:, :, None]
    set_sizes = np.zeros(1, dtype=int)
    for _ in range(m):
        pivot = stack[0, 0]
        edge = stack[0, 1:]
        without_it = stack[1:, 1:]
        with_it = without_it - edge[:, None] * (edge / np.where(pivot > ROUNDING, pivot, np.inf))
        stack = np.concatenate([without_it, with_it], axis=2)
        set_sizes = np.r_[set_sizes, set_sizes + 1]
    unexplained = stack[0, 0]  # 1 − R² of each set; bit j of its place says whether it has criterion j
    weight_of_size = np.r_[1 / (m * comb(m - 1, np.arange(m))), 0]
    weight = weight_of_size[set_sizes]
    parts = np.empty(m)
    for j in range(m):
        by_bit = unexplained.reshape(-1, 2, 2**j)
        gains = by_bit[:, 0] - by_bit[:, 1]
        parts[j] = (gains * weight.reshape(by_bit.shape)[:, 0]).sum()
    return parts


def shares_of(parts: Array) -> Array:
    return parts / (parts.sum() if parts.sum() > ROUNDING else np.nan)


def scatter_of(x: Array, y: Array, weights: Array) -> Array:
    """The weighted, centred cross-products of [x y]."""
    table = np.column_stack([np.ones(len(y)), x - x.mean(axis=0), y - y.mean()])
    return centred((table.T * weights) @ table)


def moments_of(table: Array, weights: Array, groups: list[Array]) -> Array:
    """The weighted cross-products of a table's columns, within each group of rows."""
    return np.array([(table[rows].T * weights[rows]) @ table[rows] for rows in groups])


def centred(moments: Array) -> Array:
    """Centred cross-products, from those of [1 X y]. A column that never varies gets exact zeros."""
    sums = moments[..., 0, 1:]
    squares = moments[..., 1:, 1:]
    scatter = squares - sums[..., None] * sums[..., None, :] / np.maximum(moments[..., :1, :1], ROUNDING)
    varies = scatter.diagonal(0, -2, -1) > ROUNDING * (1 + squares.diagonal(0, -2, -1))
    return scatter * (varies[..., None] & varies[..., None, :])
