"""From users' own ids to positions."""

from typing import Any

import pandas as pd

from ..arrays import Array
from ..checks import listing

NEW = -1  # the position of an id that was not seen; arrays keep a last row for it where they need one


def id_indices(known: pd.Index, ids: Any, kind: str) -> Array:
    """Each id's position in `known`, or `NEW`. An id of the wrong type is an error, never a new id."""
    ids = pd.Index(ids)
    if ids.hasnans:
        raise ValueError(f"{ids.isna().sum()} row(s) have no {kind} id.")
    places = known.get_indexer(ids)
    new = ids[places == NEW].unique()
    if len(new) and len(known):
        _require_same_type(known, new, kind)
    return places


def _require_same_type(known: pd.Index, new: pd.Index, kind: str) -> None:
    known_are_text = {isinstance(value, str) for value in (known if known.dtype == object else known[:1])}
    # Where the known ids mix text and numbers, only a twin such as "7" beside 7 is suspect.
    twins = set(map(str, known)) if len(known_are_text) > 1 else set()
    wrong = [value for value in new if isinstance(value, str) not in known_are_text or str(value) in twins]
    if wrong:
        raise ValueError(
            f"The {kind} id(s) {listing(wrong, 3)} have another type than the known ones, such as "
            f"{listing(known[:3])}. Use text for all ids or numbers for all."
        )
