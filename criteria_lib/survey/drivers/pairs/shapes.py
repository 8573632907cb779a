"""The shapes that a pair's interaction can take."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.polynomial.legendre import legvander

from ....arrays import Array
from .rows import Rows

PRODUCT = 1
SMOOTH = 2
ANY_PATTERN = 3
# The share of the error rate that is spent on the shapes up to each degree. Most interactions are near a product.
SHARES = {PRODUCT: 0.7, SMOOTH: 0.15, ANY_PATTERN: 0.15}


@dataclass(frozen=True)
class Shapes:
    """Products of polynomials in a pair's two criteria, with what either does alone taken out, simplest first.

    Over the rows they are orthonormal, so a surface Σ θₖ shapeₖ has the root mean square ‖θ‖.
    """

    basis: Array  # (cells, shapes)
    degrees: Array  # (shapes,): PRODUCT, SMOOTH or ANY_PATTERN
    cell: Array  # (merged rows,)
    counts: Array  # (levels of the first, levels of the second), by the weights
    rated: Array  # the same, of the rows that are heard, unweighted
    # (merged rows,): 0 where a gap keeps a row from being heard. The others stand for all with their overall rating.
    stands_for: Array

    @classmethod
    def of(cls, rows: Rows, pair: int) -> Shapes:
        height, width = rows.design.sizes[rows.design.pairs[pair]]
        cell = rows.design.cells(pair)[rows.combination].astype(np.uint8)  # of 49 at most
        counts: Array = np.bincount(cell, rows.counts, height * width)
        share = counts / counts.sum()
        first, second = (legvander(np.linspace(-1, 1, size), size - 1) for size in (height, width))
        i, j = np.indices((height, width)).reshape(2, -1)
        degrees = np.where(i * j == 0, 0, np.maximum(i, j))
        order = np.argsort(degrees, kind="stable")
        basis = np.kron(first, second)[:, order]
        for k, shape in enumerate(basis.T):  # Gram-Schmidt; a shape that only empty cells would tell apart becomes 0
            shape -= basis[:, :k] @ (basis[:, :k].T @ (share * shape))
            norm = np.sqrt(share @ shape**2)
            shape *= 1 / norm if norm > 1e-6 else 0
        pure = (degrees[order] > 0) & basis.any(axis=0)
        degrees = degrees[order][pure].clip(max=ANY_PATTERN)
        counts = counts.reshape(height, width)
        return cls(basis[:, pure], degrees, cell, counts, counts, rows.counts).heard_in(rows.answered_both(pair), rows)

    def only(self, degree: int) -> Shapes:
        own = self.degrees == degree
        return replace(self, basis=self.basis[:, own], degrees=self.degrees[own])

    def heard_in(self, heard: Array, rows: Rows) -> Shapes:
        """To be judged on these merged rows alone."""
        rated = np.bincount(self.cell, rows.sizes * heard, self.counts.size).reshape(self.counts.shape)
        usual = np.average(heard, weights=rows.counts)
        rates = (np.bincount(rows.level, rows.counts * heard) + 2 * usual) / (np.bincount(rows.level, rows.counts) + 2)
        return replace(self, rated=rated, stands_for=(heard / rates[rows.level]).astype(np.float32))

    def columns(self) -> Array:
        """(merged rows, shapes)."""
        return self.basis.take(self.cell, axis=0)
