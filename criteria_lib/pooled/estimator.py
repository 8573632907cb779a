"""The pooled model as a scikit-learn estimator."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from ..arrays import Array, one_thread
from ..interactions.inputs import CriteriaRegressor
from ..interactions.surface import Surface
from ..ratings.ids import NEW, id_indices
from ..ratings.scale import ScaleSpec
from .features import Blocks
from .posterior import fit_pooled


class PooledModel(CriteriaRegressor):
    """Shared weights, curves and interactions, plus each user's departures from them.

        overall = xᵀ(β + u_user) + noise

    Here x has a bias, a line and a smooth curve for each criterion, and a smooth surface for each pair. How far each
    part of u is shrunk toward zero is learned from how much users differ in it. An unseen user gets β.

    Args:
        scale: One `(low, high)` for all columns, or a dict from each column to its ends or to its labels in order.

    Attributes:
        users_: The ids of the users seen in training.

    Example:
        >>> import criteria_lib as cl
        >>> frame = cl.simulate_ratings(2000, criteria=["food", "service"], rater_differences=0.5).frame
        >>> X, y = frame.drop(columns="overall"), frame["overall"]
        >>> model = cl.PooledModel(scale=(1, 5)).fit(X, y)
        >>> model.predict(X[:3]).round(1)
        array([3.1, 2.8, 4. ])
        >>> round(model.score(X, y), 2)
        0.48
        >>> model.weights(user=1).round(2)
                 weight    sd
        bias       0.21  0.03
        food       0.26  0.05
        service    0.22  0.05
        >>> model.surface(("food", "service"), user=1).sd.shape
        (5, 5)
    """

    def __init__(self, scale: ScaleSpec) -> None:
        self.scale = scale

    def fit(self, X: pd.DataFrame, y: Any) -> Self:
        """Learn the shared and the personal weights, and how much each varies.

        Args:
            X: One column a criterion, with no gaps, and a `user` column if there are users.
            y: The overall ratings.

        Returns:
            This estimator.
        """
        self.design_, target = self._read_training_rows(X, y)
        if "user" in X:
            self.users_ = pd.Index(X["user"].dropna().unique())
            self.rater_ = id_indices(self.users_, X["user"], "user")
        else:
            self.users_ = pd.Index([])
            self.rater_ = np.zeros(len(X), dtype=int)
        with one_thread():
            blocks = Blocks.of(self.design_)
            self.posterior_ = fit_pooled(blocks, self.rater_, self.design_.combination, target, self.rater_.max() + 1)
        return self

    def predict(self, X: pd.DataFrame) -> Array:
        """Predict overall ratings.

        Args:
            X: The fitted columns, by name, in any order. A value may lie between two levels: the lines then use it as
                it is, and curves and surfaces use the nearest level.

        Returns:
            One number a row, clipped to the overall scale.
        """
        check_is_fitted(self, "posterior_")
        design = self._read_new_rows(X)
        features = Blocks.of(design).matrix[design.combination]
        return self.scales_["overall"].unscale(self.posterior_.predict(features, self._raters(X)))

    def weights(self, user: Hashable | None = None) -> pd.DataFrame:
        """The straight lines that come closest to a user's model, over the training rows.

        Args:
            user: The user's id, or None for the shared model. An unseen user gets the shared weights, with a larger sd.

        Returns:
            For the bias and each criterion, its `weight` on the 0-1 scale and the standard deviation `sd` of that.
        """
        check_is_fitted(self, "posterior_")
        design = self.design_
        root_counts = np.sqrt(np.bincount(design.combination))[:, None]
        to_lines = np.linalg.lstsq(design.values * root_counts, Blocks.of(design).matrix * root_counts)[0]
        weight, covariance = self._estimate(to_lines, user)
        return pd.DataFrame({"weight": weight, "sd": np.sqrt(covariance.diagonal())}, ["bias", *design.criteria])

    def surface(self, pair: tuple[str, str], user: Hashable | None = None) -> Surface:
        """What a pair and its two curves add to straight lines.

        Args:
            pair: Two criteria. The first one's levels become the rows.
            user: The user's id, or None for the shared model.

        Returns:
            A `Surface` with `values` in points, `counts`, and each cell's standard deviation `sd`. `pure()` and
            `expected()` give its other views.
        """
        check_is_fitted(self, "posterior_")
        design = self.design_
        number = design.pair_number(pair)
        _, b = design.pairs[number]
        rows = design.combination if user is None else design.combination[self.rater_ == self._rater(user)]
        blocks = Blocks.over_cells(design, number, rows if len(rows) else design.combination)

        # The other criteria's curves only add a constant, which goes with the plane.
        to_cells = blocks.of_one_pair(number)
        cells = len(to_cells)
        root_counts = np.sqrt(np.bincount(design.cells(number)[design.combination], minlength=cells))[:, None]
        plane = np.column_stack([np.ones(cells), *np.divmod(np.arange(cells), design.sizes[b])])
        to_cells -= plane @ np.linalg.pinv(plane * root_counts) @ (to_cells * root_counts)

        def surface(contrasts: Array, kind: str) -> Surface:
            values, covariance = self._estimate(contrasts, user)
            return Surface.of(design, self.scales_, pair, values, rows, user, covariance, kind)

        return replace(surface(to_cells, "raw"), ratings=surface(blocks.matrix, "expected"))

    def _raters(self, X: pd.DataFrame) -> Array:
        if self.users_.empty:
            return np.full(len(X), NEW)
        if "user" not in X:
            raise ValueError("The model was fitted with a user column, and X has none.")
        return id_indices(self.users_, X["user"], "user")

    def _rater(self, user: Hashable) -> int:
        return int(id_indices(self.users_, [user], "user")[0])

    def _estimate(self, contrasts: Array, user: Hashable | None) -> tuple[Array, Array]:
        """The mean Rw and the covariance R Cov(w) Rᵀ of `contrasts` R (contrasts, columns) of one user's weights w."""
        rater = None if user is None else self._rater(user)
        weights = self.posterior_.weights[NEW if rater is None else rater]
        return contrasts @ weights, contrasts @ self.posterior_.covariance(rater) @ contrasts.T
