"""The ordinal perceptron on a joint kernel that is never built."""

import numpy as np
from scipy import sparse

from ..arrays import Array
from ..checks import require_count

TIE = 1e-9  # a score this near a threshold or a margin is on it, so that rounding never decides a step


def epoch_order(examples: int, epochs: int, rng: np.random.Generator | None) -> Array:
    """The examples of every epoch in turn, shuffled anew each time unless `rng` is None."""
    require_count("epochs", epochs)
    return np.concatenate([np.arange(examples) if rng is None else rng.permutation(examples) for _ in range(epochs)])


class Perceptron:
    """Equation 6, F(u, x) = Σ α(u′, x′) K_users(u, u′) K_items(x, x′), cut at thresholds. O(users + items) a step.

    With `apart` it is PRank: each user has their own thresholds, and only the user kernel's diagonal counts.
    """

    def __init__(self, user_kernel: Array, item_kernel: Array, levels: int, apart: bool = False) -> None:
        self.user_kernel, self.item_kernel = np.ascontiguousarray(user_kernel), np.ascontiguousarray(item_kernel)
        self.apart, self.steps = apart, 0
        self.spread = np.zeros((len(user_kernel), len(item_kernel)))
        self.pairs, self.changes = [np.zeros((0, 2), dtype=int)], [np.zeros((0, 2))]  # one entry for each `learn`
        self.thresholds, self.threshold_lag = np.zeros((2, len(user_kernel) if apart else 1, levels - 1))

    def learn(self, examples: Array, order: Array, margin: float | None = 1.0) -> "Perceptron":
        """`examples` has rows of user, item and level, counted from 0. `margin=None` is Algorithm 1 as printed."""
        from .learning_loop import take_steps

        if margin is not None and not 0 < margin < np.inf:
            raise ValueError(f"margin must be above 0, or None to learn from mistakes only, not {margin!r}.")
        state = self.steps, self.spread, self.thresholds, self.threshold_lag
        rule = -1.0 if margin is None else float(margin)
        examples = np.ascontiguousarray(examples, dtype=np.int64)
        self.changes.append(take_steps(examples, order, self.user_kernel, self.item_kernel, rule, TIE, *state))
        self.pairs.append(examples[:, :2])
        self.steps += len(order)
        return self

    def resume(self, earlier: "Perceptron", users: Array, items: Array) -> None:
        """Go on from a learner whose users and items are at these positions here."""
        pairs, rows = np.vstack(earlier.pairs), users if self.apart else 0
        self.pairs = [np.column_stack([users[pairs[:, 0]], items[pairs[:, 1]]])]
        self.changes, self.steps = [np.vstack(earlier.changes)], earlier.steps
        self.thresholds[rows], self.threshold_lag[rows] = earlier.thresholds, earlier.threshold_lag
        self.spread = self.weights()[0] @ self.item_kernel

    def weights(self, average: bool = False) -> tuple[sparse.csr_array, Array]:
        """Alpha, users by items, and the thresholds: as they stand, or their means over all steps."""
        (changes, lags), back = np.vstack(self.changes).T, average / max(self.steps, 1)
        alpha = sparse.csr_array((changes - back * lags, np.vstack(self.pairs).T), self.spread.shape)
        alpha.eliminate_zeros()
        return alpha, self.thresholds - back * self.threshold_lag

    def predict(self, user: Array, item: Array, cross_kernel: Array, average: bool = False) -> tuple[Array, Array]:
        """Scores and levels. `cross_kernel` has the learned items as rows, and `item` counts along its columns.

        The user −1 is a stranger, whose score is 0.
        """
        alpha, thresholds = self.weights(average)
        spread = alpha @ cross_kernel
        if not self.apart:
            wanted, place = np.unique(user, return_inverse=True)
            scores = (self.user_kernel[wanted] @ spread)[place, item] * (user >= 0)
            return scores, cut(scores, thresholds)
        # Thresholds that never moved would put every score at the top level, so such users get the others' mean.
        taught = thresholds.any(axis=1) | (np.diff(alpha.indptr) > 0)
        own = np.where(
            (taught[user] & (user >= 0))[:, None], thresholds[user], thresholds.sum(0) / max(taught.sum(), 1)
        )
        scores = self.user_kernel[user, user] * spread[user, item] * (user >= 0)
        return scores, cut(scores, own)


def cut(scores: Array, thresholds: Array) -> Array:
    """Equation 1: the first level whose threshold lies above the score."""
    return np.cumprod(scores[:, None] - thresholds >= -TIE, axis=1).sum(axis=1)
