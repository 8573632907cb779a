"""The array type and the argument checks that every layer shares."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral
from typing import Any


def listing(values: Iterable[Any], most: int = 8) -> str:
    """The first few values, quoted, for a message."""
    shown = [repr(value.item() if hasattr(value, "item") else value)[:60] for value in values]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")


def unknown(kind: str, value: Any, known: Iterable[Any]) -> ValueError:
    """The error for a name that is not among `known`, offering the nearest ones."""
    by_text = {str(name).casefold(): name for name in known}
    near = [by_text[text] for text in get_close_matches(str(value).casefold(), by_text, n=3)]
    hint = f"Did you mean {listing(near)}?" if near else f"There are: {listing(by_text.values(), 20)}."
    return ValueError(f"There is no {kind} {listing([value])}. {hint}")


def require_count(name: str, value: Any, least: int = 1) -> None:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}.")
