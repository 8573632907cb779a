"""A report on disk: the page, and its tables as CSV in a folder beside it."""

from base64 import b64encode
from hashlib import sha256
from itertools import count
from pathlib import Path

from ...ratings.ratings import Ratings
from ...spreadsheets import csv_bytes
from ...writing import swap_in
from .analysis import TABLES, Findings

MARK = '<meta name="generator" content="criteria report">'


def origin_mark(ratings: Ratings) -> str:
    """Tells one source file's report from another's, and gives no path away."""
    return f'<meta name="origin" content="{sha256(ratings.origin.encode(errors="replace")).hexdigest()[:16]}">'


def data_url(content: bytes, kind: str = "text/csv") -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"


def _folder_of(path: Path) -> Path:
    return path.with_name(f"{path.stem}_tables")


def _in_the_way(path: Path, mark: str) -> Path | None:
    """A file that saving here would lose: a page without the `mark`, or a table that is not as that page has it.

    A page holds a copy of each of its tables, to download, and so tells whether one has been edited.
    """
    page = path.read_text("latin-1") if path.is_file() else ""
    if path.is_dir() or (page and mark not in page[:500]):
        return path
    tables = (_folder_of(path) / f"{name}.csv" for name in TABLES)
    return next((file for file in tables if file.exists() and f'"{data_url(file.read_bytes())}"' not in page), None)


def default_path(file: Path, ratings: Ratings) -> Path:
    """The file's name with _report.html, and with a number if that is anything but this file's own, unedited report."""
    paths = (Path(f"{file.stem}_report{f'_{number}' * (number > 1)}.html") for number in count(1))
    return next(path for path in paths if not _in_the_way(path, origin_mark(ratings)))


def check_room(path: Path) -> None:
    if path.suffix.lower() not in ("", ".html", ".htm"):
        raise ValueError(
            f"A report is a web page, with its tables as CSV beside it, so it cannot be {path.name}. "
            f"Choose another name, such as {path.stem}.html."
        )
    if taken := _in_the_way(path, MARK):
        raise ValueError(
            f"{taken} is not part of an earlier report, or was edited since. Choose another name, or move it."
        )


def save(report: Findings, html: str, path: Path) -> Path:
    check_room(path)
    # An earlier report's table that this one lacks is removed, since it would pass for this one's.
    tables = dict.fromkeys(TABLES) | {name: csv_bytes(table) for name, table in report.tables.items()}
    _folder_of(path).mkdir(parents=True, exist_ok=True)
    files = {_folder_of(path) / f"{name}.csv": table for name, table in tables.items()}
    swap_in(files | {path: html.encode()}, _folder_of(path))
    return path
