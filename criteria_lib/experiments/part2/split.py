"""One trial of the paper's protocol: a random draw of training users, input users, training items and test items."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...arrays import Array
from ...checks import require_count
from ...jrank.measures import measures
from ...jrank.rating_model import RatingModel
from ...jrank.rating_table import RatingTable
from ...jrank.training import Training
from .rankers import Ranker, Regressor

# The paper's sizes.
TRAINING_USERS = 100
TRAINING_ITEMS = 800
TABLE_3_ITEMS = 1000
TABLE_3_INPUT_USERS = 5000
PAPER_ITEMS = 1613
FULL_SIZE_ITEMS = 1667  # a table with fewer items keeps the proportions: 1,000 of these is three fifths


@dataclass(frozen=True)
class Sizes:
    """How many of each to draw. `None` takes all that are left."""

    training_users: int
    training_items: int
    input_users: int | None = None
    test_items: int | None = None
    new_items: bool = False  # hide the input users' ratings of the test items too

    @classmethod
    def for_table(cls, table: RatingTable, training_items: int = TRAINING_ITEMS) -> Sizes:
        """The paper's sizes, cut down to suit a small table. At most a quarter of the users are training users."""
        users = min(TRAINING_USERS, len(table.users) // 4)
        items = int(training_items * min(1, len(table.items) / FULL_SIZE_ITEMS))
        return cls(max(1, users), max(1, items))


class Split:
    """What one trial's models may learn from, and what they are tested on.

    Training comes from the front of two shuffles and the rest from the back, so that sizes can vary one at a time.
    `train`, `visible` and `test` mark rows of the table.
    """

    def __init__(self, table: RatingTable, sizes: Sizes, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self.table = table
        self.seed = seed
        training_users, input_users = _draw(
            rng, len(table.users), training_users=sizes.training_users, input_users=sizes.input_users
        )
        training_items, test_items = _draw(
            rng, len(table.items), training_items=sizes.training_items, test_items=sizes.test_items
        )
        self.sizes = replace(sizes, input_users=len(input_users), test_items=len(test_items))

        by_training_user = np.isin(table.user, training_users)
        by_input_user = np.isin(table.user, input_users)
        of_training_item = np.isin(table.item, training_items)
        of_test_item = np.isin(table.item, test_items)
        known_item = of_training_item if sizes.new_items else of_training_item | of_test_item
        self.train = by_training_user & of_training_item
        self.test = by_training_user & of_test_item
        self.visible = self.train | (by_input_user & known_item)
        if not (self.train.any() and self.test.any()):
            raise ValueError("A split has no training rating or no test rating. Draw more training users.")
        self.held_out = table.keeping(self.test)

        visible = replace(table, trained=self.train).keeping(self.visible)
        self.training = Training(visible, training_users, training_items, test_items)
        self._results: dict[tuple[Any, ...], dict[str, Any]] = {}

    def predict(self, ranker: Ranker | Regressor) -> tuple[Array, Array]:
        """A ranker's scores and levels for the test ratings."""
        return self.ask(ranker._estimator(self.seed)._learn(self.training))

    def ask(self, model: RatingModel) -> tuple[Array, Array]:
        """A fitted model's scores and levels for the test ratings."""
        return model._predict(self.held_out.user, self.held_out.item)

    def score(self, scores: Array, levels: Array) -> dict[str, float]:
        values = self.table.values
        neutral = (values.min() + values.max()) / 2
        return measures(self.held_out.user, self.held_out.rating, values[levels], scores, neutral)

    def result(self, ranker: Ranker | Regressor) -> dict[str, Any]:
        """One row of a table of trials. A model that several experiments share is run once."""
        model = ranker.describe()
        key = tuple(map(str, model.values()))
        if key not in self._results:
            self._results[key] = model | self.score(*self.predict(ranker)) | vars(self.sizes)
        return self._results[key]


def _draw(rng: np.random.Generator, total: int, **counts: Any) -> tuple[Array, Array]:
    """The front and the back of one shuffle. The two `counts` are named for messages; the second may be None."""
    (front_name, front), (back_name, back) = counts.items()
    require_count(front_name, front)
    if back is None:
        back = max(total - front, 1)
    require_count(back_name, back)
    if front + back > total:
        raise ValueError(f"{front_name} ({front}) and {back_name} ({back}) add up to more than the {total} there are.")
    order = rng.permutation(total)
    return order[:front], order[total - back :]
