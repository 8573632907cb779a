"""A cumulative probit model with personal weights, fitted by expectation propagation.

A rating is a hidden score plus unit noise, cut at learned thresholds, so a ceiling or uneven steps need no
interaction. The fit replaces each rating by a Gaussian measurement of its score, which tests can treat as linear.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import log_ndtr, ndtri

from ..arrays import Array
from ..pooled.raters import Covariance, Raters

RIDGE = 0.05  # keeps a level whose ratings are all the same from running off to infinity
MAX_SWEEPS = 25
CLEAR = 5.0  # about the 1% point of the test that raters differ in a group of weights


@dataclass(frozen=True)
class Measurements:
    """For each merged row: a Gaussian measurement of its score, and what the other rows expect of it."""

    value: Array
    precision: Array
    misfit: Array  # squared standardised residual; about 1 on average if the model is right
    expected: Array
    spread: Array  # of the rating's hidden score around `expected`, noise included
    thresholds: Array
    variances: Array  # of each group of personal weights
    differ: Array | bool = False  # whether raters clearly differ in each group

    def slope(self, level_values: Array, shift: Array) -> Array:
        """How fast the expected rating rises with the score, `shift` away from the expected score."""
        gaps = (self.thresholds - (self.expected + shift)[:, None]) / self.spread[:, None]
        return np.exp(-(gaps**2) / 2) @ np.diff(level_values) / (self.spread * np.sqrt(2 * np.pi))


def fit_ordinal(
    raters: Raters, level: Array, shared: Array, personal: Array, groups: Array, start: Measurements | None = None
) -> Measurements:
    """`level` counts from 0 with none unused. `groups` (columns × groups) ties personal columns to one variance."""
    counts = raters.counts
    if start is None:
        cuts = ndtri(np.cumsum(np.bincount(level, counts))[:-1] / counts.sum())
        flat = np.zeros(len(level))
        start = _measure(level, flat, flat + 1, cuts, np.full(groups.shape[1], 0.3))
    now = start
    variances = np.maximum(start.variances, 0.02)
    for _ in range(MAX_SWEEPS):
        weight = np.sqrt(counts * now.precision)
        x = shared * weight[:, None]
        z = personal * weight[:, None] * np.sqrt(groups @ variances)
        solved = Covariance(raters, z).solve(np.column_stack([x, z, weight * now.value]))
        vx = solved[:, : x.shape[1]]
        vz = solved[:, x.shape[1] : -1]
        vy = solved[:, -1]
        gain = vx @ np.linalg.inv(x.T @ vx + RIDGE * np.eye(x.shape[1]))
        residual = vy - gain @ (x.T @ vy)
        leverage = np.einsum("ij,ij->i", vz, z) + np.einsum("ij,ij->i", gain, vx)
        # MacKay's update: a group's squared weights over its degrees of freedom.
        squares = raters.totals(z * residual[:, None]) ** 2
        freedom = raters.totals(vz * z)
        variances = np.minimum(variances * (squares.sum(0) @ groups + 1e-3) / (freedom.sum(0) @ groups + 1e-3), 100)
        del x, z, solved, vx, vz, gain  # or two sweeps' matrices would be in memory at once
        # Take each rating back out of its own score, so that no rating is judged against itself.
        own = np.minimum(leverage / counts, 1 - 1e-9)
        expected = now.value - residual / weight / (1 - own)
        spread = np.sqrt(1 + own / (1 - own) / now.precision)
        cuts, stretch = _improve_thresholds(level, counts, expected, spread, now.thresholds)
        before = now
        now = _measure(level, expected * stretch, spread, cuts, variances)
        if np.average((now.expected - before.expected) ** 2, weights=counts * now.precision) < 1e-4:
            break
    # Twice the log likelihood ratio against raters who do not differ, taking the personal weights one at a time.
    unsure = np.maximum(1 - freedom, 1e-9)
    return replace(now, differ=(squares / unsure + np.log(unsure)).sum(axis=0) @ groups > CLEAR)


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


def _measure(level: Array, expected: Array, spread: Array, thresholds: Array, variances: Array) -> Measurements:
    low, high, at_low, at_high = _edges(level, expected, spread, thresholds)
    pull = (at_low - at_high) / spread
    bend = np.clip((at_low - at_high) ** 2 + high * at_high - low * at_low, 1e-8, 1) / spread**2
    precision = bend / (1 - bend * (spread**2 - 1))
    return Measurements(expected + pull / bend, precision, pull**2 / bend, expected, spread, thresholds, variances)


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
