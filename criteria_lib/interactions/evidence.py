"""How strongly measurements speak for one pair's interaction, and how large it is."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chndtr, chndtrinc, fdtrc, ndtri

from ..data.checks import Array
from .design import Design
from .ordinal import RIDGE, Measurements
from .raters import Covariance, Raters

# The shares of the error rate spent on a product, on a smooth surface, and on any pattern of cells.
SHAPE_SHARES = {1: 0.7, 2: 0.15, 99: 0.15}
# Personal weights are let vary this much more than they seem to. Raters who differ are then compared only with
# themselves, even if their weights go with their habits, and raters who do not differ cost no power.
LATITUDE = 100.0
LATITUDE_ROWS = 5  # with fewer rows, a rater compared only with themself would say nothing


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
        kept, degrees = np.empty((len(share), 0)), []
        terms = [(max(i, j) if i and j else 0, i, j) for i in range(rows) for j in range(columns)]
        for degree, i, j in sorted(terms):
            shape = np.outer(a[:, i], b[:, j]).ravel()
            shape -= kept @ (kept.T @ (share * shape))
            if (norm := np.sqrt(share @ shape**2)) > 1e-6:
                kept, degrees = np.column_stack([kept, shape / norm]), [*degrees, degree]
        pure, sizes = np.array(degrees) > 0, dict[int, float]()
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
    bends: int  # this many last columns are always allowed for

    def estimate(self, size: int) -> tuple[Array, Array]:
        """The weights of the first `size` candidates, and their covariance."""
        both = np.r_[:size, len(self.score) - self.bends : len(self.score)]
        block = np.ix_(both, both)
        inverse = np.linalg.pinv(self.information[block], hermitian=True, rtol=1e-9)[:size]
        model, robust = (inverse @ middle[block] @ inverse.T for middle in (self.covariance, self.robust))
        excess = np.trace(np.linalg.pinv(model, hermitian=True) @ robust) / size
        return inverse @ self.score[both], model * max(1, excess)

    def p_value(self, size: int) -> float:
        weights, covariance = self.estimate(size)
        statistic = weights @ np.linalg.pinv(covariance, hermitian=True) @ weights / size
        return float(fdtrc(size, max(self.freedom - size - self.bends, 1), max(statistic, 0)))


class Residuals:
    """Measurements less the shared columns, the first `additive` of which hold no pair, and each rater's weights."""

    def __init__(self, raters: Raters, fit: Measurements, shared: Array, personal: Array, additive: int) -> None:
        self.fit, self.weight = fit, np.sqrt(raters.counts * fit.precision)[:, None]
        rows = np.bincount(raters.rater, raters.counts)[raters.rater, None]
        self.latitude = np.where(rows >= LATITUDE_ROWS, LATITUDE, 1.0)
        self.covariance = Covariance(raters, personal * self.weight * np.sqrt(self.latitude))
        self.shared = shared * self.weight
        self.solved = self.covariance.solve(self.shared)
        self.inverse = np.linalg.inv(self.shared.T @ self.solved + RIDGE * np.eye(shared.shape[1]))
        self.freedom = raters.counts.sum() - shared.shape[1]
        moment = self.solved.T @ (self.weight[:, 0] * fit.value)
        self.bends = _bends(shared[:, :additive] @ (self.inverse[:additive] @ moment), raters.counts)
        for _ in range(2):  # a bend distorts the score that it is a function of, so the two are refitted in turn
            scores = self.scores(self.bends)
            bent = self.bends @ np.linalg.solve(scores.information + np.eye(len(scores.score)), scores.score)
            rest = moment - self.solved.T @ (self.weight[:, 0] * bent)
            self.bends = _bends(shared[:, :additive] @ (self.inverse[:additive] @ rest), raters.counts)

    def scores(self, candidates: Array, without: slice = slice(0), bent: bool = False) -> Scores:
        """Scores for `candidates`, with the shared columns `without` left out, and if `bent` a bent scale allowed for."""
        inverse = self.inverse
        inverse = inverse - inverse[:, without] @ np.linalg.solve(inverse[without, without], inverse[without])
        bends = self.bends if bent else candidates[:, :0]
        weighted = np.hstack([candidates, bends]) * self.weight
        unexplained = weighted - self.shared @ (inverse @ (self.solved.T @ weighted))
        left = self.covariance.solve(unexplained)
        information, noise = weighted.T @ left, left.T @ left
        among_raters = left.T @ ((unexplained - left) / self.latitude)
        robust = (left.T * self.fit.misfit) @ left
        score = left.T @ (self.weight[:, 0] * self.fit.value)
        return Scores(score, information, noise + among_raters, robust + among_raters, self.freedom, bends.shape[1])


def _bends(score: Array, counts: Array) -> Array:
    """Curves and kinks of the additive score. They soak up a ceiling that the thresholds miss: it moves all pairs alike."""
    score = score - np.average(score, weights=counts)
    score /= np.sqrt(np.average(score**2, weights=counts)) + 1e-9
    bends = np.column_stack([score**2, *(np.abs(score - knot) for knot in (-1, 0, 1))])
    return bends - score[:, None] * ((counts * score) @ bends / counts.sum())


def size_interval(weights: Array, covariance: Array, metric: Array, tail: float) -> tuple[float, float, float]:
    """√(wᵀMw) less the part that noise adds, and bounds that each miss with chance `tail`.

    wᵀMw is matched to a scaled noncentral χ² in mean and variance, and the bounds invert that distribution.
    """
    noise = metric @ covariance
    observed, bias, wobble = weights @ metric @ weights, np.trace(noise), np.trace(noise @ noise)
    if not wobble > 0:
        return 0.0, 0.0, 0.0
    signal = max(observed - bias, 0)
    along = weights @ noise @ metric @ weights / observed if observed else 0
    unit = (wobble + 2 * signal * along) / (bias + 2 * signal)
    x, freedom = observed / unit, bias / unit
    if x > 1e4:
        low, high = (np.sqrt(signal) + sign * ndtri(tail) * np.sqrt(unit) for sign in (1, -1))
        return np.sqrt(signal), low, high
    low, high = (chndtrinc(x, freedom, p) * unit if chndtr(x, freedom, 0) > p else 0 for p in (1 - tail, tail))
    return np.sqrt(signal), np.sqrt(low), np.sqrt(max(high, unit))
