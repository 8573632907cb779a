"""The kernels of one side, users or items. Each is the Gram matrix of some features, so it is positive semi-definite.

`seen` is always that side's rating matrix, (members, the other side), with NaN where there is no rating. `rows` picks
the members that a kernel is wanted among. The others still count, as what those are correlated with.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import safe_sparse_dot

from ..arrays import Array
from ..checks import unknown

QUALITY_RATINGS = 5  # a mean is shrunk toward everyone's as if by this many ratings, so that one rave is not a hit
NO_SPREAD = 1e-9  # a smaller standard deviation is rounding
DENSE_SHARE = 0.15  # of a table's cells; with more of them filled, a dense product is faster than a sparse one

KernelSpec = str | Sequence[str] | Mapping[str, float]
Features: TypeAlias = sparse.csr_array | None  # (members, features)
Rows = Array | slice
EVERY = slice(None)


def z_scores(seen: Array) -> sparse.csr_array:
    """z = (r − the row's mean) / its population standard deviation; 0 for a gap, or in a row that never varies."""
    rows, columns = np.nonzero(~np.isnan(seen))
    ratings = seen[rows, columns]
    counts = np.bincount(rows)[rows]
    centred = ratings - np.bincount(rows, ratings)[rows] / counts
    spread = np.sqrt(np.bincount(rows, centred**2)[rows] / counts)
    z = centred / np.where(spread > NO_SPREAD, spread, np.inf)
    return sparse.csr_array((z, (rows, columns)), seen.shape)


def pairwise_correlation(seen: Array, rows: Rows = EVERY) -> Array:
    """Equation 3, pairwise deletion. It is symmetric, but it is not a kernel.

    C(a, b) = the mean of z(a, x) z(b, x) over the x that both a and b have a rating for

    Args:
        seen: Ratings, (members, the other side), with NaN for gaps.
        rows: The members a that are wanted.

    Returns:
        C, (rows, members), with 0 where two members have nothing in common.

    Example:
        >>> import numpy as np
        >>> from criteria_lib.jrank import kernels
        >>> kernels.pairwise_correlation(np.array([[5, 1, np.nan, np.nan], [1, 5, 1, 5]]))
        array([[ 1., -1.],
               [-1.,  1.]])
    """
    z = z_scores(seen)
    rated = sparse.csr_array((np.ones(z.nnz, np.float32), z.indices, z.indptr), z.shape)
    products = _dot_products(z[rows], z)
    in_common = _dot_products(rated[rows], rated)
    products /= np.maximum(in_common, 1, out=in_common)
    return products


def unit_gram(features: Array | sparse.csr_array) -> Array:
    """K(a, b) = φₐ·φ_b / (‖φₐ‖ ‖φ_b‖), (members, members), from (members, features). A row of zeros stays zero."""
    unit = normalize(features)
    return _dot_products(unit, unit) if sparse.issparse(unit) else unit @ unit.T


def identity_kernel(seen: Array, features: Features, rows: Rows) -> Array:
    """Section 2.3.1: K(a, b) = 1 if a is b, else 0."""
    return np.eye(_count(seen, rows))


def attribute_kernel(seen: Array, features: Features, rows: Rows) -> Array:
    """Section 2.3.2: the cosine between two members' attributes. With no attributes, it is 0."""
    if features is None:
        size = _count(seen, rows)
        return np.zeros((size, size))
    return unit_gram(features[rows])


def correlation_kernel(seen: Array, features: Features, rows: Rows) -> Array:
    """Equation 2, mean imputation: K(a, b) = Σₓ z(a, x) z(b, x), scaled to a unit diagonal."""
    return unit_gram(z_scores(seen[rows]))


def quadratic_kernel(seen: Array, features: Features, rows: Rows) -> Array:
    """Section 2.3.4: K = C², with C from Equation 3, scaled to a unit diagonal."""
    return unit_gram(pairwise_correlation(seen, rows))


def quality_kernel(seen: Array, features: Features, rows: Rows) -> Array:
    """Not the paper's: K(a, b) = qₐ q_b / mean(q²), with q = Σ(r − everyone's mean) / (ratings + `QUALITY_RATINGS`).

    A unit diagonal would keep only the sign of each q, so this kernel's diagonal is 1 on average.
    """
    quality = _quality(seen)[rows]
    return np.outer(quality, quality)


KERNELS: dict[str, Callable[[Array, Features, Rows], Array]] = {
    "identity": identity_kernel,
    "attribute": attribute_kernel,
    "correlation": correlation_kernel,
    "quadratic": quadratic_kernel,
    "quality": quality_kernel,
}
PAPER_KERNELS = ("identity", "attribute", "correlation", "quadratic")


def kernel(name: str, seen: Array, features: Features = None, rows: Rows = EVERY) -> Array:
    """One kernel over users, or over items.

    Args:
        name: "identity", "attribute", "correlation", "quadratic" or "quality".
        seen: Ratings, (members, the other side), with NaN for gaps.
        features: The members' attributes, (members, features), for the attribute kernel.
        rows: The members that the kernel is wanted among.

    Returns:
        The likeness of each to each, (rows, rows).

    Example:
        >>> import numpy as np
        >>> from criteria_lib.jrank import kernels
        >>> kernels.kernel("correlation", np.array([[5, 1, np.nan, np.nan], [1, 5, 1, 5]])).round(2)
        array([[ 1.  , -0.71],
               [-0.71,  1.  ]])
    """
    if name not in KERNELS:
        raise unknown("kernel", name, KERNELS)
    return KERNELS[name](seen, features, rows)


def kernel_diagonal(name: str, seen: Array, features: Features, rows: Rows) -> Array:
    """The diagonal of `kernel`, (rows,). For the paper's kernels it is 1, or 0 for a member with no features."""
    if name == "quality":
        return _quality(seen)[rows] ** 2
    if name == "identity":
        return np.ones(_count(seen, rows))
    if name == "attribute":
        return np.zeros(_count(seen, rows)) if features is None else np.sign(abs(features[rows]).sum(axis=1))
    return np.sign(abs(z_scores(seen[rows])).sum(axis=1))


def kernel_weights(spec: KernelSpec) -> dict[str, float]:
    """The terms of Equation 4's sum, from "identity+correlation", a list of names, or a dict of weights."""
    if isinstance(spec, str):
        spec = [name.strip() for name in spec.split("+") if name]
    weights = dict(spec) if isinstance(spec, Mapping) else dict.fromkeys(spec, 1.0)
    for name, weight in weights.items():
        if name not in KERNELS:
            raise unknown("kernel", name, KERNELS)
        if not 0 <= weight < np.inf:
            raise ValueError(f"The weight of the {name} kernel must be finite and not negative, not {weight!r}.")
    if not any(weights.values()):
        raise ValueError("Choose at least one kernel for users and one for items.")
    return {name: weight for name, weight in weights.items() if weight}


def _dot_products(a: sparse.csr_array, b: sparse.csr_array) -> Array:
    """Each row of `a` times each row of `b`."""
    if b.nnz > DENSE_SHARE * b.shape[0] * b.shape[1]:
        dense = b.toarray()
        return (dense if a is b else a.toarray()) @ dense.T  # a table times itself takes half the work
    return safe_sparse_dot(a, sparse.csr_array(b.T), dense_output=True)


def _quality(seen: Array) -> Array:
    counts = (~np.isnan(seen)).sum(axis=1)
    sums = np.nansum(seen, axis=1)
    mean = sums.sum() / max(counts.sum(), 1)
    quality = (sums - counts * mean) / (counts + QUALITY_RATINGS)
    return quality / np.sqrt(max(np.mean(quality**2), np.finfo(float).eps))


def _count(seen: Array, rows: Rows) -> int:
    return len(np.arange(len(seen))[rows])
