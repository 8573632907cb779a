"""The rivals that need no learning: each user's mean, and the Pearson method of Resnick and others (1994)."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from ..arrays import Array
from ..checks import unknown
from ..ratings.ids import NEW
from .rating_model import RatingModel
from .rating_table import RatingTable, rows_by_user
from .training import Training
lazy from .neighbours import correlations, votes

MEANS = ("all", "shared")


class UserMean(RatingModel):
    """Each user's mean rating, rounded to a level. A new user gets everyone's mean.

    Args:
        levels: The possible ratings, lowest first: numbers or words. By default, the numbers that occur.
        user_attributes: Not used. All of Part II's estimators take it, so that one can stand in for another.
        item_attributes: Not used either.
        kernel_ratings: Not used either, except as a source of levels.

    Attributes:
        levels_: The levels.
        n_repeats_: How many ratings were set aside because the same pair was rated again.

    Example:
        >>> import criteria_lib as cl
        >>> model = cl.UserMean(levels=[1, 2, 3, 4, 5]).fit([("Ann", "Duel"), ("Ann", "Kiss")], [5, 2])
        >>> model.decision_function([("Ann", "Vows")]), model.predict([("Ann", "Vows")])
        (array([3.5]), array([4]))
        >>> model.score([("Ann", "Vows")], [5])
        -1.0
    """

    def _predict(self, user: Array, item: Array) -> tuple[Array, Array]:
        table = self.table_
        scores = user_means(table.keeping(table.trained))[user]
        return scores, table.nearest_level(scores)


class Pearson(RatingModel):
    """The user's mean, plus what like-minded neighbours made of the item (Resnick and others 1994).

        score(u, x) = mean(u) + Σᵥ w(u, v) (r(v, x) − mean(v)) / Σᵥ |w(u, v)|

    The sums run over the neighbours v who rated x, and w is the correlation on the items that both rated. With no such
    neighbour the score is the user's mean.

    Args:
        levels: The possible ratings, lowest first: numbers or words. By default, the numbers that occur.
        user_attributes: Not used. All of Part II's estimators take it, so that one can stand in for another.
        item_attributes: Not used either.
        kernel_ratings: The neighbours' ratings, with the columns user, item and overall. By default the neighbours are
            the users in the training ratings.
        means: The method has two common forms, which differ in a neighbour's mean(v). With "all" it is over all their
            ratings (Breese and others 1998). With "shared" it is over the items that u rated too.

    Attributes:
        levels_: The levels.
        n_repeats_: How many ratings were set aside because the same pair was rated again.

    Example:
        Ann's mean is 3. Bo agrees with her, and rates Vows one above his own mean.

        >>> import criteria_lib as cl
        >>> pairs = [("Ann", "Duel"), ("Ann", "Kiss"), ("Bo", "Duel"), ("Bo", "Kiss"), ("Bo", "Vows")]
        >>> model = cl.Pearson().fit(pairs, [5, 1, 4, 1, 4])
        >>> model.decision_function([("Ann", "Vows")]), model.predict([("Ann", "Vows")])
        (array([4.]), array([4]))
        >>> model.score([("Ann", "Vows")], [5])
        -1.0
    """

    def __init__(
        self,
        levels: Sequence[Any] | None = None,
        user_attributes: pd.DataFrame | None = None,
        item_attributes: pd.DataFrame | None = None,
        kernel_ratings: pd.DataFrame | None = None,
        *,
        means: str = "all",
    ) -> None:
        super().__init__(levels, user_attributes, item_attributes, kernel_ratings)
        self.means = means

    def _learn(self, training: Training) -> Self:
        if self.means not in MEANS:
            raise unknown("kind of means", self.means, MEANS)
        return super()._learn(training)

    def _predict(self, user: Array, item: Array) -> tuple[Array, Array]:
        table = self.table_
        trained = table.keeping(table.trained)
        inputs = table.inputs()
        deviations = inputs.rating - user_means(inputs)[inputs.user]
        by_item = sparse.csc_array((deviations, (inputs.user, inputs.item)), (len(table.users), len(table.items)))
        neighbours = by_item.indptr, by_item.indices, by_item.data
        means = user_means(trained)
        own_rows = rows_by_user(trained.user)

        scores = means[user]
        for asker, rows in rows_by_user(user).items():
            if asker in own_rows:
                own = own_rows[asker]
                ours = trained.rating[own] - means[asker]
                weights, shared_means = correlations(trained.item[own], ours, *neighbours, len(table.users))
                offsets = shared_means if self.means == "shared" else np.zeros(len(weights))
                known = rows[item[rows] != NEW]
                scores[known] += votes(item[known], weights, offsets, *neighbours)
        return scores, table.nearest_level(scores)


def user_means(table: RatingTable) -> Array:
    """(users + 1,): each user's mean rating. A user with none, and a new one in the last place, get everyone's."""
    counts = np.bincount(table.user, minlength=len(table.users) + 1)
    sums = np.bincount(table.user, table.rating, minlength=len(counts))
    return np.where(counts > 0, sums / np.maximum(counts, 1), table.rating.mean())
