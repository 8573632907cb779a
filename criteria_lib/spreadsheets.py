"""A table as a file for a spreadsheet."""

from typing import Any

import pandas as pd


def csv_bytes(table: pd.DataFrame) -> bytes:
    """CSV that a spreadsheet opens in the right encoding, and whose text it never runs as a formula."""

    def as_text(cell: Any) -> Any:
        return "'" + cell if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell

    flat = table.reset_index(drop=isinstance(table.index, pd.RangeIndex))
    return flat.astype(object).map(as_text).rename(columns=as_text).to_csv(index=False).encode("utf-8-sig")
