"""How a result names the data that it came from, so that simulated figures stay labelled wherever they go."""

import pandas as pd


def with_source(table: pd.DataFrame, source: str) -> pd.DataFrame:
    """Add the `source` column to a new table. A column survives filtering, joining and saving."""
    table["source"] = source
    # Nothing is computed from this copy. It captions a few columns that someone picks out to show.
    table.attrs["source"] = source
    return table


def source_of(table: pd.DataFrame) -> str:
    """The names of all the data behind a table, or "" if it names none."""
    if "source" in table and not pd.api.types.is_float_dtype(table["source"]):  # a criterion may be called source
        return "; ".join(map(str, table["source"].dropna().unique()))
    return table.attrs.get("source", "")


def indexed_by(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """A result that was read from a file has its row names as a column."""
    return table.set_index(name) if name in table else table
