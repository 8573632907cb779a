"""`read_ratings`: a user's table to `Ratings`, with every row accounted for."""

from collections.abc import Collection, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..checks import unknown
from ..ratings.ratings import Ratings
from ..ratings.scale import Scale, ScaleSpec, declared_scale
from .files import Source, plain, read_columns
from .values import WORD, cell_value, checked_scale, parse_cells

MAX_CRITERIA = 20
ROLES = ("user", "item", "segment", "overall")
Missing = Collection[Any] | Mapping[str, Collection[Any]]


def read_ratings(
    source: Source | Ratings,
    *,
    overall: str,
    criteria: Sequence[str] = (),
    scale: ScaleSpec,
    user: str | None = None,
    item: str | None = None,
    segment: str | None = None,
    missing: Missing = (),
) -> Ratings:
    """Read a table of ratings, and keep its complete rows. Every other row is counted, by reason.

    Args:
        source: A CSV, TSV, Excel, Parquet or RecBole file (a path, bytes, an open file or an upload), a DataFrame, or
            `Ratings`. It is never changed.
        overall: The column with the overall rating.
        criteria: The columns with the criteria, up to 20.
        scale: One `(low, high)` for all columns, or a dict from each column to its ends or to its labels in order.
        user: The column that names the rater, if any. Ids read from text files and workbooks stay text.
        item: The column that names the thing rated, if any.
        segment: The column that names a group of raters, if any.
        missing: The codes for no answer: one list for all columns, or a dict of lists by column.

    Returns:
        `Ratings`. A value off its scale raises `ValueError`, naming the column, the value and the line.

    Example:
        >>> import criteria_lib as cl
        >>> file = b"food,liking\\n5,4\\n2,1\\n9,3\\n"
        >>> cl.read_ratings(file, overall="liking", criteria=["food"], scale=(1, 5), missing=[9])
        Ratings: your data
        Rows read 3; dropped: incomplete 1; kept 2.
        Most often lacking: food (1).
    """
    criteria = [criteria] if isinstance(criteria, str) else list(criteria)
    if len(criteria) > MAX_CRITERIA:
        raise ValueError(f"{len(criteria)} criteria is past the limit of {MAX_CRITERIA}. Choose fewer.")
    roles = {"user": user, "item": item, "segment": segment}
    ids = {role: name for role, name in roles.items() if name is not None}
    rated = [*criteria, overall]
    table = read_columns(source.frame if isinstance(source, Ratings) else source, [*ids.values(), *rated])
    if table.empty:
        raise ValueError("The table has no rows.")
    unread = table.attrs.get("unread", {})
    table.attrs = {}
    if isinstance(scale, Mapping):
        scale = _by_column(scale, rated)
    scales = {name: declared_scale(scale, name) for name in rated}
    codes = _missing_codes(missing, scales)
    values = {name: parse_cells(table[name], scales[name], codes[name]) for name in rated}

    wording = _wording(table, values)
    for name in rated:
        values[name][wording] = np.nan
        scales[name] = checked_scale(table[name], values[name], scales[name])
    lacking = np.isnan(np.column_stack(list(values.values())))
    reasons = {"no rating": lacking.all(axis=1), "incomplete": lacking.any(axis=1)}
    reasons |= {f"no {role}": (table[name].isna() | (table[name] == "")).to_numpy() for role, name in ids.items()}
    kept = np.ones(len(table), dtype=bool)
    dropped = dict(unread)
    for reason, rows in reasons.items():
        if count := int((rows & kept).sum()):
            dropped[reason] = count
        kept &= ~rows

    columns = {name: f"{name} rating" if name in ROLES else str(name) for name in criteria} | {overall: "overall"}
    answered = lacking[~reasons["no rating"]]
    gaps = {"rows lacking it": answered.sum(axis=0), "rows lacking only it": answered[answered.sum(1) == 1].sum(0)}
    ratings = Ratings(
        frame=pd.DataFrame(
            {role: _ids(table[name][kept]) for role, name in ids.items()}
            | {columns[name]: values[name][kept] for name in rated}
        ),
        scales={columns[name]: scales[name] for name in rated},
        name=_name(source),
        simulated=isinstance(source, Ratings) and source.simulated,
        dropped=dropped,
        gaps=pd.DataFrame(gaps, pd.Index(columns.values(), name="column")),
    )
    if not kept.any():
        account = [note for note in ratings.notes() if note.startswith(("Rows", "Most often"))]
        raise ValueError(f"No row is complete. {' '.join(account)} Leave out the emptiest columns.")
    return ratings


def _name(source: Source | Ratings) -> str:
    if isinstance(source, Ratings):
        return source.name
    if isinstance(source, Mapping):
        return source.get("name", "your data")
    return Path(source).name if isinstance(source, str | PathLike) else "your data"


def _ids(cells: pd.Series) -> pd.Series:
    ids = pd.Series(cells.to_numpy()).infer_objects()
    # Numbers among words cannot be sorted; a workbook's mixed column is read as text too.
    return ids.astype(str) if ids.dtype == object else ids


def _by_column(settings: Mapping[str, Any], rated: list[str]) -> dict[str, Any]:
    names = {plain(name): name for name in rated}
    for key in settings:
        if plain(key) not in names:
            raise unknown("rating column", key, rated)
    return {key if key in rated else names[plain(key)]: value for key, value in settings.items()}


def _missing_codes(missing: Missing, scales: dict[str, Scale]) -> dict[str, list[Any]]:
    def as_list(codes: Any) -> list[Any]:
        return [codes] if np.isscalar(codes) else list(() if codes is None else codes)

    if isinstance(missing, Mapping):
        given = _by_column(missing, list(scales))
        return {name: as_list(given.get(name)) for name in scales}
    for name, scale in scales.items():
        for code in as_list(missing):
            value = cell_value(code)
            numeric = isinstance(value, float) and not scale.labels and scale.low <= value <= scale.high
            if numeric or value in map(cell_value, scale.labels):
                raise ValueError(
                    f"The missing code {code!r} is a rating on the scale of {name!r} ({scale}). "
                    "Give the missing codes column by column."
                )
    return {name: as_list(missing) for name in scales}


def _wording(table: pd.DataFrame, values: dict[str, Array]) -> Array:
    """Rows of text where ratings belong: the questions that survey tools put under the header, or the header again."""
    cells = np.column_stack(list(values.values()))
    words = (cells == WORD).all(axis=1)
    rated = np.isfinite(cells).any(axis=1)
    wording = words & (np.arange(len(table)) < min(rated.argmax(), 5))
    if len(values) == 1:  # in a lone column only a sentence can be told from a slip
        wording[wording] = [" " in str(cell) for cell in table.iloc[wording, -1]]
    headers = [table[name][words].map(plain).astype(str) == plain(name) for name in values]
    wording[words] |= np.all(headers, axis=0)
    return wording
