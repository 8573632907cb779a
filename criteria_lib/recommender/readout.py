"""From a score to a level, minding which levels this user tends to give."""

import numpy as np
from scipy.special import softmax

from ..arrays import Array

HABIT_RATINGS = 8  # a user's habits are pulled toward everyone's as if by this many ratings
START = np.array([1.0, 0, 0, 1, 0, 0])  # a normal curve around the score, times the user's habits
NEWTON_STEPS = 6


class Readout:
    """A multinomial logit over the levels. It predicts the level with the least expected steps off plus misses."""

    def __init__(self, values: Array, levels: Array) -> None:
        counts = np.bincount(levels, minlength=len(values)) + 0.01
        self.values, self.everyone, self.weights = values, counts / counts.sum(), START
        self.unit = max(float(self.everyone @ (values - self.everyone @ values) ** 2), 1e-9)

    def fit(self, scores: list[Array], levels: list[Array]) -> "Readout":
        """One array a user: the scores that their ratings got when left out, and the levels given."""
        given = [np.eye(len(self.values))[level] for level in levels]
        others = np.concatenate([own.sum(axis=0) - own for own in given])
        features, truth = self._features(np.concatenate(scores), others), np.concatenate(given)
        flat = features.reshape(-1, len(START))
        for _ in range(NEWTON_STEPS):
            chances = softmax(features @ self.weights, axis=1)
            means = np.einsum("nl,nlk->nk", chances, features)
            curvature = (flat.T * chances.ravel()) @ flat - means.T @ means + np.eye(len(START))
            step = np.linalg.solve(curvature, (truth - chances).ravel() @ flat - (self.weights - START))
            self.weights = self.weights + step / max(1, 2 * np.abs(step).max())
        return self

    def levels(self, scores: Array, counts: Array) -> Array:
        """`counts` has, for each score or once for all, how often its user has given each level."""
        chances = softmax(self._features(scores, counts) @ self.weights, axis=1)
        ranks = np.arange(len(self.values))
        return (chances @ np.abs(ranks[:, None] - ranks) - chances).argmin(axis=1)

    def _features(self, scores: Array, counts: Array) -> Array:
        habits = (counts + HABIT_RATINGS * self.everyone) / (counts.sum(axis=1, keepdims=True) + HABIT_RATINGS)
        from_usual = self.values - (habits @ self.values)[:, None]
        variance = (habits * from_usual**2).sum(axis=1, keepdims=True) + 0.05 * self.unit
        from_score = self.values - scores[:, None]
        columns = [
            -(from_score**2) / variance / 2,
            -(from_score**2) / self.unit / 2,
            from_usual**2 / variance / 2,
            np.log(habits),
            np.log(self.everyone),
            from_score / np.sqrt(self.unit),
        ]
        return np.stack(np.broadcast_arrays(*columns), axis=-1)
