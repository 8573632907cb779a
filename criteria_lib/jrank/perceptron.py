"""The state of the ordinal perceptron, and its predictions."""

import numpy as np
from scipy import sparse

from ..arrays import Array
from ..checks import require_count
from ..ratings.ids import NEW
from .levels import cut
lazy from .learning_loop import take_steps


def epoch_order(examples: int, epochs: int, rng: np.random.Generator | None) -> Array:
    """The examples of every epoch in turn, shuffled anew each time unless `rng` is None."""
    require_count("epochs", epochs)
    if rng is None:
        return np.tile(np.arange(examples), epochs)
    return np.concatenate([rng.permutation(examples) for _ in range(epochs)])


class Perceptron:
    """Equation 6, F(u, x) = Σ α(u′, x′) K_users(u, u′) K_items(x, x′), cut at thresholds. O(users + items) a step.

    The kernels are (users, users) and (items, items). Given only the user kernel's diagonal, (users,), it is PRank:
    users learn apart, each with their own thresholds.
    """

    def __init__(self, user_kernel: Array, item_kernel: Array, levels: int) -> None:
        self.user_kernel = np.ascontiguousarray(user_kernel)
        self.item_kernel = np.ascontiguousarray(item_kernel)
        self.apart = user_kernel.ndim == 1
        self.shape = len(user_kernel), len(item_kernel)
        # Equation 6 treats both sides alike, and the loop is fastest with the smaller one first.
        self.swapped = not self.apart and len(user_kernel) > len(item_kernel)
        self.steps = 0
        self.spread = np.zeros(self.shape[::-1] if self.swapped else self.shape)  # see `learning_loop`
        self.thresholds = np.zeros((len(user_kernel) if self.apart else 1, levels - 1))
        self.threshold_lags = np.zeros_like(self.thresholds)
        # α is the sum of these changes. Each call of `learn` adds one array to each list.
        self.pairs = [np.zeros((0, 2), dtype=int)]
        self.changes = [np.zeros(0)]
        self.lags = [np.zeros(0)]

    def learn(self, examples: Array, order: Array, margin: float | None = 1.0) -> Perceptron:
        """Take a step for each of `examples[order]`: a user, an item and a level. `margin=None` is Algorithm 1."""
        if margin is not None and not 0 < margin < np.inf:
            raise ValueError(f"margin must be above 0, or None to learn from mistakes only, not {margin!r}.")
        examples = np.ascontiguousarray(examples, dtype=np.int64)
        users = self.user_kernel.reshape(len(self.user_kernel), -1)
        changes, lags = take_steps(
            examples.take([1, 0, 2], axis=1) if self.swapped else examples,
            order,
            self.item_kernel if self.swapped else users,
            users if self.swapped else self.item_kernel,
            None if margin is None else float(margin),
            self.apart,
            self.steps,
            self.spread,
            self.thresholds,
            self.threshold_lags,
        )
        self.pairs.append(examples[:, :2])
        self.changes.append(changes)
        self.lags.append(lags)
        self.steps += len(order)
        return self

    def resume(self, earlier: Perceptron, users: Array, items: Array) -> None:
        """Go on from a learner whose users and items are at these positions here."""
        user, item = np.vstack(earlier.pairs).T
        self.pairs = [np.column_stack([users[user], items[item]])]
        self.changes = [np.concatenate(earlier.changes)]
        self.lags = [np.concatenate(earlier.lags)]
        self.steps = earlier.steps
        owners = users if self.apart else [0]
        self.thresholds[owners] = earlier.thresholds
        self.threshold_lags[owners] = earlier.threshold_lags
        alpha, _ = self.weights()
        if self.apart:
            self.spread[:] = alpha @ self.item_kernel
        else:
            self.spread[:] = self.item_kernel @ alpha.T if self.swapped else self.user_kernel @ alpha

    def weights(self, average: bool = False) -> tuple[sparse.csr_array, Array]:
        """α (users, items) and the thresholds: as they stand, or their means over all T steps.

        A change at step t holds for T − t steps, so the mean is Σ change − Σ change × t / T.
        """
        changes = np.concatenate(self.changes)
        thresholds = self.thresholds.copy()
        if average and self.steps:
            changes -= np.concatenate(self.lags) / self.steps
            thresholds -= self.threshold_lags / self.steps
        alpha = sparse.csr_array((changes, np.vstack(self.pairs).T), self.shape)
        alpha.eliminate_zeros()
        return alpha, thresholds

    def predict(self, user: Array, item: Array, cross_kernel: Array, average: bool = False) -> tuple[Array, Array]:
        """Scores and levels, both (pairs,). A `NEW` user or item is like nothing, so its score is 0.

        `cross_kernel` is (learned items, items asked about), and `item` counts along its columns.
        """
        alpha, thresholds = self.weights(average)
        wanted, place = np.unique(item, return_inverse=True)
        # Copying columns out pays only if it spares most of the product.
        few = len(wanted) < cross_kernel.shape[1] / 2
        spread = alpha @ (cross_kernel[:, wanted] if few else cross_kernel)
        column = place if few else item
        if self.apart:
            scores = self.user_kernel[user] * spread[user, column]
            thresholds = _own_thresholds(user, alpha, thresholds)
        else:
            askers, row = np.unique(user, return_inverse=True)
            scores = (self.user_kernel[askers] @ spread)[row, column]
        scores[(user == NEW) | (item == NEW)] = 0
        return scores, cut(scores, thresholds)


def _own_thresholds(user: Array, alpha: sparse.csr_array, thresholds: Array) -> Array:
    """(pairs, levels − 1). Thresholds that never moved always give the top level, so those get the others' mean."""
    has_alphas = np.diff(alpha.indptr) > 0
    taught = thresholds.any(axis=1) | has_alphas
    others_mean = thresholds.sum(axis=0) / max(taught.sum(), 1)
    uses_own = taught[user] & (user != NEW)
    return np.where(uses_own[:, None], thresholds[user], others_mean)
