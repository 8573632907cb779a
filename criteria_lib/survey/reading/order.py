"""A guess at the order of answers that are not known, from what goes with each. It is only ever put to a user."""

from collections.abc import Mapping, Sequence
from itertools import permutations

import numpy as np
import pandas as pd

from ...ratings.cells import cell_value, numbered
from .table import Table

Answer = float | str
Places = Mapping[str, Mapping[Answer, float]]  # for each column, where its known answers stand


def guessed_order(
    levels: Sequence[Answer], known: Sequence[str], table: Table, names: Sequence[str], places: Places
) -> list[Answer]:
    """The `levels` of the columns `names`. Numbers keep their own order, and so do the `known` words."""
    liking = likings(table, names, places) or _by_company(levels, table, names)
    ordered = sorted(levels, key=lambda level: liking.get(level, 0))
    numbers = iter(sorted(level for level in levels if isinstance(level, float)))
    words = iter(known)
    return [next(numbers) if isinstance(one, float) else next(words) if one in known else one for one in ordered]


def likings(table: Table, names: Sequence[str], places: Places) -> dict[Answer, float]:
    """For each answer in the columns `names`, the mean percentile of the same rows in the other columns."""
    answers = {name: _answers(table, name) for name in places}
    percentiles = pd.DataFrame({name: answers[name].map(places[name]).astype(float).rank(pct=True) for name in places})
    beside = [percentiles.drop(columns=name).mean(axis=1).set_axis(answers[name]) for name in names]
    return pd.concat(beside).groupby(level=0, sort=False).mean().dropna().to_dict()


def _by_company(levels: Sequence[Answer], table: Table, names: Sequence[str]) -> dict[Answer, float]:
    """Answers that share rows lie near each other (correspondence analysis). Most ratings are at the good end."""
    codes = [pd.Index(levels, dtype=object).get_indexer(pd.Index(_answers(table, name))) for name in names]
    together = np.ones((len(levels) + 1, len(levels) + 1))
    for first, second in permutations(codes, 2):
        np.add.at(together, (first, second), 1)
    together = together[:-1, :-1]
    root = np.sqrt(together.sum(axis=0))
    scores = np.linalg.eigh(together / np.outer(root, root))[1][:, -min(2, len(levels))] / root
    lean = np.average(scores.argsort().argsort(), weights=root**2) - (len(levels) - 1) / 2
    return dict(zip(levels, scores if lean >= 0 else -scores, strict=True))


def _answers(table: Table, name: str) -> pd.Series:
    codes, different = pd.factorize(table.cells[name])
    values = [(numbered(value) or (value,))[0] for value in map(cell_value, different)]
    return pd.Series(np.array([*values, ""], dtype=object)[codes], dtype=object)
