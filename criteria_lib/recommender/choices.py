"""Who chose to rate what. It says which items are alike, and which users, before any rating is read."""

import numpy as np
from scipy import sparse

from ..arrays import Array
from ..jrank.rating_table import RatingTable
from .directions import ItemPlaces

FEW_CHOICES = 30  # added to each user's count, so that a handful of choices makes a faint profile
RARE_RATERS = 5  # added to each item's count, so that one rater does not make an item stand out
FAINT = 0.05  # of a place's mean square; a much shorter place is not stretched to unit length


class Choices(ItemPlaces):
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

        self._faint = FAINT * (self.places**2).sum(axis=1).mean()
        # A user's row times V = places / S is their row of US, which is scaled to a mean square of 1 over the ratings.
        mean_square = np.average(self.users**2 @ self.strengths**2, weights=user_counts)
        says = item_scale[:, None] * self.places / self.strengths / np.sqrt(mean_square)
        self._says = says.astype(np.float32)

    def audiences(self, places: Array) -> Array:
        """The places at about unit length: who chooses an item, however many they are."""
        return places / np.sqrt(np.einsum("...j,...j->...", places, places) + self._faint)[..., None]

    def of_each(self, items: Array) -> Array:
        """What each of a user's `items` says of them: (…, ratings, directions). The sum is their profile."""
        return self._says[items] / (items.shape[-1] + FEW_CHOICES) ** 0.5
