"""Cross-validated errors of the model of all pairs, at many penalties, from one decomposition a fold.

X has far more columns than its rank, so it is first cut down to a matrix Z of full rank with ZZᵀ = XXᵀ. Ridge on Z
predicts just as ridge on X does. Each fold's ZᵀZ is then turned into a tridiagonal matrix T, in O(rank³), after which
(T + λI) z = βe₁ takes O(rank) for any penalty (Golub and Van Loan, Matrix Computations, on Householder reduction).
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import blas, lapack

from ..arrays import Array
from ..compiling import compiled
from .fold_sums import Tally, cross_products

RANK_TOLERANCE = 1e-11  # for each combination: a smaller pivot is rounding
BLOCK = 8  # columns that LAPACK reduces at once; more gain nothing at these sizes


class AllPairs:
    """Z = X[:, independent] @ change, for one design. `values` and `cells` are as in `fold_sums`."""

    def __init__(self, values: Array, cells: Array, columns: int) -> None:
        self.values = values
        self.cells = cells
        once_each = np.ones((1, len(cells)))
        [products] = cross_products(values, cells, np.arange(columns), once_each, once_each, np.zeros(1))
        # A pivoted Cholesky factor finds independent columns, and the others as mixtures M of those.
        factor, pivots, rank, _ = lapack.dpstrf(products[1:, 1:], tol=RANK_TOLERANCE * len(cells))
        order = pivots[:rank].argsort()
        mixtures = lapack.dtrtrs(factor[:rank, :rank], factor[:rank, rank:])[0][order]
        self.independent = pivots[order].astype(np.int64) - 1  # LAPACK counts from 1
        # XXᵀ = X_independent (I + MMᵀ) X_independentᵀ. The first row and column carry r through unchanged.
        bordered = np.eye(1 + rank)
        bordered[1:, 1:] += mixtures @ mixtures.T
        self.change = np.asfortranarray(np.linalg.cholesky(bordered))

    def scorer(self, tally: Tally) -> Callable[[Array], Array]:
        """A function from (penalties,) to each fold's summed squared error, (folds, penalties)."""
        tests = cross_products(self.values, self.cells, self.independent, *tally)
        total = tests.sum(axis=0)
        folds, size, _ = tests.shape
        diagonal = np.empty((folds, size))
        off_diagonal = np.empty((folds, size - 1))
        reflections = []
        for fold in range(folds):
            train = self._changed(total - tests[fold])
            # With Zᵀr as the border, the reflections that make ZᵀZ tridiagonal also turn Zᵀr into βe₁.
            packed, diagonal[fold], off_diagonal[fold], scalars, _ = lapack.dsytrd(train, 1, BLOCK * size, True)
            reflections.append((np.asfortranarray(packed[1:, :-1]), scalars))

        def score(penalties: Array) -> Array:
            paths = tridiagonal_paths(diagonal, off_diagonal, penalties)
            for path, (vectors, scalars) in zip(paths, reflections, strict=True):
                path[1:] = lapack.dormqr("L", "N", vectors, scalars, path[1:], len(penalties))[0]
            # With v = (−1, weights), ‖r − X weights‖² = vᵀ [r X]ᵀ[r X] v.
            v = self.change @ paths
            return np.einsum("fip,fip->fp", tests @ v, v)

        return score

    def _changed(self, products: Array) -> Array:
        """changeᵀ × products × change, which is [r Z]ᵀ[r Z]. A triangular product takes half the work."""
        half = blas.dtrmm(1, self.change, products.T, side=1, lower=True, overwrite_b=True)
        return blas.dtrmm(1, self.change, half, lower=True, trans_a=True, overwrite_b=True)


@compiled
def tridiagonal_paths(diagonal: Array, off_diagonal: Array, penalties: Array) -> Array:
    """(−1, z) with (T + λI) z = βe₁, as (folds, size, penalties).

    `diagonal` (folds, size) and `off_diagonal` (folds, size − 1) are those of T with its border, so the second starts
    with β. Eliminating from the bottom up gives each entry's ratio to the one above; multiplying down gives z.
    """
    folds, size = diagonal.shape
    paths = np.empty((folds, size, len(penalties)))
    from_below = np.empty(len(penalties))
    for fold in range(folds):
        z = paths[fold]
        from_below[:] = 0
        for i in range(size - 1, 0, -1):
            own = diagonal[fold, i]
            link = off_diagonal[fold, i - 1]
            for p in range(len(penalties)):
                z[i, p] = -link / (own + penalties[p] + from_below[p])
                from_below[p] = link * z[i, p]
        z[0] = -1
        for i in range(1, size):
            for p in range(len(penalties)):
                z[i, p] *= z[i - 1, p]
    return paths
