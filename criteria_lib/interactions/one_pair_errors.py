"""Cross-validated errors of the linear model and of a one-pair model, at many penalties at once.

Split X into its linear columns L and one pair's cells. A row lies in exactly one cell, so the cells' block of XᵀX is
diagonal and can be eliminated by hand (a Schur complement). For cell k, let nₖ be its count of rows, bₖ the sum of
their rows of L, and cₖ the sum of their residuals. The linear weights w and the cell weights u then solve

    (λI + LᵀL − Σₖ bₖbₖᵀ / (nₖ + λ)) w = Lᵀr − Σₖ bₖcₖ / (nₖ + λ)
    uₖ = (cₖ − bₖᵀw) / (nₖ + λ)

Each table of sums here is one of `linear_products`: its first d rows are [LᵀL Lᵀr], and cell k's row is [bₖ cₖ], which
starts with nₖ. Penalties run innermost, where the processor does several at once.
"""

import numpy as np

from ..arrays import Array
from ..compiling import compiled, inlined


@compiled
def one_pair_errors(by_fold: Array, total: Array, first: int, last: int, penalties: Array) -> Array:
    """Each fold's summed squared error (folds, penalties), for the model with the cell columns `first` to `last`.

    A fold is tested on its own sums, and trained on the `total` less those. O(cells × criteria²) a fold and penalty.
    """
    d = by_fold.shape[2] - 1
    errors = np.empty((len(by_fold), len(penalties)))
    system = np.empty((d, d + 1, len(penalties)))
    weights = np.empty((d, len(penalties)))
    shrinkage = np.empty((last - first, len(penalties)))  # 1 / (nₖ + λ)
    train_cells = np.empty((last - first, d + 1))
    scratch = np.empty((2, len(penalties)))
    for fold in range(len(by_fold)):
        test = by_fold[fold]
        for k in range(last - first):
            for j in range(d + 1):
                train_cells[k, j] = total[first + k, j] - test[first + k, j]
            count = train_cells[k, 0]
            for p in range(len(penalties)):
                shrinkage[k, p] = 1 / (count + penalties[p])
        _fill_linear_system(system, total, test, penalties)
        _eliminate_cells(system, train_cells, shrinkage)
        _solve(system, weights, scratch[0])
        _fill_linear_error(errors[fold], test, weights, scratch[0])
        _add_cell_error(errors[fold], test[first:last], train_cells, shrinkage, weights, scratch[0], scratch[1])
    return errors


@inlined
def _fill_linear_system(system: Array, total: Array, test: Array, penalties: Array) -> None:
    """The upper triangle of [λI + LᵀL  Lᵀr] on the training rows: (d, d + 1, penalties)."""
    d = len(system)
    for i in range(d):
        for j in range(i, d + 1):
            entry = total[i, j] - test[i, j]
            for p in range(len(penalties)):
                system[i, j, p] = entry
        for p in range(len(penalties)):
            system[i, i, p] += penalties[p]


@inlined
def _eliminate_cells(system: Array, cells: Array, shrinkage: Array) -> None:
    """Take Σₖ bₖ[bₖ cₖ]ᵀ / (nₖ + λ) from the system."""
    d, _, lanes = system.shape
    for k in range(len(cells)):
        if cells[k, 0] == 0:
            continue
        damping = shrinkage[k]
        for i in range(d):
            for j in range(i, d + 1):
                entry = cells[k, i] * cells[k, j]
                for p in range(lanes):
                    system[i, j, p] -= entry * damping[p]


@inlined
def _solve(system: Array, weights: Array, running: Array) -> None:
    """Fill `weights` (d, penalties) by Gaussian elimination on the symmetric system, then back substitution."""
    d, _, lanes = system.shape
    for i in range(d):
        for k in range(i + 1, d):
            for p in range(lanes):
                running[p] = system[i, k, p] / system[i, i, p]
            for j in range(k, d + 1):
                pivot_row = system[i, j]
                lower_row = system[k, j]
                for p in range(lanes):
                    lower_row[p] -= running[p] * pivot_row[p]
    for i in range(d - 1, -1, -1):
        for p in range(lanes):
            running[p] = system[i, d, p]
        for j in range(i + 1, d):
            for p in range(lanes):
                running[p] -= system[i, j, p] * weights[j, p]
        for p in range(lanes):
            weights[i, p] = running[p] / system[i, i, p]


@inlined
def _fill_linear_error(error: Array, test: Array, weights: Array, running: Array) -> None:
    """‖r − Lw‖² = rᵀr + wᵀ(LᵀLw − 2Lᵀr) on the test rows: (penalties,)."""
    d, lanes = weights.shape
    error[:] = test[-1, d]
    for i in range(d):
        square = test[i, i]
        moment = test[i, d]
        for p in range(lanes):
            running[p] = square * weights[i, p] - 2 * moment
        for j in range(i + 1, d):
            both_sides = 2 * test[i, j]
            for p in range(lanes):
                running[p] += both_sides * weights[j, p]
        for p in range(lanes):
            error[p] += weights[i, p] * running[p]


@inlined
def _add_cell_error(
    error: Array, test: Array, train: Array, shrinkage: Array, weights: Array, train_left: Array, test_left: Array
) -> None:
    """Add Σₖ uₖ(nₖuₖ − 2(cₖ − bₖᵀw)), with uₖ from the `train` cells and the rest from the `test` cells."""
    d, lanes = weights.shape
    for k in range(len(test)):
        count = test[k, 0]
        if count == 0:
            continue
        # cₖ − bₖᵀw is what the linear weights leave of the cell's residuals.
        train_left[:] = train[k, d]
        test_left[:] = test[k, d]
        for j in range(d):
            train_sum = train[k, j]
            test_sum = test[k, j]
            for p in range(lanes):
                train_left[p] -= train_sum * weights[j, p]
                test_left[p] -= test_sum * weights[j, p]
        damping = shrinkage[k]
        for p in range(lanes):
            cell_weight = train_left[p] * damping[p]
            error[p] += cell_weight * (count * cell_weight - 2 * test_left[p])
