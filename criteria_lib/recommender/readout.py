"""From a score to a level, minding which levels this user tends to give."""

import numpy as np
from scipy.special import softmax
from sklearn.utils import gen_batches

from ..arrays import Array

PRIOR_RATINGS = 8  # a user's shares of the levels are shrunk toward everyone's as if by this many ratings
UNUSED_LEVEL = 0.01  # the count given to a level that nobody used, so that its logarithm is finite
VARIANCE_FLOOR = 0.05  # of everyone's variance, for a user who always gives one level
CHANCES_AT_ONCE = 100_000  # bounds the memory of the features
GRID = np.linspace(-0.5, 1.5, 161)  # of scores, where the scale runs from 0 to 1
NEWTON_STEPS = 40
SETTLED = 1e-3
LONGEST_STEP = 0.5  # in any one weight; Newton's method can overshoot far from the optimum
# The weights start from, and are shrunk toward, a normal curve around the score times the user's shares of the levels.
PRIOR = {
    "near the score, in the user's spread": 1.0,
    "near the score, in everyone's spread": 0.0,
    "far from the user's mean": 0.0,
    "the user's share of it": 1.0,
    "everyone's share of it": 0.0,
    "above the score": 0.0,
}


class Readout:
    """A multinomial logit: P(level) ∝ exp(weights · features(level, score, the user's shares of the levels)).

    `values` (levels,) has each level as a number, and `levels` (ratings,) the levels of all training ratings.
    """

    def __init__(self, values: Array, levels: Array) -> None:
        counts = np.bincount(levels, minlength=len(values)) + UNUSED_LEVEL
        self.values = values
        self.everyone = counts / counts.sum()
        mean = self.everyone @ values
        self.variance = float(self.everyone @ (values - mean) ** 2) or 1.0
        self.weights = np.array(list(PRIOR.values()))

    def fit(self, scores: list[Array], levels: list[Array]) -> Readout:
        """Maximise log likelihood − ‖weights − prior‖² / 2, by Newton's method.

        Each list has one array for each user: the scores that their ratings got when left out, and the levels given.
        """
        one_hot = [np.eye(len(self.values))[given] for given in levels]
        other_ratings = np.concatenate([own.sum(axis=0) - own for own in one_hot])
        truth = np.concatenate(one_hot)
        features = self._features(np.concatenate(scores), other_ratings)
        flat = features.reshape(-1, len(PRIOR))
        prior = np.array(list(PRIOR.values()))
        for _ in range(NEWTON_STEPS):
            chances = softmax(features @ self.weights, axis=1)
            expected = np.einsum("nl,nlk->nk", chances, features)
            gradient = (truth - chances).ravel() @ flat - (self.weights - prior)
            hessian = (flat.T * chances.ravel()) @ flat - expected.T @ expected + np.eye(len(PRIOR))
            step = np.linalg.solve(hessian, gradient)
            self.weights = self.weights + step / max(1, np.abs(step).max() / LONGEST_STEP)
            if np.abs(step).max() < SETTLED:
                break
        return self

    def chances(self, scores: Array, counts: Array) -> Array:
        """P(level), (scores, levels). `counts` (scores, levels) is how often each score's user has given each level."""
        return softmax(self._features(scores, counts) @ self.weights, axis=1)

    def chance_of(self, levels: Array, scores: Array, counts: Array) -> tuple[Array, Array]:
        """For one user with these `counts`: the chance of any of the marked `levels`, and its slope by the score.

        Both are smooth in the score, so they are worked out on a grid, and read off for the many `scores`.
        """
        grid = self.values[0] + (np.ptp(self.values) or 1) * GRID
        chance = self.chances(grid, np.broadcast_to(counts, (len(grid), len(counts)))) @ levels
        return np.interp(scores, grid, chance), np.interp(scores, grid, np.gradient(chance, grid))

    def levels(self, scores: Array, counts: Array) -> Array:
        """The level k that minimises E|level − k| + P(level ≠ k): the two errors that the paper measures, added."""
        counts = np.broadcast_to(counts, (len(scores), len(self.values)))
        ranks = np.arange(len(self.values))
        loss = np.abs(ranks[:, None] - ranks) + (ranks[:, None] != ranks)
        levels = np.empty(len(scores), dtype=int)
        for rows in gen_batches(max(len(scores), 1), CHANCES_AT_ONCE // len(ranks)):
            levels[rows] = (self.chances(scores[rows], counts[rows]) @ loss).argmin(axis=1)
        return levels

    def _features(self, scores: Array, counts: Array) -> Array:
        """(scores, levels, features)."""
        level_shares = (counts + PRIOR_RATINGS * self.everyone) / (counts.sum(axis=1, keepdims=True) + PRIOR_RATINGS)
        from_mean = self.values - (level_shares @ self.values)[:, None]
        own_variance = (level_shares * from_mean**2).sum(axis=1, keepdims=True) + VARIANCE_FLOOR * self.variance
        from_score = self.values - scores[:, None]
        columns = {
            "near the score, in the user's spread": -(from_score**2) / own_variance / 2,
            "near the score, in everyone's spread": -(from_score**2) / self.variance / 2,
            "far from the user's mean": from_mean**2 / own_variance / 2,
            "the user's share of it": np.log(level_shares),
            "everyone's share of it": np.log(self.everyone),
            "above the score": from_score / np.sqrt(self.variance),
        }
        features = np.empty((*from_score.shape, len(PRIOR)))
        for place, name in enumerate(PRIOR):
            features[:, :, place] = columns[name]
        return features
