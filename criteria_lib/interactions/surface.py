"""Interaction surfaces: what each cell of a pair adds to the overall rating."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Array
from ..ratings.scale import Scale
from .design import Design


@dataclass(frozen=True, eq=False)
class Surface:
    """`values` is in points of the overall scale, with the first criterion's levels as rows, and NaN in empty cells."""

    values: pd.DataFrame
    counts: pd.DataFrame
    user: Hashable | None
    covariance: Array | None = None  # of the cells, row by row
    source: str = ""

    @classmethod
    def of(
        cls,
        design: Design,
        scales: Mapping[str, Scale],
        pair: tuple[str, str],
        values: Array,
        combinations: Array,
        user: Hashable | None,
        covariance: Array | None = None,
    ) -> "Surface":
        """From rescaled `values` in the design's order of cells, and the `combinations` of the rows behind them."""
        number, span = design.model_number(tuple(pair)) - 1, scales["overall"].span
        order = np.arange(len(values)).reshape(design.sizes[design.pairs[number]])
        order = order if pair[0] == design.criteria[design.pairs[number, 0]] else order.T
        counts = np.bincount(design.cells(number)[combinations], minlength=len(values))[order]
        axes = [pd.Index(scales[name].band_names(), name=name) for name in pair]
        covariance = None if covariance is None else span**2 * covariance[np.ix_(order.ravel(), order.ravel())]
        points = np.where(counts, span * values[order], np.nan)
        return cls(pd.DataFrame(points, *axes), pd.DataFrame(counts, *axes), user, covariance)

    @property
    def sd(self) -> pd.DataFrame | None:
        if self.covariance is None:
            return None
        return 0 * self.values + np.sqrt(self.covariance.diagonal().clip(0)).reshape(self.values.shape)

    def pure(self) -> "Surface":
        """The surface with each criterion's own effect moved out: every row and column averages zero, by count."""
        rows, columns = self.values.shape
        effects = np.hstack([np.repeat(np.eye(rows), columns, axis=0), np.tile(np.eye(columns), (rows, 1))])
        root = np.sqrt(self.counts.to_numpy().ravel())
        removal = np.eye(len(root)) - effects @ np.linalg.pinv(effects * root[:, None], rtol=1e-10) * root
        values = removal @ np.nan_to_num(self.values.to_numpy().ravel())
        covariance = None if self.covariance is None else removal @ self.covariance @ removal.T
        return replace(self, values=0 * self.values + values.reshape(rows, columns), covariance=covariance)

    @property
    def size(self) -> float:
        """The root mean square over the ratings, in points."""
        return float(np.sqrt(np.nansum(self.counts * self.values**2) / self.counts.to_numpy().sum()))
