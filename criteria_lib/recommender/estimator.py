"""`KernelRecommender`: the joint-kernel ridge as an estimator that also recommends and explains."""

from collections.abc import Hashable, Sequence
from copy import copy
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from ..arrays import Array, one_thread
from ..checks import require_count, unknown
from ..jrank.inputs import IdColumns, as_table, rating_rows
from ..jrank.levels import level_indices
from ..jrank.rating_model import RatingModel
from ..jrank.rating_table import rows_by_user
from ..jrank.training import Training
from ..ratings.ids import NEW, id_indices
from .choosing import Choosing
from .joint_ridge import FAMILIES, JointRidge, Rated, Solved

NOTHING = Rated(np.zeros(0, dtype=int), np.zeros(0, dtype=int))
LIMITS = {"ratings": 10_000_000, "users": 500_000, "items": 50_000}  # about 500 B, 2 kB and 15 kB each
ORDERS = ("probability", "score")
REASONS = 3  # as many as fit in a table's cell
TIE_DIGITS = 5  # the features are in single precision, so later digits are noise


class Outlook(NamedTuple):
    """What one user makes of every item."""

    score: Array
    rounded_score: Array
    choosing: Array
    liking: Array
    slope: Array  # of the chance of liking, by the score

    def order(self, by: str) -> Array:
        return self.choosing * self.liking if by == "probability" else self.rounded_score


