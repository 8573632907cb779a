"""The two ways to read an overall rating: as points, or as a hidden liking cut into levels.

Either turns each rating into a Gaussian measurement of a score whose noise is 1, which tests can treat as linear.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr, ndtri

from ....arrays import Array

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


class Liking:
    """rating = the number of thresholds below score + e: a cumulative probit, measured by expectation propagation."""

    noise = 1.0

    def __init__(self, level: Array, counts: Array) -> None:
        """`level` counts from 0, with none unused."""
        self.level = level
        self.counts = counts
        self.thresholds = ndtri(np.cumsum(np.bincount(level, counts))[:-1] / counts.sum())

    def measure(self, expected: Array, spread: Array) -> Measurements:
        """Improve the thresholds, then measure, as for `Points`."""
        self.thresholds, stretch = _improve_thresholds(self.level, self.counts, expected, spread, self.thresholds)
        return _measure(self.level, expected * stretch, spread, self.thresholds)


def _edges(level: Array, expected: Array, spread: Array, thresholds: Array) -> tuple[Array, Array, Array, Array]:
    """Each rating's lower and upper threshold in standard units, and the density at each over the rating's chance."""
    cuts = np.r_[-1e4, thresholds, 1e4]
    low = (cuts[level] - expected) / spread
    high = (cuts[level + 1] - expected) / spread
    # Mirrored into the lower tail, where the logarithm of the distribution function keeps its digits.
    near = log_ndtr(np.minimum(high, -low))
    far = log_ndtr(np.minimum(low, -high))
    log_chance = near + np.log1p(-np.exp(far - near)) + np.log(2 * np.pi) / 2
    return low, high, np.exp(-(low**2) / 2 - log_chance), np.exp(-(high**2) / 2 - log_chance)


def _measure(level: Array, expected: Array, spread: Array, thresholds: Array) -> Measurements:
    low, high, at_low, at_high = _edges(level, expected, spread, thresholds)
    pull = (at_low - at_high) / spread
    bend = np.clip((at_low - at_high) ** 2 + high * at_high - low * at_low, 1e-8, 1) / spread**2
    precision = bend / (1 - bend * (spread**2 - 1))
    return Measurements(expected + pull / bend, precision, pull**2 / bend)


def _improve_thresholds(
    level: Array, counts: Array, expected: Array, spread: Array, cuts: Array
) -> tuple[Array, float]:
    """One Newton step on the thresholds and on a stretch of the scores, without which the two converge slowly."""
    low, high, at_low, at_high = _edges(level, expected, spread, cuts)
    picks = np.eye(len(cuts) + 2)[:, 1:-1]
    d_low, d_high = (np.column_stack([picks[edge], -expected]) / spread[:, None] for edge in (level, level + 1))
    scores = at_high[:, None] * d_high - at_low[:, None] * d_low
    information = (scores.T * counts) @ scores + np.eye(len(cuts) + 1)
    information += (d_high.T * (counts * high * at_high)) @ d_high - (d_low.T * (counts * low * at_low)) @ d_low
    step = np.linalg.solve(information, counts @ scores)
    while (np.diff(cuts + step[:-1]) < np.diff(cuts) / 4).any() or abs(step[-1]) > 0.5:
        step /= 2
    return cuts + step[:-1], 1 + step[-1]
