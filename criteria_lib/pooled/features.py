"""The pooled model's columns: lines, smooth curves and smooth surfaces."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from ..interactions.design import Design

SMOOTHNESS = 0.3  # levels this far apart, as a share of the scale, have effects that correlate at about 0.6
PAIR_COLUMNS = 200  # a fit's time grows with the square of the columns, so many pairs keep only their smoothest shapes


def smooth_shapes(bands: int) -> Array:
    """Curves over a criterion's bands that average zero, the smoothest first: (bands, bands − 1).

    They are the eigenvectors of the centred Gaussian kernel k(s, t) = exp(−(s − t)² / 2ℓ²), each times the root of its
    eigenvalue. So weights of equal variance on these columns make a Gaussian process with that kernel.
    """
    places = np.linspace(0, 1, bands)
    distances = (places[:, None] - places) / SMOOTHNESS
    kernel = np.exp(-(distances**2) / 2)
    centring = np.eye(bands) - 1 / bands
    variances, shapes = np.linalg.eigh(centring @ kernel @ centring)
    largest_first = np.arange(bands - 1, 0, -1)  # the smallest is the constant, which centring removed
    return shapes[:, largest_first] * np.sqrt(variances[largest_first])


@dataclass(frozen=True)
class Blocks:
    """Each combination's features, in groups that share a prior variance. Every array is (combinations, columns)."""

    bias: Array
    lines: list[Array]  # one for each criterion
    curves: Array  # of all criteria
    pairs: list[Array]  # one for each pair: products of its two criteria's curves

    @property
    def groups(self) -> list[Array]:
        return [self.bias, *self.lines, self.curves, *self.pairs]

    @property
    def matrix(self) -> Array:
        return np.hstack(self.groups)

    @classmethod
    def of(cls, design: Design) -> Blocks:
        shapes = {size: smooth_shapes(size) for size in set(design.sizes)}
        curves = [shapes[size][band] for size, band in zip(design.sizes, design.bands.T, strict=True)]
        lines = np.hsplit(design.values[:, 1:] - 0.5, len(curves))
        return cls(design.values[:, :1], lines, np.hstack(curves), _products(design, curves))

    @classmethod
    def over_cells(cls, design: Design, pair: int, combinations: Array) -> Blocks:
        """For each cell of a pair: the mean features of the rows with these `combinations`, had they all been in it."""
        used, counts = np.unique(combinations, return_counts=True)
        shares = counts / counts.sum()
        own = cls.of(replace(design, values=design.values[used], bands=design.bands[used]))
        a, b = design.pairs[pair]
        cells = design.sizes[a] * design.sizes[b]

        def mean(block: Array) -> Array:
            return np.tile(shares @ block, (cells, 1))

        lines = [mean(line) for line in own.lines]
        curves = np.hsplit(mean(own.curves), np.cumsum(design.sizes - 1)[:-1])
        for k, band in zip((a, b), np.divmod(np.arange(cells), design.sizes[b]), strict=True):
            curves[k] = smooth_shapes(design.sizes[k])[band]
            in_band = np.eye(design.sizes[k])[design.bands[:, k]]
            band_values = design.values[:, 1 + k] @ in_band / np.maximum(in_band.sum(axis=0), 1)
            lines[k] = band_values[band, None] - 0.5
        pairs = [
            product if {a, b} & set(criteria) else mean(block)
            for criteria, product, block in zip(design.pairs, _products(design, curves), own.pairs, strict=True)
        ]
        return cls(mean(own.bias), lines, np.hstack(curves), pairs)

    def of_one_pair(self, pair: int) -> Array:
        """The matrix with every column set to zero, except the curves and this pair's surface."""
        lines = [np.zeros_like(line) for line in self.lines]
        pairs = [block if number == pair else np.zeros_like(block) for number, block in enumerate(self.pairs)]
        return Blocks(np.zeros_like(self.bias), lines, self.curves, pairs).matrix


def _products(design: Design, curves: list[Array]) -> list[Array]:
    """For each pair, every product of one criterion's smoothest curves with the other's: (rows, products)."""
    depth = max(1, int(np.sqrt(PAIR_COLUMNS / max(len(design.pairs), 1))))
    pairs = []
    for a, b in design.pairs:
        products = curves[a][:, :depth, None] * curves[b][:, None, :depth]
        rows, first, second = products.shape
        pairs.append(products.reshape(rows, first * second))
    return pairs
