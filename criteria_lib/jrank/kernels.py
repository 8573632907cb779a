"""The kernels of one side, users or items. Each is the Gram matrix of some features, so it is positive semi-definite.

`seen` is always that side's rating matrix: one row for each of its members, with NaN where there is no rating.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from ..arrays import Array
from ..checks import unknown

PAPER_KERNELS = ("identity", "attribute", "correlation", "quadratic")
KERNELS = (*PAPER_KERNELS, "quality")
QUALITY_RATINGS = 5  # a mean is shrunk toward everyone's as if by this many ratings

KernelSpec = str | Sequence[str] | Mapping[str, float]


def kernel_weights(spec: KernelSpec) -> dict[str, float]:
    """Weights by name, from "identity+correlation", a list of names, or a dict of weights."""
    names = [name.strip() for name in spec.split("+") if name] if isinstance(spec, str) else spec
    weights = dict(names) if isinstance(names, Mapping) else dict.fromkeys(names, 1.0)
    for name, weight in weights.items():
        if name not in KERNELS:
            raise unknown("kernel", name, KERNELS)
        if not 0 <= weight < np.inf:
            raise ValueError(f"The weight of the {name} kernel must be finite and not negative, not {weight!r}.")
    if not any(weights.values()):
        raise ValueError("Choose at least one kernel for users and one for items.")
    return {name: weight for name, weight in weights.items() if weight}


def weighted_sum(grams: Iterable[Array], weights: Iterable[float]) -> Array:
    """Added in place, so that kernels which are made one at a time never all take memory at once."""
    parts = zip(grams, weights, strict=True)
    total = np.multiply(*next(parts))
    for gram, weight in parts:
        total += gram if weight == 1 else weight * gram
    return total


def row_means(seen: Array) -> Array:
    """Each row's mean rating, or the mean of all ratings for a row with none."""
    counts, sums = (~np.isnan(seen)).sum(axis=1), np.nansum(seen, axis=1)
    return np.where(counts, sums / np.maximum(counts, 1), sums.sum() / max(counts.sum(), 1))


def z_scores(seen: Array) -> Array:
    """(r − mean) / population standard deviation by row; 0 where missing or where a row's ratings are all equal."""
    rows, columns = np.nonzero(~np.isnan(seen))
    counts, values = np.bincount(rows)[rows], seen[rows, columns]
    centred = values - np.bincount(rows, values)[rows] / counts
    spread = np.sqrt(np.bincount(rows, centred**2)[rows] / counts)
    z = np.zeros(seen.shape)
    z[rows, columns] = centred / np.where(spread > 1e-9, spread, np.inf)
    return z


def pairwise_correlation(seen: Array, rows: Array | slice = slice(None)) -> Array:
    """Equation 3: the mean product of z-scores over what both rated. It is symmetric, but not a kernel."""
    z, rated = z_scores(seen), (~np.isnan(seen)).astype(np.float32)
    products = z[rows] @ z.T
    products /= np.maximum(rated[rows] @ rated.T, 1)
    return products


def unit_gram(features: Array | sparse.csr_array) -> Array:
    """Inner products scaled to a unit diagonal. A row of zeros stays zero."""
    if sparse.issparse(features) and features.shape[1] < 500:
        features = sparse.csr_array(features).toarray()
    unit = normalize(features)
    gram = unit @ unit.T
    return gram.toarray() if sparse.issparse(gram) else gram


def kernel(
    name: str, seen: Array, features: sparse.csr_array | None = None, rows: Array | slice = slice(None)
) -> Array:
    """One kernel among the members `rows`. The other members still count, as what those are correlated with."""
    size = len(seen[rows])
    if name == "identity":
        return np.eye(size)
    if name == "attribute":
        return np.zeros((size, size)) if features is None else unit_gram(features[rows])
    if name == "correlation":
        return unit_gram(z_scores(seen[rows]))
    if name == "quadratic":
        # The whole symmetric matrix costs as much as half of its rows.
        return unit_gram(pairwise_correlation(seen)[rows] if 2 * size > len(seen) else pairwise_correlation(seen, rows))
    if name != "quality":
        raise unknown("kernel", name, KERNELS)
    # A unit diagonal would keep only the sign of each mean, so this kernel's diagonal is 1 on average.
    counts, sums = (~np.isnan(seen)).sum(axis=1), np.nansum(seen, axis=1)
    quality = (sums - counts * sums.sum() / max(counts.sum(), 1)) / (counts + QUALITY_RATINGS)
    return np.outer(quality[rows], quality[rows]) / max(np.mean(quality**2), 1e-12)
