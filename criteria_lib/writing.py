"""Several files written as one, so that a full disk or an interrupt loses nothing."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory


def swap_in(contents: Mapping[Path, bytes | None], folder: Path) -> None:
    """Write the files aside in `folder`, and then move them all into place. After an error, all is as it was.

    A file whose content is None is removed.
    """
    with TemporaryDirectory(dir=folder) as scratch:
        moves = []
        for number, (file, content) in enumerate(contents.items()):
            if file.exists():
                moves.append((file, Path(scratch, f"earlier {number}")))
            if content is not None:
                Path(scratch, f"new {number}").write_bytes(content)
                moves.append((Path(scratch, f"new {number}"), file))
        begun = []
        try:
            for source, target in moves:
                begun.append((source, target))
                source.replace(target)
        except BaseException:
            for source, target in reversed(begun):
                if not source.exists():
                    target.replace(source)
            raise
