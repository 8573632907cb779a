"""The paper's learner, and its one-user-at-a-time rival, as scikit-learn estimators."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from ..arrays import Array
from ..ratings.ids import NEW, id_places
from .inputs import as_table, id_columns, rating_rows
from .kernels import PAPER_KERNELS, KernelSpec, kernel_weights
from .levels import level_places
from .perceptron import Perceptron, epoch_order
from .rating_model import RatingModel
from .rating_table import RatingTable, places_among
from .training import Training


class JRank(RatingModel):
    """An ordinal perceptron on a user kernel times an item kernel (Basilico and Hofmann 2004).

        F(u, x) = Σ α(u′, x′) K_users(u, u′) K_items(x, x′)       Equation 6
        rating  = the first level whose threshold lies above F    Equation 1

    Args:
        user_kernels: Any of "identity", "attribute", "correlation", "quadratic" and "quality", to be added up: names
            joined by "+", a list, or a dict of weights. They see every rating of the training items.
        item_kernels: The same for items. They see `kernel_ratings` if there are any, and else the training ratings.
        levels: The possible ratings, lowest first: numbers or words. By default, the numbers that occur.
        user_attributes: A DataFrame indexed by user id, for the attribute kernel.
        item_attributes: The same for items.
        kernel_ratings: The paper's input users: ratings (user, item, overall) that shape the kernels, and are not
            learned from.
        training_items: Further items by which to compare users, besides those in the training ratings.
        epochs: The number of passes over the ratings.
        margin: Learn from any score within this of a wrong side. None is Algorithm 1, which learns from mistakes only.
        average: Predict from the mean of α and the thresholds over all steps, not from their last values.
        shuffle: Whether each pass takes the ratings in a new random order.
        seed: Sets that order.

    Attributes:
        alpha_: α, users by items.
        thresholds_: The cuts between neighbouring levels, which all users share.
        levels_: The levels.
        n_repeats_: How many ratings were set aside because the same pair was rated again.

    Example:
        >>> import criteria_lib as cl
        >>> pairs = [("Ann", "Duel"), ("Ann", "Kiss"), ("Bo", "Duel"), ("Bo", "Kiss"), ("Bo", "Vows")]
        >>> model = cl.JRank(levels=["bad", "fair", "good"]).fit(pairs, ["good", "bad", "good", "bad", "fair"])
        >>> model.predict([("Ann", "Duel"), ("Ann", "Vows")]).tolist()
        ['good', 'fair']
        >>> model.decision_function([("Ann", "Duel")]).shape, model.score([("Bo", "Kiss")], ["fair"])
        ((1,), -1.0)
        >>> model.partial_fit([("Cy", "Duel")], ["bad"]).alpha_.shape
        (3, 3)
    """

    _apart = False

    def __init__(
        self,
        user_kernels: KernelSpec = PAPER_KERNELS,
        item_kernels: KernelSpec = PAPER_KERNELS,
        *,
        levels: Sequence[Any] | None = None,
        user_attributes: pd.DataFrame | None = None,
        item_attributes: pd.DataFrame | None = None,
        kernel_ratings: pd.DataFrame | None = None,
        training_items: Sequence[Any] | None = None,
        epochs: int = 5,
        margin: float | None = 1.0,
        average: bool = False,
        shuffle: bool = True,
        seed: int = 0,
    ) -> None:
        super().__init__(levels, user_attributes, item_attributes, kernel_ratings)
        self.user_kernels = user_kernels
        self.item_kernels = item_kernels
        self.training_items = training_items
        self.epochs = epochs
        self.margin = margin
        self.average = average
        self.shuffle = shuffle
        self.seed = seed

    def partial_fit(self, X: Any, y: Any) -> Self:
        """Take one step for each rating, in the order given. The kernels are rebuilt only when a new id arrives.

        Args:
            X: As for `fit` in the first call, and as for `predict` after that.
            y: The ratings. If `fit` has not been called, the estimator needs its `levels`.

        Returns:
            This estimator.
        """
        X = as_table(X, getattr(self, "id_columns_", None))
        if hasattr(self, "learner_"):
            rows = rating_rows(X, y, self.id_columns_)
            level = level_places(self.table_.levels, rows["overall"])
            if any((places == NEW).any() for places in self._places(X)):
                self._take_in_new_ids(rows)
        elif self.levels is None:
            raise ValueError("partial_fit may not meet every level in its first rows, so give levels.")
        else:
            rows = rating_rows(X, y)
            level = level_places(pd.Index(self.levels), rows["overall"])
            self._start(self._training(self._table(rows, self.levels)))
            self.id_columns_ = id_columns(X)
            self.rows_ = []
        self.learner_.learn(np.column_stack([*self._places(X), level]), np.arange(len(rows)), self.margin)
        self.rows_.append(rows)
        return self

    @property
    def alpha_(self) -> pd.DataFrame:
        """Users by items."""
        alpha, _ = self.learner_.weights(self.average)
        return pd.DataFrame(alpha.toarray(), self.table_.users, self.table_.items)

    @property
    def thresholds_(self) -> Array:
        """The cuts between neighbouring levels; for PRank, one row for each user of `alpha_`."""
        _, thresholds = self.learner_.weights(self.average)
        return thresholds if self._apart else thresholds[0]

    def _fit_rows(self, rows: pd.DataFrame) -> None:
        super()._fit_rows(rows)
        self.rows_ = [rows]  # `partial_fit` rebuilds the kernels from them

    def _learn(self, training: Training) -> Self:
        rng = np.random.default_rng(self.seed) if self.shuffle else None
        order = epoch_order(len(training.examples), self.epochs, rng)
        self._start(training)
        self.learner_.learn(training.examples, order, self.margin)
        return self

    def _predict(self, user: Array, item: Array) -> tuple[Array, Array]:
        return self.learner_.predict(self.user_places_[user], self.item_places_[item], self.cross_kernel_, self.average)

    def _start(self, training: Training) -> None:
        """Build the kernels, and a perceptron that has learned nothing."""
        table = training.table
        users = training.user_side
        user_kernel = users.diagonal(self.user_kernels) if self._apart else users.kernel(self.user_kernels)[0]
        item_kernel, self.cross_kernel_ = training.item_side.kernel(self.item_kernels)
        self.learner_ = Perceptron(user_kernel, item_kernel, len(table.levels))
        self.user_places_ = places_among(training.users.learned, len(table.users))
        self.item_places_ = places_among(training.items.asked, len(table.items))
        self._keep(table)

    def _take_in_new_ids(self, rows: pd.DataFrame) -> None:
        before = self.table_
        earlier = self.learner_
        table = self._table(pd.concat([*self.rows_, rows]), before.levels)
        self._start(self._training(table))
        self.learner_.resume(earlier, table.users.get_indexer(before.users), table.items.get_indexer(before.items))

    def _training(self, table: RatingTable) -> Training:
        for spec, attributes in (self.user_kernels, self.user_attributes), (self.item_kernels, self.item_attributes):
            if attributes is None and list(kernel_weights(spec)) == ["attribute"]:
                raise ValueError("The attribute kernel alone needs user_attributes or item_attributes for its side.")
        if self.training_items is None:
            return Training.whole(table)
        places = id_places(table.items, self.training_items, "item")
        return Training.whole(table, places[places != NEW])


class PRank(JRank):
    """JRank's learner for each user alone (Crammer and Singer 2002).

        F(u, x) = K_users(u, u) Σ α(u, x′) K_items(x, x′), cut at the user's own thresholds

    Args:
        user_kernels: Any of "identity", "attribute", "correlation", "quadratic" and "quality", to be added up: names
            joined by "+", a list, or a dict of weights. They see every rating of the training items.
        item_kernels: The same for items. They see `kernel_ratings` if there are any, and else the training ratings.
        levels: The possible ratings, lowest first: numbers or words. By default, the numbers that occur.
        user_attributes: A DataFrame indexed by user id, for the attribute kernel.
        item_attributes: The same for items.
        kernel_ratings: The paper's input users: ratings (user, item, overall) that shape the kernels, and are not
            learned from.
        training_items: Further items by which to compare users, besides those in the training ratings.
        epochs: The number of passes over the ratings.
        margin: Learn from any score within this of a wrong side. None is Algorithm 1, which learns from mistakes only.
        average: Predict from the mean of α and the thresholds over all steps, not from their last values.
        shuffle: Whether each pass takes the ratings in a new random order.
        seed: Sets that order.

    Attributes:
        alpha_: α, users by items.
        thresholds_: The cuts between neighbouring levels, with one row for each user of `alpha_`.
        levels_: The levels.
        n_repeats_: How many ratings were set aside because the same pair was rated again.

    Example:
        >>> import criteria_lib as cl
        >>> pairs = [("Ann", "Duel"), ("Ann", "Kiss"), ("Bo", "Duel"), ("Bo", "Kiss"), ("Bo", "Vows")]
        >>> model = cl.PRank().fit(pairs, [3, 1, 3, 1, 2])
        >>> model.predict([("Ann", "Duel")]), model.thresholds_.shape
        (array([3]), (2, 2))
        >>> model.decision_function([("Cy", "Duel")]), model.score([("Bo", "Kiss")], [2])
        (array([0.]), -1.0)
        >>> model.partial_fit([("Cy", "Duel")], [1]).thresholds_.shape
        (3, 2)
    """

    _apart = True
