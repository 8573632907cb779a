"""The one model behind the answers: a curve for each criterion, added up to a liking that is cut into levels.

    P(overall > level k) = logistic(Σⱼ fⱼ(xⱼ) + the segment's offset − τₖ)

This is McCullagh's (1980) cumulative logit. The thresholds τ keep every prediction on the scale, so that a ceiling is
not mistaken for a bend in a curve.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np
from scipy.linalg import block_diag
from scipy.special import expit, log_expit, logit

from ...arrays import Array, one_thread
from ...ratings.scale import Scale
from .estimates import Estimate
from .responses import OVERALL_BANDS, Responses

MOST_KNOTS = 11  # a longer scale's curve is straight between so many of its levels
STIFFNESS = 0.1  # the prior precision of a bend in a curve of five levels; it settles only what few ratings reach
FLATNESS = 0.02  # the same for a step
LIKENESS = 0.5  # and for a segment's offset
CHUNK_ROWS = 50_000
SETTLED = 0.01  # a smaller step of the parameters is the last
NEAR = 0.3  # the same from one filled table to the next, which Newton's method then covers almost exactly
PROBE_ROWS = 300  # enough to tell how a mean moves with the parameters
NUDGE = 0.01


def knots_of(scale: Scale) -> Array:
    return np.array(scale.levels) if len(scale.levels) <= MOST_KNOTS else np.linspace(scale.low, scale.high, MOST_KNOTS)


def hats(values: Array | float, knots: Array) -> Array:
    """(values, knots): a 1 at a value's knot, or shared between its two neighbours."""
    place = np.interp(np.atleast_1d(values), knots, np.arange(len(knots)))
    return np.maximum(1 - np.abs(place[:, None] - np.arange(len(knots))), 0)


class Likings:
    """Of some `rows` of a filled `table`, under several sets of parameters at once. Arrays run (rows, sets)."""

    def __init__(self, model: CurveModel, parameters: Array, table: Array, rows: Array | slice) -> None:
        self.model = model
        self.table = table[rows]
        self.overall = model.responses.y[rows, None]
        self.thresholds, *self.effects, offsets = np.split(parameters, model.ends)
        self.parts = [self.effect(j, column) for j, column in enumerate(self.table.T)]
        self.total: Array = sum(self.parts, offsets[model.responses.group[rows]])

    def effect(self, criterion: int, values: Array | float) -> Array:
        """fⱼ(values)."""
        knots = self.model.knots[criterion]
        return np.array([np.interp(np.atleast_1d(values), knots, own) for own in self.effects[criterion].T]).T

    def moved(self, criterion: int, values: Array | float) -> Array:
        """The liking, had a criterion been rated otherwise."""
        return self.total - self.parts[criterion] + self.effect(criterion, values)

    def expected(self, liking: Array, worth: Array | None = None) -> Array:
        """The mean overall rating; or the mean of some other `worth` of its levels."""
        worth = self.model.levels if worth is None else worth
        expected = np.full(liking.shape, worth[0], dtype=float)
        odds = np.exp(-liking.clip(-300, 300))
        for step, threshold in zip(np.diff(worth), self.thresholds, strict=True):
            expected += step / (1 + odds * np.exp(threshold.clip(-300, 300)))
        return expected


