"""Where the real data sets live, on what terms, and how to fetch them. Nothing else touches the network."""

import os
import zipfile
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pooch

from ..checks import unknown

CHECKOUT = Path(__file__).resolve().parents[2]
GROUPLENS = "GroupLens. Cite Harper and Konstan (2015). For research only; do not redistribute it."
RECDATA = "https://raw.githubusercontent.com/irecsys/RecData/58cc6e96799634a72fbad87f57016e20ba7274b6"


@dataclass(frozen=True)
class Origin:
    title: str
    terms: str
    url: str
    checksum: str
    files: dict[str, int]  # each with its number of lines, since the checksum is that of the whole download
    zip_folder: str = ""


ORIGINS = {
    "yow": Origin(
        "Yow-now",
        "Yi Zhang, Carnegie Mellon and UC Santa Cruz, by way of a third party's CSV copy. It states no licence.",
        "https://raw.githubusercontent.com/elouie/approx-fairrecs/584d3c70ad58c52d0371baa0ead6451858980c26"
        "/datasets/yow_userstudy_raw.csv",
        "sha256:66232d63f2bea583c8909562204d62ade0884fc6d4828b30a18adceeba05fc19",
        {"yow_userstudy_raw.csv": 10_010},
    ),
    "opentable": Origin(
        "OpenTable",
        "Yong Zheng. Cite arXiv 2501.03072 if you use it.",
        f"{RECDATA}/OpenTable/opentable_cleaned.csv",
        "sha256:639c2be193988e2652f42ebc1ed0b96fe4a70ac1f3679bd8e6c365a6c6206b0b",
        {"opentable_cleaned.csv": 6367},
    ),
    "itm": Origin(
        "ITM-Rec",
        "Yong Zheng. Cite ITM-Rec (LAK 2023) if you use it.",
        f"{RECDATA}/ITM-Rec/ITM-Rec.zip",
        "sha256:15f7996d4d58a4861dfac412f6d3690c49d9e7ea34514d40fe828cfbd0b1b406",
        {"ratings.csv": 5230},
        "ITM-Rec",
    ),
    "ml-100k": Origin(
        "MovieLens 100K",
        GROUPLENS,
        "https://files.grouplens.org/datasets/movielens/ml-100k.zip",
        "md5:0e33842e24a9c977be4e0107933c0723",
        {"u.data": 100_000, "u.item": 1682, "u.user": 943, "u.genre": 20},
        "ml-100k",
    ),
    "ml-1m": Origin(
        "MovieLens 1M",
        GROUPLENS,
        "https://files.grouplens.org/datasets/movielens/ml-1m.zip",
        "md5:c4d9eecfca2ab87c1945afe126590906",
        {"ratings.dat": 1_000_209, "users.dat": 6040},
        "ml-1m",
    ),
}
MOVIELENS = ("ml-100k", "ml-1m")  # these have no criteria


def data_folder() -> Path:
    """`$CRITERIA_DATA` if set, else the checkout's `data`, else the user's cache."""
    if chosen := os.environ.get("CRITERIA_DATA"):
        return Path(chosen).expanduser()
    return CHECKOUT / "data" if (CHECKOUT / "start.py").exists() else Path(pooch.os_cache("criteria"))


def is_downloaded(name: str) -> bool:
    _require_known(name)
    return all((data_folder() / name / file).is_file() for file in ORIGINS[name].files)


def is_at_hand(name: str) -> bool:
    """Whether a data set is there, once any download that was fetched by hand has been checked and unpacked."""
    if is_downloaded(name):
        for file_name, lines in ORIGINS[name].files.items():
            file = data_folder() / name / file_name
            if (found := file.read_bytes().count(b"\n")) < lines:
                raise ValueError(
                    f"{file} is cut short: it has {found:,} of {lines:,} lines. Delete it, and fetch it again."
                )
        return True
    origin = ORIGINS[name]
    file_name = Path(origin.url).name
    for file in data_folder() / file_name, data_folder() / name / file_name:
        if file.is_file():
            algorithm, _, checksum = origin.checksum.rpartition(":")
            if pooch.file_hash(str(file), algorithm or "sha256") != checksum:
                raise ValueError(f"{file} is damaged, or is not {origin.url}: its checksum differs. Delete it.")
            try:
                _unpack(origin, file, data_folder() / name)
            except PermissionError:
                raise ValueError(
                    f"{file} is not unpacked yet, and you may not write there. Ask its owner to run: criteria download "
                    f"{name}. Or copy it to a folder of your own, and name that in CRITERIA_DATA."
                ) from None
            return True
    return False


def download(*names: str) -> None:
    """Fetch real data sets into the data folder, printing their terms. This is the only call that uses the network.

    A data set that is already there is left alone. One that fails does not stop the others: a `ValueError` at the end
    says how to fetch it by hand.

    Args:
        names: Any of "yow", "opentable", "itm", "ml-100k" and "ml-1m". With none, all five.

    Example:
        Names are checked before anything is fetched.

        >>> import criteria_lib as cl
        >>> cl.download("yow", "open table")
        Traceback (most recent call last):
        ValueError: There is no data set 'open table'. Did you mean 'opentable'?
    """
    for name in names:
        _require_known(name)
    failures = []
    for name in dict.fromkeys(names or ORIGINS):
        origin = ORIGINS[name]
        folder = data_folder() / name
        print(f"{origin.title}: {origin.terms}", flush=True)
        try:
            if not is_at_hand(name):
                _fetch(origin, folder)
            print(f"  is in {folder}", flush=True)
        except (OSError, ValueError, KeyError, zipfile.BadZipFile) as error:
            failures.append(
                f"{origin.title} could not be downloaded: {error}\nTo do it by hand, fetch {origin.url} and put "
                f"it, as it is, in {folder.parent}."
            )
    if failures:
        raise ValueError("\n\n".join(failures))


def _fetch(origin: Origin, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    pooch.get_logger().setLevel("WARNING")
    with TemporaryDirectory() as scratch:
        file = pooch.retrieve(origin.url, origin.checksum, Path(origin.url).name, scratch, progressbar=True)
        _unpack(origin, Path(file), folder)


def _unpack(origin: Origin, file: Path, folder: Path) -> None:
    """The files are written anew, since a temporary one can be read only by its owner, and a class may share these."""
    if origin.zip_folder:
        with zipfile.ZipFile(file) as archive:
            contents = [archive.read(f"{origin.zip_folder}/{name}") for name in origin.files]
    else:
        contents = [file.read_bytes()]
    folder.mkdir(exist_ok=True)
    for name, content in zip(origin.files, contents, strict=True):
        partial = folder / f"{name}.{os.getpid()}.part"  # a file gets its name only once it is whole
        partial.write_bytes(content)
        partial.replace(folder / name)


def _require_known(name: str) -> None:
    if name not in ORIGINS:
        raise unknown("data set", name, ORIGINS)
