"""`KernelRecommender`: the joint-kernel ridge as an estimator that also recommends and explains."""

from collections.abc import Hashable, Sequence
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from ..arrays import Array
from ..checks import require_count, unknown
from ..jrank.estimators import RatingModel
from ..jrank.rating_table import level_places, pairs_of, rating_rows
from ..ratings.ids import id_places
from .joint_ridge import RIDGE_KERNELS, JointRidge, by_user

NOTHING = np.zeros(0, dtype=int)
REASONS = 3


class KernelRecommender(RatingModel):
    """Kernel ridge with learned kernel weights and an ordinal read-out. Scores are expected ratings.

    It learns from `kernel_ratings` as from any others. Users and items with no ratings are scored by attributes.
    `kernel_weights_` is in units of the ridge penalty.
    """

    def __init__(
        self,
        kernels: Sequence[str] = RIDGE_KERNELS,
        *,
        levels: Sequence[Any] | None = None,
        user_attributes: pd.DataFrame | None = None,
        item_attributes: pd.DataFrame | None = None,
        kernel_ratings: pd.DataFrame | None = None,
        seed: int = 0,
    ) -> None:
        super().__init__(levels, user_attributes, item_attributes, kernel_ratings)
        self.kernels, self.seed = kernels, seed

    def fit(self, X: Any, y: Any) -> Self:
        table = self._read(rating_rows(X, y), self.levels)
        kernels = self.kernels.split("+") if isinstance(self.kernels, str) else self.kernels
        self.ridge_ = JointRidge(table, np.ones(len(table.user), dtype=bool), kernels, self.seed)
        self.kernel_weights_ = pd.Series(self.ridge_.weights, name="weight")
        self.rated_ = {table.users[u]: (table.item[own], table.level[own]) for u, own in by_user(table.user).items()}
        return self

    def with_ratings(self, X: Any, y: Any) -> Self:
        """A copy that also knows these ratings of known items, by new or known users. Nothing is refitted."""
        check_is_fitted(self)
        rows, model = rating_rows(X, y), copy(self)
        item, level = self.table_.places(rows)[1], level_places(self.table_.levels, rows["overall"])
        if (item < 0).any():
            raise unknown("item", rows["item"][item.argmin()], self.table_.items)
        model.rated_ = dict(self.rated_)
        for user, own in rows.groupby("user", observed=True).indices.items():
            items, levels = self.rated_.get(user, (NOTHING, NOTHING))
            items, levels = np.r_[items, item[own]], np.r_[levels, level[own]]
            last = ~pd.Index(items).duplicated(keep="last")
            model.rated_[user], model.n_repeats_ = (items[last], levels[last]), model.n_repeats_ + int((~last).sum())
        return model

    def recommend(self, user: Hashable, n: int = 10) -> pd.DataFrame:
        """The `n` best items that the user has not rated, ties by id: item, score, level, and `because`.

        `because` lists the user's own items whose ratings raise that score most.
        """
        check_is_fitted(self)
        require_count("n", n)
        table, (place, rated, levels) = self.table_, self._user(user)
        items = np.setdiff1d(np.arange(len(table.items)), rated)
        scores = self.ridge_.scores(place, items, rated, levels)
        best = np.argsort(-scores.round(6), kind="stable")[:n]
        pulls = self._pulls(user, items[best])
        strongest = np.argsort(-pulls, axis=1, kind="stable")[:, :REASONS]
        columns = {
            "item": table.items[items[best]],
            "score": scores[best],
            "level": table.levels[self._levels(scores[best], levels)],
            "because": [
                table.items[rated[top[row[top] > 0]]].tolist() for row, top in zip(pulls, strongest, strict=True)
            ],
        }
        return pd.DataFrame(columns, pd.RangeIndex(1, len(best) + 1, name="rank"))

    def explain(self, user: Hashable, item: Hashable) -> pd.DataFrame:
        """The user's ratings, and the points that each adds to this item's score by their likeness, largest first."""
        check_is_fitted(self)
        table, (_, rated, levels) = self.table_, self._user(user)
        pulls = self._pulls(user, id_places(table.items, [item], "item"))[0]
        reasons = pd.DataFrame({"item": table.items[rated], "rating": table.levels[levels], "points": pulls})
        return reasons.sort_values("points", ascending=False, kind="stable", ignore_index=True)

    def _user(self, user: Hashable) -> tuple[int, Array, Array]:
        return id_places(self.table_.users, [user], "user")[0], *self.rated_.get(user, (NOTHING, NOTHING))

    def _pulls(self, user: Hashable, items: Array) -> Array:
        place, rated, levels = self._user(user)
        return self.ridge_.item_kernel[np.ix_(items, rated)] * self.ridge_.alpha(place, rated, levels)

    def _levels(self, scores: Array, given: Array) -> Array:
        return self.ridge_.readout.levels(scores, np.bincount(given, minlength=len(self.levels_))[None])

    def _predict(self, X: Any) -> tuple[Array, Array]:
        pairs, (place, item) = pairs_of(X), self.table_.places(X)
        scores, levels = np.empty(len(item)), np.empty(len(item), dtype=int)
        for user, rows in pairs.groupby("user", observed=True).indices.items():
            rated, given = self.rated_.get(user, (NOTHING, NOTHING))
            scores[rows] = self.ridge_.scores(place[rows[0]], item[rows], rated, given)
            levels[rows] = self._levels(scores[rows], given)
        return scores, levels
