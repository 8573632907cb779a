"""Part I's models as scikit-learn estimators. They take and predict ratings on the raters' own scales."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from ..arrays import Array, one_thread
from ..checks import require_count
from ..ratings.scale import MAX_BANDS, ScaleSpec
from .inputs import _design, _training_rows
from .selection import FOLDS, GUARD, PENALTIES, Selector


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
