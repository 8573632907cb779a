"""Where word of a long wait goes, and whether it is wanted."""

import os
import sys
from typing import TextIO


def progress_wanted() -> bool:
    return not os.environ.get("TQDM_DISABLE")


def progress_stream() -> TextIO:
    return sys.stdout if "ipykernel" in sys.modules else sys.stderr  # a notebook paints stderr red
