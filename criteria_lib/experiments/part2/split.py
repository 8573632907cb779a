"""The paper's protocol: one random split into training users, input users, training items and test items."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Array
from ...checks import require_count, unknown
from ...jrank.kernels import PAPER_KERNELS, KernelSpec, kernel, kernel_weights, row_means, weighted_sum
from ...jrank.measures import measures
from ...jrank.pearson import pearson_scores
from ...jrank.perceptron import Perceptron, epoch_order
from ...jrank.rating_table import Table
from ...recommender.joint_ridge import JointRidge

METHODS = ("JRank", "PRank", "Pearson", "user mean", "KernelRecommender")
ALL = "+".join(PAPER_KERNELS)


@dataclass(frozen=True)
class Ranker:
    """One row of an experiment. Kernels, epochs, margin and averaging apply to JRank and PRank."""

    method: str = "JRank"
    user_kernels: KernelSpec = ALL
    item_kernels: KernelSpec = ALL
    epochs: int = 5
    margin: float | None = 1.0
    average: bool = False

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise unknown("method", self.method, METHODS)

    def describe(self) -> dict[str, str]:
        names = ["", ""]
        if self.method in METHODS[:2]:
            sides = [kernel_weights(spec).items() for spec in (self.user_kernels, self.item_kernels)]
            names = ["+".join(name if w == 1 else f"{w:g} {name}" for name, w in side) for side in sides]
        return {"method": "averaged " * self.average + self.method, "user_kernels": names[0], "item_kernels": names[1]}


@dataclass(frozen=True)
class Sizes:
    """How many of each to draw. `None` takes all that are left."""

    training_users: int
    training_items: int
    input_users: int | None = None
    test_items: int | None = None
    new_items: bool = False  # hide the input users' ratings of the test items too

    @classmethod
    def for_table(cls, table: Table, training_items: int = 800) -> "Sizes":
        """The paper's sizes, cut down to suit a table with fewer users or items than MovieLens 100K."""
        share = min(1, len(table.items) / 1667)
        return cls(max(1, min(100, len(table.users) // 4)), max(1, int(training_items * share)))


class Split:
    """Training comes from the front of two shuffles and the rest from the back, so sizes can vary one at a time.

    The learners see `active` (training users, with test items blanked) and `inputs`, and never the test ratings.
    """

    def __init__(self, table: Table, sizes: Sizes, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self.table, self.sizes, self.seed = table, sizes, seed
        self.users = _draw(
            rng, len(table.users), sizes.training_users, sizes.input_users, "training_users", "input_users"
        )
        self.items = _draw(
            rng, len(table.items), sizes.training_items, sizes.test_items, "training_items", "test_items"
        )
        places = [np.full(len(table.users), -1), np.full(len(table.items), -1)]
        places[0][self.users], places[1][self.items] = np.arange(len(self.users)), np.arange(len(self.items))
        self.user, self.item = places[0][table.user], places[1][table.item]
        drawn, learner = (self.user >= 0) & (self.item >= 0), self.user < sizes.training_users
        self.test = drawn & learner & (self.item >= sizes.training_items)
        self.visible = drawn & (self.item < sizes.training_items if sizes.new_items else ~self.test)
        self.train = self.visible & learner
        if not (self.train.any() and self.test.any()):
            raise ValueError("A split has no training rating or no test rating. Draw more training users.")
        self.test_user, self.test_item = self.user[self.test], self.item[self.test] - sizes.training_items
        self.truth = table.values[table.level[self.test]]
        # Only the training items that a training user rated can ever get an alpha.
        self.learned_items, item = np.unique(self.item[self.train], return_inverse=True)
        self.examples = np.column_stack([self.user[self.train], item, table.level[self.train]])
        self._kernels: dict[tuple[str, str], list[Array]] = {}
        self._last_sums: dict[str, tuple[dict[str, float], list[Array]]] = {}

    @cached_property
    def seen(self) -> Array:
        seen = np.full((len(self.users), len(self.items)), np.nan)
        seen[self.user[self.visible], self.item[self.visible]] = self.table.values[self.table.level[self.visible]]
        return seen

    def kernels(self, side: str, spec: KernelSpec) -> list[Array]:
        """A sum of kernels: among training users; or among learned items, and from those to the test items."""
        weights = kernel_weights(spec)
        if side not in self._last_sums or self._last_sums[side][0] != weights:
            parts = zip(*(self._kernel(side, name) for name in weights), strict=True)
            self._last_sums[side] = weights, [weighted_sum(grams, weights.values()) for grams in parts]
        return self._last_sums[side][1]

    def _kernel(self, side: str, name: str) -> list[Array]:
        if (side, name) not in self._kernels:
            learners, first, learned = self.sizes.training_users, self.sizes.training_items, self.learned_items
            features = self.table.user_features if side == "user" else self.table.item_features
            features = None if features is None else features[self.users if side == "user" else self.items]
            if side == "user":
                self._kernels[side, name] = [kernel(name, self.seen[:, :first], features, slice(learners))]
            else:
                gram = kernel(name, self.seen[learners:].T, features, np.r_[learned, first : len(self.items)])
                self._kernels[side, name] = [part.copy() for part in np.hsplit(gram[: len(learned)], [len(learned)])]
        return self._kernels[side, name]

    def predict(self, ranker: Ranker) -> tuple[Array, Array]:
        """Scores and levels for the test ratings."""
        if ranker.method == "KernelRecommender":
            return JointRidge(self.table, self.visible, seed=self.seed).predict(self.test, self.train)
        if ranker.method in ("Pearson", "user mean"):
            active, inputs = np.split(self.seen, [self.sizes.training_users])
            means = row_means(active)
            scores = means[self.test_user]
            if ranker.method == "Pearson":
                scores = pearson_scores(active, inputs, means)[self.test_user, self.item[self.test]]
            return scores, self.table.nearest_level(scores)
        [users], [items, cross] = self.kernels("user", ranker.user_kernels), self.kernels("item", ranker.item_kernels)
        learner = Perceptron(users, items, len(self.table.levels), apart=ranker.method == "PRank")
        order = epoch_order(len(self.examples), ranker.epochs, np.random.default_rng(self.seed))
        learner.learn(self.examples, order, ranker.margin)
        return learner.predict(self.test_user, self.test_item, cross, ranker.average)

    def score(self, scores: Array, levels: Array) -> dict[str, float]:
        values = self.table.values
        return measures(self.test_user, self.truth, values[levels], scores, neutral=(values[0] + values[-1]) / 2)


def _draw(rng: np.random.Generator, total: int, front: int, back: int | None, *names: str) -> Array:
    require_count(names[0], front)
    back = max(total - front, 1) if back is None else back
    require_count(names[1], back)
    if front + back > total:
        raise ValueError(f"{names[0]} ({front}) and {names[1]} ({back}) add up to more than the {total} there are.")
    order = rng.permutation(total)
    return np.r_[order[:front], order[total - back :]]
