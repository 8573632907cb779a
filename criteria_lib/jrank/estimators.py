"""Part II's models from the paper, as scikit-learn estimators over users' own ids and any ordered scale."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from ..arrays import Array
from .kernels import PAPER_KERNELS, KernelSpec, kernel, kernel_weights, row_means, weighted_sum
from .pearson import pearson_scores
from .perceptron import Perceptron, epoch_order
from .rating_table import Table, level_places, rating_rows


class RatingModel(BaseEstimator):
    """What the models share. X holds user and item ids, and y ratings among `levels`, which run from the lowest.

    The attributes are DataFrames indexed by id. `kernel_ratings` (user, item, overall) shape the similarities but are
    not learned from. Of a repeated pair the last rating counts, and `n_repeats_` says how many were set aside.
    """

    def __init__(
        self,
        levels: Sequence[Any] | None = None,
        user_attributes: pd.DataFrame | None = None,
        item_attributes: pd.DataFrame | None = None,
        kernel_ratings: pd.DataFrame | None = None,
    ) -> None:
        self.levels, self.kernel_ratings = levels, kernel_ratings
        self.user_attributes, self.item_attributes = user_attributes, item_attributes

    def fit(self, X: Any, y: Any) -> Self:
        self._read(rating_rows(X, y), self.levels)
        return self

    def decision_function(self, X: Any) -> Array:
        """Scores to rank by."""
        check_is_fitted(self)
        return self._predict(X)[0]

    def predict(self, X: Any) -> Array:
        """Levels."""
        check_is_fitted(self)
        return self.table_.levels.to_numpy()[self._predict(X)[1]]

    def score(self, X: Any, y: Any) -> float:
        """Minus the mean absolute error, so that higher is better. Words count by their rank."""
        check_is_fitted(self)
        values, levels = self.table_.values, self.table_.levels
        return -float(np.abs(values[self._predict(X)[1]] - values[level_places(levels, pd.Series(y))]).mean())

    def _read(self, rows: pd.DataFrame, levels: Any) -> Table:
        self.table_ = Table.of(rows, levels, self.user_attributes, self.item_attributes, self.kernel_ratings)
        self.levels_, self.n_repeats_ = self.table_.levels.to_numpy(), self.table_.repeats
        return self.table_

    def _predict(self, X: Any) -> tuple[Array, Array]:
        raise NotImplementedError


class UserMean(RatingModel):
    """Each user's mean rating, rounded to a level; everyone's mean for a new user."""

    def _predict(self, X: Any) -> tuple[Array, Array]:
        table = self.table_
        scores = row_means(_padded(table.matrix(table.trained), np.nan))[table.places(X)[0]]
        return scores, table.nearest_level(scores)


class Pearson(RatingModel):
    """Resnick's rule. The neighbours are the raters in `kernel_ratings`, or else those in the training ratings."""

    def _predict(self, X: Any) -> tuple[Array, Array]:
        table, (user, item) = self.table_, self.table_.places(X)
        active = _padded(table.matrix(table.trained), np.nan)
        neighbours = active if table.trained.all() else _padded(table.matrix(~table.trained), np.nan)
        wanted, place = np.unique(user, return_inverse=True)
        means, blocks = row_means(active), np.array_split(wanted, len(wanted) // 1000 + 1)  # to bound the memory
        scores = np.vstack([pearson_scores(active[block], neighbours, means[block]) for block in blocks])[place, item]
        return scores, table.nearest_level(scores)


class JRank(RatingModel):
    """F(u, x) = Σ α(u′, x′) K_users(u, u′) K_items(x, x′), cut at thresholds that all users share.

    Kernels are given as names or as a dict of weights. User kernels see all ratings of the training items. Item
    kernels see `kernel_ratings` if there are any, and otherwise the training ratings. `margin=None` is Algorithm 1 as
    printed. `average` predicts from the mean of alpha and the thresholds over all steps.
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
        epochs: int = 5,
        margin: float | None = 1.0,
        average: bool = False,
        shuffle: bool = True,
        seed: int = 0,
    ) -> None:
        super().__init__(levels, user_attributes, item_attributes, kernel_ratings)
        self.user_kernels, self.item_kernels, self.epochs = user_kernels, item_kernels, epochs
        self.margin, self.average, self.shuffle, self.seed = margin, average, shuffle, seed

    def fit(self, X: Any, y: Any) -> Self:
        self.rows_ = [rating_rows(X, y)]
        table = self._read(self.rows_[0], self.levels)
        examples = np.column_stack([table.user, table.item, table.level])[table.trained]
        order = epoch_order(len(examples), self.epochs, np.random.default_rng(self.seed) if self.shuffle else None)
        self.learner_ = self._learner(table).learn(examples, order, self.margin)
        return self

    def partial_fit(self, X: Any, y: Any) -> Self:
        """One step for each rating, in the order given. The kernels are rebuilt only when a new id arrives."""
        rows, fresh = rating_rows(X, y), not hasattr(self, "learner_")
        if fresh and self.levels is None:
            raise ValueError("partial_fit may not meet every level in its first rows, so give levels.")
        level = level_places(pd.Index(self.levels) if fresh else self.table_.levels, rows["overall"])
        if fresh:
            self.learner_, self.rows_ = self._learner(self._read(rows, self.levels)), []
        elif np.min(self.table_.places(rows)) < 0:
            before = self.table_
            table = self._read(pd.concat([*self.rows_, rows]), before.levels)
            earlier, self.learner_ = self.learner_, self._learner(table)
            self.learner_.resume(earlier, table.users.get_indexer(before.users), table.items.get_indexer(before.items))
        self.learner_.learn(np.column_stack([*self.table_.places(rows), level]), np.arange(len(rows)), self.margin)
        self.rows_.append(rows)
        return self

    @property
    def alpha_(self) -> pd.DataFrame:
        """Users by items."""
        return pd.DataFrame(self.learner_.weights(self.average)[0].toarray(), self.table_.users, self.table_.items)

    @property
    def thresholds_(self) -> Array:
        """The cuts between neighbouring levels; for PRank, one row for each user of `alpha_`."""
        thresholds = self.learner_.weights(self.average)[1]
        return thresholds if self._apart else thresholds[0]

    def _learner(self, table: Table) -> Perceptron:
        seen = table.matrix()
        sides = [
            (self.user_kernels, seen[:, np.unique(table.item[table.trained])], table.user_features),
            (self.item_kernels, (seen if table.trained.all() else table.matrix(~table.trained)).T, table.item_features),
        ]
        totals = []
        for spec, view, features in sides:
            weights = kernel_weights(spec)
            if features is None and list(weights) == ["attribute"]:
                raise ValueError("The attribute kernel alone needs user_attributes or item_attributes for its side.")
            totals.append(weighted_sum((kernel(name, view, features) for name in weights), weights.values()))
        return Perceptron(totals[0], totals[1], len(table.levels), self._apart)

    def _predict(self, X: Any) -> tuple[Array, Array]:
        user, item = self.table_.places(X)
        wanted, place = np.unique(item, return_inverse=True)
        cross_kernel = self.learner_.item_kernel[:, wanted] * (wanted >= 0)
        return self.learner_.predict(user, place, cross_kernel, self.average)


class PRank(JRank):
    """The same learner for each user alone: their own thresholds, and only the user kernel's diagonal."""

    _apart = True


def _padded(matrix: Array, fill: float) -> Array:
    """With a last row and column for the position −1 of a new id."""
    return np.pad(matrix, (0, 1), constant_values=fill)
