"""Regression with shared weights and a set of personal weights for each rater, at a cost linear in the raters.

With rows scaled to unit noise and columns to unit prior variance, y = Xβ + Zu + e has the covariance V = I + ZZᵀ
within each rater. The pooled model and the interaction test both stand on this.
"""

import numpy as np

from ..arrays import Array
from ..interactions.design import combine

MAX_CELLS = 200_000_000  # merged rows × columns: 1.6 GB for each of a few working matrices


class Raters:
    """Rows merged where they agree on the rater and on `keys`, and sorted so that equal-sized raters lie together.

    `rows` has one original row for each merged row, `counts` how many it stands for, and `merged` the way back.
    """

    def __init__(self, rater: Array, *keys: Array) -> None:
        merged, example = combine([rater, *keys])
        sizes = np.bincount(rater[example])
        order = np.lexsort((rater[example], sizes[rater[example]]))
        self.rows, self.merged = example[order], order.argsort()[merged]
        self.counts, self.rater = np.bincount(self.merged), rater[self.rows]
        self.sizes, raters = np.unique(sizes[sizes > 0], return_counts=True)
        self.ends = np.cumsum(self.sizes * raters)
        self.firsts = np.flatnonzero(np.diff(self.rater, prepend=-1))

    def require_room(self, columns: int) -> None:
        if len(self.rows) * columns > MAX_CELLS:
            raise ValueError(
                f"{len(self.rows):,} different rows are past the limit of {MAX_CELLS // columns:,} for these criteria. "
                "Analyse a sample of the raters."
            )

    def stacks(self, matrix: Array) -> list[Array]:
        """Views of `matrix`, one for each size of rater, shaped raters × rows × columns."""
        starts = [0, *self.ends[:-1]]
        return [
            matrix[start:end].reshape((end - start) // size, size, -1)
            for start, end, size in zip(starts, self.ends, self.sizes, strict=True)
        ]

    def among(self, personal: Array, matrix: Array) -> Array:
        """Mᵀ ZZᵀ M, with ZZᵀ taken within each rater."""
        total = np.zeros((matrix.shape[1],) * 2)
        for z, block in zip(self.stacks(personal) if personal.size else [], self.stacks(matrix), strict=False):
            spread = (z @ z.mT) @ block if z.shape[1] <= z.shape[2] else z @ (z.mT @ block)
            total += block.reshape(-1, len(total)).T @ spread.reshape(-1, len(total))
        return total

    def totals(self, matrix: Array) -> Array:
        """Sums over each rater's rows, in the order of `rater[firsts]`."""
        return np.add.reduceat(matrix, self.firsts)


class Covariance:
    """V = I + ZZᵀ within each rater, inverted in whichever of rows and columns is smaller."""

    def __init__(self, raters: Raters, personal: Array) -> None:
        self.raters, self.stacks = raters, raters.stacks(personal) if personal.size else []
        self.inverses = []
        for z in self.stacks:
            inner = z @ z.mT if z.shape[1] <= z.shape[2] else z.mT @ z
            self.inverses.append(np.linalg.inv(inner + np.eye(inner.shape[1])))

    def solve(self, matrix: Array) -> Array:
        """V⁻¹ × `matrix`, which it may overwrite: these are the largest arrays of a fit."""
        result = np.ascontiguousarray(matrix)
        for z, inverse, block in zip(self.stacks, self.inverses, self.raters.stacks(result), strict=False):
            if z.shape[1] <= z.shape[2]:
                block[:] = inverse @ block
            else:
                block -= z @ (inverse @ (z.mT @ block))
        return result
