"""The paper's model as a scikit-learn estimator. It takes and predicts ratings on the raters' own scales."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from ..arrays import Array, one_thread
from ..checks import require_count
from ..ratings.scale import MAX_BANDS, ScaleSpec
from .inputs import CriteriaRegressor
from .selection import FOLDS, PENALTIES, Selector, Tuning

CHOICES = {"select": Tuning.best, "guarded": Tuning.guarded}


class InteractionModel(CriteriaRegressor):
    """Ridge toward equal weights, with a weight for each cell of a pair of criteria (Wolfe and Zhang 2010).

        overall = bias + Σᵢ wᵢvᵢ + c(v_a, v_b)      Equation 2, on ratings v rescaled to 0-1
        w = (λI + XᵀX)⁻¹ (λw₀ + Xᵀy)                Equation 3, where the prior w₀ predicts the criteria's mean

    Args:
        scale: One `(low, high)` for all columns, or a dict from each column to its ends or to its labels in order.
        model: "select" for the paper's choice by cross-validation. "guarded" stays linear unless that winner leads
            by two standard errors. "linear", "all pairs" or a pair of criteria fixes the model.
        penalties: The values of λ to try; by default 38, up to 10,000. One value and a fixed model skip the tuning.
        folds: The number of folds of the cross-validation.
        refine: Whether to try eight finer penalties around the best.
        max_levels: A scale with more levels than this is grouped into bands in pair cells.
        seed: Deals the rows to the folds.

    Attributes:
        selected_: The chosen model's name.
        penalty_: Its penalty.
        weights_: Its bias and each criterion's weight, on the 0-1 scale.
        cv_rmse_: The cross-validated error of each model tried (columns) at each penalty (rows).

    Example:
        >>> import criteria_lib as cl
        >>> frame = cl.simulate_ratings(2000, interaction=0.5).frame
        >>> X, y = frame.drop(columns="overall"), frame["overall"]
        >>> model = cl.InteractionModel(scale=(1, 5)).fit(X, y)
        >>> model.selected_
        'food x service'
        >>> model.predict(X[:3]).round(1)
        array([3.1, 4.2, 3.7])
        >>> round(model.score(X, y), 2)
        0.44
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
        self.scale = scale
        self.model = model
        self.penalties = penalties
        self.folds = folds
        self.refine = refine
        self.max_levels = max_levels
        self.seed = seed

    def fit(self, X: pd.DataFrame, y: Any) -> Self:
        """Choose the model and its penalty, then fit it to all the rows.

        Args:
            X: One column a criterion, with no gaps. Columns called user, item, segment or sampling_weight are ignored.
            y: The overall ratings.

        Returns:
            This estimator.
        """
        require_count("max_levels", self.max_levels, least=2)
        penalties = self._rising_penalties()
        design, target = self._read_training_rows(X, y, self.max_levels)
        chooses = isinstance(self.model, str) and self.model in CHOICES
        models = design.models if chooses else [design.find_model(self.model)]
        selector = Selector(design, target)
        rows = np.random.default_rng(self.seed).permutation(len(target))
        with one_thread():
            if not chooses and len(penalties) == 1:
                self.model_ = models[0]
                self.penalty_ = float(penalties[0])
                self.paths_ = {}
            else:
                tuning = selector.tune(rows, models, penalties, self.folds, self.refine)
                self.model_ = CHOICES[str(self.model)](tuning) if chooses else models[0]
                self.penalty_ = tuning.penalty(self.model_)
                self.paths_ = {model.name: path for model, path in zip(models, tuning.paths, strict=True)}
            self.coef_ = selector.fit(rows, self.model_, self.penalty_)
        self.selected_ = self.model_.name
        self.criteria_ = design.criteria
        self.penalties_ = penalties
        return self

    def predict(self, X: pd.DataFrame) -> Array:
        """Predict overall ratings.

        Args:
            X: The fitted criteria, by name, in any order. A value may lie between two levels: the lines then use it
                as it is, and pair cells use the nearest level.

        Returns:
            One number a row, on the overall scale. It is neither rounded nor clipped.
        """
        check_is_fitted(self, "coef_")
        design = self._read_new_rows(X, self.max_levels)
        rescaled = design.predict(self.coef_, self.model_)[design.combination]
        return self.scales_["overall"].unscale(rescaled)

    @property
    def weights_(self) -> pd.Series:
        """The bias and each criterion's weight, on the rescaled ratings."""
        names = ["bias", *self.criteria_]
        return pd.Series(self.coef_[: len(names)], names)

    @property
    def cv_rmse_(self) -> pd.DataFrame:
        """Each tried model's cross-validated error at each penalty."""
        return pd.DataFrame(self.paths_, pd.Index(self.penalties_, name="penalty"))

    def _rising_penalties(self) -> Array:
        if self.penalties is None:
            return PENALTIES
        penalties = np.unique(np.asarray(self.penalties, dtype=float))
        if penalties.size == 0 or not np.isfinite(penalties).all() or penalties.min() < 0:
            raise ValueError(f"Penalties must be finite and not negative, not {self.penalties!r}.")
        return penalties
