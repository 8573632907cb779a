"""The ratings and attributes that the kernels of one side, users or items, are made from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import safe_sparse_dot

from ..arrays import Array

NO_SPREAD = 1e-9  # a smaller standard deviation is rounding
DENSE_SHARE = 0.15  # of a table's cells; with more of them filled, a dense product is faster than a sparse one

type Features = sparse.csr_array | None  # (members, features)
Rows = Array | slice
EVERY = slice(None)


@dataclass(frozen=True, eq=False)
class RatingMatrix:
    """`ratings` is (members, the other side), with an entry only where there is a rating.

    `rows` picks the members that a kernel is wanted among. The others still count, as what those are correlated with.
    """

    ratings: sparse.csr_array
    features: Features
    rows: Rows

    @classmethod
    def of(cls, table: Any, features: Any = None, rows: Rows = EVERY) -> RatingMatrix:
        """From a `table` with NaN where there is no rating. It and the `features` may be any kind of array."""
        table = np.asarray(table, dtype=float)
        places = np.nonzero(~np.isnan(table))
        ratings = sparse.csr_array((table[places], places), table.shape)
        features = None if features is None else sparse.csr_array(features, dtype=float)
        return cls(ratings, features, rows if isinstance(rows, slice) else np.arange(len(table))[rows])

    @property
    def size(self) -> int:
        """The number of `rows`."""
        return len(self.counts[self.rows])

    @property
    def counts(self) -> Array:
        """(members,): each one's number of ratings."""
        return np.diff(self.ratings.indptr)

    @cached_property
    def z(self) -> sparse.csr_array:
        """z = (r − the row's mean) / its population standard deviation; 0 for a gap, or in a row that never varies."""
        member = np.repeat(np.arange(len(self.counts)), self.counts)
        counts = self.counts[member]
        centred = self.ratings.data - np.bincount(member, self.ratings.data)[member] / counts
        spread = np.sqrt(np.bincount(member, centred**2)[member] / counts)
        return self._holding(centred / np.where(spread > NO_SPREAD, spread, np.inf))

    @cached_property
    def z_products(self) -> Array:
        """Σₓ z(a, x) z(b, x), (rows, members). Two of the kernels need it."""
        return dot_products(self.z, self.rows)

    def in_common(self) -> Array:
        """How many x both a and b have a rating for, (rows, members)."""
        return dot_products(self._holding(np.ones(self.ratings.nnz, np.float32)), self.rows)

    def _holding(self, entries: Array) -> sparse.csr_array:
        return sparse.csr_array((entries, self.ratings.indices, self.ratings.indptr), self.ratings.shape)


def dot_products(table: sparse.csr_array, rows: Rows = EVERY) -> Array:
    """Each of the `rows` of a table times each of all its rows."""
    if table.nnz > DENSE_SHARE * table.shape[0] * table.shape[1]:
        dense = table.toarray()
        return dense[rows] @ dense.T
    return safe_sparse_dot(table[rows], sparse.csr_array(table.T), dense_output=True)
