"""What each notebook's prose says of its results, with a check of it. The checks run on both kinds of data.

A file is named by its notebook's number. In it, a line that starts with ">" quotes the notebook, and the code under it
runs in the notebook's kernel once all of its cells have.
"""

import re
from pathlib import Path

from nbformat.v4 import new_code_cell


def finding_cells(notebook):
    """Each quoted sentence, with its check as a code cell."""
    file = Path(__file__).with_name(f"{notebook.name[:2]}.txt")
    text = file.read_text() if file.exists() else ""
    parts = re.split(r"^> (.*)\n", text, flags=re.MULTILINE)[1:]
    return [(sentence, new_code_cell(code)) for sentence, code in zip(parts[::2], parts[1::2], strict=True)]
