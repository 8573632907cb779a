"""What a reader should know of a table before any result, in sentences."""

from collections.abc import Iterator
from itertools import compress
from typing import Any

import pandas as pd

from .account import IDS, largest_grid, repeats, same_answer


def in_figures(counts: pd.Series) -> str:
    return "; ".join(f"{what} {count:,}" for what, count in counts.items())


def notes_on_answers(ratings: Any) -> Iterator[str]:
    """For `Ratings`: the gaps, the weights, the reader's remarks, the ids, careless rows and the criteria."""
    table = ratings.answers
    if ratings.gaps is not None and (lacking := ratings.gaps["rows lacking it"]).any():
        costly = lacking[lacking > 0].nlargest(5).rename(ratings.labels)
        yield f"Most often lacking: {', '.join(f'{name} ({count:,})' for name, count in costly.items())}."
    if ratings.is_weighted and len(table):
        weights = ratings.weights
        effective = weights.sum() ** 2 / (weights @ weights)
        yield f"Weights run from {weights.min():,.4g} to {weights.max():,.4g}. Effective rows: {effective:,.0f}."
    yield from ratings.remarks
    yield from _on_ids(table)
    yield from _on_care(table, ratings.scales)
    for name in ratings.criteria:
        scale = ratings.scales[name]
        if table[name].nunique() == 1:
            yield f"{ratings.labels[name]} never varies, so nothing can be learned about it."
        elif scale.band_width() > 1:
            yield f"In pair cells, {ratings.labels[name]} is grouped as {', '.join(scale.band_names())}."


def _on_ids(table: pd.DataFrame) -> Iterator[str]:
    ids = [column for column in ("user", "item") if column in table]
    if ids:
        yield f"Different {'; '.join(f'{column}s: {table[column].nunique():,}' for column in ids)}."
    for column in IDS:
        if column in table and (blank := table[column].isna().sum()):
            yield f"Rows with no {column}: {blank:,}."
    if len(ids) == 2 and (again := table.dropna(subset=ids).duplicated(ids).sum()):
        yield f"{again:,} rows repeat a user-item pair, and are kept."


def _on_care(table: pd.DataFrame, scales: dict[str, Any]) -> Iterator[str]:
    if same := same_answer(table, scales).sum():
        criteria = [scale for name, scale in scales.items() if name != "overall"]
        grid = [*compress(criteria, largest_grid(criteria))]
        which = "every criterion" if len(grid) == len(criteria) else f"the {len(grid)} criteria of the largest grid"
        one_scale = len({(scale.low, scale.high) for scale in grid}) == 1
        alike = f"the same answer for {which}" if one_scale else f"{which} equally far up its scale"
        yield f"Rows with {alike}: {same:,}."
    if again := repeats(table, scales).sum():
        yield f"Repeats, equal in user, item and every rating: {again:,}. The interaction test skips them."
    only_users = "user" in table and "item" not in table
    if only_users and (equal := table.dropna(subset="user").duplicated(["user", *scales]).sum()):
        yield f"Rows equal to another of the same user, perhaps by chance: {equal:,}. They are kept."
