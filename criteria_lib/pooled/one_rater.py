"""A smooth surface through a handful of one person's ratings, with its standard deviations.

So few ratings cannot say how much a surface varies, so the variances are fixed here, and not learned.
"""

import numpy as np
import pandas as pd

from ..interactions.surface import Surface
from ..ratings.scale import Scale

# As shares of the overall scale's range.
PRIOR_SD = 0.3  # before any rating, nearly the whole scale is plausible
NOISE_SD = 0.1  # rounding to a whole rating, and a little whim
SMOOTHNESS = 0.5  # cells this far apart, as a share of a criterion's range, correlate at about 0.6


def smooth_surface(ratings: pd.DataFrame, overall: Scale) -> Surface:
    """The expected rating in every cell of a grid of `ratings`, which has NaN where there is none yet.

    A Gaussian process around the middle of the scale, with K(s, t) = exp(−‖s − t‖² / 2ℓ²):

        mean = middle + Kₛ(Kₛₛ + σ²I)⁻¹(ratings − middle),    covariance = K − Kₛ(Kₛₛ + σ²I)⁻¹Kₛᵀ

    where s are the cells with a rating.
    """
    given = ratings.to_numpy(float).ravel()
    seen = ~np.isnan(given)
    places = np.indices(ratings.shape).reshape(2, -1).T / (np.array(ratings.shape) - 1)
    squared_distances = ((places[:, None] - places) ** 2).sum(axis=2)
    kernel = (PRIOR_SD * overall.span) ** 2 * np.exp(-squared_distances / (2 * SMOOTHNESS**2))
    noise = (NOISE_SD * overall.span) ** 2 * np.eye(seen.sum())
    gain = np.linalg.solve(kernel[np.ix_(seen, seen)] + noise, kernel[seen]).T
    middle = overall.low + overall.span / 2
    mean = (middle + gain @ (given[seen] - middle)).clip(overall.low, overall.high)
    values = pd.DataFrame(mean.reshape(ratings.shape), ratings.index, ratings.columns)
    covariance = kernel - gain @ kernel[seen]
    return Surface(values, ratings.notna().astype(int), None, covariance, kind="expected", overall=overall)
