"""The paper's features and models.

    Equation 1, linear:    P = bias + Σᵢ wᵢvᵢ
    Equation 2, one pair:  P = bias + Σᵢ wᵢvᵢ + c(v_a, v_b), with one weight c for each cell of the pair

The paper prints both without the bias, which its text adds as one more feature. Every model depends on a row only
through its combination of criteria, so features are kept once for each combination.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from ..arrays import Array
from ..checks import unknown
from ..ratings.ratings import Ratings
from ..ratings.scale import MAX_BANDS, Scale

MAX_COLUMNS = 5000  # XᵀX then takes 200 MB
LARGEST_KEY = 2**62  # safely within a 64-bit integer


@dataclass(frozen=True)
class Model:
    """The linear terms, plus the cells of these `pairs`, which are numbered as in `Design.pairs`."""

    name: str
    pairs: range


LINEAR = Model("linear", range(0))


def combine(columns: list[Array]) -> tuple[Array, Array]:
    """Each row's combination of values, numbered as they appear, and one row that has each combination."""
    key = np.zeros(len(columns[0]), dtype=np.int64)
    possible_keys = 1
    for column in columns:
        codes, different = pd.factorize(column)
        if possible_keys * len(different) >= LARGEST_KEY:
            key = pd.factorize(key)[0]
            possible_keys = len(key)
        key = key * len(different) + codes
        possible_keys *= len(different)
    combination, different = pd.factorize(key)
    example = np.empty(len(different), dtype=np.int64)
    example[combination] = np.arange(len(key))
    return combination, example


@dataclass(frozen=True)
class Design:
    """The design matrix X, in short form. Its columns are the bias, each criterion, then each pair's cells in turn."""

    criteria: list[str]
    values: Array  # (combinations, 1 + criteria): a 1, then each rescaled criterion
    bands: Array  # (combinations, criteria): each criterion's level, or band of levels
    sizes: Array  # (criteria,): how many bands each has
    combination: Array  # (rows,)
    _ones: dict[Model, Array] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, table: Mapping[str, Array], scales: Mapping[str, Scale], most: int = MAX_BANDS) -> Design:
        """From a column of ratings for each criterion. A scale of over `most` levels is grouped in pair cells."""
        criteria = [name for name in scales if name != "overall"]
        if not criteria:
            raise ValueError("This needs at least one criterion, and these ratings have none.")
        columns = {name: np.asarray(table[name]) for name in criteria}
        combination, example = combine(list(columns.values()))
        rescaled = [scales[name].rescale(columns[name][example]) for name in criteria]
        values = np.column_stack([np.ones(len(example)), *rescaled])
        bands = np.column_stack([scales[name].band(columns[name][example], most) for name in criteria])
        sizes = np.array([scales[name].band_count(most) for name in criteria])
        return cls(criteria, values, bands, sizes, combination)

    @property
    def linear_columns(self) -> int:
        return 1 + len(self.criteria)

    @cached_property
    def pairs(self) -> Array:
        """(pairs, 2): the two criteria of each pair."""
        return np.array(list(combinations(range(len(self.criteria)), 2)), dtype=np.int64).reshape(-1, 2)

    @cached_property
    def starts(self) -> Array:
        """The first column of each pair's cells, then the number of columns."""
        cells = self.sizes[self.pairs].prod(axis=1)
        return np.cumsum([self.linear_columns, *cells])

    @cached_property
    def models(self) -> list[Model]:
        """The paper's candidates, simplest first: linear, each pair, all pairs."""
        models = [LINEAR, *map(self.pair_model, range(len(self.pairs)))]
        if len(self.pairs) > 1:
            models.append(Model("all pairs", range(len(self.pairs))))
        return models

    @cached_property
    def prior(self) -> Array:
        """Equations 4 and 5, w₀ (columns,): no bias, equal weights, no interaction."""
        weights = np.zeros(self.starts[-1])
        weights[1 : self.linear_columns] = 1 / len(self.criteria)
        return weights

    def pair_model(self, pair: int) -> Model:
        a, b = self.pairs[pair]
        return Model(f"{self.criteria[a]} x {self.criteria[b]}", range(pair, pair + 1))

    def pair_number(self, names: Sequence[str]) -> int:
        """The number of a pair of criteria, named in either order."""
        for name in names:
            if name not in self.criteria:
                raise unknown("criterion", name, self.criteria)
        if len(names) != 2 or len(set(names)) != 2:
            raise ValueError(f"A pair is two different criteria, not {names!r}.")
        return self.pairs.tolist().index(sorted(map(self.criteria.index, names)))

    def find_model(self, wanted: str | Sequence[str]) -> Model:
        """The model with this name, or for this pair of criteria."""
        if not isinstance(wanted, str):
            return self.pair_model(self.pair_number(wanted))
        by_name = {model.name: model for model in self.models}
        if wanted not in by_name:
            raise unknown("model", wanted, by_name)
        return by_name[wanted]

    def cell_columns(self, model: Model) -> Array:
        """The columns that a model has besides the linear ones."""
        return np.arange(self.starts[model.pairs.start], self.starts[model.pairs.stop])

    def columns(self, model: Model) -> Array:
        """The columns of X that a model has: the linear ones, then its cells."""
        columns = np.concatenate([np.arange(self.linear_columns), self.cell_columns(model)])
        if len(columns) > MAX_COLUMNS:
            raise ValueError(
                f"The model would have {len(columns):,} columns, past the limit of {MAX_COLUMNS:,}. "
                "Use fewer criteria, or the linear and pooled methods."
            )
        return columns

    def ones(self, model: Model) -> Array:
        """(combinations, the model's pairs): which of its `columns` hold a 1, one for each pair."""
        if model not in self._ones:
            ones = np.empty((len(self.values), len(model.pairs)), dtype=np.int32)
            skipped = self.starts[model.pairs.start] - self.linear_columns
            for place, pair in enumerate(model.pairs):
                ones[:, place] = self.starts[pair] - skipped + self.cells(pair)
            self._ones[model] = ones
        return self._ones[model]

    def cells(self, pair: int) -> Array:
        """(combinations,): the cell of a pair that each falls in, counted row by row."""
        a, b = self.pairs[pair]
        return self.bands[:, a] * self.sizes[b] + self.bands[:, b]

    def predict(self, weights: Array, model: Model = LINEAR) -> Array:
        """Xw (combinations,), on the 0-1 scale, from `weights` (columns,)."""
        own = weights[self.columns(model)]
        return self.values @ own[: self.linear_columns] + own[self.ones(model)].sum(axis=1)


def design_and_target(ratings: Ratings) -> tuple[Design, Array]:
    """X, and y (rows,): the rescaled overall ratings."""
    ratings.require_complete_rows()
    target = ratings.scales["overall"].rescale(ratings.frame["overall"])
    return Design.of(ratings.frame, ratings.scales), target
