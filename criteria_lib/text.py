"""What several texts have in common."""

from collections.abc import Collection, Sequence
from itertools import takewhile
from typing import Any


def common_prefix(texts: Collection[Sequence[str]]) -> Any:
    """The letters that all the strings start with, or the words that all the lists of words do."""
    shared = list(takewhile(lambda parts: len(set(parts)) == 1, zip(*texts, strict=False)))
    return next(iter(texts), "")[: len(shared)]
