"""Linear algebra for a regression with personal weights, at a cost linear in the raters.

With rows scaled to unit noise and columns to unit prior variance, y = Xβ + Zu + e has the covariance V = I + ZZᵀ
within each rater, and none between raters. The pooled model and the interaction test both stand on this.
"""

import numpy as np
from scipy.linalg import lapack

from ..arrays import Array
from ..interactions.design import combine

MAX_CELLS = 200_000_000  # merged rows × columns: 1.6 GB for each of a few working matrices
CHOLESKY_FROM = 16  # rows; smaller matrices are inverted faster as one stack


class Raters:
    """Rows merged where they agree on the rater and on `keys`, and sorted so that equal-sized raters lie together.

    Raters of one size can then be solved as one stack of matrices, with no loop over them.
    """

    def __init__(self, rater: Array, *keys: Array) -> None:
        merged, example = combine([rater, *keys])
        size_of_rater = np.bincount(rater[example])
        order = np.lexsort((rater[example], size_of_rater[rater[example]]))
        self.rows = example[order]  # (merged rows,): one original row for each
        self.merged = order.argsort()[merged]  # (original rows,): the way back
        self.counts = np.bincount(self.merged)  # (merged rows,): how many each stands for
        self.rater = rater[self.rows]  # (merged rows,)
        self.firsts = np.flatnonzero(np.diff(self.rater, prepend=-1))  # (raters,): where each one's rows begin
        self.sizes, raters_of_size = np.unique(size_of_rater[size_of_rater > 0], return_counts=True)
        self.ends = np.cumsum(self.sizes * raters_of_size)

    def require_room(self, columns: int) -> None:
        if len(self.rows) * columns > MAX_CELLS:
            raise ValueError(
                f"{len(self.rows):,} different rows are past the limit of {MAX_CELLS // columns:,} for these criteria. "
                "Analyse a sample of the raters."
            )

    def stacks(self, matrix: Array) -> list[Array]:
        """Views of `matrix` (merged rows, columns), one for each size of rater, shaped (raters, rows, columns)."""
        starts = [0, *self.ends[:-1]]
        return [
            matrix[start:end].reshape((end - start) // size, size, -1)
            for start, end, size in zip(starts, self.ends, self.sizes, strict=True)
        ]

    def totals(self, matrix: Array) -> Array:
        """Sums over each rater's rows: (raters, columns), in the order of `rater[firsts]`."""
        return np.add.reduceat(matrix, self.firsts)


class Covariance:
    """V = I + ZZᵀ within each rater, where Z is `personal` (merged rows, columns).

    For a rater with more rows than columns it uses Woodbury's identity, V⁻¹ = I − Z(I + ZᵀZ)⁻¹Zᵀ.
    """

    def __init__(self, raters: Raters, personal: Array) -> None:
        self.raters = raters
        self.stacks = raters.stacks(personal) if personal.size else []
        self.inverses = []
        for z in self.stacks:
            inner = z @ z.mT if _few_rows(z) else z.mT @ z
            self.inverses.append(_inverses(inner))

    def solve(self, matrix: Array) -> Array:
        """V⁻¹ × `matrix` (merged rows, columns), which it may overwrite: these are the largest arrays of a fit."""
        result = np.ascontiguousarray(matrix)
        for z, inverse, block in zip(self.stacks, self.inverses, self.raters.stacks(result), strict=False):
            if _few_rows(z):
                block[:] = inverse @ block
            else:
                block -= z @ (inverse @ (z.mT @ block))
        return result


def _inverses(stack: Array) -> Array:
    """(I + M)⁻¹ for each positive semi-definite M of a stack, which it overwrites. With LLᵀ = I + M, that is L⁻ᵀL⁻¹."""
    np.einsum("kii->ki", stack)[:] += 1
    if stack.shape[1] < CHOLESKY_FROM:
        return np.linalg.inv(stack)
    for matrix in stack:
        root, _ = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
        inverse_root, _ = lapack.dtrtri(root, lower=True)
        np.matmul(inverse_root.T, inverse_root, out=matrix)
    return stack


def _few_rows(stack: Array) -> bool:
    _, rows, columns = stack.shape
    return rows <= columns
