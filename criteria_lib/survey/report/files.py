"""A report on disk: the page, and its tables as CSV in a folder beside it."""

from hashlib import sha256
from itertools import count
from pathlib import Path

from ...ratings.ratings import Ratings
from ...spreadsheets import csv_bytes
from .analysis import TABLES, Findings

MARK = '<meta name="generator" content="criteria report">'


def origin_mark(ratings: Ratings) -> str:
    """Tells one source file's report from another's, and gives no path away."""
    return f'<meta name="origin" content="{sha256(ratings.origin.encode(errors="replace")).hexdigest()[:16]}">'


def _folder_of(path: Path) -> Path:
    return path.with_name(f"{path.stem}_tables")


def _has(path: Path, mark: str) -> bool:
    return path.is_file() and mark.encode() in path.read_bytes()[:500]


def default_path(file: Path, ratings: Ratings) -> Path:
    """The file's name with _report.html, and with a number if that belongs to anything but this file's own report."""
    own = origin_mark(ratings)
    paths = (Path(f"{file.stem}_report{f'_{number}' * (number > 1)}.html") for number in count(1))
    return next(path for path in paths if _has(path, own) or not (path.exists() or _folder_of(path).exists()))


def save(report: Findings, html: str, path: Path) -> Path:
    folder = _folder_of(path)
    for taken in path, folder:
        if taken.exists() and not _has(path, MARK):
            raise ValueError(f"{taken} exists and is not part of an earlier report. Choose another name.")
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(html, encoding="utf-8")
    tables = report.tables
    for name in TABLES:
        if name in tables:
            (folder / f"{name}.csv").write_bytes(csv_bytes(tables[name]))
        else:  # the earlier report's would pass for this one's
            (folder / f"{name}.csv").unlink(missing_ok=True)
    return path
