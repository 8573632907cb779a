"""Part I's models as scikit-learn estimators. They take and predict ratings on the raters' own scales."""

from collections.abc import Hashable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from ..data.cells import checked_scale, parse_cells
from ..data.checks import Array, require_count, unknown
from ..data.ids import id_places
from ..data.reading import ROLES
from ..data.scale import MAX_BANDS, Scale, ScaleSpec, declared_scale
from ..trials import one_thread
from .design import Design
from .pooling import Features, fit_pooled
from .selection import FOLDS, GUARD, PENALTIES, Selector
from .surfaces import Surface


def _column(cells: pd.Series, scale: Scale) -> tuple[Array, Scale]:
    # Labelled scales take their words, or the numbers that `Ratings.frame` holds for them.
    numeric = pd.api.types.is_numeric_dtype(cells)
    values = cells.to_numpy(float, na_value=np.nan) if numeric else parse_cells(cells, scale)
    if lacking := np.isnan(values).sum():
        raise ValueError(f"{cells.name!r} lacks {lacking} rating(s). read_ratings keeps the complete rows.")
    return values, checked_scale(cells, values, scale)


def _training_rows(
    X: pd.DataFrame, y: Any, scale: ScaleSpec, most: int = MAX_BANDS
) -> tuple[Design, Array, dict[str, Scale]]:
    """The design, the rescaled overall ratings, and the scales."""
    if not isinstance(X, pd.DataFrame) or "overall" in X or not X.columns.is_unique:
        raise ValueError("X must be a DataFrame with one column a criterion, and without the overall rating.")
    if np.ndim(y) != 1 or len(X) != len(y) or not len(X):
        raise ValueError(f"X has {len(X)} rows and y has the shape {np.shape(y)}. They need the same rows, and some.")
    values, scales = {}, {}
    for name, cells in X.items():
        if name not in ROLES:
            values[name], scales[name] = _column(cells, declared_scale(scale, name))
    overall = declared_scale(scale, "overall", getattr(y, "name", "overall"))
    target, scales["overall"] = _column(pd.Series(np.asarray(y), X.index, name="overall"), overall)
    return Design.of(values, scales, most), overall.rescale(target), scales


def _design(X: pd.DataFrame, scales: dict[str, Scale], most: int = MAX_BANDS) -> Design:
    criteria = [name for name in scales if name != "overall"]
    for name in criteria:
        if name not in getattr(X, "columns", ()):
            raise unknown("column", name, getattr(X, "columns", ()))
    return Design.of({name: _column(X[name], scales[name])[0] for name in criteria}, scales, most)


class InteractionModel(RegressorMixin, BaseEstimator):
    """The paper's model: ridge toward equal weights, with the penalty and the pair cells chosen by cross-validation.

    `model` is "select" (the paper's choice), "guarded" (linear unless the winner leads by two standard errors),
    "linear", "all pairs", or a pair of criteria. One number for `penalties` and a fixed model skip the tuning. A scale
    with more than `max_levels` levels is grouped in pair cells. Id columns in X are ignored.
    """

    def __init__(
        self,
        scale: ScaleSpec,
        model: str | tuple[str, str] = "select",
        penalties: float | Sequence[float] | None = None,
        folds: int = FOLDS,
        refine: bool = True,
        max_levels: int = MAX_BANDS,
        seed: int = 0,
    ) -> None:
        self.scale, self.model, self.penalties, self.folds = scale, model, penalties, folds
        self.refine, self.max_levels, self.seed = refine, max_levels, seed

    def fit(self, X: pd.DataFrame, y: Any) -> Self:
        require_count("max_levels", self.max_levels, least=2)
        penalties = np.unique(np.asarray(PENALTIES if self.penalties is None else self.penalties, dtype=float))
        if not (penalties.size and np.isfinite(penalties).all() and penalties[0] >= 0):
            raise ValueError(f"Penalties must be finite and not negative, not {self.penalties!r}.")
        design, target, self.scales_ = _training_rows(X, y, self.scale, self.max_levels)
        selector = Selector(design, target)
        models = None if self.model in ("select", "guarded") else [design.model_number(self.model)]
        order = np.random.default_rng(self.seed).permutation(len(X))
        with one_thread():
            if models and len(penalties) == 1:
                number, self.penalty_, self.paths_ = models[0], float(penalties[0]), {}
            else:
                tuning = selector.tune(order, models, penalties, self.folds, self.refine)
                place = tuning.choose(GUARD if self.model == "guarded" else 0)
                number, self.penalty_ = tuning.models[place], float(tuning.penalties[place])
                self.paths_ = {design.models[k]: path for k, path in zip(tuning.models, tuning.paths, strict=True)}
            self.coef_ = selector.fit(order, number, self.penalty_)
        self.selected_, self.penalties_ = design.models[number], penalties
        return self

    @property
    def weights_(self) -> pd.Series:
        """The bias and each criterion's weight, on the rescaled ratings."""
        return pd.Series(self.coef_[: len(self.scales_)], ["bias", *list(self.scales_)[:-1]])

    @property
    def cv_rmse_(self) -> pd.DataFrame:
        """Each tried model's cross-validated error at each penalty."""
        return pd.DataFrame(self.paths_, pd.Index(self.penalties_, name="penalty"))

    def predict(self, X: pd.DataFrame) -> Array:
        check_is_fitted(self)
        design, overall = _design(X, self.scales_, self.max_levels), self.scales_["overall"]
        rescaled = design.predict(self.coef_, design.models.index(self.selected_))
        return overall.low + overall.span * rescaled[design.combination]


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
