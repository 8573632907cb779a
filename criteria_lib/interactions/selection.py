"""The paper's procedure on arrays: ridge toward the prior, tuned and chosen by cross-validation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.linalg import lapack

from ..arrays import Array
from ..checks import require_count
from .design import Design

SMALLEST_PENALTY = 1e-6  # stands for 0, where the system is singular
PENALTIES = np.r_[SMALLEST_PENALTY, np.logspace(-2, 4, 37)]
FOLDS = 10
REFINING_STEPS = np.array([-0.8, -0.6, -0.4, -0.2, 0.2, 0.4, 0.6, 0.8])  # from the best penalty toward its neighbours
TIE = 1e-7
GUARD = 2.0
MAX_COLUMNS = 5000


@dataclass(frozen=True)
class Tuning:
    """For each model tried: its number, its best penalty, its folds' RMSEs there, and its mean RMSE along the path."""

    models: Sequence[int]
    penalties: Array
    fold_errors: Array
    paths: Array

    def choose(self, guard: float = 0) -> int:
        """The place of the model with the lowest error, simplest first among ties.

        With a `guard`, the first model stays unless the winner leads it by that many standard errors over the folds.
        """
        errors = self.fold_errors.mean(axis=1)
        best = int(np.argmax(errors <= errors.min() + TIE))
        if guard:
            lead = self.fold_errors[0] - self.fold_errors[best]
            return best if lead.mean() > guard * lead.std(ddof=1) / np.sqrt(len(lead)) else 0
        return best


