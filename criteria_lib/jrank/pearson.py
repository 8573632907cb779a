"""The Pearson neighbourhood rule of Resnick and others (1994), on arrays."""

import numpy as np

from ..arrays import Array
from .kernels import row_means


def pearson_scores(active: Array, neighbours: Array, means: Array) -> Array:
    """mean(u) + Σ w(u, v)(r(v, x) − mean(v)) / Σ|w(u, v)| over the neighbours v who rated x, for every item.

    w is the correlation on the items that both rated. With no such neighbour the score is the user's entry in `means`.
    """
    mine, theirs = 1.0 * ~np.isnan(active), 1.0 * ~np.isnan(neighbours)
    means = means[:, None]
    a, b = np.nan_to_num(active - means), np.nan_to_num(neighbours - row_means(neighbours)[:, None])
    shared, sum_a, sum_b = np.maximum(mine @ theirs.T, 1), a @ theirs.T, mine @ b.T
    spread_a, spread_b = a**2 @ theirs.T - sum_a**2 / shared, mine @ (b**2).T - sum_b**2 / shared
    varies = (spread_a > 1e-9) & (spread_b > 1e-9)
    weights = (a @ b.T - sum_a * sum_b / shared) / np.sqrt(np.where(varies, spread_a * spread_b, np.inf))
    total = np.abs(weights) @ theirs
    return means + weights @ b / np.where(total > 1e-9, total, np.inf)
