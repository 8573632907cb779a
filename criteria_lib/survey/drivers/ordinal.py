"""The one ordinal regression, McCullagh's (1980) cumulative probit. The curves and the interaction test stand on it.

    P(rating > level k) = Φ((xᵀβ − τₖ) / spread)

xᵀβ is a row's latent score. The thresholds τ cut it into levels, which count from 0 with none unused.
"""

import numpy as np
from scipy.special import log_ndtr, ndtri

from ...arrays import Array

FAR = 1e4  # stands for the infinite thresholds at the scale's ends


def first_thresholds(level: Array, weights: Array) -> Array:
    """Those that fit best if every score is 0."""
    return ndtri(np.bincount(level, weights).cumsum()[:-1] / weights.sum())


def edges(level: Array, score: Array, thresholds: Array, spread: Array | float) -> tuple[Array, Array, Array]:
    """For each rating: the logarithm of its chance; its lower and upper threshold in standard units, (2, rows); and
    the normal density at those over the chance, with a minus for the lower."""
    cuts = np.r_[-FAR, thresholds, FAR]
    low, high = ends = (cuts[[level, level + 1]] - score) / spread
    # Mirrored into the lower tail, where the logarithm of the distribution function keeps its digits.
    near = log_ndtr(np.minimum(high, -low))
    far = log_ndtr(np.minimum(low, -high))
    log_chance = near + np.log1p(-np.exp(far - near))
    return log_chance, ends, [[-1], [1]] * np.exp(-(ends**2) / 2 - log_chance) / np.sqrt(2 * np.pi)


def newton_terms(
    level: Array, weights: Array, x: Array, parameters: Array, spread: Array | float = 1
) -> tuple[Array, Array, Array]:
    """The log likelihood at `parameters`, which are τ and then β, with its gradient and its information."""
    thresholds, coefficients = np.split(parameters, [-x.shape[1]])
    log_chance, ends, densities = edges(level, x @ coefficients, thresholds, spread)
    marks = np.eye(len(thresholds) + 2)[:, 1:-1][[level, level + 1]]  # (2, rows, thresholds)
    # With P a row's chance, these are ∂P/∂τ and −∂²P/∂τ², over P. A higher score acts as all thresholds lower.
    slopes = np.einsum("er,ert->tr", densities, marks)
    bends = np.einsum("er,ert->tr", densities * ends, marks)
    residual = -slopes.sum(axis=0)
    gradient = np.r_[slopes @ (weights / spread), (residual * weights / spread) @ x]

    precision = weights / spread**2
    of_thresholds = (slopes * precision) @ slopes.T + np.diag(bends @ precision)
    of_both = ((slopes * residual - bends) * precision) @ x
    of_coefficients = (x.T * (residual**2 + bends.sum(axis=0)) * precision) @ x
    return weights @ log_chance, gradient, np.block([[of_thresholds, of_both], [of_both.T, of_coefficients]])
