"""The two ways to read an overall rating: as points, or as a latent score cut into levels.

Either turns each rating into a Gaussian measurement of a score whose noise is 1, which tests can treat as linear.
"""

from dataclasses import dataclass

import numpy as np

from ....arrays import Array
from ..ordinal import edges, first_thresholds, newton_terms

LEAST_NOISE = 0.02  # of the ratings' standard deviation: an overall rating that is a formula has none


@dataclass(frozen=True)
class Measurements:
    """Of each merged row's score."""

    value: Array
    precision: Array
    misfit: Array  # the squared standardised residual; about 1 on average if the model is right


class Points:
    """rating = mean + noise × (score + e), with e standard normal."""

    def __init__(self, overall: Array, counts: Array) -> None:
        self.centred = overall - np.average(overall, weights=counts)
        self.counts = counts
        self.sd = np.sqrt(np.average(self.centred**2, weights=counts))
        self.noise = self.sd / 2

    def measure(self, expected: Array, spread: Array) -> Measurements:
        """Improve the noise, then measure. The other rows expect a score of `expected` ± `spread`, noise included."""
        squares = ((self.centred - self.noise * expected) / spread) ** 2
        self.noise = max(np.sqrt(np.average(squares, weights=self.counts)), LEAST_NOISE * self.sd)
        return Measurements(self.centred / self.noise, np.ones(len(squares)), squares / self.noise**2)


class Latent:
    """rating = the number of thresholds below score + e: a cumulative probit, measured by expectation propagation."""

    noise = 1.0

    def __init__(self, level: Array, counts: Array) -> None:
        self.level = level
        self.counts = counts
        self.thresholds = first_thresholds(level, counts)

    def measure(self, expected: Array, spread: Array) -> Measurements:
        """Improve the thresholds, then measure, as for `Points`."""
        # One Newton step on the thresholds and on a stretch of the scores, without which the two converge slowly.
        parameters = np.r_[self.thresholds, 1]
        _, gradient, information = newton_terms(self.level, self.counts, expected[:, None], parameters, spread)
        step = np.linalg.solve(information + np.eye(len(parameters)), gradient)
        while (np.diff(self.thresholds + step[:-1]) < np.diff(self.thresholds) / 4).any() or abs(step[-1]) > 0.5:
            step /= 2
        self.thresholds = self.thresholds + step[:-1]
        expected = expected * (1 + step[-1])

        _, ends, densities = edges(self.level, expected, self.thresholds, spread)
        slope = -densities.sum(axis=0)  # of the rating's log likelihood, by the score in standard units
        curvature = np.clip(slope**2 + (ends * densities).sum(axis=0), 1e-8, 1)
        precision = curvature / (spread**2 - curvature * (spread**2 - 1))
        return Measurements(expected + spread * slope / curvature, precision, slope**2 / curvature)
