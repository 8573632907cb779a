"""Plausible answers for the questions that were skipped: multiple imputation by chained equations (van Buuren 2007).

Each criterion in turn is drawn from what the rest of its row says, as learned from those who answered it:

    P(level l) ∝ share of l × t(left over − effect of l) × exp(shapes(l)ᵀ B z + λᵀ agreement(l))

"Left over" is what the other criteria leave of the overall rating, and t is Student's density. z holds 1, what is left
over, the overall rating, and the level that the other criteria predict. The agreement of l with the row's other answers
lets a lazy row stay lazy.
"""

import numpy as np
from numpy.polynomial.legendre import legvander

from ...arrays import Array

WARM_UP = 10  # sweeps before the first draw
DRAWS = 12, 40  # the fewest and the most, one a sweep
DRAWN_RATINGS = 600_000  # draws × the table's ratings, within those limits
MOST_BANDS = 11
MOST_SHAPES = 6
# The Hessian only sets the pace of the fit, so it is taken on a sample, and only in the warm-up.
HESSIAN_ROWS = 2000
PRODUCT_ROWS = 50_000
RIDGE = 0.3
BORROWED_ROWS = 20  # a segment's slopes, and a level's effect, are shrunk as if by so many rows
LEAST_NOISE = 0.1  # of the overall rating's variance
MANY_RATERS = 20
TAILS = 9  # heavier than normal, so that an odd overall rating does not force an extreme answer


def rows_of_each(group: Array) -> list[Array]:
    """For groups that are numbered from 0."""
    return np.split(group.argsort(kind="stable"), np.bincount(group).cumsum()[:-1])


def answer_rates(answered: Array, level: Array, weights: Array) -> Array:
    """For each row, the share who answered among those at its `level` of the overall rating."""
    usual = np.average(answered, weights=weights)
    return ((np.bincount(level, weights * answered) + 2 * usual) / (np.bincount(level, weights) + 2))[level]


