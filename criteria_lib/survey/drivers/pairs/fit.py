"""The model's fit: regressions and measurements, improved in turn."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....arrays import Array
from .readings import Latent, Measurements, Points
from .regression import GroupedRegression, Regression, Variances, backfit
from .rows import Rows

MAX_SWEEPS = 25
ROUNDS = 5  # the scores are then within a few hundredths of a standard error of their limit
SETTLED = 2e-3  # the mean squared change of the scores in a sweep, where the noise is 1


@dataclass(frozen=True)
class Fit:
    """The measurements, and how much the groups differ."""

    expected: Array  # each row's score, by the other rows
    measured: Measurements
    variances: list[Variances]
    own_terms: Array  # (groupings, rows, 1): what each grouping adds to each row's score

    @classmethod
    def flat(cls, rows: Rows, reading: Points | Latent, variances: list[Variances] | None = None) -> Fit:
        """A start, in which every score is 0."""
        zeros = np.zeros(len(rows.counts))
        own_terms = np.zeros((len(rows.groupings), len(zeros), 1))
        return cls(zeros, reading.measure(zeros, zeros + 1), variances or Variances.first_guess(rows), own_terms)


def fit(rows: Rows, reading: Points | Latent, shared: Array, start: Fit | None = None) -> Fit:
    """score = shared columns × β + each group's own terms."""
    start = start or Fit.flat(rows, reading)
    expected = start.expected
    measured = start.measured
    variances = list(start.variances)
    own_terms = start.own_terms.copy()
    for _ in range(MAX_SWEEPS):
        weight = np.sqrt(rows.counts * measured.precision)[:, None]
        y = measured.value[:, None] * weight
        unexplained = np.ones(len(y))  # 1 − leverage
        for k, regression in enumerate(_regressions(rows, shared, weight, variances)):
            target = y - weight * (own_terms.sum(axis=0) - own_terms[k : k + 1].sum(axis=0))
            residual = regression.residuals(target)
            if isinstance(regression, GroupedRegression):
                own_terms[k] = (target - residual) / weight - shared @ regression.coefficients(target)
                variances[k], leverage = regression.learn(residual)
                unexplained *= 1 - leverage * rows.heft / rows.counts
        unexplained -= regression.leverages() * rows.heft / rows.counts
        del regression  # or the next would be made beside it
        # Take each rating back out of its own score, so that no rating is judged against itself.
        unexplained = np.maximum(unexplained, 1e-6)
        before = expected
        expected = measured.value - (residual / weight)[:, 0] / unexplained
        spread = np.sqrt(1 + (1 / unexplained - 1) / measured.precision)
        measured = reading.measure(expected, spread)
        if np.average(((expected - before) / spread) ** 2, weights=weight[:, 0] ** 2) < SETTLED:
            break
    return Fit(expected, measured, variances, own_terms)


def _regressions(rows: Rows, shared: Array, weight: Array, variances: list[Variances]) -> list[Regression]:
    each = zip(rows.groupings, variances, strict=True)
    return [GroupedRegression(shared, rows, weight, *own) for own in each] or [Regression(shared, weight)]


class NoInteraction:
    """The model of curves and groups alone, with a fit's measurements."""

    def __init__(self, rows: Rows, fitted: Fit) -> None:
        self.rows = rows
        self.misfit = fitted.measured.misfit * rows.heft
        self.weight = np.sqrt(rows.counts * fitted.measured.precision)[:, None]
        self.y = fitted.measured.value * self.weight[:, 0]
        widened = [own.widened() for own in fitted.variances]
        self.regressions = _regressions(rows, rows.additive, self.weight, widened)

    @cached_property
    def residual(self) -> Array:
        """Py. Every score stands on it, and it is one column, so it gets more rounds of backfitting than the others."""
        return backfit(self.regressions, self.y[:, None], ROUNDS)[:, 0]

    def residuals(self, weighted: Array) -> Array:
        """P × columns that are already weighted."""
        return backfit(self.regressions, weighted, 2)

    def curve_weights(self, y: Array) -> Array:
        """β of the criteria's curves, for a weighted `y`."""
        return self.regressions[-1].coefficients(y)
