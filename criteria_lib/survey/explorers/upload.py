"""A button that uploads one file, whatever the server's limit on a message. See `upload.js`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import traitlets

MOST_BYTES = 200_000_000  # the browser holds the whole file


class Upload(anywidget.AnyWidget):
    """Calls `on_file` with the file's `name`, `size` and `content`. Past the limit, the content is empty."""

    _esm = Path(__file__).with_suffix(".js")
    most_bytes = traitlets.Int(MOST_BYTES).tag(sync=True)

    def __init__(self, on_file: Callable[[dict[str, Any]], None]) -> None:
        super().__init__()
        self._on_file = on_file
        self._content = bytearray()
        self.on_msg(self._receive)

    def _receive(self, _: Any, message: dict[str, Any], pieces: list[memoryview]) -> None:
        if pieces:
            self._content[message["start"] :] = pieces[0]
        else:
            content = bytes(self._content)
            self._content.clear()
            self._on_file(message | {"content": content})
