"""How strongly measurements speak for one pair's interaction, and how large it is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chndtr, chndtrinc, fdtrc, ndtri

from ..arrays import Array
from ..interactions.design import Design
from ..pooled.raters import Covariance, Raters
from .ordinal import RIDGE, Measurements

# The shares of the error rate spent on a product, on a smooth surface, and on any pattern of cells.
SHAPE_SHARES = {1: 0.7, 2: 0.15, 99: 0.15}
# Where raters clearly differ, their weights may vary this much more than they seem to. Raters are then compared only
# with themselves, which holds even if their weights go with their habits.
LATITUDE = 100.0
LATITUDE_ROWS = 5  # with fewer rows, a rater compared only with themself would say nothing
KINK_SCORES = 25  # on fewer different scores, kinks could mimic any interaction


@dataclass(frozen=True)
class Shapes:
    """A pair's pure interactions: a basis over its cells, orthonormal over the rows, simplest shapes first."""

    basis: Array
    cell: Array  # for each merged row
    sizes: dict[int, float]  # a number of leading columns, and the share of the error rate it gets

    @classmethod
    def of(cls, design: Design, pair: int, combination: Array, counts: Array) -> "Shapes":
        rows, columns = design.sizes[design.pairs[pair]]
        cell = design.cells(pair)[combination]
        share = np.bincount(cell, counts, rows * columns) / counts.sum()
        a, b = (np.polynomial.legendre.legvander(np.linspace(-1, 1, size), size - 1) for size in (rows, columns))
        kept = np.empty((len(share), 0))
        degrees = list[int]()
        terms = [(max(i, j) if i and j else 0, i, j) for i in range(rows) for j in range(columns)]
        for degree, i, j in sorted(terms):
            shape = np.outer(a[:, i], b[:, j]).ravel()
            shape -= kept @ (kept.T @ (share * shape))
            if (norm := np.sqrt(share @ shape**2)) > 1e-6:
                kept = np.column_stack([kept, shape / norm])
                degrees = [*degrees, degree]
        pure = np.array(degrees) > 0
        sizes = dict[int, float]()
        for degree, part in SHAPE_SHARES.items():
            size = max(1, int((pure & (np.array(degrees) <= degree)).sum()))
            sizes[size] = sizes.get(size, 0) + part
        return cls(kept[:, pure], cell, sizes)

    @property
    def columns(self) -> Array:
        return self.basis[self.cell]


@dataclass(frozen=True)
class Scores:
    """What the residuals say about some candidate columns: their scores, information, and the scores' covariance."""

    score: Array
    information: Array
    covariance: Array
    robust: Array  # the covariance again, with each row's noise read from its residual
    freedom: float

    def estimate(self, tested: Sequence[int], given: Sequence[int] = ()) -> tuple[Array, Array]:
        """The weights of the `tested` candidates and their covariance, with those `given` also in the model."""
        block = np.ix_(both := [*tested, *given], both)
        inverse = np.linalg.pinv(self.information[block], hermitian=True, rtol=1e-9)[: len(tested)]
        model, robust = (inverse @ middle[block] @ inverse.T for middle in (self.covariance, self.robust))
        excess = np.trace(np.linalg.pinv(model, hermitian=True) @ robust) / len(tested)
        return inverse @ self.score[both], model * max(1, excess)

    def p_value(self, tested: Sequence[int], given: Sequence[int] = ()) -> float:
        weights, covariance = self.estimate(tested, given)
        statistic = weights @ np.linalg.pinv(covariance, hermitian=True) @ weights / len(tested)
        return float(fdtrc(len(tested), max(self.freedom - len(tested) - len(given), 1), max(statistic, 0)))


