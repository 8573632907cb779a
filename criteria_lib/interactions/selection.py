"""The paper's procedure: ridge toward the prior, with the penalty and the model chosen by cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..checks import require_count
from .design import LINEAR, Design, Model

# Loading numba takes a second.
lazy from .ridge import normal_equations, ridge
lazy from .ridge_path import fold_products, row_basis, squared_errors, tridiagonalise

SMALLEST_PENALTY = 1e-6  # stands for 0, where the system is singular
PENALTIES = np.r_[SMALLEST_PENALTY, np.logspace(-2, 4, 37)]  # six steps a decade; this path reproduces the paper
FOLDS = 10  # as in the paper
REFINING_STEPS = np.array([-0.8, -0.6, -0.4, -0.2, 0.2, 0.4, 0.6, 0.8])  # from the best penalty toward its neighbours
TIE = 1e-7  # errors this close are equal, so that rounding never picks a model
GUARD = 2.0  # standard errors: luck gives so large a lead about one time in twenty-five


@dataclass(frozen=True)
class Tuning:
    """What cross-validation found for each model tried. The models run from the simplest."""

    models: Sequence[Model]
    penalties: Array  # (models,): the best for each
    fold_errors: Array  # (models, folds): RMSE at that penalty
    paths: Array  # (models, penalties): mean RMSE over the folds

    def penalty(self, model: Model) -> float:
        return float(self.penalties[self.models.index(model)])

    def best(self) -> Model:
        """The paper's choice: the lowest mean RMSE, and the simplest model among ties."""
        errors = self.fold_errors.mean(axis=1)
        tied_for_lowest = errors <= errors.min() + TIE
        return self.models[int(np.argmax(tied_for_lowest))]

    def guarded(self) -> Model:
        """The best model if its mean lead over the linear one is above `GUARD` standard errors, else the linear one."""
        winner = self.best()
        lead = self.fold_errors[self.models.index(LINEAR)] - self.fold_errors[self.models.index(winner)]
        standard_error = lead.std(ddof=1) / np.sqrt(len(lead))
        return winner if lead.mean() > GUARD * standard_error else LINEAR


class Selector:
    """Fits and tunes the models of one design, on any of its rows. `target` (rows,) is y, rescaled."""

    def __init__(self, design: Design, target: Array) -> None:
        self.design = design
        self.target = target
        self.prior_prediction = design.predict(design.prior)
        self._bases: dict[Model, Array] = {}

    def fit(self, rows: Array, model: Model, penalty: float) -> Array:
        """A model's weights (columns,), by Equation 3. The cells of other models stay at 0."""
        weights = self.design.prior.copy()
        columns = self.design.columns(model)
        gram, moment = self._normal_equations(rows, model)
        weights[columns] = ridge(gram, moment, weights[columns], max(penalty, SMALLEST_PENALTY))
        return weights

    def tune(
        self,
        rows: Array,
        models: Sequence[Model] | None = None,
        penalties: Array = PENALTIES,
        folds: int = FOLDS,
        refine: bool = True,
    ) -> Tuning:
        """Cross-validate `models` (by default all) over rising `penalties`, then next to each model's best.

        This stands for the search of Section 4.5. A fold's error is the RMSE, on its rows, of `fit` to the other rows,
        and a model's is the mean of those. Fold f holds `rows[f::folds]`, so shuffle the rows first.
        """
        require_count("folds", folds, least=2)
        if len(rows) < folds:
            raise ValueError(f"{folds} folds need at least {folds} training rows, and there are {len(rows)}.")
        models = models or self.design.models
        counts, sums, squares = self._fold_sums(rows, folds)
        decomposed = [self._decompose(model, counts, sums, squares) for model in models]
        fold_sizes = counts.sum(axis=1, keepdims=True)

        def rmse(tried: Array) -> Array:
            """From (models, penalties) to (models, folds, penalties)."""
            squared = [squared_errors(*parts, path) for parts, path in zip(decomposed, tried, strict=True)]
            return np.sqrt(np.maximum(squared, 0) / fold_sizes)

        path = np.maximum(penalties, SMALLEST_PENALTY)
        tried = path[None].repeat(len(models), axis=0)
        errors = rmse(tried)
        paths = errors.sum(axis=1) / folds
        if refine:
            finer = _penalties_around(paths.argmin(axis=1), path)
            tried = np.concatenate([tried, finer], axis=1)
            errors = np.concatenate([errors, rmse(finer)], axis=2)
        best = errors.sum(axis=1).argmin(axis=1)
        each = np.arange(len(models))
        return Tuning(models, tried[each, best], errors[each, :, best], paths)

    def _normal_equations(self, rows: Array | slice, model: Model) -> tuple[Array, Array]:
        design = self.design
        combination = design.combination[rows]
        counts = np.bincount(combination)
        sums = np.bincount(combination, self.target[rows])
        return normal_equations(design.values, design.ones(model), len(design.columns(model)), counts, sums)

    def _fold_sums(self, rows: Array, folds: int) -> tuple[Array, Array, Array]:
        """By fold and combination, the number of rows and the sum of r = y − Xw₀; and by fold, the sum of r²."""
        combination = self.design.combination[rows]
        residuals = self.target[rows] - self.prior_prediction[combination]
        fold = np.arange(len(rows)) % folds
        combinations = len(self.prior_prediction)
        place = fold * combinations + combination
        counts = np.bincount(place, minlength=folds * combinations).reshape(folds, -1)
        sums = np.bincount(place, residuals, folds * combinations).reshape(folds, -1)
        return counts, sums, np.bincount(fold, residuals**2)

    def _decompose(self, model: Model, *fold_sums: Array) -> tuple[Array, Array, Array]:
        """The three steps of `ridge_path`, which then serve every penalty."""
        if model not in self._bases:
            gram, _ = self._normal_equations(slice(None), model)
            self._bases[model] = row_basis(gram)
        tests = fold_products(self.design.values, self.design.ones(model), self._bases[model], *fold_sums)
        training = tests.sum(axis=0) - tests
        return tests, training, tridiagonalise(training)


def _penalties_around(best: Array, path: Array) -> Array:
    """(models, steps): finer penalties on both sides of each model's `best` place on the path, on a log scale."""
    places = best[:, None] + REFINING_STEPS
    return np.exp(np.interp(places, np.arange(len(path)), np.log(path)))
