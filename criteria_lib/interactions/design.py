"""Rows as occupied combinations of criteria. Every model here depends on a row through its combination alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from ..arrays import Array
from ..checks import unknown
from ..ratings.ratings import Ratings
from ..ratings.scale import MAX_BANDS, Scale

LINEAR, ALL_PAIRS = "linear", "all pairs"


def combine(columns: list[Array]) -> tuple[Array, Array]:
    """Each row's combination of values, numbered as they appear, and one row that has each combination."""
    key, size = np.zeros(len(columns[0]), dtype=np.int64), 1
    for column in columns:
        codes, different = pd.factorize(column)
        if size * len(different) >= 2**62:
            key, size = pd.factorize(key)[0], len(key)
        key, size = key * len(different) + codes, size * len(different)
    combination, different = pd.factorize(key)
    example = np.empty(len(different), dtype=np.int64)
    example[combination] = np.arange(len(key))
    return combination, example


@dataclass(frozen=True)
class Design:
    """The paper's features for each occupied combination.

    The columns are the bias, one for each criterion, then the cells of each pair in turn. Models are numbered from the
    simplest: linear, each pair, all pairs.
    """

    criteria: list[str]
    values: Array  # a 1, then each rescaled criterion
    bands: Array  # each criterion's level, or band of levels
    sizes: Array  # how many bands each criterion has
    combination: Array  # for each row

    @classmethod
    def of(cls, table: Mapping[str, Array], scales: Mapping[str, Scale], most: int = MAX_BANDS) -> "Design":
        criteria = [name for name in scales if name != "overall"]
        if not criteria:
            raise ValueError("This needs at least one criterion, and these ratings have none.")
        columns = [np.asarray(table[name]) for name in criteria]
        combination, example = combine(columns)
        given = [(scales[name], column[example]) for name, column in zip(criteria, columns, strict=True)]
        values = np.column_stack([np.ones(len(example)), *(scale.rescale(x) for scale, x in given)])
        bands = np.column_stack([scale.band(x, most) for scale, x in given])
        sizes = np.array([(len(scale.levels) - 1) // scale.band_width(most) + 1 for scale, _ in given])
        return cls(criteria, values, bands, sizes, combination)

    @cached_property
    def pairs(self) -> Array:
        return np.array(list(combinations(range(len(self.criteria)), 2)), dtype=np.int64).reshape(-1, 2)

    @cached_property
    def starts(self) -> Array:
        """The first column of each pair's cells, then the number of columns."""
        return np.cumsum([self.values.shape[1], *self.sizes[self.pairs].prod(axis=1)])

    @cached_property
    def models(self) -> list[str]:
        names = [f"{self.criteria[a]} x {self.criteria[b]}" for a, b in self.pairs]
        return [LINEAR, *names, *[ALL_PAIRS] * (len(names) > 1)]

    @cached_property
    def prior(self) -> Array:
        """w₀: no bias, equal weights, no interaction."""
        weights = np.zeros(self.starts[-1])
        weights[1 : self.values.shape[1]] = 1 / len(self.criteria)
        return weights

    def model_number(self, model: str | Sequence[str]) -> int:
        """The place in `models` of a model's name, or of a pair of criteria in either order."""
        if isinstance(model, str):
            if model not in self.models:
                raise unknown("model", model, self.models)
            return self.models.index(model)
        for name in model:
            if name not in self.criteria:
                raise unknown("criterion", name, self.criteria)
        if len(set(model)) != 2:
            raise ValueError(f"A pair is two different criteria, not {model!r}.")
        return 1 + self.pairs.tolist().index(sorted(map(self.criteria.index, model)))

    def pairs_of(self, model: int) -> Array:
        """The numbers of the pairs whose cells a model has."""
        every = np.arange(len(self.pairs))
        return every if model > len(every) else every[max(model - 1, 0) : model]

    def cells(self, pair: int) -> Array:
        """Each combination's cell within a pair, row by row."""
        a, b = self.pairs[pair]
        return self.bands[:, a] * self.sizes[b] + self.bands[:, b]

    def predict(self, weights: Array, model: int = 0) -> Array:
        """The rescaled prediction for each combination."""
        prediction = self.values @ weights[: self.values.shape[1]]
        for pair in self.pairs_of(model):
            prediction += weights[self.starts[pair] + self.cells(pair)]
        return prediction


def design_and_target(ratings: Ratings) -> tuple[Design, Array]:
    return Design.of(ratings.frame, ratings.scales), ratings.scales["overall"].rescale(ratings.frame["overall"])
