"""Cross-validated errors of the model of all pairs, where the rows hold few combinations, as one user's do.

Ridge can be solved with one unknown for each combination. Let G = XXᵀ be the kernel among them, N the diagonal matrix
of the roots of their training counts, and s their sums of training residuals. Then

    predictions = GN (NGN + λI)⁻¹ N⁻¹s

As in `all_pairs_errors`, NGN is made tridiagonal once a fold, and then serves every penalty. The reflections are
written out here, because LAPACK's take over twice as long on matrices this small.
"""

from collections.abc import Callable

import numpy as np

from ..arrays import Array
from ..compiling import compiled, inlined
from .all_pairs_errors import tridiagonal_paths
from .fold_sums import Tally

LANES = 16  # the processor takes this many entries of a row at once, and a shorter rest one by one
NOTHING_LEFT = 1e-100  # a row with a smaller sum of squares needs no reflection


class FewCombinations:
    """G, for one design. `values` and `cells` are as in `fold_sums`."""

    def __init__(self, values: Array, cells: Array) -> None:
        cells_in_common = (cells[:, None] == cells).sum(axis=2)
        self.kernel = values @ values.T + cells_in_common

    def scorer(self, tally: Tally) -> Callable[[Array], Array]:
        """A function from (penalties,) to each fold's summed squared error, (folds, penalties)."""
        diagonal, off_diagonal, readings, tested = _reduce_folds(self.kernel, tally.counts, tally.sums)

        def score(penalties: Array) -> Array:
            predictions = readings @ tridiagonal_paths(diagonal, off_diagonal, penalties)
            return _squared_errors(predictions, tested, *tally)

        return score


@compiled
def _reduce_folds(kernel: Array, counts: Array, sums: Array) -> tuple[Array, Array, Array, Array]:
    """Each fold's bordered tridiagonal matrix, and how to read its test combinations' predictions from a solution.

    `tested` (folds, most in a fold) lists those combinations, and then others with no test rows. `readings` is (folds,
    most in a fold, 1 + combinations).
    """
    folds, size = counts.shape
    most = int((counts > 0).sum(axis=1).max())
    diagonal = np.zeros((folds, size + 1))
    off_diagonal = np.zeros((folds, size))
    readings = np.zeros((folds, most, size + 1))
    tested = np.empty((folds, most), np.int64)
    all_counts = counts.sum(axis=0)
    all_sums = sums.sum(axis=0)
    table = np.zeros((size + 1, _rounded_up(most + size + 1)))
    for fold in range(folds):
        _list_tested_first(counts[fold], tested[fold])
        roots = np.sqrt(all_counts - counts[fold])
        # The table is [NG for the tested | NGN], above a last row that holds the border N⁻¹s.
        for i in range(size):
            for j in range(most):
                table[i, j] = roots[i] * kernel[i, tested[fold, j]]
            for j in range(size):
                table[i, most + j] = roots[i] * kernel[i, j] * roots[j]
            table[size, most + i] = (all_sums[i] - sums[fold, i]) / max(roots[i], 1)
        _tridiagonalise(table, most)
        for step in range(size):
            row = size - 1 - step  # the reflections went up from the last row
            off_diagonal[fold, step] = table[row + 1, most + row]
            diagonal[fold, step + 1] = table[row, most + row]
            for j in range(most):
                readings[fold, j, step + 1] = table[row, j]
    return diagonal, off_diagonal, readings, tested


@inlined
def _tridiagonalise(table: Array, start: int) -> None:
    """Householder's reduction, in place, of the symmetric A in the columns from `start`. Its lower half has the result.

    A reflection H = I − vvᵀ leaves one entry of a row before the diagonal. With w = Av − (vᵀAv / 2) v,

        HAH = A − vwᵀ − wvᵀ

    The columns before `start` are reflected along, from the left alone.
    """
    v = np.zeros(table.shape[1])
    w = np.zeros(table.shape[1])
    for row in range(len(table) - 1, 0, -1):
        last = start + row - 1
        width = _rounded_up(last + 1)
        v[last + 1 : width] = 0
        squares = 0.0
        for j in range(start, last + 1):
            v[j] = table[row, j]
            squares += v[j] * v[j]
        if squares < NOTHING_LEFT:
            continue
        length = np.copysign(np.sqrt(squares), v[last])
        table[row, last] = -length
        v[last] += length
        scale = 1 / np.sqrt(length * v[last])
        for j in range(width):
            v[j] *= scale
            w[j] = 0
        for i in range(row):
            share = v[start + i]
            for j in range(width):
                w[j] += share * table[i, j]
        half = 0.0
        for j in range(width):
            half += v[j] * w[j] / 2
        for j in range(width):
            w[j] -= half * v[j]
        for i in range(row):
            own_v = v[start + i]
            own_w = w[start + i]
            for j in range(width):
                table[i, j] -= own_v * w[j] + own_w * v[j]


@inlined
def _list_tested_first(counts: Array, tested: Array) -> None:
    tested[:] = counts.argmin()
    found = np.flatnonzero(counts)
    for place in range(len(found)):
        tested[place] = found[place]


@inlined
def _rounded_up(width: int) -> int:
    return (width + LANES - 1) // LANES * LANES


@compiled
def _squared_errors(predictions: Array, tested: Array, counts: Array, sums: Array, squares: Array) -> Array:
    """Σ(r − prediction)² = Σr² + Σ prediction × (count × prediction − 2 × sum), over the combinations tested."""
    folds, most, penalties = predictions.shape
    errors = np.empty((folds, penalties))
    for fold in range(folds):
        errors[fold] = squares[fold]
        for j in range(most):
            count = counts[fold, tested[fold, j]]
            total = sums[fold, tested[fold, j]]
            for p in range(penalties):
                errors[fold, p] += predictions[fold, j, p] * (count * predictions[fold, j, p] - 2 * total)
    return errors