class Selector:
    """Fits and tunes the models of one design, on any of its rows. `target` is the rescaled overall rating."""

    def __init__(self, design: Design, target: Array) -> None:
        self.design, self.target = design, target
        self.prior_prediction = design.predict(design.prior)
        self.cells = np.empty((len(design.values), len(design.pairs)), dtype=np.int32)
        for pair in range(len(design.pairs)):
            self.cells[:, pair] = design.starts[pair] + design.cells(pair)

    def fit(self, rows: Array, model: int, penalty: float) -> Array:
        """Equation 3, w = (λI + XᵀX)⁻¹(λw₀ + Xᵀy), as w₀ + (λI + XᵀX)⁻¹Xᵀ(y − Xw₀). Other models' cells stay 0."""
        counts, sums, _ = self._tally(rows, 1)
        columns = self._columns(model)
        gram = self._cross_products(columns, counts, sums)[0]
        weights = self.design.prior.copy()
        system = gram[1:, 1:] + max(penalty, SMALLEST_PENALTY) * np.eye(len(columns))
        weights[columns] += np.linalg.solve(system, gram[0, 1:])
        return weights

    def tune(
        self,
        rows: Array,
        models: Sequence[int] | None = None,
        penalties: Array = PENALTIES,
        folds: int = FOLDS,
        refine: bool = True,
    ) -> Tuning:
        """Cross-validate `models` (by default all) over `penalties`, then next to each model's best.

        Fold f holds `rows[f::folds]`, so shuffle the rows first.
        """
        from .fold_sums import cell_sums, one_pair_errors

        require_count("folds", folds, least=2)
        if len(rows) < folds:
            raise ValueError(f"{folds} folds need at least {folds} training rows, and there are {len(rows)}.")
        starts, pairs = self.design.starts, len(self.design.pairs)
        models = range(len(self.design.models)) if models is None else models
        tallies = self._tally(rows, folds)
        cells = self.cells if len(models) > 1 else self.cells.take(self.design.pairs_of(models[0]), axis=1)
        table = cell_sums(self.design.values, cells, starts[-1], *tallies)
        total, sizes = table.sum(axis=0), table[:, 0, :1]
        scorers = [
            self._all_pairs_scorer(*tallies)
            if model > pairs
            else partial(one_pair_errors, table, total, starts[max(model - 1, 0)], starts[model])
            for model in models
        ]

        def fold_errors(tried: Array) -> Array:
            squares = np.array([score(path) for score, path in zip(scorers, tried, strict=True)])
            return np.sqrt(np.maximum(squares, 0) / sizes)

        path = np.maximum(penalties, SMALLEST_PENALTY)
        tried = np.tile(path, (len(models), 1))
        errors = fold_errors(tried)
        paths = errors.mean(axis=1)
        if refine:
            steps = paths.argmin(axis=1)[:, None] + REFINING_STEPS
            finer = np.exp(np.interp(steps, np.arange(len(path)), np.log(path)))
            tried, errors = np.hstack([tried, finer]), np.concatenate([errors, fold_errors(finer)], axis=2)
        each, best = np.arange(len(models)), errors.mean(axis=1).argmin(axis=1)
        return Tuning(models, tried[each, best], errors[each, :, best], paths)

    def _tally(self, rows: Array, folds: int) -> tuple[Array, Array, Array]:
        from .fold_sums import tally

        return tally(self.design.combination, self.target, self.prior_prediction, rows, folds)

    def _columns(self, model: int) -> Array:
        starts = self.design.starts
        if model <= len(self.design.pairs):
            return np.r_[: starts[0], starts[max(model - 1, 0)] : starts[model]]
        if starts[-1] > MAX_COLUMNS:
            raise ValueError(
                f"The model of all pairs would have {starts[-1]:,} columns, past the limit of {MAX_COLUMNS:,}. "
                "Use fewer criteria, or the linear and pooled methods."
            )
        return np.arange(starts[-1])

    def _cross_products(self, columns: Array, counts: Array, sums: Array) -> Array:
        from .fold_sums import cross_products

        place = np.zeros(self.design.starts[-1], dtype=np.int64)
        place[columns] = np.arange(1, len(columns) + 1)
        return cross_products(self.design.values, self.cells, place, counts, sums)

    @cached_property
    def _basis(self) -> tuple[Array, Array]:
        """Independent columns P of the all-pairs design X, and L with (X_P L)(X_P L)ᵀ = XXᵀ.

        Ridge on X_P L predicts just as ridge on X does, in a system the size of X's rank. L is bordered for y.
        """
        once = np.ones((1, len(self.cells)))
        gram = self._cross_products(self._columns(len(self.design.pairs) + 1), once, once)[0, 1:, 1:]
        factor, pivots, rank, _ = lapack.dpstrf(gram, tol=1e-11 * len(self.cells))
        order = pivots[:rank].argsort()
        others = lapack.dtrtrs(factor[:rank, :rank], factor[:rank, rank:])[0][order]
        bordered = np.eye(rank + 1)
        bordered[1:, 1:] += others @ others.T
        return pivots[order] - 1, np.linalg.cholesky(bordered)

    def _all_pairs_scorer(self, counts: Array, sums: Array, squares: Array) -> Callable[[Array], Array]:
        """Each fold's squared error at given penalties, from one tridiagonal form a fold: O(rank³), then O(rank²)."""
        from .fold_sums import tridiagonal_paths

        columns, change = self._basis
        held = self._cross_products(columns, counts, sums)
        held[:, 0, 0] = squares
        total, size = change.T @ held.sum(axis=0) @ change, len(change)
        diagonal, beside = np.empty((len(held), size)), np.empty((len(held), size - 1))
        work = size * (1 if size < 128 else 32)
        turns = np.tile(np.eye(size), (len(held), 1, 1))
        for fold, gram in enumerate(held):
            gram[:] = change.T @ gram @ change
            # With Xᵀy as the border, the reflections that make XᵀX tridiagonal also turn Xᵀy into βe₁.
            packed, diagonal[fold], beside[fold], scalars, _ = lapack.dsytrd((total - gram).T, 1, work, True)
            turns[fold, 1:, 1:] = lapack.dorgqr(packed[1:, :-1], scalars, work)[0]

        def score(penalties: Array) -> Array:
            paths = turns @ tridiagonal_paths(diagonal, beside, penalties)
            return np.einsum("fip,fip->fp", held @ paths, paths)

        return score
