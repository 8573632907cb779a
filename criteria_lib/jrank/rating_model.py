"""What Part II's estimators share: the way from users' own ids and levels to positions, and back."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from ..arrays import Array
from ..ratings.ids import id_indices
from .inputs import IdColumns, as_table, id_columns, pairs_of, rating_rows
from .levels import level_indices
from .rating_table import RatingTable
from .training import Training


class RatingModel(BaseEstimator):
    """A model of users' ratings of items.

    A model is written once, on positions, as `_learn` and `_predict`. The methods here wrap those for a user's own
    table, and the experiments call them on each split.
    """

    def __init__(
        self,
        levels: Sequence[Any] | None = None,
        user_attributes: pd.DataFrame | None = None,
        item_attributes: pd.DataFrame | None = None,
        kernel_ratings: pd.DataFrame | None = None,
    ) -> None:
        self.levels = levels
        self.user_attributes = user_attributes
        self.item_attributes = item_attributes
        self.kernel_ratings = kernel_ratings

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from ratings. Of a repeated pair the last counts, and `n_repeats_` says how many were set aside.

        Args:
            X: Who rated what: a DataFrame with the columns `user` and `item`, or any table or list of pairs with just
                two columns, the user first.
            y: The ratings, each one of the levels.

        Returns:
            This estimator.
        """
        X = as_table(X)
        self._fit_rows(rating_rows(X, y), id_columns(X))
        self.id_columns_ = id_columns(X)
        return self

    def predict(self, X: Any) -> Array:
        """Predict ratings.

        Args:
            X: Users and items. A DataFrame's columns are picked by the names used in `fit`, in any order, and others
                are ignored. In tuples and arrays the user comes first. An unknown id is a new user or item.

        Returns:
            One of the levels for each row.
        """
        _, level = self._predict(*self._indices(X))
        return self.levels_[level]

    def decision_function(self, X: Any) -> Array:
        """Score pairs, to rank them by.

        Args:
            X: As for `predict`.

        Returns:
            One number for each row, higher for a better rating. It is not clipped to the scale.
        """
        scores, _ = self._predict(*self._indices(X))
        return scores

    def score(self, X: Any, y: Any) -> float:
        """How near the predictions come to true ratings.

        Args:
            X: As for `predict`.
            y: The true ratings. Words count by their rank.

        Returns:
            Minus the mean absolute error, so that higher is better.
        """
        check_is_fitted(self, "table_")
        X = as_table(X, self.id_columns_)
        ratings = rating_rows(X, y, self.id_columns_)["overall"]
        table = self.table_
        # A rare level may be absent from one fold's training rows. As a number, it can still be scored.
        unlisted = self.levels is None and pd.api.types.is_numeric_dtype(table.levels)
        if unlisted and pd.api.types.is_numeric_dtype(ratings) and ratings.notna().all():
            truth = ratings.to_numpy(float)
        else:
            truth = table.values[level_indices(table.levels, ratings)]
        _, level = self._predict(*self._indices(X))
        return -float(np.abs(table.values[level] - truth).mean())

    def _learn(self, training: Training) -> Self:
        """Fit the model. A subclass calls this one too, and one that only looks ratings up needs no other."""
        self._keep(training.table)
        return self

    def _predict(self, user: Array, item: Array) -> tuple[Array, Array]:
        """Scores and levels (pairs,), for positions among `users_` and the table's items."""
        raise NotImplementedError

    def _fit_rows(self, rows: pd.DataFrame, id_names: IdColumns) -> None:
        self._learn(self._training(self._table(rows, self.levels, id_names)))

    def _training(self, table: RatingTable) -> Training:
        return Training.whole(table)

    def _table(self, rows: pd.DataFrame, levels: Any, id_names: IdColumns) -> RatingTable:
        return RatingTable.of(rows, levels, self.user_attributes, self.item_attributes, self.kernel_ratings, id_names)

    def _keep(self, table: RatingTable) -> None:
        self.table_ = table
        self.users_ = table.users
        self.levels_ = table.levels.to_numpy()
        self.n_repeats_ = table.repeats

    def _indices(self, X: Any) -> tuple[Array, Array]:
        check_is_fitted(self, "table_")
        pairs = pairs_of(X, self.id_columns_)
        return id_indices(self.users_, pairs["user"], "user"), id_indices(self.table_.items, pairs["item"], "item")
