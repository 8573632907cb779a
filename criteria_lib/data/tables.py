"""A tidy table in the form of the named data sets, as `Ratings`."""

import pandas as pd

from ..ratings.account import IDS, usable_rows
from ..ratings.ratings import Ratings
from ..ratings.scale import declared_scale
from ..ratings.values import checked_scale

YES_OR_NO = ("authority", "readability")  # of Yow-now


def from_table(table: pd.DataFrame) -> Ratings:
    """The columns are ids, any criteria, then `overall`, with NaN for a gap. Ratings run from 1 to 5, or are 0 or 1."""
    scales = {name: declared_scale((0, 1) if name in YES_OR_NO else (1, 5), name) for name in table if name not in IDS}
    table = table.astype(dict.fromkeys(scales, float))
    scales = {name: checked_scale(table[name], table[name].to_numpy(), scale) for name, scale in scales.items()}
    used, left_out, gaps = usable_rows(table)
    return Ratings(table[used].reset_index(drop=True), scales, left_out=left_out, gaps=gaps)