class CurveModel:
    """Fitted to each filled table. The parameters are the thresholds, each criterion's effects, and the offsets."""

    def __init__(self, responses: Responses) -> None:
        self.responses = responses
        self.knots = [knots_of(scale) for scale in responses.scales]
        _, self.level = np.unique(responses.overall.band(responses.y, OVERALL_BANDS), return_inverse=True)
        counts = np.bincount(self.level, responses.weights)
        self.levels = np.bincount(self.level, responses.weights * responses.y) / counts
        self.ends = np.cumsum([len(counts) - 1, *map(len, self.knots)])
        self.groups = np.eye(responses.group.max() + 1)
        self.prior = block_diag(1e-4 * np.eye(len(counts) - 1), *map(_smoothness, self.knots), LIKENESS * self.groups)
        parameters = np.zeros(len(self.prior))
        parameters[: self.ends[0]] = logit(counts.cumsum()[:-1] / counts.sum())
        self.fits: list[Array] = []
        with one_thread():
            for table in responses.tables():
                parameters = self._fit(table, parameters, NEAR if self.fits else SETTLED)
                self.fits.append(parameters)
            self.shifts, self.unseen = self._doubts()

    def likings(self) -> Iterator[Likings]:
        """For each filled table."""
        for table, parameters in zip(self.responses.tables(), self.fits, strict=True):
            yield Likings(self, parameters[:, None], table, slice(None))

    @cached_property
    def first_likings(self) -> Likings:
        return next(self.likings())

    def estimate(self, question: Callable[[Likings], Iterator[Array]]) -> Estimate:
        """The mean over the rows of each array that `question` yields."""
        responses = self.responses
        with one_thread():
            first = self.first_likings
            later = islice(self.likings(), 1, None)
            means = responses.means(column[:, 0] for column in question(first))
            shares = responses.weights / responses.weights.sum()
            draws = [means.value, *(np.array([shares @ column[:, 0] for column in question(own)]) for own in later)]
            # The delta method: nudge the parameters along each doubt, and see how the means of some rows follow.
            rows = np.random.default_rng(responses.seed).permutation(len(shares))[:PROBE_ROWS]
            nudged = self.fits[0] + NUDGE * np.vstack([0 * self.fits[0], self.shifts, self.unseen])
            probe = Likings(self, nudged.T, first.table, rows)
            probed = np.array([shares[rows] @ column for column in question(probe)]).T / shares[rows].sum()
        shifts, unseen = np.split((probed[1:] - probed[0]) / NUDGE, [len(self.shifts)])
        return replace(means, draws=np.array(draws), shifts=means.shifts + shifts, unseen=unseen)

    @cached_property
    def curves(self) -> list[Estimate]:
        """For each criterion: the mean overall rating had all rated it at each knot, with the others as they are."""

        def question(likings: Likings) -> Iterator[Array]:
            residual = likings.overall - likings.expected(likings.total)
            for j, knots in enumerate(self.knots):
                yield from (likings.expected(likings.moved(j, knot)) + residual for knot in knots)

        return self._by_criterion(self.estimate(question))

    @property
    def effects(self) -> list[Estimate]:
        """For each criterion: fⱼ at its knots, which no ceiling bends."""
        parameters = Estimate(np.array(self.fits), self.shifts, self.unseen, len(self.shifts))
        return self._by_criterion(parameters[self.ends[0] :])

    def _by_criterion(self, figures: Estimate) -> list[Estimate]:
        ends = self.ends - self.ends[0]
        return [figures[start:end] for start, end in zip(ends[:-1], ends[1:], strict=True)]

    def _fit(self, table: Array, parameters: Array, settled: float) -> Array:
        """Newton's method, with any step halved that makes the fit worse."""
        chunks = [slice(start, start + CHUNK_ROWS) for start in range(0, len(table), CHUNK_ROWS)]
        best = -np.inf
        step = np.zeros(len(parameters))
        for _ in range(100):
            trial = parameters + step
            if (np.diff(trial[: self.ends[0]]) <= 0).any():
                step /= 2
                continue
            fit, gradient, information = map(
                sum, zip(*(self._terms(table, rows, trial) for rows in chunks), strict=True)
            )
            fit -= trial @ self.prior @ trial / 2
            if fit < best:
                step /= 2
                continue
            best = fit
            parameters = trial
            gradient -= self.prior @ parameters
            step = np.linalg.solve(information + self.prior, gradient)
            if np.abs(step).max() < settled:
                return parameters + step
        return parameters

    def _terms(self, table: Array, rows: Array | slice, parameters: Array) -> tuple[float, Array, Array]:
        """Some rows' log likelihood, with its gradient and its information.

        With s the liking, and τ and τ′ the thresholds above and below the rating given, a row's chance is

            logistic(τ − s) × logistic(s − τ′) × (1 − exp(τ′ − τ))
        """
        count = self.ends[0]
        weights = self.responses.weights[rows]
        level = self.level[rows]
        x = np.hstack([*map(hats, table[rows].T, self.knots, strict=False), self.groups[self.responses.group[rows]]])
        liking = x @ parameters[count:]
        cuts = np.r_[-np.inf, parameters[:count], np.inf]
        too_high = liking - cuts[level + 1]
        too_low = cuts[level] - liking
        room = -np.expm1(-np.diff(cuts))
        at_level = np.bincount(level, weights, count + 1)
        fit = weights @ (log_expit(-too_high) + log_expit(-too_low)) + at_level @ np.log(room)

        picks = np.eye(count + 2)[:, 1:-1]
        above = picks[level + 1]
        below = picks[level]
        gaps = np.diff(picks, axis=0)
        up = expit(too_high)
        down = expit(too_low)
        push = 1 / room - 1
        on_cuts = (weights * up) @ above - (weights * down) @ below + (at_level * push) @ gaps
        gradient = np.r_[on_cuts, (weights * (down - up)) @ x]

        upper = above.T * (weights * up * (1 - up))
        lower = below.T * (weights * down * (1 - down))
        cuts_cuts = np.diag((upper + lower).sum(axis=1)) + (gaps.T * (at_level * push * (1 + push))) @ gaps
        cuts_effects = -(upper + lower) @ x
        x *= np.sqrt((upper + lower).sum(axis=0))[:, None]
        return fit, gradient, np.block([[cuts_cuts, cuts_effects], [cuts_effects.T, x.T @ x]])

    def _doubts(self) -> tuple[Array, Array]:
        """The parameters' shift without each block, by one Newton step; and the prior's part of their covariance."""
        table = next(self.responses.tables())
        terms = [self._terms(table, rows, self.fits[0]) for rows in self.responses.block_rows]
        _, gradients, informations = map(np.array, zip(*terms, strict=True))
        information = informations.sum(axis=0) + self.prior
        shifts = -np.linalg.solve(information - informations, gradients[:, :, None])[:, :, 0]
        return shifts, np.linalg.solve(information, np.linalg.cholesky(self.prior)).T


def _smoothness(knots: Array) -> Array:
    """The prior precision of one criterion's effects. A shift of them all is the thresholds' to make."""
    steps = np.diff(np.eye(len(knots)), axis=0)
    bends = np.diff(steps, axis=0)
    fineness = (len(knots) - 1) / 4
    return STIFFNESS * fineness**3 * bends.T @ bends + FLATNESS * fineness * steps.T @ steps + 1 / len(knots) ** 2