def draw_gaps(x: Array, y: Array, weights: Array, rater: Array, segment: Array, rng: np.random.Generator) -> Array:
    """For each NaN of `x` (rows, criteria), in order, the row whose answer stands in for it: (draws, gaps).

    The ratings `x` and `y` are on 0 to 1. Raters and segments are numbered from 0.
    """
    chain = _Chain(x.T.copy(), y, weights, segment, rng)
    unit = rater if rater.max() >= MANY_RATERS else np.arange(len(y))
    donors = np.zeros(x.shape, dtype=np.int32)
    kept = []
    for sweep in range(WARM_UP + np.clip(DRAWN_RATINGS // x.size, *DRAWS)):
        # Random weights (the Bayesian bootstrap) carry the doubt about the model into the draws.
        chain.sweep(weights * rng.exponential(size=unit.max() + 1)[unit], donors)
        if sweep >= WARM_UP:
            kept.append(donors[np.isnan(x)])
    return np.array(kept)


class _Question:
    """One criterion, and the multinomial logit of its answers. Arrays run (levels, rows)."""

    def __init__(self, answers: Array, overall_level: Array, weights: Array) -> None:
        answered = ~np.isnan(answers)
        self.gaps = np.flatnonzero(~answered)
        self.given = np.flatnonzero(answered)
        many = len(np.unique(answers[answered])) > MOST_BANDS
        bands = np.round(answers[answered] * (MOST_BANDS - 1)) if many else answers[answered]
        _, band, self.sizes = np.unique(bands, return_inverse=True, return_counts=True)
        self.band = np.zeros(len(answers), dtype=int)
        self.band[answered] = band
        self.by_band = self.given[band.argsort(kind="stable")]
        self.values = np.bincount(band, answers[answered]) / self.sizes
        self.log_shares = np.log(self.sizes / self.sizes.max())
        # Those who answered stand in for all with their overall rating.
        self.stands_for = answered / answer_rates(answered, overall_level, weights) * answered.mean()
        self.weights = (weights * self.stands_for).astype(np.float32)
        degrees = np.arange(1, min(len(self.sizes), MOST_SHAPES + 1))
        polynomials = np.linalg.qr(legvander(np.linspace(-1, 1, len(self.sizes)), len(degrees)))[0]
        self.shapes = (polynomials[:, 1:] * np.sqrt(len(self.sizes)) / degrees).astype(np.float32)
        self.coefficients = np.zeros(4 * len(degrees) + 3, dtype=np.float32)
        self.steps = 0

    def chances(self, offset: Array, z: Array, agreement: Array) -> Array:
        logits = self.shapes @ self.coefficients[:-3].reshape(-1, 4) @ z + offset
        logits += np.tensordot(self.coefficients[-3:], agreement, 1)
        chances = np.exp(logits - logits.max(axis=0))
        return chances / chances.sum(axis=0)

    def learn(self, offset: Array, z: Array, agreement: Array, weights: Array, rng: np.random.Generator) -> None:
        """One Newton step on the rows that answered."""
        weights = (weights * self.stands_for).astype(np.float32)
        chances = self.chances(offset, z, agreement)
        misses = ((self.band == np.arange(len(self.sizes))[:, None]) - chances) * weights
        gradient = np.r_[(self.shapes.T @ misses @ z.T).ravel(), agreement.reshape(3, -1) @ misses.ravel()]

        self.steps += 1
        if self.steps <= WARM_UP:
            self.inverse_hessian = np.linalg.inv(self._hessian(chances, z, agreement, rng))
        step = self.inverse_hessian @ (gradient - RIDGE * self.coefficients)
        self.coefficients += step / max(1, np.abs(step).max())

    def _hessian(self, chances: Array, z: Array, agreement: Array, rng: np.random.Generator) -> Array:
        some = self.given if len(self.given) <= HESSIAN_ROWS else rng.choice(self.given, HESSIAN_ROWS)
        products = self.shapes.T[:, None, :, None] * z[None, :, None, some]
        features = np.concatenate([products.reshape(-1, len(self.sizes), len(some)), agreement[:, :, some]])
        features -= (features * chances[:, some]).sum(axis=1, keepdims=True)
        features = (features * np.sqrt(chances[:, some] * self.weights[some])).reshape(len(features), -1)
        return (features @ features.T + RIDGE * np.eye(len(features))) * len(self.given) / len(some)

    def draw(self, chances: Array, rng: np.random.Generator) -> Array:
        """A level for each gap, and a row that gave it."""
        band = (chances.cumsum(axis=0)[:-1] < rng.random(len(self.gaps))).sum(axis=0)
        self.band[self.gaps] = band
        return self.by_band[(self.sizes.cumsum() - self.sizes)[band] + rng.integers(self.sizes[band])]


class _Chain:
    """The filled table `x` (criteria, rows), and a rough model of the overall rating: lines, bends and products."""

    def __init__(self, x: Array, y: Array, weights: Array, segment: Array, rng: np.random.Generator) -> None:
        self.x = x
        self.y = y
        self.rng = rng
        self.segment = segment
        self.members = rows_of_each(segment)
        level = np.round(y * (MOST_BANDS - 1)).astype(int)
        self.questions = [_Question(answers, level, weights) for answers in x]
        usual = (np.nansum(x, axis=0) + y) / ((~np.isnan(x)).sum(axis=0) + 1)
        for answers, question in zip(x, self.questions, strict=True):
            question.band[question.gaps] = np.abs(usual[question.gaps] - question.values[:, None]).argmin(axis=0)
            answers[question.gaps] = question.values[question.band[question.gaps]]
        self.bends = [np.zeros(len(question.values)) for question in self.questions]
        self.places = _places(x)
        self.overall_place = _places(y)

    def sweep(self, weights: Array, donors: Array) -> None:
        """Draw every gap again, and note in `donors` whose answer it got."""
        bent = sum(bend[question.band] for bend, question in zip(self.bends, self.questions, strict=True))
        centre = self.x.mean(axis=1)
        centred = self.x - centre[:, None]
        products = self._products(centred, self.y - bent, weights)
        paired = np.einsum("ij,ij->j", centred, products @ centred) / 2
        means, precision, slopes, residual = self._lines(self.y - bent - paired, weights)
        noise = max(np.average(residual**2, weights=weights), LEAST_NOISE * self.y.var(), 1e-6)
        for j, question in enumerate(self.questions):
            mean = means[j, self.segment]
            by_others = products[j] @ centred
            slope = slopes[j, self.segment] + by_others
            at_mean = by_others * (mean - centre[j])
            residual += self.bends[j][question.band]
            totals, counts = (np.bincount(question.band, values) for values in (weights * residual, weights))
            self.bends[j] = totals / (counts + BORROWED_ROWS)
            left_over = residual + slope * (self.x[j] - mean) + at_mean
            if len(question.gaps):
                expected = self.x[j] - (precision[j] @ self.x - (precision[j] @ means)[self.segment]) / precision[j, j]
                effects = slope * (question.values[:, None] - mean) + at_mean + self.bends[j][:, None]
                misfit = (TAILS + 2) / 2 * np.log1p((left_over - effects) ** 2 / (TAILS * noise))
                offset = question.log_shares[:, None] - misfit
                z = np.array([np.ones(len(mean)), *map(_standard, (left_over, self.y, expected))], dtype=np.float32)
                donors[question.gaps, j] = self._redraw(j, offset.astype(np.float32), z, weights)
                centred[j] = self.x[j] - centre[j]
            residual = left_over - slope * (self.x[j] - mean) - at_mean - self.bends[j][question.band]

    def _products(self, centred: Array, y: Array, weights: Array) -> Array:
        """(criteria, criteria): the weight of each pair's product. Without them, filling would blur any interaction.

        They are shrunk toward those of the squared sum of all lines, which is what a bent scale gives.
        """
        rows = slice(None, None, 1 + len(y) // PRODUCT_ROWS)
        m = len(centred)
        spread = centred.std(axis=1) + 1e-9
        x = (centred[:, rows] / spread[:, None]).astype(np.float32)
        root = np.sqrt(weights[rows]).astype(np.float32)
        y = (y - (np.bincount(self.segment, y) / np.bincount(self.segment))[self.segment])[rows] * root
        lines = np.linalg.solve((x * root) @ (x * root).T + np.eye(m), (x * root) @ y)
        lines /= (lines @ x).std() + 1e-9
        first, second = np.triu_indices(m, 1)
        columns = np.vstack([x[first] * x[second], (lines @ x) ** 2, x, x**2, np.ones_like(root)], dtype=np.float32)
        columns *= root
        ridge = np.r_[np.full(len(first), BORROWED_ROWS + 5 * len(first)), np.ones(2 * m + 2)]
        fitted = np.linalg.solve(columns @ columns.T + np.diag(ridge), columns @ y.astype(np.float32))
        products = np.zeros((m, m))
        products[first, second] = fitted[: len(first)] + 2 * fitted[len(first)] * lines[first] * lines[second]
        return (products + products.T) / np.outer(spread, spread)

    def _redraw(self, j: int, offset: Array, z: Array, weights: Array) -> Array:
        question = self.questions[j]
        gaps = question.gaps
        others = np.delete(self.places, j, axis=0)
        levels = _places(question.values)[:, None]
        alike = (others[:, None] == levels).sum(axis=0, dtype=np.int8)
        echo = self.overall_place == levels
        agreement = np.array([alike * np.float32(2 / len(self.x)), echo, echo & (alike == len(others))], np.float32)
        question.learn(offset, z, agreement, weights, self.rng)
        donors = question.draw(question.chances(offset[:, gaps], z[:, gaps], agreement[:, :, gaps]), self.rng)
        self.x[j, gaps] = self.x[j, donors]
        self.places[j, gaps] = self.places[j, donors]
        return donors

    def _lines(self, y: Array, weights: Array) -> tuple[Array, Array, Array, Array]:
        """The criteria's means by segment, the inverse of their covariance, slopes by segment, and the residuals."""
        table = np.vstack([self.x, y])
        means = np.array([table[:, rows] @ weights[rows] / weights[rows].sum() for rows in self.members]).T
        table -= means[:, self.segment]
        scatters = np.array([(table[:, rows] * weights[rows]) @ table[:, rows].T for rows in self.members])
        covariance = (scatters.sum(axis=0) + np.eye(len(table)) / 12) / weights.sum()
        blended = scatters + BORROWED_ROWS * covariance
        slopes = np.linalg.solve(blended[:, :-1, :-1], blended[:, :-1, -1:])[:, :, 0].T
        residual = table[-1] - np.einsum("ij,ij->j", slopes[:, self.segment], table[:-1])
        return means[:-1], np.linalg.inv(covariance[:-1, :-1]), slopes, residual


def _places(rescaled: Array) -> Array:
    """Whole numbers that are equal for answers at one place on their scales."""
    return np.round(20 * rescaled).astype(np.int8)


def _standard(values: Array) -> Array:
    return (values - values.mean()) / (values.std() + 1e-9)
