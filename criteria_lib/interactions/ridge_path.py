"""The fast path: Equation 3's error in every fold at every penalty, from one decomposition a fold.

It changes no result, so a reader of the paper can skip it. With the prior's residuals r = y − Xw₀, ridge toward the
prior is ordinary ridge toward zero. Then:

1. X has far more columns than its rank. With V an orthonormal basis of its rows, ridge on Z = XV predicts the same.
2. A fold's training sums [Z r]ᵀ[Z r] are the total less its own.
3. Householder reflections make those tridiagonal (Golub and Van Loan, Matrix Computations, Section 8.3). ZᵀZ becomes T,
   and Zᵀr a vector b that is zero but for its last entry. Solving (T + λI) z = b takes O(rank) for any penalty.
"""

import numpy as np
from scipy.linalg import lapack

from ..arrays import Array
from ..compiling import compiled

RANK_TOLERANCE = 1e-11  # of the largest entry of XᵀX: a smaller pivot is rounding
BLOCK = 32  # columns that LAPACK works on at once
NOTHING_LEFT = 1e-50  # a shorter row needs no reflection


def row_basis(gram: Array) -> Array:
    """V (columns, rank). The pivoted Cholesky factor of XᵀX has the same rows' span as X."""
    factor, pivots, rank, _ = lapack.dpstrf(gram, tol=RANK_TOLERANCE * gram.max())
    spanning = np.triu(factor[:rank])[:, pivots.argsort()]
    reflections, scalars, _, _ = lapack.dgeqrf(spanning.T, BLOCK * rank)  # a QR decomposition
    return np.ascontiguousarray(lapack.dorgqr(reflections, scalars, BLOCK * rank)[0])


@compiled
def fold_products(values: Array, ones: Array, basis: Array, counts: Array, sums: Array, squares: Array) -> Array:
    """[Z r]ᵀ[Z r] over each fold's own rows: (folds, rank + 1, rank + 1).

    `counts` and `sums` (folds, combinations) are of the rows and of their r, and `squares` (folds,) is Σr².
    """
    rank = basis.shape[1]
    products = np.empty((len(counts), rank + 1, rank + 1))
    for fold in range(len(counts)):
        present = np.flatnonzero(counts[fold])
        merged = np.zeros((len(present), rank + 1))  # a combination's equal rows as one, times the root of their count
        for i, combination in enumerate(present):
            root = np.sqrt(counts[fold, combination])
            for column in range(values.shape[1]):
                entry = root * values[combination, column]
                for j in range(rank):
                    merged[i, j] += entry * basis[column, j]
            for pair in range(ones.shape[1]):
                column = ones[combination, pair]
                for j in range(rank):
                    merged[i, j] += root * basis[column, j]
            merged[i, rank] = sums[fold, combination] / root
        np.dot(merged.T, merged, products[fold])
        products[fold, rank, rank] = squares[fold]
    return products


@compiled
def tridiagonalise(matrices: Array) -> Array:
    """Reduce each symmetric matrix A in place, and give the entries beside its diagonal: (folds, size − 1).

    From the last row up, a reflection H = I − vvᵀ leaves one entry before the diagonal, and v is kept in that row.
    With w = Av − (vᵀAv / 2) v, the rows above become HAH = A − vwᵀ − wvᵀ. Only the lower triangle is used.
    """
    folds, size, _ = matrices.shape
    off_diagonal = np.zeros((folds, size - 1))
    scratch = np.empty(size)
    for fold in range(folds):
        A = matrices[fold]
        for k in range(size - 1, 0, -1):
            v = A[k, :k]
            length = np.copysign(np.sqrt(v @ v), v[-1])
            if abs(length) < NOTHING_LEFT:
                continue
            off_diagonal[fold, k - 1] = -length
            v[-1] += length
            v /= np.sqrt(length * v[-1])
            w = scratch[:k]
            for i in range(k):
                own_v = v[i]
                total = A[i, i] * own_v
                for j in range(i):
                    total += A[i, j] * v[j]
                    w[j] += A[i, j] * own_v
                w[i] = total
            half = v @ w / 2
            for i in range(k):
                w[i] -= half * v[i]
                own_v = v[i]
                own_w = w[i]
                for j in range(i + 1):
                    A[i, j] -= own_v * w[j] + own_w * v[j]
    return off_diagonal


@compiled
def squared_errors(tests: Array, reduced: Array, off_diagonal: Array, penalties: Array) -> Array:
    """‖r − Zw‖² on each fold's own rows, at each penalty: (folds, penalties).

    With u = (w, −1), that is uᵀ[Z r]ᵀ[Z r]u. `tests` are from `fold_products`, and the next two from `tridiagonalise`.
    """
    folds, rank = off_diagonal.shape
    count = len(penalties)
    errors = np.zeros((folds, count))
    u = np.full((rank + 1, count), -1.0)
    product = np.empty_like(u)
    carried = np.empty(count)
    for fold in range(folds):
        A = reduced[fold]
        # Eliminating downward gives each entry's ratio to the next, and multiplying upward gives z.
        carried[:] = 0
        for i in range(rank):
            link = off_diagonal[fold, i]
            diagonal = A[i, i]
            for p in range(count):
                u[i, p] = -link / (diagonal + penalties[p] + carried[p])
                carried[p] = link * u[i, p]
        for i in range(rank - 1, -1, -1):
            for p in range(count):
                u[i, p] *= u[i + 1, p]
        # The reflections, in reverse, turn z back into w.
        for k in range(1, rank + 1):
            carried[:] = 0
            for i in range(k):
                v = A[k, i]
                for p in range(count):
                    carried[p] += v * u[i, p]
            for i in range(k):
                v = A[k, i]
                for p in range(count):
                    u[i, p] -= v * carried[p]
        np.dot(tests[fold], u, product)
        for i in range(rank + 1):
            for p in range(count):
                errors[fold, p] += u[i, p] * product[i, p]
    return errors
