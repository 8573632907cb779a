"""Implicit feedback: who chose to rate what. It says which items and users are alike, before any rating is read."""

import numpy as np
from scipy import sparse

from ..arrays import Array
from ..jrank.rating_table import RatingTable
from .embedding import ItemEmbedding

FEW_CHOICES = 30  # added to each user's count, so that a handful of choices makes a faint profile
RARE_RATERS = 5  # added to each item's count, so that one rater does not make an item stand out
DAMPING = 0.05  # of a vector's mean square; a much shorter one is not stretched to unit length


class ImplicitFeedback(ItemEmbedding):
    """The main directions of the table that has, where user u rated item x,

        1 / ((nᵤ + `FEW_CHOICES`)^½ (nₓ + `RARE_RATERS`)^¼)

    so that heavy raters and popular items count for less. The strongest direction only repeats how active each user
    and how popular each item is, and is left out.
    """

    def __init__(self, table: RatingTable) -> None:
        user_counts = np.bincount(table.user, minlength=len(table.users))
        item_counts = np.bincount(table.item, minlength=len(table.items) + 1)
        user_scale = (user_counts + FEW_CHOICES) ** -0.5
        item_scale = (item_counts + RARE_RATERS) ** -0.25
        chosen = user_scale[table.user] * item_scale[table.item]
        shape = len(table.users), len(table.items)
        super().__init__(sparse.csr_array((chosen, (table.user, table.item)), shape), skip=1)

        self._damping = DAMPING * (self.vectors**2).sum(axis=1).mean()
        # A user's row times V = vectors / S is their row of US, which is scaled to a mean square of 1 over the ratings.
        mean_square = np.average(self.users**2 @ self.singular_values**2, weights=user_counts)
        factors = item_scale[:, None] * self.vectors / self.singular_values / np.sqrt(mean_square)
        self._implicit_factors = factors.astype(np.float32)

    def unit_vectors(self, vectors: Array) -> Array:
        """The vectors at about unit length: who chooses an item, however many they are."""
        return vectors / np.sqrt(np.einsum("...j,...j->...", vectors, vectors) + self._damping)[..., None]

    def of_each(self, items: Array) -> Array:
        """What each of a user's `items` says of them: (…, ratings, directions). The sum is their profile."""
        return self._implicit_factors[items] / (items.shape[-1] + FEW_CHOICES) ** 0.5
