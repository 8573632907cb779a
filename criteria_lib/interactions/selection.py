"""The paper's procedure: ridge toward the prior, with the penalty and the model chosen by cross-validation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.linalg import lapack

from ..arrays import Array
from ..checks import require_count
from .design import LINEAR, Design, Model

# Loading numba takes a second.
lazy from .all_pairs_errors import AllPairs
lazy from .few_combinations_errors import FewCombinations
lazy from .fold_sums import Tally, cross_products, linear_products, tally
lazy from .many_pairs_errors import ManyPairs
lazy from .one_pair_errors import one_pair_errors

SMALLEST_PENALTY = 1e-6  # stands for 0, where the system is singular
PENALTIES = np.r_[SMALLEST_PENALTY, np.logspace(-2, 4, 37)]  # six steps a decade; this path reproduces the paper
FOLDS = 10  # as in the paper
REFINING_STEPS = np.array([-0.8, -0.6, -0.4, -0.2, 0.2, 0.4, 0.6, 0.8])  # from the best penalty toward its neighbours
TIE = 1e-7  # errors this close are equal, so that rounding never picks a model
GUARD = 2.0  # standard errors: luck gives so large a lead about one time in twenty-five
FEW_COMBINATIONS = 64  # up to here, solving for the combinations beats solving for the columns
MANY_COLUMNS = 500  # with more, and as many combinations, iterating beats decomposing
MAX_COLUMNS = 5000  # each fold's XᵀX then takes 200 MB

Scorer = Callable[[Array], Array]  # from (penalties,) to each fold's summed squared error, (folds, penalties)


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
    """Fits and tunes the models of one design, on any of its rows. `target` (rows,) is the rescaled overall rating.

    It works with the prior's residuals r = y − Xw₀, on which ridge toward the prior is ordinary ridge toward zero.
    """

    def __init__(self, design: Design, target: Array) -> None:
        self.design = design
        self.target = target
        self.prior_prediction = design.predict(design.prior)
        # For each combination and pair, the one cell column of X that holds a 1.
        self.cells = np.empty((len(design.values), len(design.pairs)), dtype=np.int32)
        for pair in range(len(design.pairs)):
            self.cells[:, pair] = design.starts[pair] + design.cells(pair)

    def fit(self, rows: Array, model: Model, penalty: float) -> Array:
        """The weights (columns,) of Wolfe and Zhang's Equation 3. The cells of other models stay at 0.

        w = (λI + XᵀX)⁻¹ (λw₀ + Xᵀy) = w₀ + (λI + XᵀX)⁻¹ Xᵀr
        """
        columns = self._columns(model)
        [products] = cross_products(self.design.values, self.cells, columns, *self._tally(rows, folds=1))
        moment = products[0, 1:]
        gram = products[1:, 1:]
        gram.flat[:: len(gram) + 1] += max(penalty, SMALLEST_PENALTY)
        _, _, departure, _ = lapack.dgesv(gram, moment)
        weights = self.design.prior.copy()
        weights[columns] += departure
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

        A model's error is the mean of its folds' RMSEs. Fold f holds `rows[f::folds]`, so shuffle the rows first.
        """
        require_count("folds", folds, least=2)
        if len(rows) < folds:
            raise ValueError(f"{folds} folds need at least {folds} training rows, and there are {len(rows)}.")
        models = models or self.design.models
        tally = self._tally(rows, folds)
        scorers = self._scorers(models, tally)
        fold_sizes = tally.counts.sum(axis=1, keepdims=True)

        def rmse(tried: Array) -> Array:
            """From (models, penalties) to (models, folds, penalties)."""
            squares = np.array([score(path) for score, path in zip(scorers, tried, strict=True)])
            return np.sqrt(np.maximum(squares, 0) / fold_sizes)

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

    def _tally(self, rows: Array, folds: int) -> Tally:
        return Tally(*tally(self.design.combination, self.target, self.prior_prediction, rows, folds))

    def _scorers(self, models: Sequence[Model], tally: Tally) -> list[Scorer]:
        design = self.design
        cells = self.cells.take(models[0].pairs, axis=1) if len(models) == 1 else self.cells
        by_fold = linear_products(design.values, cells, design.starts[-1], *tally)
        total = by_fold.sum(axis=0)
        scorers: list[Scorer] = []
        for model in models:
            if len(model.pairs) > 1 and min(design.starts[-1], len(design.values)) > MANY_COLUMNS:
                _require_room(design.starts[-1])
                scorers.append(ManyPairs(design.values, self.cells, design.starts[-1], tally))
            elif len(model.pairs) > 1:
                scorers.append(self._all_pairs.scorer(tally))
            else:
                columns = design.cell_columns(model)
                scorers.append(partial(one_pair_errors, by_fold, total, columns.start, columns.stop))
        return scorers

    @cached_property
    def _all_pairs(self) -> AllPairs | FewCombinations:
        _require_room(self.design.starts[-1])
        if len(self.cells) <= FEW_COMBINATIONS:
            return FewCombinations(self.design.values, self.cells)
        return AllPairs(self.design.values, self.cells, self.design.starts[-1])

    def _columns(self, model: Model) -> Array:
        cells = self.design.cell_columns(model)
        columns = np.concatenate([np.arange(self.design.linear_columns), np.arange(cells.start, cells.stop)])
        _require_room(len(columns))
        return columns


def _penalties_around(best: Array, path: Array) -> Array:
    """(models, steps): finer penalties on both sides of each model's `best` place on the path, on a log scale."""
    places = best[:, None] + REFINING_STEPS
    return np.exp(np.interp(places, np.arange(len(path)), np.log(path)))


def _require_room(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise ValueError(
            f"The model would have {columns:,} columns, past the limit of {MAX_COLUMNS:,}. "
            "Use fewer criteria, or the linear and pooled methods."
        )
