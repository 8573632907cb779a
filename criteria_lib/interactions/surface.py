"""Interaction surfaces: what each cell of a pair adds to the overall rating."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Array
from ..ratings.scale import Scale
from .design import Design

SINGULAR = 1e-10  # row and column effects share a constant, so one singular value is zero but for rounding


@dataclass(frozen=True, eq=False)
class Surface:
    """What each cell of a pair of criteria adds to the overall rating.

    Attributes:
        values: In points of the overall scale, with the first criterion's levels as rows. NaN in an empty cell.
        counts: The number of ratings in each cell.
        user: Whose surface it is, or None for everyone's.
        covariance: Of the cells, counted row by row, if the model gives one.
        source: The name of the data.

    Example:
        >>> import criteria_lib as cl
        >>> ratings = cl.simulate_ratings(2000, interaction=0.5)
        >>> surface = cl.interaction_surface(ratings, ("food", "service"), trials=10).pure()
        >>> surface.values.shape, round(surface.size, 1)
        ((5, 5), 0.2)
    """

    values: pd.DataFrame
    counts: pd.DataFrame
    user: Hashable | None
    covariance: Array | None = None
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
        """From rescaled `values` (cells,) in the design's order, and the `combinations` of the rows behind them."""
        number = design.pair_number(pair)
        a, b = design.pairs[number]
        grid = np.arange(len(values)).reshape(design.sizes[a], design.sizes[b])
        if pair[0] != design.criteria[a]:
            grid = grid.T
        counts = np.bincount(design.cells(number)[combinations], minlength=len(values))[grid]
        span = scales["overall"].span
        points = np.where(counts > 0, span * values[grid], np.nan)
        if covariance is not None:
            covariance = span**2 * covariance[np.ix_(grid.ravel(), grid.ravel())]
        axes = [pd.Index(scales[name].band_names(), name=name) for name in pair]
        return cls(pd.DataFrame(points, *axes), pd.DataFrame(counts, *axes), user, covariance)

    @property
    def sd(self) -> pd.DataFrame | None:
        """Each cell's standard deviation in points, if the model gives one."""
        if self.covariance is None:
            return None
        return self._on_grid(np.sqrt(self.covariance.diagonal().clip(0)))

    @property
    def size(self) -> float:
        """The root mean square over the ratings, in points: √(Σ count × value² / Σ count)."""
        squares = np.nansum(self.counts * self.values**2)
        return float(np.sqrt(squares / self.counts.to_numpy().sum()))

    def pure(self) -> "Surface":
        """Move each criterion's own effect out, by least squares weighted with the counts.

        pure = (I − E(EᵀNE)⁺EᵀN) values, where E marks each cell's row and column, and N has the counts.

        Returns:
            A surface in which every row and every column averages zero, by count.
        """
        rows, columns = self.values.shape
        in_row = np.repeat(np.eye(rows), columns, axis=0)
        in_column = np.tile(np.eye(columns), (rows, 1))
        effects = np.hstack([in_row, in_column])
        root_counts = np.sqrt(self.counts.to_numpy().ravel())
        hat = effects @ np.linalg.pinv(effects * root_counts[:, None], rtol=SINGULAR) * root_counts
        residual_maker = np.eye(len(hat)) - hat
        values = residual_maker @ np.nan_to_num(self.values.to_numpy().ravel())
        covariance = None if self.covariance is None else residual_maker @ self.covariance @ residual_maker.T
        return replace(self, values=self._on_grid(values), covariance=covariance)

    def _on_grid(self, cells: Array) -> pd.DataFrame:
        grid = np.where(self.counts > 0, cells.reshape(self.counts.shape), np.nan)
        return pd.DataFrame(grid, self.values.index, self.values.columns)
