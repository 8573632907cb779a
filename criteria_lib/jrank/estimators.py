"""The paper's learner, and its one-user-at-a-time rival, as scikit-learn estimators."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from ..arrays import Array
from ..checks import require_count
from ..ratings.ids import NEW, id_indices
from .inputs import IdColumns, as_table, id_columns, rating_rows
from .kernels import PAPER_KERNELS, KernelSpec, kernel_weights
from .levels import level_indices
from .rating_model import RatingModel
from .rating_table import RatingTable, indices_among, rows_by_user
from .training import Training, require_room
lazy from .perceptron import cut, take_steps


class KernelPerceptron(RatingModel):
    """What JRank and PRank share: their settings, their kernels, and the passes over the ratings."""

    # Where the two differ.
    _take_steps: Callable[..., Array]
    _first_thresholds: Callable[..., Array]
    _resume_thresholds: Callable[..., None]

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
        self._check_settings()
        X = as_table(X, getattr(self, "id_columns_", None))
        if hasattr(self, "table_"):
            rows = rating_rows(X, y, self.id_columns_)
            level = level_indices(self.table_.levels, rows["overall"])
            if any((places == NEW).any() for places in self._indices(X)):
                self._take_in_new_ids(rows)
        elif self.levels is None:
            raise ValueError("partial_fit may not meet every level in its first rows, so give levels.")
        else:
            rows = rating_rows(X, y)
            level = level_indices(pd.Index(self.levels), rows["overall"])
            self._start(self._training(self._table(rows, self.levels, id_columns(X))))
            self.id_columns_ = id_columns(X)
            self.rows_ = []
        self._update(*self._indices(X), level, np.arange(len(level)))
        self.rows_.append(rows)
        return self

    @property
    def alpha_(self) -> pd.DataFrame:
        """Users by items."""
        return pd.DataFrame(self._current(*self._alpha).toarray(), self.table_.users, self.table_.items)

    @property
    def thresholds_(self) -> Array:
        """The cuts between neighbouring levels. PRank has one row of them for each user of `alpha_`."""
        return self._current(*self._thresholds)

    def _fit_rows(self, rows: pd.DataFrame, id_names: IdColumns) -> None:
        super()._fit_rows(rows, id_names)
        self.rows_ = [rows]  # `partial_fit` rebuilds the kernels from them

    def _learn(self, training: Training) -> Self:
        self._check_settings()
        table = training.table
        examples = table.keeping(table.trained)
        each = np.arange(len(examples.level))
        rng = np.random.default_rng(self.seed)
        self._start(training)
        order = np.concatenate([rng.permutation(each) if self.shuffle else each for _ in range(self.epochs)])
        self._update(examples.user, examples.item, examples.level, order)
        return self

    def _check_settings(self) -> None:
        require_count("epochs", self.epochs)
        if self.margin is not None and not 0 < self.margin < np.inf:
            raise ValueError(f"margin must be above 0, or None to learn from mistakes only, not {self.margin!r}.")

    def _start(self, training: Training) -> None:
        """Build the kernels, and set every α and threshold to 0."""
        table = training.table
        require_room(table, training.users.cells + training.items.cells, self.epochs * int(table.trained.sum()))
        self._user_kernel, _ = training.users.kernel(self.user_kernels)
        self._item_kernel, self._cross_kernel = training.items.kernel(self.item_kernels)
        self._user_row = indices_among(training.users.learned, len(table.users))
        self._item_row = indices_among(training.items.learned, len(table.items))
        self._item_column = indices_among(training.items.asked, len(table.items))
        shape = len(self._user_kernel), len(self._item_kernel)
        self._time = 0
        self._item_sums = np.zeros(shape)
        # Each is held twice: as the sum of its changes, and of each change times its time. See `_current`.
        self._alpha = [sparse.csr_array(shape), sparse.csr_array(shape)]
        self._thresholds = self._first_thresholds(len(table.levels) - 1)
        self._keep(table)

    def _update(self, user: Array, item: Array, level: Array, order: Array) -> None:
        """Take steps on these ratings, in this `order`."""
        pairs = self._user_row[user], self._item_row[item]
        time = self._time + np.arange(len(order))
        steps = np.column_stack([pairs[0][order], pairs[1][order], level[order], time])
        changes = self._take_steps(steps, None if self.margin is None else float(self.margin))
        for part, amounts in enumerate([changes, changes * time]):
            self._alpha[part] += sparse.csr_array((np.bincount(order, amounts), pairs), self._item_sums.shape)
        self._time += len(order)

    def _current(self, changes: Any, timed_changes: Any) -> Any:
        """α or the thresholds: as they stand or, with `average`, their mean over all T steps.

        A change at time t holds for T − t steps, so the mean is Σ change − Σ change × t / T.
        """
        return changes - timed_changes / self._time if self.average else changes.copy()

    def _sums_for(self, item: Array) -> tuple[Array, Array]:
        """Σ α(u, x′) K_items(x, x′) as (users, different items x), and the column there of each `item`."""
        wanted, column = np.unique(self._item_column[item], return_inverse=True)
        sums = self._current(*self._alpha) @ self._cross_kernel.take(wanted, axis=1)
        sums[:, wanted == NEW] = 0  # a new item is like nothing
        return sums, column

    def _take_in_new_ids(self, rows: pd.DataFrame) -> None:
        earlier = copy(self)
        table = self._table(pd.concat([*self.rows_, rows]), earlier.table_.levels, self.id_columns_)
        self._start(self._training(table))
        users = table.users.get_indexer(earlier.table_.users)
        items = table.items.get_indexer(earlier.table_.items)
        self._time = earlier._time
        for part, old in enumerate(map(sparse.coo_array, earlier._alpha)):
            self._alpha[part] = sparse.csr_array((old.data, (users[old.row], items[old.col])), self._item_sums.shape)
        self._item_sums = self._alpha[0] @ self._item_kernel
        self._resume_thresholds(earlier._thresholds, users)

    def _training(self, table: RatingTable) -> Training:
        for spec, attributes in (self.user_kernels, self.user_attributes), (self.item_kernels, self.item_attributes):
            if attributes is None and list(kernel_weights(spec)) == ["attribute"]:
                raise ValueError("The attribute kernel alone needs user_attributes or item_attributes for its side.")
        training = Training.whole(table)
        if self.training_items is not None:
            places = id_indices(table.items, self.training_items, "item")
            training.training_items = np.union1d(training.training_items, places[places != NEW])
        return training


class JRank(KernelPerceptron):
    """An ordinal perceptron on a user kernel times an item kernel (Basilico and Hofmann 2004).

        F(u, x) = Σ α(u′, x′) K_users(u, u′) K_items(x, x′)       Equation 6
        rating  = the first level whose threshold lies above F    Equation 1

    Args:
        user_kernels: Any of "identity", "attribute", "correlation", "quadratic" and "quality", to be added up: names
            joined by "+", a list, or a dict of weights. They see every rating of the training items. In place of a
            name, a function takes those ratings, as an array with a row for each user and NaN for gaps, and gives the
            similarity of each row to each.
        item_kernels: The same for items. They see `kernel_ratings` if there are any, and else the training ratings.
        levels: The possible ratings, lowest first: numbers or words. By default, the numbers that occur.
        user_attributes: A DataFrame indexed by user id, for the attribute kernel.
        item_attributes: The same for items.
        kernel_ratings: The paper's input users: ratings (user, item, overall) that shape the kernels, and are not
            learned from.
        training_items: Further items by which to compare users, besides those in the training ratings.
        epochs: The number of passes over the ratings.
        margin: Also learn from a right score that lies within this of a threshold. None is Algorithm 1, as printed.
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

    def _take_steps(self, steps: Array, margin: float | None) -> Array:
        return take_steps(steps, self._user_kernel, self._item_kernel, margin, self._item_sums, *self._thresholds)

    def _predict(self, user: Array, item: Array) -> tuple[Array, Array]:
        sums, column = self._sums_for(item)
        askers, row = np.unique(self._user_row[user], return_inverse=True)
        scores = (self._user_kernel[askers] @ sums)[row, column]
        scores[askers[row] == NEW] = 0
        return scores, cut(scores, self.thresholds_)

    def _first_thresholds(self, count: int) -> Array:
        return np.zeros((2, count))

    def _resume_thresholds(self, earlier: Array, users: Array) -> None:
        self._thresholds[:] = earlier


