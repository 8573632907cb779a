"""The pooled model's columns: lines, smooth curves and smooth surfaces."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..interactions.design import Design

SMOOTHNESS = 0.3  # levels this far apart, as a share of the scale, have effects that correlate at about 0.6
PAIR_COLUMNS = 200  # with many criteria, each pair keeps only its smoothest shapes


@dataclass(frozen=True)
class Features:
    """Columns in groups that share a prior variance: bias, each line, all curves, and each pair's surface."""

    curves: list[Array]  # for each criterion, bands × smooth shapes that average zero, the smoothest first
    depth: int  # how many of them enter pairs

    @classmethod
    def of(cls, design: Design) -> "Features":
        curves = []
        for size in design.sizes:
            places, centre = np.linspace(0, 1, size), np.eye(size) - 1 / size
            kernel = np.exp(-(((places[:, None] - places) / SMOOTHNESS) ** 2) / 2)
            variances, shapes = np.linalg.eigh(centre @ kernel @ centre)
            curves.append(shapes[:, :0:-1] * np.sqrt(variances[:0:-1]))
        return cls(curves, max(1, int(np.sqrt(PAIR_COLUMNS / max(len(design.pairs), 1)))))

    def blocks(self, design: Design) -> list[Array]:
        curves = [curve[band] for curve, band in zip(self.curves, design.bands.T, strict=True)]
        lines = np.hsplit(design.values[:, 1:] - 0.5, len(curves))
        pairs = [curves[a][:, : self.depth, None] * curves[b][:, None, : self.depth] for a, b in design.pairs]
        return [design.values[:, :1], *lines, np.hstack(curves), *(pair.reshape(len(pair), -1) for pair in pairs)]
