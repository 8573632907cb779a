"""The truncated SVD of a sparse table, which stands in for the whole of it."""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from ..arrays import Array
from ..ratings.ids import NEW

POWER_STEPS = 6  # the weaker directions are close in strength, and fewer steps leave them mixed
FEWEST = 50
MOST = 100
RATINGS_A_DIRECTION = 8000
NO_STRENGTH = 1e-4  # of the strongest direction; below this is rounding in single precision


class ItemEmbedding:
    """A vector for each item, from a `table` (users, items) ≈ USVᵀ:

        vector(x) = Σᵥ table(v, x) U(v)

    `users` is U, `singular_values` is S, and `vectors` (items + 1, directions) has a last row for a new item.
    More ratings can tell more directions from noise, so more are kept. The strongest `skip` are left out.
    """

    def __init__(self, table: sparse.csr_array, skip: int = 0) -> None:
        self.table = table.astype(np.float32)
        most = np.clip(table.nnz // RATINGS_A_DIRECTION, FEWEST, MOST)
        users, singular_values = truncated_svd(self.table, most + skip)
        self.users = users[:, skip:]
        self.singular_values = singular_values[skip:]
        self.vectors = with_a_new_member(self.table.T @ self.users)

    def own_part(self, users: Array, rows: Array) -> Array:
        """What each of `users` put into the vectors of their items: (users, ratings, directions).

        `rows` (users, ratings) numbers those entries of the table, row by row, with `NEW` where it has none.
        """
        entries = np.where(rows == NEW, 0, self.table.data[rows])
        return entries[..., None] * self.users[users, None]


def truncated_svd(table: sparse.sparray, most: int) -> tuple[Array, Array]:
    """U (rows, directions) and S (directions,) in table ≈ USVᵀ, the strongest first."""
    rows, singular_values, _ = randomized_svd(table, min(most, *table.shape), n_iter=POWER_STEPS, random_state=0)
    real = singular_values > NO_STRENGTH * singular_values[0]
    return rows[:, real], singular_values[real]


def with_a_new_member(features: Array) -> Array:
    """One more row, of zeros, which serves an id that is not known."""
    return np.vstack([features, np.zeros(features.shape[1], features.dtype)])
