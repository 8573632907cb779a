"""The pooled model as a scikit-learn estimator."""

from collections.abc import Hashable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from ..arrays import Array, one_thread
from ..interactions.design import Design
from ..interactions.inputs import _design, _training_rows
from ..interactions.surface import Surface
from ..ratings.ids import id_places
from ..ratings.scale import ScaleSpec
from .features import Features
from .posterior import fit_pooled


class PooledModel(RegressorMixin, BaseEstimator):
    """Shared weights, curves and interactions, plus each user's departures from them, shrunk by how much users differ.

    X has the criteria and, if there are users, a `user` column. An unseen user gets the shared model.
    """

    def __init__(self, scale: ScaleSpec) -> None:
        self.scale = scale

    def fit(self, X: pd.DataFrame, y: Any) -> Self:
        self.design_, target, self.scales_ = _training_rows(X, y, self.scale)
        self.users_ = pd.Index(X["user"].dropna().unique() if "user" in X else [])
        self.features_, self.rater_ = Features.of(self.design_), self._raters(X).clip(0)
        with one_thread():
            blocks = self.features_.blocks(self.design_)
            self.posterior_ = fit_pooled(blocks, self.rater_, self.design_.combination, target, self.rater_.max() + 1)
        return self

    def predict(self, X: pd.DataFrame) -> Array:
        check_is_fitted(self)
        design, overall = _design(X, self.scales_), self.scales_["overall"]
        features = np.hstack(self.features_.blocks(design))[design.combination]
        return overall.low + overall.span * self.posterior_.predict(features, self._raters(X))

    def weights(self, user: Hashable | None = None) -> pd.DataFrame:
        """The straight lines closest to a user's model, or to the shared one, rescaled, with standard deviations."""
        check_is_fitted(self)
        root = np.sqrt(np.bincount(self.design_.combination))[:, None]
        lines = np.linalg.lstsq(self.design_.values * root, np.hstack(self.features_.blocks(self.design_)) * root)[0]
        weight, covariance = self._read(lines, user)
        return pd.DataFrame({"weight": weight, "sd": np.sqrt(covariance.diagonal())}, ["bias", *self.design_.criteria])

    def surface(self, pair: tuple[str, str], user: Hashable | None = None) -> Surface:
        """What a pair and its two curves add to straight lines, for a user or for everyone, with its uncertainty."""
        check_is_fitted(self)
        design, features = self.design_, self.features_
        number = design.model_number(tuple(pair)) - 1
        a, b = design.pairs[number]
        bands = np.zeros((design.sizes[a] * design.sizes[b], len(design.sizes)), dtype=int)
        bands[:, a], bands[:, b] = np.divmod(np.arange(len(bands)), design.sizes[b])
        blocks = features.blocks(
            Design(design.criteria, np.ones((len(bands), len(design.sizes) + 1)), bands, design.sizes, bands[:0])
        )
        kept = len(design.sizes) + 2 + number
        cells = np.hstack([block * (k in (kept, len(design.sizes) + 1)) for k, block in enumerate(blocks)])
        everyone = np.bincount(design.cells(number)[design.combination], minlength=len(bands))
        lines = np.column_stack([np.ones(len(bands)), bands[:, [a, b]]])
        cells -= lines @ np.linalg.pinv(lines * np.sqrt(everyone)[:, None]) @ (cells * np.sqrt(everyone)[:, None])
        rows = design.combination if user is None else design.combination[self.rater_ == self._rater(user)]
        values, covariance = self._read(cells, user)
        return Surface.of(design, self.scales_, pair, values, rows, user, covariance)

    def _raters(self, X: pd.DataFrame) -> Array:
        if self.users_.empty:
            return np.full(len(X), -1)
        if "user" not in X:
            raise ValueError("The model was fitted with a user column, and X has none.")
        return id_places(self.users_, X["user"], "user")

    def _rater(self, user: Hashable) -> int:
        return int(self._raters(pd.DataFrame({"user": [user]}))[0])

    def _read(self, readings: Array, user: Hashable | None) -> tuple[Array, Array]:
        """The means and covariance of linear readings of one user's weights."""
        rater = None if user is None else self._rater(user)
        weights = self.posterior_.weights[-1 if rater is None else rater]
        return readings @ weights, readings @ self.posterior_.covariance(rater) @ readings.T
