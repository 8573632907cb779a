"""The kernels of one side, users or items. Each holds dot products of features, so it is positive semi-definite."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..arrays import Array
from ..checks import unknown
from .rating_matrix import EVERY, Features, RatingMatrix, Rows, dot_products

QUALITY_RATINGS = 5  # a mean is shrunk toward everyone's as if by this many ratings, so that one rave is not a hit

Kernel = str | Callable[[Array], Array]  # a name; or a function from the ratings that are seen to the similarities
KernelSpec = Kernel | Sequence[Kernel] | Mapping[Any, float]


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
    return _equation_3(RatingMatrix.of(seen, rows=rows))


def unit_diagonal(products: Array) -> Array:
    """K(a, b) = φₐ·φ_b / (‖φₐ‖ ‖φ_b‖), in place of the `products` φₐ·φ_b. A row of zeros stays zero."""
    lengths = np.sqrt(products.diagonal())
    scale = 1 / np.where(lengths > 0, lengths, 1)
    products *= scale
    products *= scale[:, None]
    return products


def identity_kernel(matrix: RatingMatrix) -> Array:
    """Section 2.3.1: K(a, b) = 1 if a is b, else 0."""
    return np.eye(matrix.size)


def attribute_kernel(matrix: RatingMatrix) -> Array:
    """Section 2.3.2: the cosine between two members' attributes. With no attributes, it is 0."""
    if matrix.features is None:
        return np.zeros((matrix.size, matrix.size))
    return unit_diagonal(dot_products(matrix.features[matrix.rows]))


def correlation_kernel(matrix: RatingMatrix) -> Array:
    """Equation 2, mean imputation: K(a, b) = Σₓ z(a, x) z(b, x), scaled to a unit diagonal."""
    wanted = np.arange(len(matrix.counts))[matrix.rows]
    return unit_diagonal(matrix.z_products.take(wanted, axis=1))


def quadratic_kernel(matrix: RatingMatrix) -> Array:
    """Section 2.3.4: K = C², with C from Equation 3, scaled to a unit diagonal."""
    correlations = _equation_3(matrix)
    return unit_diagonal(correlations @ correlations.T)


def quality_kernel(matrix: RatingMatrix) -> Array:
    """Not the paper's: K(a, b) = qₐ q_b / mean(q²), with q = Σ(r − everyone's mean) / (ratings + `QUALITY_RATINGS`).

    A unit diagonal would keep only the sign of each q, so its diagonal is 1 on average over those with ratings.
    """
    sums = matrix.ratings.sum(axis=1)
    mean = sums.sum() / max(matrix.counts.sum(), 1)
    quality = (sums - matrix.counts * mean) / (matrix.counts + QUALITY_RATINGS)
    mean_square = quality @ quality / max(np.count_nonzero(matrix.counts), 1)
    quality = quality[matrix.rows] / np.sqrt(max(mean_square, np.finfo(float).eps))
    return np.outer(quality, quality)


KERNELS: dict[str, Callable[[RatingMatrix], Array]] = {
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
        The similarity of each to each, (rows, rows).

    Example:
        >>> import numpy as np
        >>> from criteria_lib.jrank import kernels
        >>> kernels.kernel("correlation", np.array([[5, 1, np.nan, np.nan], [1, 5, 1, 5]])).round(2)
        array([[ 1.  , -0.71],
               [-0.71,  1.  ]])
    """
    if name not in KERNELS:
        raise unknown("kernel", name, KERNELS)
    return KERNELS[name](RatingMatrix.of(seen, features, rows))


def kernel_weights(spec: KernelSpec) -> dict[Kernel, float]:
    """The terms of Equation 4's sum, from "identity+correlation", a list of names or functions, or a dict."""
    if isinstance(spec, str):
        spec = [name.strip() for name in spec.split("+") if name]
    if callable(spec):
        spec = [spec]
    if getattr(spec, "ndim", 1) > 1 or any(getattr(kernel, "ndim", 0) for kernel in spec):
        raise ValueError("A kernel of your own is a function, which is given the ratings and returns the matrix.")
    weights = dict(spec) if isinstance(spec, Mapping) else dict.fromkeys(spec, 1.0)
    for name, weight in weights.items():
        if not (callable(name) or name in KERNELS):
            raise unknown("kernel", name, KERNELS)
        if not 0 <= weight < np.inf:
            raise ValueError(f"The weight of the {name} kernel must be finite and not negative, not {weight!r}.")
    if not any(weights.values()):
        raise ValueError("Choose at least one kernel for users and one for items.")
    return {name: weight for name, weight in weights.items() if weight}


def kernel_name(kernel: Kernel) -> str:
    """A function's has brackets, so that it cannot pass for one of ours."""
    if isinstance(kernel, partial):
        settings = ", ".join(f"{name}={value!r}" for name, value in kernel.keywords.items())
        return f"{kernel_name(kernel.func)[:-1]}{settings})"
    return kernel if isinstance(kernel, str) else f"{getattr(kernel, '__name__', type(kernel).__name__)}()"


def gram_matrix(kernel: Kernel, matrix: RatingMatrix) -> Array:
    """(rows, rows). A function gets all members' ratings, (members, the other side), with NaN for gaps."""
    if isinstance(kernel, str):
        return KERNELS[kernel](matrix)
    seen = np.full(matrix.ratings.shape, np.nan)
    entries = matrix.ratings.tocoo()
    seen[entries.coords] = entries.data
    gram = np.asarray(kernel(seen), dtype=float)
    name = kernel_name(kernel)
    if not np.isfinite(gram).all():
        raise ValueError(f"The kernel {name} must give finite numbers, also for a row with one rating or none.")
    if gram.shape != (len(seen), len(seen)) or not np.allclose(gram, gram.T, atol=1e-5):
        raise ValueError(
            f"The kernel {name} got ratings of the shape {seen.shape}, and gave {gram.shape}. It must give a symmetric "
            "matrix, with a row and a column for each of their rows."
        )
    return gram[matrix.rows][:, matrix.rows]


def _equation_3(matrix: RatingMatrix) -> Array:
    in_common = matrix.in_common()
    return matrix.z_products / np.maximum(in_common, 1, out=in_common)
