"""How large a pair's interaction is."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chndtr, chndtrinc, ndtri

from ....arrays import Array
from .evidence import Evidence
from .shapes import ANY_PATTERN, PRODUCT

TAIL = 0.025  # the chance that each end of the interval misses


@dataclass(frozen=True)
class Effect:
    """The root mean square of the pair's term over the rows, and its interval. `weights` have that length."""

    size: float
    low: float
    high: float
    weights: Array
    mostly_a_product: bool

    @classmethod
    def of(cls, evidence: Evidence, noise: float, most: float) -> Effect:
        """In points, where the `noise` of one rating is so many, and no effect can pass `most`.

        Noise adds tr(covariance) to ‖θ‖², so the weights of each degree are shrunk until that much is gone.
        """
        weights, covariance = evidence.estimate(ANY_PATTERN)
        high = _bound(weights, covariance, TAIL)
        # A simple shape is measured more sharply than all together, and its size is a floor for theirs.
        low = max(_bound(*evidence.estimate(degree), 1 - TAIL * share) for degree, share in evidence.shares().items())
        rest = evidence.degrees > PRODUCT
        surely_rest = _bound(weights[rest], covariance[np.ix_(rest, rest)], 1 - TAIL) if rest.any() else 0
        mostly_a_product = bool(np.linalg.norm(weights[~rest]) > surely_rest)
        for degree in np.unique(evidence.degrees):
            own = evidence.degrees == degree
            squares = max(weights[own] @ weights[own], 1e-30)
            weights[own] *= np.sqrt(max(1 - covariance.diagonal()[own].sum() / squares, 0))
        weights *= noise
        weights *= most / max(float(np.linalg.norm(weights)), most)
        size = float(np.linalg.norm(weights))
        return cls(size, min(noise * low, size), np.clip(noise * high, size, most), weights, mostly_a_product)


def _bound(weights: Array, covariance: Array, chance: float) -> float:
    """The true ‖θ‖ under which a smaller estimate has this chance.

    The estimate's square is matched to a scaled noncentral χ² in mean and variance.
    """
    observed = weights @ weights
    bias = np.trace(covariance)
    signal = max(observed - bias, 0)
    along = weights @ covariance @ weights / observed if observed else 0
    unit = (np.sum(covariance**2) + 2 * signal * along) / (bias + 2 * signal)
    x = observed / unit
    if x > 1e4:  # as good as normal
        return np.sqrt(signal) - ndtri(chance) * np.sqrt(unit)
    freedom = bias / unit
    centre = chndtrinc(x, freedom, chance) if chndtr(x, freedom, 0) > chance else 0
    # Estimates that happen to be tiny do not rule out an effect within one standard error.
    return np.sqrt(unit * max(centre, chance < 0.5))