class PRank(KernelPerceptron):
    """JRank's learner for each user alone (Crammer and Singer 2002).

        F(u, x) = K_users(u, u) Σ α(u, x′) K_items(x, x′), cut at the user's own thresholds

    Args:
        user_kernels: Any of "identity", "attribute", "correlation", "quadratic" and "quality", to be added up: names
            joined by "+", a list, or a dict of weights. They see every rating of the training items. In place of a
            name, a function takes those ratings, as an array with a row for each user and NaN for gaps, and gives the
            similarity of each row to each.
        item_kernels: The same for items. They see `kernel_ratings` if there are any, and else the training ratings.
        levels: The possible ratings, lowest first: numbers or words. By default, the numbers that occur.
        user_attributes: A DataFrame indexed by user id, for the attribute kernel.
        item_attributes: The same for items.
        kernel_ratings: The paper's input users: ratings (user, item, overall) that shape the kernels, and are not
            learned from.
        training_items: Further items by which to compare users, besides those in the training ratings.
        epochs: The number of passes over the ratings.
        margin: Also learn from a right score that lies within this of a threshold. None is Algorithm 1, as printed.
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

    def _take_steps(self, steps: Array, margin: float | None) -> Array:
        """JRank's loop for each user in turn, as if there were no other."""
        changes = np.zeros(len(steps))
        for user, rows in rows_by_user(steps[:, 0]).items():
            own = slice(user, user + 1)
            alone = steps[rows] - [user, 0, 0, 0]  # the first and only user
            kernels = self._user_kernel[own, own], self._item_kernel
            changes[rows] = take_steps(alone, *kernels, margin, self._item_sums[own], *self._thresholds[:, user])
        return changes

    def _predict(self, user: Array, item: Array) -> tuple[Array, Array]:
        sums, column = self._sums_for(item)
        row = self._user_row[user]
        scores = np.where(row == NEW, 0, self._user_kernel[row, row] * sums[row, column])
        # Thresholds that never moved would always give the top level, so such users get the others' mean.
        thresholds = self.thresholds_
        taught = thresholds.any(axis=1) | (self._current(*self._alpha).count_nonzero(axis=1) > 0)
        others_mean = thresholds.sum(axis=0) / max(taught.sum(), 1)
        uses_own = taught[row] & (row != NEW)
        return scores, cut(scores, np.where(uses_own[:, None], thresholds[row], others_mean))

    def _first_thresholds(self, count: int) -> Array:
        return np.zeros((2, len(self._user_kernel), count))

    def _resume_thresholds(self, earlier: Array, users: Array) -> None:
        self._thresholds[:, users] = earlier
