"""From a file, an upload or a DataFrame to the named columns, as typed, each row indexed by its place in the source."""

import csv
import io
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import IO, Any, TypeAlias

import chardet
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from ..checks import listing, unknown

MAX_ROWS = 10_000_000
MAX_BYTES = 2_000_000_000
HEADER_ROWS = 100  # how far down a sheet the header may lie
CHUNK_ROWS = 20_000
# Left to choose among all code pages, the detector takes a lone Western accent for Greek or Hebrew.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")

Source: TypeAlias = str | PathLike[str] | bytes | IO[Any] | Mapping[str, Any] | pd.DataFrame
Rows = Iterator[tuple[int, list[Any]]]
Sheet = Callable[[], Rows]


def plain(name: Any) -> str:
    """A name or label without the differences that people do not mean: case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).replace("\ufeff", "").casefold().split())


def cell_text(cell: Any) -> str:
    """A cell as its owner sees it: a workbook stores 7 as 7.0."""
    whole = isinstance(cell, float) and cell.is_integer()
    return unicodedata.normalize("NFC", str(int(cell) if whole else cell)).replace("\xa0", " ").strip()


def read_columns(source: Source, names: Sequence[str] | None = None) -> pd.DataFrame:
    """The columns called `names`, or all of them. The index is named "line" or "row", as a message should say."""
    if isinstance(source, pd.DataFrame):
        _refuse_past_limit(len(source))
        places = _places(list(source.columns), names)
        return (
            source.iloc[:, list(places.values())]
            .set_axis(list(places), axis=1)
            .rename_axis([None] * source.index.nlevels)
        )
    content = _content(source)
    try:
        if content.startswith(b"PAR1"):
            file = pq.ParquetFile(io.BytesIO(content))
            _refuse_past_limit(file.metadata.num_rows)
            header = file.schema_arrow.names
            places = _places(header, names)
            table = file.read([header[place] for place in places.values()])
            return table.to_pandas(ignore_metadata=True, integer_object_nulls=True).set_axis(list(places), axis=1)
        if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return _workbook(CalamineWorkbook.from_filelike(io.BytesIO(content)), names)
    except (CalamineError, pa.ArrowException, OSError) as error:
        raise ValueError(f"The file is not a workbook or Parquet table that can be read: {error}") from error
    _refuse_past_limit(max(content.count(b"\n"), content.count(b"\r")) - HEADER_ROWS)
    encoding = chardet.detect(content, max_bytes=len(content), include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        raise ValueError("The file is not a table. Save it as CSV, TSV, Excel or Parquet.")
    return _body([partial(_text_rows, content, encoding, delimiter) for delimiter in ",;\t|"], names, "line")


def _content(source: Any) -> bytes:
    if isinstance(source, str | PathLike):
        path = Path(source).expanduser()
        if not path.is_file():
            raise ValueError(f"There is no file {str(path)!r}.")
        _refuse_past_limit(path.stat().st_size, MAX_BYTES, "bytes")
        content = path.read_bytes()
    elif isinstance(source, Mapping) and "content" in source:  # one file of an upload widget
        content = bytes(source["content"])
    elif isinstance(source, bytes) or hasattr(source, "read"):
        content = source if isinstance(source, bytes) else source.read()
        content = content.encode() if isinstance(content, str) else content
    else:
        raise ValueError(f"Ratings come from a path, an open file, an upload or a DataFrame, not {type(source)}.")
    _refuse_past_limit(len(content), MAX_BYTES, "bytes")
    if not content or content.isspace():
        raise ValueError("The file is empty.")
    return content


def _refuse_past_limit(size: int, limit: int | None = None, unit: str = "rows") -> None:
    if size > (limit or MAX_ROWS):
        raise ValueError(f"The table is past the limit of {limit or MAX_ROWS:,} {unit}. Analyse a sample of it.")


def _workbook(book: CalamineWorkbook, names: Sequence[str] | None) -> pd.DataFrame:
    """The first sheet with the columns. `attrs["unread"]` counts the rows of any others that have them too."""
    cells = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names}
    table = _body([partial(enumerate, rows, 1) for rows in cells.values()], names, "row")
    below = {
        f"on the later sheet {name!r}": len(rows) - 1 - place
        for name, rows in cells.items()
        for place, row in reversed(list(enumerate(rows[:HEADER_ROWS])))
        if names and set(_keys(names)) <= set(_keys(row))
    }
    table.attrs["unread"] = dict(list(below.items())[1:])
    return table


def _text_rows(content: bytes, encoding: str, delimiter: str) -> Rows:
    # Strict, because an unclosed quote would otherwise swallow the rows after it without a word.
    text = io.TextIOWrapper(io.BytesIO(content), encoding, newline="")
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"Line {line} has a quotation mark out of place ({error}).") from error
    except UnicodeError as error:
        raise ValueError("The file is not UTF-8, UTF-16 or Windows-1252 text. Save it as UTF-8.") from error


def _keys(header: Sequence[Any]) -> list[str]:
    """What each column answers to. RecBole writes a column as `name:type`."""
    return [plain(cell_text(cell)).removesuffix(":token").removesuffix(":float") for cell in header]


def _places(header: Sequence[Any], names: Sequence[str] | None) -> dict[str, int]:
    texts = [cell_text(cell) for cell in header]
    keys = _keys(header)
    if names is None:
        return {text: place for place, text in enumerate(texts) if text}
    places = {}
    for name, wanted in zip(names, _keys(names), strict=True):
        found = [place for place, text in enumerate(texts) if text == name]
        found = found or [place for place, key in enumerate(keys) if key == wanted]
        if not found:
            raise unknown("column", name, filter(None, texts))
        if len(found) > 1:
            raise ValueError(f"{len(found)} columns are called {name!r}. Rename all but the one you mean.")
        places[name] = found[0]
    if len(set(places.values())) < len(names):
        raise ValueError(f"A column can have one role only, but one is named twice among {listing(names, 30)}.")
    return places


def _header(sheets: list[Sheet], names: Sequence[str] | None) -> tuple[Sheet, int]:
    """The first row, on any sheet or under any delimiter, with the most of `names`, and then with the most words."""
    wanted = set(_keys(names or []))
    candidates = []
    faults = []
    for sheet in sheets:
        try:
            for place, (_, row) in enumerate(islice(sheet(), HEADER_ROWS)):
                cells = set(_keys(row))
                if wanted and wanted <= cells:
                    return sheet, place
                if len(words := [cell for cell in cells if any(map(str.isalpha, cell))]) > 1:
                    candidates.append((len(wanted & cells), len(words), sheet, place))
        except ValueError as fault:  # most often the wrong delimiter
            faults.append(fault)
    if not candidates:
        nothing = ValueError("The file is not a table: no row holds the names of two or more columns.")
        raise faults[0] if len(faults) == len(sheets) else nothing
    return max(candidates, key=lambda candidate: candidate[:2])[2:]


def _body(sheets: list[Sheet], names: Sequence[str] | None, unit: str) -> pd.DataFrame:
    sheet, skipped = _header(sheets, names)
    rows = islice(sheet(), skipped, None)
    header = next(rows)[1]
    places = _places(header, names)
    width = len(header)
    lines = []
    chunks = []
    while chunk := list(islice(rows, CHUNK_ROWS)):
        for line, row in chunk:
            if len(row) != width:
                if any(cell.strip() for cell in row[width:]):
                    raise ValueError(
                        f"Line {line} has {len(row)} cells and the header {width}. Put quotes around any cell "
                        "that holds the separator."
                    )
                row[:] = (row + [""] * width)[:width]
        columns = list(zip(*(row for _, row in chunk), strict=True))
        lines.append(np.array([line for line, _ in chunk]))
        chunks.append([_category(columns[place]) for place in places.values()])
    if not chunks:
        raise ValueError("The table has a header but no rows.")
    joined = map(pd.api.types.union_categoricals, zip(*chunks, strict=True))
    return pd.DataFrame(dict(zip(places, joined, strict=True)), pd.Index(np.concatenate(lines), name=unit))


def _category(cells: tuple[Any, ...]) -> pd.Categorical:
    """Each different cell is cleaned, and later parsed, once."""
    codes, different = pd.factorize(np.array(cells, dtype=object), use_na_sentinel=False)
    return pd.Categorical(pd.array([cell_text(cell) for cell in different], dtype="str"))[codes]
