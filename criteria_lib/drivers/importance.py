"""Each criterion's share of the variance that a linear model explains: its Shapley value, relaimpo's `lmg`."""

import numpy as np
import pandas as pd
from scipy.special import comb, stdtrit

from ..arrays import Array, one_thread
from ..ratings.ratings import Ratings

MAX_BLOCKS = 40


def importance(ratings: Ratings, *, seed: int = 0) -> pd.DataFrame:
    """For each criterion: `r2`, its part of R²; `share`, that over R², with a 95% interval; and its `slope` in points.

    The interval is a jackknife that leaves out whole raters (up to 40 random blocks of them), so repeated raters do
    not pass for independent rows. With no users, or only one, it leaves out blocks of rows.
    """
    if not ratings.criteria:
        raise ValueError("Importance needs at least one criterion, and these ratings have none.")
    frame = ratings.frame
    table = frame[[*ratings.criteria, "overall"]].to_numpy()
    table = np.column_stack([np.ones(len(table)), table - table.mean(axis=0)])
    rater = ratings.rater_numbers()
    rater = rater if rater.any() else np.arange(len(frame))
    block = (np.random.default_rng(seed).permutation(rater.max() + 1) % MAX_BLOCKS)[rater]
    with one_thread():
        moments = np.array([(rows := table[block == k]).T @ rows for k in range(block.max() + 1)])
        total = moments.sum(axis=0)
        parts = np.array([shapley_r2(_scatter(rest)) for rest in [total, *(total - moments)]])
    explained = parts.sum(axis=1, keepdims=True)
    shares, blocks = parts / np.where(explained > 1e-12, explained, np.nan), len(moments)
    half = stdtrit(blocks - 1, 0.975) * np.sqrt((blocks - 1) * shares[1:].var(axis=0))
    scatter = _scatter(total)
    columns = {
        "r2": parts[0],
        "share": shares[0],
        "low": (shares[0] - half).clip(0, 1),
        "high": (shares[0] + half).clip(0, 1),
        "slope": np.linalg.lstsq(scatter[:-1, :-1], scatter[:-1, -1])[0],
    }
    result = pd.DataFrame(columns, pd.Index(ratings.criteria, name="criterion"))
    result.attrs["source"] = ratings.source
    return result


def _scatter(moments: Array) -> Array:
    """Centred cross-products, with those of a column that never varies set to exactly 0."""
    scatter = moments[1:, 1:] - np.outer(moments[0, 1:], moments[0, 1:]) / max(moments[0, 0], 1)
    varies = scatter.diagonal() > 1e-9 * (1 + moments.diagonal()[1:])
    return scatter * np.outer(varies, varies)


def shapley_r2(scatter: Array) -> Array:
    """Each criterion's gain in R², averaged over all orders of entry. The overall rating comes last in `scatter`.

    All 2ᵐ regressions come from sweeping one criterion at a time through a doubling stack of ever smaller matrices,
    which is O(2ᵐ) in all.
    """
    m, size = len(scatter) - 1, np.sqrt(scatter.diagonal())
    size = np.where(size > 0, size, 1)
    stack, members = (scatter / np.outer(size, size))[:, :, None], np.zeros(1, dtype=int)
    for _ in range(m):
        pivot, edge, rest = stack[0, 0], stack[0, 1:], stack[1:, 1:]
        swept = rest - edge[:, None] * (edge / np.where(pivot > 1e-10, pivot, np.inf))
        stack, members = np.concatenate([rest, swept], axis=2), np.r_[members, members + 1]
    unexplained, weight = stack[0, 0], np.r_[1 / (m * comb(m - 1, np.arange(m))), 0][members]
    parts = np.empty(m)
    for j in range(m):
        halves = unexplained.reshape(-1, 2, 2**j)
        parts[j] = ((halves[:, 0] - halves[:, 1]) * weight.reshape(halves.shape)[:, 0]).sum()
    return parts
