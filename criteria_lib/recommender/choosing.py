"""Which items a user is likely to choose at all, whatever they then think: EASE (Steck 2019), with a floor.

    chance(u, x) = max(Σⱼ B(j, x), 0) + floor × popularity(x), over the items j that u chose

B is the ridge regression of who chose each item on who chose the others.
"""

import numpy as np
from scipy import sparse
from scipy.linalg import inv

from ..arrays import Array
from ..jrank.measures import list_measures
from ..jrank.rating_matrix import dot_products
from ..jrank.rating_table import indices_among
from ..ratings.ids import NEW

MOST_ITEMS = 10_000  # B takes 400 MB for these, the most chosen. Any others get the floor alone.
TUNING_ITEMS = 1000  # nearly every list is made of the most chosen items, so those settle the penalty
TUNING_USERS = 1000
HIDDEN = 0.2  # of those users' choices
PENALTIES = 10_000 / 2.0 ** np.arange(11)  # of equally good settings the first is taken, so the safest come first
FLOORS = (0.3, 0.03, 0.003)


def ease(gram: Array, penalty: float) -> Array:
    """B that minimises ‖X − XB‖² + λ‖B‖² with a diagonal of 0, for `gram` = XᵀX, which it overwrites.

    With P = (XᵀX + λI)⁻¹,    B(j, x) = −P(j, x) / P(x, x)
    """
    np.fill_diagonal(gram, gram.diagonal() + penalty)
    weights = inv(gram.T, overwrite_a=True, check_finite=False, assume_a="pos").T
    weights /= -weights.diagonal()
    np.fill_diagonal(weights, 0)
    return weights


class Choosing:
    """Fitted to `chosen` (users, items), which has a 1 where a user chose an item.

    `weights` is B, among the `items` that were chosen most.
    """

    def __init__(self, chosen: sparse.csr_array, seed: int) -> None:
        counts = np.bincount(chosen.indices, minlength=chosen.shape[1])
        most_chosen = np.argsort(-counts, kind="stable")
        self.popularity = _popularity(chosen)
        self.penalty, self.floor = _tuned(chosen[:, most_chosen[:TUNING_ITEMS]], np.random.default_rng(seed))
        self.items = np.sort(most_chosen[:MOST_ITEMS])
        self.weights = ease(dot_products(chosen[:, self.items].T.tocsr()), self.penalty)
        self._place = indices_among(self.items, len(counts))

    def chances(self, own: Array) -> Array:
        """(items,), for a user who chose the items `own`."""
        places = self._place[own]
        chances = self.floor * self.popularity
        chances[self.items] += self.weights[places[places != NEW]].sum(axis=0).clip(0)
        return chances

    def contributions(self, own: Array, items: Array) -> Array:
        """(items, own): what each of a user's choices adds to the chance of each of `items`."""
        rows, columns = np.ix_(self._place[own], self._place[items])
        parts = np.where((rows == NEW) | (columns == NEW), 0, self.weights[rows, columns])
        return (parts * (parts.sum(axis=0) > 0)).T


def _popularity(chosen: sparse.csr_array) -> Array:
    """The share of the users who chose each item, by Laplace's rule, so that it is never 0."""
    return (chosen.sum(axis=0, dtype=float) + 1) / (chosen.shape[0] + 2)


def _tuned(chosen: sparse.csr_array, rng: np.random.Generator) -> tuple[float, float]:
    """The penalty and the floor whose lists best find some hidden choices again."""
    users = rng.permutation(np.flatnonzero(np.diff(chosen.indptr)))
    whole = chosen[users[:TUNING_USERS]].toarray()
    hidden = (whole > 0) & (rng.random(whole.shape) < HIDDEN)
    known = whole * ~hidden
    visible = sparse.vstack([sparse.csr_array(known), chosen[users[TUNING_USERS:]]], format="csr")
    gram = dot_products(visible.T.tocsr())
    popularity = _popularity(visible).astype(np.float32)
    ndcg = {}
    for penalty in PENALTIES:
        scores = (known @ ease(gram.copy(), penalty)).clip(0)
        scores[known > 0] = -np.inf
        for floor in FLOORS:
            ndcg[float(penalty), floor] = list_measures(scores + floor * popularity, hidden)["ndcg"].sum()
    return max(ndcg, key=ndcg.__getitem__)
