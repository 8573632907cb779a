"""One segment typed in several ways, as in "South", "south" and "South."."""

import pandas as pd

from ...checks import listing
from ...ratings.cells import plain


def one_spelling(segments: pd.Series) -> tuple[pd.Series, list[str]]:
    """Each segment in its commonest spelling, and a remark if any was changed."""
    commonest: dict[str, str] = {}
    changed = {}
    for name in segments.value_counts().index:
        if isinstance(name, str):
            key = plain(name).removesuffix(".")
            if commonest.setdefault(key, name) != name:
                changed[name] = commonest[key]
    if not changed:
        return segments, []
    remark = f"Counted as one segment: {listing(f'{other} with {usual}' for other, usual in changed.items())}."
    return segments.replace(changed), [remark]
