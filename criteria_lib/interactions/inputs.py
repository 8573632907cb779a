"""From an estimator's X and y to a design and a target."""

from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..checks import unknown
from ..ratings.scale import MAX_BANDS, Scale, ScaleSpec, declared_scale
from ..reading.reader import ROLES
from ..reading.values import checked_scale, parse_cells
from .design import Design


def _column(cells: pd.Series, scale: Scale) -> tuple[Array, Scale]:
    # Labelled scales take their words, or the numbers that `Ratings.frame` holds for them.
    numeric = pd.api.types.is_numeric_dtype(cells)
    values = cells.to_numpy(float, na_value=np.nan) if numeric else parse_cells(cells, scale)
    if lacking := np.isnan(values).sum():
        raise ValueError(f"{cells.name!r} lacks {lacking} rating(s). read_ratings keeps the complete rows.")
    return values, checked_scale(cells, values, scale)


def _training_rows(
    X: pd.DataFrame, y: Any, scale: ScaleSpec, most: int = MAX_BANDS
) -> tuple[Design, Array, dict[str, Scale]]:
    """The design, the rescaled overall ratings, and the scales."""
    if not isinstance(X, pd.DataFrame) or "overall" in X or not X.columns.is_unique:
        raise ValueError("X must be a DataFrame with one column a criterion, and without the overall rating.")
    if np.ndim(y) != 1 or len(X) != len(y) or not len(X):
        raise ValueError(f"X has {len(X)} rows and y has the shape {np.shape(y)}. They need the same rows, and some.")
    values, scales = {}, {}
    for name, cells in X.items():
        if name not in ROLES:
            values[name], scales[name] = _column(cells, declared_scale(scale, name))
    overall = declared_scale(scale, "overall", getattr(y, "name", "overall"))
    target, scales["overall"] = _column(pd.Series(np.asarray(y), X.index, name="overall"), overall)
    return Design.of(values, scales, most), overall.rescale(target), scales


def _design(X: pd.DataFrame, scales: dict[str, Scale], most: int = MAX_BANDS) -> Design:
    criteria = [name for name in scales if name != "overall"]
    for name in criteria:
        if name not in getattr(X, "columns", ()):
            raise unknown("column", name, getattr(X, "columns", ()))
    return Design.of({name: _column(X[name], scales[name])[0] for name in criteria}, scales, most)
