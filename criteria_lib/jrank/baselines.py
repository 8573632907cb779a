"""The rivals that need no learning: each user's mean, and the Pearson method of Resnick and others (1994)."""

import numpy as np

from ..arrays import Array
from .rating_model import RatingModel
from .rating_table import RatingTable

ROUNDING = 1e-9  # a smaller sum of squares, or of weights, is zero
USERS_AT_ONCE = 1000  # bounds the memory of the correlations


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

    def _predict(self, user: Array, item: Array) -> tuple[Array, Array]:
        table = self.table_
        trained = table.keeping(table.trained)
        inputs = table.inputs()
        items = np.arange(len(table.items))
        neighbours = np.flatnonzero(np.bincount(inputs.user))
        theirs = inputs.matrix(neighbours, items) - user_means(inputs)[neighbours, None]
        means = user_means(trained)

        askers, row = np.unique(user, return_inverse=True)
        votes = np.zeros((len(askers), len(items) + 1))  # the last column serves a new item
        for start in range(0, len(askers), USERS_AT_ONCE):
            block = slice(start, start + USERS_AT_ONCE)
            ours = trained.matrix(askers[block], items) - means[askers[block], None]
            votes[block, :-1] = neighbours_votes(ours, theirs)
        scores = means[user] + votes[row, item]
        return scores, table.nearest_level(scores)


def user_means(table: RatingTable) -> Array:
    """(users + 1,): each user's mean rating. A user with none, and a new one in the last place, get everyone's."""
    counts = np.bincount(table.user, minlength=len(table.users) + 1)
    sums = np.bincount(table.user, table.rating, minlength=len(counts))
    return np.where(counts > 0, sums / np.maximum(counts, 1), table.rating.mean())


def neighbours_votes(ours: Array, theirs: Array) -> Array:
    """Σᵥ w(u, v) d(v, x) / Σᵥ |w(u, v)|, as (users, items); 0 where no neighbour has a say.

    `ours` (users, items) and `theirs` (neighbours, items) are deviations d from each one's mean, with NaN for gaps.
    """
    we_rated = np.isfinite(ours).astype(float)
    they_rated = np.isfinite(theirs).astype(float)
    a = np.nan_to_num(ours)
    b = np.nan_to_num(theirs)
    # Each of these is (users, neighbours), and runs over the items that both rated.
    count = np.maximum(we_rated @ they_rated.T, 1)
    sum_a = a @ they_rated.T
    sum_b = we_rated @ b.T
    squares_a = a**2 @ they_rated.T - sum_a**2 / count
    squares_b = we_rated @ (b**2).T - sum_b**2 / count
    products = a @ b.T - sum_a * sum_b / count
    both_vary = (squares_a > ROUNDING) & (squares_b > ROUNDING)
    correlation = products / np.sqrt(np.where(both_vary, squares_a * squares_b, np.inf))

    total_weight = np.abs(correlation) @ they_rated
    return correlation @ b / np.where(total_weight > ROUNDING, total_weight, np.inf)