class Residuals:
    """Measurements less the shared columns, the first `additive` of which hold no pair, and each rater's weights."""

    def __init__(
        self, raters: Raters, fit: Measurements, shared: Array, additive: int, personal: Array, groups: Array
    ) -> None:
        self.raters = raters
        self.fit = fit
        self.weight = np.sqrt(raters.counts * fit.precision)[:, None]
        self.shared = shared * self.weight
        self.personal = personal * self.weight * np.sqrt(groups @ fit.variances)
        enough = np.bincount(raters.rater, raters.counts)[raters.rater, None] >= LATITUDE_ROWS
        latitude = np.where(enough & (groups * fit.differ).any(axis=1), np.sqrt(LATITUDE), 1)
        self.covariance = Covariance(raters, self.personal * latitude)
        self.solved = self.covariance.solve(self.shared.copy())
        self.inverse = np.linalg.inv(self.shared.T @ self.solved + RIDGE * np.eye(shared.shape[1]))
        moment = rest = self.solved.T @ (self.weight[:, 0] * fit.value)
        for _ in range(3):  # a bend distorts the score that it is a function of, so the two are refitted in turn
            self.bends = _bends(shared[:, :additive] @ (self.inverse[:additive] @ rest), raters.counts)
            scores = self.scores(self.bends)
            bent = self.bends @ np.linalg.solve(scores.information + np.eye(len(scores.score)), scores.score)
            rest = moment - self.solved.T @ (self.weight[:, 0] * bent)

    def scores(self, candidates: Array, without: slice = slice(0)) -> Scores:
        """Scores for `candidates`, with the shared columns `without` left out of the model."""
        inverse = self.inverse
        inverse = inverse - inverse[:, without] @ np.linalg.solve(inverse[without, without], inverse[without])
        weighted = candidates * self.weight
        overlap = inverse @ (self.solved.T @ weighted)
        left = self.covariance.solve(weighted - self.shared @ overlap)
        # Shrinkage leaves a little of the personal and the shared weights in the residuals.
        shrinkage = self.raters.among(self.personal, left) + RIDGE * overlap.T @ overlap
        noise = left.T @ left
        robust = (left.T * self.fit.misfit) @ left
        score = left.T @ (self.weight[:, 0] * self.fit.value)
        freedom = self.raters.counts.sum() - len(inverse)
        return Scores(score, weighted.T @ left, noise + shrinkage, robust + shrinkage, freedom)


def _bends(score: Array, counts: Array) -> Array:
    """A curve and kinks of the additive score. They soak up a ceiling that the thresholds miss."""
    score = score - np.average(score, weights=counts)
    score /= np.sqrt(np.average(score**2, weights=counts)) + 1e-9
    knots = (-1, 0, 1) if len(pd.unique(score.round(9))) >= KINK_SCORES else ()
    bends = np.column_stack([score**2, *(np.abs(score - knot) for knot in knots)])
    return bends - score[:, None] * ((counts * score) @ bends / counts.sum())


def size_interval(weights: Array, covariance: Array, metric: Array, tail: float) -> tuple[float, float, float]:
    """√(wᵀMw) less the part that noise adds, and bounds that each miss with chance `tail`.

    wᵀMw is matched to a scaled noncentral χ² in mean and variance, and the bounds invert that distribution.
    """
    noise = metric @ covariance
    observed = weights @ metric @ weights
    bias = np.trace(noise)
    wobble = np.trace(noise @ noise)
    if not wobble > 0:
        return 0.0, 0.0, 0.0
    signal = max(observed - bias, 0)
    along = weights @ noise @ metric @ weights / observed if observed else 0
    unit = (wobble + 2 * signal * along) / (bias + 2 * signal)
    x = observed / unit
    freedom = bias / unit
    if x > 1e4:
        low, high = (np.sqrt(signal) + sign * ndtri(tail) * np.sqrt(unit) for sign in (1, -1))
        return np.sqrt(signal), low, high
    low, high = (chndtrinc(x, freedom, p) * unit if chndtr(x, freedom, 0) > p else 0 for p in (1 - tail, tail))
    return np.sqrt(signal), np.sqrt(low), np.sqrt(max(high, unit))
