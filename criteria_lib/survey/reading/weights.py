"""A column of sampling weights."""

import re

import pandas as pd

from ...arrays import Array
from ...ratings.cells import cell_value
from ...ratings.scale import Scale
from ...ratings.values import WORD, found, parse_cells

GROUPED = re.compile(r"[1-9]\d{0,2},\d{3}")


def read_weights(cells: pd.Series, needed: Array) -> Array:
    """Numbers of 0 or more in the rows `needed`, with NaN for a blank."""
    weights = parse_cells(cells, Scale((0, 1)))
    if (wrong := needed & ((weights == WORD) | (weights < 0))).any():
        raise ValueError(f"A weight is a number, 0 or more, and {cells.name!r} has {found(cells, wrong)}.")
    texts = [cell for cell in cells.unique() if isinstance(cell, str)]
    grouped = [cell for cell in texts if GROUPED.fullmatch(cell)]
    # Beside 950 or 870.5, "1,250" means over a thousand. Beside 0,87 it does not.
    others = [cell_value(cell) for cell in texts if not GROUPED.fullmatch(cell)]
    if grouped and any(isinstance(value, float) and value >= 100 for value in others):
        raise ValueError(f"In {cells.name!r}, is {grouped[0]!r} in thousands? Save the weights without separators.")
    return weights
