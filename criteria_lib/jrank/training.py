"""What a model may learn from, and which of those ratings each kernel sees (Section 5.1).

                  training items              other items
training users    examples; user kernels      to be predicted
input users       user and item kernels       item kernels
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ..arrays import Array
from .kernels import KERNELS, KernelSpec, kernel_diagonal, kernel_weights
from .rating_table import RatingTable, places_among
from .seen import EVERY, Features, Seen


@dataclass(frozen=True)
class Members:
    """One side's members, as positions in the table. An experiment narrows them, to build no more than it needs."""

    present: Array  # all who take part
    learned: Array  # those who can get an α
    asked: Array  # those whom predictions are wanted for

    @classmethod
    def all(cls, count: int) -> Members:
        everyone = np.arange(count)
        return cls(everyone, everyone, everyone)


class Side:
    """Sums of kernels over users, or over items. `ratings` and `features` have a row for each member `present`.

    With `reuse` each single kernel is kept for the next sum. Without it, they never all take memory at once.
    """

    def __init__(self, members: Members, ratings: sparse.csr_array, features: Features, reuse: bool) -> None:
        self._learned = len(members.learned)
        self._square = np.array_equal(members.learned, members.asked)
        wanted = members.learned if self._square else np.r_[members.learned, members.asked]
        rows = places_among(members.present, members.present.max() + 1)[wanted]
        # A table times the whole of itself takes half the work.
        self._seen = Seen(ratings, features, EVERY if np.array_equal(wanted, members.present) else rows)
        self.reuse = reuse
        self._singles: dict[str, list[Array]] = {}
        self._diagonals: dict[str, Array] = {}
        self._last_weights: dict[str, float] = {}
        self._last_sum: list[Array] = []

    def kernel(self, spec: KernelSpec) -> tuple[Array, Array]:
        """Equation 4, K = Σ weight × kernel, as (learned, learned) and (learned, asked). These may be one array."""
        weights = kernel_weights(spec)
        if weights != self._last_weights:
            self._last_sum = self._sum(weights)
            self._last_weights = weights
        return self._last_sum[0], self._last_sum[-1]

    def diagonal(self, spec: KernelSpec) -> Array:
        """The diagonal of that sum, (learned,), for which no kernel is built."""
        weights = kernel_weights(spec)
        for name in weights.keys() - self._diagonals.keys():
            self._diagonals[name] = kernel_diagonal(name, self._seen)[: self._learned]
        return np.sum([weight * self._diagonals[name] for name, weight in weights.items()], axis=0)

    def _sum(self, weights: dict[str, float]) -> list[Array]:
        (first, first_weight), *others = weights.items()
        totals = [first_weight * block for block in self._single(first)]
        for name, weight in others:
            for total, block in zip(totals, self._single(name), strict=True):
                total += block if weight == 1 else weight * block
        return totals

    def _single(self, name: str) -> list[Array]:
        if name in self._singles:
            return self._singles[name]
        gram = KERNELS[name](self._seen)
        if self._square:
            blocks = [gram]
        else:
            blocks = [block.copy() for block in np.hsplit(gram[: self._learned], [self._learned])]
        if self.reuse:
            self._singles[name] = blocks
        return blocks


@dataclass(frozen=True, eq=False)
class Training:
    """Everything that a model is given. The table holds no test rating, so none can reach a kernel."""

    table: RatingTable
    users: Members
    items: Members
    training_items: Array
    reuse: bool = False  # whether several models will be fitted, and should share their kernels
    same_items_as: Training | None = None  # one with the same `items` and input users, whose item kernels serve

    @classmethod
    def whole(cls, table: RatingTable, training_items: Array | None = None) -> Training:
        """For a model that may be asked about anyone. By default the training items are those of the examples."""
        rated = table.item[table.trained]
        columns = np.unique(rated) if training_items is None else np.union1d(rated, training_items)
        return cls(table, Members.all(len(table.users)), Members.all(len(table.items)), columns)

    @cached_property
    def examples(self) -> Array:
        """(examples, 3): the user and the item, as places among the learned ones, and the level."""
        table = self.table.keeping(self.table.trained)
        user = places_among(self.users.learned, len(table.users))[table.user]
        item = places_among(self.items.learned, len(table.items))[table.item]
        return np.column_stack([user, item, table.level])

    @cached_property
    def user_side(self) -> Side:
        """Users are compared by everyone's ratings of the training items."""
        seen = self.table.matrix(self.users.present, self.training_items)
        return self._side(self.users, seen, self.table.user_attributes.features)

    @cached_property
    def item_side(self) -> Side:
        """Items are compared by the input users' ratings."""
        if self.same_items_as:
            return self.same_items_as.item_side
        inputs = self.table.inputs()
        raters = np.flatnonzero(np.bincount(inputs.user))
        seen = inputs.matrix(raters, self.items.present).T.tocsr()
        return self._side(self.items, seen, self.table.item_attributes.features)

    def _side(self, members: Members, seen: sparse.csr_array, features: Features) -> Side:
        return Side(members, seen, None if features is None else features[members.present], self.reuse)
