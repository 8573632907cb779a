"""The rows of one trial: the parts of a survey, each split into training rows and test rows."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from math import ceil

import numpy as np

from ...arrays import Array
from ...interactions.design import Design, Model, design_and_target
from ...interactions.selection import Selector, Tuning
from ...pooled.features import Blocks
from ...ratings.ratings import Ratings

TEST_SHARE = 0.25  # the paper does not say; this share gives its standard deviations
MIN_ROWS = 14  # the fewest that leave ten training rows, one for each fold


def split_rows(rows: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Shuffled training rows, and test rows."""
    order = rng.permutation(rows)
    held = ceil(TEST_SHARE * rows)
    return order[held:], order[:held]


class Part:
    """The `rows` of a survey that share a model: one user's, or everyone's."""

    def __init__(self, rows: Array, design: Design, target: Array) -> None:
        self.rows = rows
        self.design = design
        self.target = target
        self.selector = Selector(design, target)

    @cached_property
    def combination_means(self) -> Array:
        return np.bincount(self.design.combination, self.target) / np.bincount(self.design.combination)


class Experiment:
    """What all trials on one table share. `rows` has the rows of each part."""

    def __init__(self, ratings: Ratings, rows: dict[Hashable, Array]) -> None:
        self.ratings = ratings
        frame = ratings.frame
        criteria = {name: frame[name].to_numpy() for name in ratings.criteria}
        target = ratings.scales["overall"].rescale(frame["overall"])
        self.parts = []
        for own in rows.values():
            design = Design.of({name: column[own] for name, column in criteria.items()}, ratings.scales)
            self.parts.append(Part(own, design, target[own]))

    @cached_property
    def for_pooling(self) -> tuple[Design, Array, Array, Blocks]:
        """The whole table's design, target, raters and features."""
        design, target = design_and_target(self.ratings)
        return design, target, self.ratings.rater_numbers(), Blocks.of(design)


class Split:
    """One part in one trial. Methods share its tuning of `models` (by default all) and its fits."""

    def __init__(self, part: Part, train: Array, test: Array, models: Sequence[Model] | None = None) -> None:
        self.part = part
        self.models = models
        self.train = train
        self.test = test
        self._predictions: dict[Model, Array] = {}

    @cached_property
    def tuning(self) -> Tuning:
        return self.part.selector.tune(self.train, self.models)

    def weights(self, model: Model) -> Array:
        """A model's weights from the training rows, at its best penalty."""
        return self.part.selector.fit(self.train, model, self.tuning.penalty(model))

    def predict(self, model: Model) -> Array:
        if model not in self._predictions:
            self._predictions[model] = self.on_test_rows(self.part.design.predict(self.weights(model), model))
        return self._predictions[model]

    def on_test_rows(self, by_combination: Array) -> Array:
        return by_combination[self.part.design.combination[self.test]]

    def rmse(self, predictions: Array) -> float:
        """√(mean((rating − prediction)²)) over the test rows."""
        residuals = self.part.target[self.test] - predictions
        return np.sqrt(residuals @ residuals / len(residuals))
