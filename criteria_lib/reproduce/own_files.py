"""A command's files in a folder that it may share with the user's. A list of checksums tells which are its own."""

from collections.abc import Iterable, Mapping
from hashlib import sha256
from os.path import lexists
from pathlib import Path
from tempfile import TemporaryDirectory

from ..checks import listing
from ..writing import swap_in

LIST = "reproduce.sha256"
HEADING = "# Written by criteria reproduce, which replaces only these files, and only while they are unchanged."


def check_room(folder: Path, names: Iterable[str]) -> None:
    """Refuse if the folder cannot be written to, or if one of these names is taken by anything but our own file."""
    own = own_files(folder)
    taken = [name for name in [*names, LIST] if lexists(folder / name) and name not in own]
    if taken:
        raise ValueError(
            f"{folder} has {listing(taken)}, which criteria reproduce did not write, or which changed since. "
            "Move what you want to keep and delete the rest, or choose another --output."
        )
    folder.mkdir(parents=True, exist_ok=True)
    TemporaryDirectory(dir=folder).cleanup()


def replace_own_files(folder: Path, contents: Mapping[str, bytes]) -> None:
    """Put these files in place of our earlier ones. After an error or an interrupt, the earlier ones are back."""
    check_room(folder, contents)
    earlier = own_files(folder)
    listed = {name: (folder / name).read_bytes() for name in earlier if name != LIST} | dict(contents)
    lines = [HEADING, *(_line(name, listed[name]) for name in sorted(listed)), ""]
    contents = {**contents, LIST: "\n".join(lines).encode()}
    swap_in({folder / name: content for name, content in contents.items()}, folder)


def own_files(folder: Path) -> list[str]:
    listed = (folder / LIST).read_text(errors="replace").splitlines() if (folder / LIST).is_file() else []
    if listed[:1] != [HEADING]:
        return []
    names = {line.partition("  ")[2] for line in listed}
    files = (path for path in folder.iterdir() if path.name in names and path.is_file())
    return [*(path.name for path in files if _line(path.name, path.read_bytes()) in listed), LIST]


def _line(name: str, content: bytes) -> str:
    return f"{sha256(content).hexdigest()}  {name}"