class KernelRecommender(RatingModel):
    """Kernel ridge on a user kernel times an item kernel, with learned kernel weights and an ordinal read-out.

        score(u, x) = baseline(u, x) + joint(u, x) + Σⱼ K(x, j) αⱼ,    α = (K + I)⁻¹ (rating − baseline − joint)

    The sum runs over the items j that u rated, and K is a weighted sum of item kernels. The joint term is what users
    who chose the same items as u made of x and of items like it. A score is an expected rating. Users and items with no
    ratings are scored by their attributes.

    Args:
        kernels: Any of the item kernels "attribute", "correlation", "quadratic", "quality" and "co-rating", and "joint"
            for the user kernel: a list, or names joined by "+". Without "attribute", attributes are not used at all.
        levels: The possible ratings, lowest first: numbers or words. By default, the numbers that occur.
        user_attributes: A DataFrame indexed by user id.
        item_attributes: The same for items. Items that appear only here can be recommended too.
        kernel_ratings: Further ratings (user, item, overall). They are learned from like any others.
        seed: Draws the users on whom the kernel weights and the penalty are learned.

    Attributes:
        kernel_weights_: Each kernel's weight, in units of the ridge penalty.
        choice_weights_: Items by items: what choosing the row's item adds to the chance of choosing the column's.
        choice_penalty_: The ridge penalty that was learned for those.
        levels_: The levels.
        n_repeats_: How many ratings were set aside because the same pair was rated again.

    Example:
        >>> import criteria_lib as cl
        >>> pairs = [("Ann", "Duel"), ("Ann", "Kiss"), ("Bo", "Duel"), ("Bo", "Kiss"), ("Bo", "Vows"), ("Cy", "Vows")]
        >>> model = cl.KernelRecommender().fit(pairs, [5, 1, 5, 1, 3, 3])
        >>> model.recommend("Cy")["item"].tolist()
        ['Duel', 'Kiss']
        >>> model.explain("Cy", "Duel").columns.tolist()
        ['item', 'rating', 'points', 'for_choosing']
        >>> model.with_ratings([("Di", "Duel")], [5]).recommend("Di", n=1)["item"].tolist()
        ['Vows']
        >>> model.predict([("Cy", "Duel")]), model.decision_function([("Cy", "Duel")]).round()
        (array([5]), array([5.]))
        >>> model.score([("Cy", "Duel")], [3])
        -2.0
    """

    def __init__(
        self,
        kernels: Sequence[str] = FAMILIES,
        *,
        levels: Sequence[Any] | None = None,
        user_attributes: pd.DataFrame | None = None,
        item_attributes: pd.DataFrame | None = None,
        kernel_ratings: pd.DataFrame | None = None,
        seed: int = 0,
    ) -> None:
        super().__init__(levels, user_attributes, item_attributes, kernel_ratings)
        self.kernels = kernels
        self.seed = seed

    def with_ratings(self, X: Any, y: Any) -> Self:
        """Take in more ratings, with no refit.

        They shape their own user's scores, and nobody else's. A fitted user's ratings also shaped what is known of the
        items, so a newcomer with the very same ratings gets similar scores, not equal ones.

        Args:
            X: As for `predict`. The users may be new, and the items must be known.
            y: The ratings. One replaces the same user's earlier rating of that item.

        Returns:
            A copy that also knows these ratings. This estimator is unchanged.
        """
        check_is_fitted(self, "ridge_")
        X = as_table(X, self.id_columns_)
        user, item = self._indices(X)
        rows = rating_rows(X, y, self.id_columns_)
        level = level_indices(self.table_.levels, rows["overall"])
        if (item == NEW).any():
            raise unknown("item", rows["item"][item.argmin()], self.table_.items)
        newcomers = pd.Index(np.asarray(rows["user"][user == NEW].unique()))
        users = self.users_.append(newcomers) if len(newcomers) else self.users_
        model = self._with_indices(users.get_indexer(rows["user"]), item, level)
        model.users_ = users
        return model

    def recommend(self, user: Hashable, n: int = 10, by: str = "probability") -> pd.DataFrame:
        """The best items that a user has not rated. Ties go by id.

            probability = P(the user chooses the item) × P(they then rate it above the middle of the scale)

        Args:
            user: The user's id. An unknown one gets what many choose and like.
            n: The most items to list.
            by: "probability"; or "score", for the highest expected ratings, which favours items that few would choose.

        Returns:
            One row a rank: the `item`, its `score` (the expected rating), the predicted `level`, `because`, and the
            `probability`, which is rough, and serves to compare one user's items. `because` lists up to three of the
            user's own items whose ratings do most to raise what the list is ordered by.
        """
        require_count("n", n)
        if by not in ORDERS:
            raise unknown("order", by, ORDERS)
        solved = self._solve_for(user)
        rated = solved.rated
        table = self.table_
        with one_thread():
            outlook = self._outlook(solved)
            unrated = np.delete(np.arange(len(table.items)), rated.items)
            best = unrated[np.argsort(-outlook.order(by)[unrated], kind="stable")[:n]]
            contributions = np.add(*self.ridge_.contributions(solved, best))
        if by == "probability":  # by the product rule
            contributions = contributions * (outlook.choosing * outlook.slope)[best, None]
            contributions += self.choosing_.contributions(rated.items, best) * outlook.liking[best, None]
        because = []
        for own in contributions:
            strongest = np.argsort(-own, kind="stable")[:REASONS]
            because.append(table.items[rated.items[strongest[own[strongest] > 0]]].tolist())
        columns = {
            "item": table.items[best],
            "score": outlook.score[best],
            "level": table.levels[self.ridge_.readout.levels(outlook.score[best], self._level_counts(rated))],
            "because": because,
            "probability": outlook.order("probability")[best],
        }
        return pd.DataFrame(columns, pd.RangeIndex(1, len(best) + 1, name="rank"))

    @property
    def choice_weights_(self) -> pd.DataFrame:
        """EASE's B: what choosing the row's item adds to the chance of choosing the column's."""
        items = self.table_.items[self.choosing_.items]
        return pd.DataFrame(self.choosing_.weights, items, items)

    def explain(self, user: Hashable, item: Hashable) -> pd.DataFrame:
        """What each of a user's ratings adds to one item's score.

        Args:
            user: The user's id.
            item: The item's id.

        Returns:
            One row for each of the user's ratings, largest first: its `item`, the `rating`, and the `points` that it
            adds. Of those, `for_choosing` comes from having chosen that item, whatever the rating, and the rest from
            the rating and the two items' similarity. What the points leave of the score is the two sides' biases, and
            what their attributes say.
        """
        solved = self._solve_for(user)
        table = self.table_
        [by_level], [by_choice] = self.ridge_.contributions(solved, id_indices(table.items, [item], "item"))
        columns = {
            "item": table.items[solved.rated.items],
            "rating": table.levels[solved.rated.levels],
            "points": by_level + by_choice,
            "for_choosing": by_choice,
        }
        return pd.DataFrame(columns).sort_values("points", ascending=False, kind="stable", ignore_index=True)

    def _fit_rows(self, rows: pd.DataFrame, id_names: IdColumns) -> None:
        self._learn_lists(Training.whole(self._table(rows, self.levels, id_names)))

    def _learn_lists(self, training: Training) -> Self:
        """`_learn`, and then what only lists need."""
        self._learn(training)
        with one_thread():
            self.choosing_ = Choosing(training.table.chosen(), self.seed)
        self.choice_penalty_ = self.choosing_.penalty
        return self

    def _outlook(self, user: Solved) -> Outlook:
        ridge = self.ridge_
        scores = ridge.scores(user, slice(len(self.table_.items)))
        rounded = (scores / ridge.step).round(TIE_DIGITS) * ridge.step
        liking, slope = ridge.readout.chance_of(self.table_.is_liked, rounded, self._level_counts(user.rated))
        return Outlook(scores, rounded, self.choosing_.chances(user.rated.items), liking, slope)

    def _order(self, user: int, by: str) -> Array:
        return self._outlook(self._solve(user)).order(by)

    def _learn(self, training: Training) -> Self:
        table = training.table
        for what, count in ("ratings", len(table.user)), ("users", len(table.users)), ("items", len(table.items)):
            if count > LIMITS[what]:
                raise ValueError(f"{count:,} {what} is past the limit of {LIMITS[what]:,}. Keep fewer.")
        families = self.kernels.split("+") if isinstance(self.kernels, str) else self.kernels
        with one_thread():  # the systems are small, and threads would only wait for each other
            self.ridge_ = JointRidge(table, families, self.seed)
        self.kernel_weights_ = pd.Series(self.ridge_.weights, name="weight")
        self.rated_ = {user: Rated(table.item[own], table.level[own]) for user, own in rows_by_user(table.user).items()}
        self._keep(table)
        return self

    def _predict(self, user: Array, item: Array) -> tuple[Array, Array]:
        scores = np.empty(len(item))
        given = np.empty((len(item), len(self.levels_)), dtype=np.int32)
        with one_thread():
            for asker, rows in rows_by_user(user).items():
                solved = self._solve(asker)
                scores[rows] = self.ridge_.scores(solved, item[rows])
                given[rows] = self._level_counts(solved.rated)
        return scores, self.ridge_.readout.levels(scores, given)

    def _with_indices(self, user: Array, item: Array, level: Array) -> Self:
        model = copy(self)
        model.rated_ = dict(self.rated_)
        for rater, rows in rows_by_user(user).items():
            before = self.rated_.get(rater, NOTHING)
            level_of = dict(zip(before.items.tolist(), before.levels.tolist(), strict=True))
            level_of.update(zip(item[rows].tolist(), level[rows].tolist(), strict=True))
            model.rated_[rater] = Rated(np.array(list(level_of)), np.array(list(level_of.values())))
            model.n_repeats_ += len(before.items) + len(rows) - len(level_of)
        return model

    def _without_joint_term(self) -> Self:
        """What a fit without the user kernel would give, since nothing else is learned from that term."""
        model = copy(self)
        model.ridge_ = copy(self.ridge_)
        model.ridge_.item_factors = np.zeros_like(self.ridge_.item_factors)
        return model

    def _solve_for(self, user: Hashable) -> Solved:
        check_is_fitted(self, "ridge_")
        with one_thread():
            return self._solve(id_indices(self.users_, [user], "user")[0])

    def _solve(self, user: int) -> Solved:
        came_later = user >= len(self.table_.users)
        return self.ridge_.solve(NEW if came_later else user, self.rated_.get(user, NOTHING))

    def _level_counts(self, rated: Rated) -> Array:
        return np.bincount(rated.levels, minlength=len(self.levels_))
