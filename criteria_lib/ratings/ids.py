"""Users' own ids to positions, in one place."""

from typing import Any

import pandas as pd

from ..arrays import Array
from ..checks import listing


def id_places(known: pd.Index, ids: Any, kind: str) -> Array:
    """Each id's position in `known`, or −1 for a new one. An id of the wrong type is an error, never a new id."""
    ids = pd.Index(ids)
    if ids.hasnans:
        raise ValueError(f"{ids.isna().sum()} row(s) have no {kind} id.")
    places = known.get_indexer(ids)
    new = ids[places < 0].unique()
    if len(new) and len(known):
        kinds = {isinstance(value, str) for value in known}
        texts = set(map(str, known)) if len(kinds) > 1 else set()
        if wrong := [value for value in new if isinstance(value, str) not in kinds or str(value) in texts]:
            raise ValueError(
                f"The {kind} id(s) {listing(wrong, 3)} have another type than the known ones, such as "
                f"{listing(known[:3])}. Use text for all ids or numbers for all."
            )
    return places
