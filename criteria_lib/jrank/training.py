"""What a model may learn from, and which of those ratings each kernel sees (Section 5.1).

                  training items              test items
training users    examples; user kernels      to be predicted
input users       user and item kernels       item kernels
"""

from dataclasses import dataclass
from functools import cached_property, reduce
from operator import iadd

import numpy as np
from scipy import sparse

from ..arrays import Array
from .kernels import Kernel, KernelSpec, gram_matrix, kernel_weights
from .rating_matrix import Features, RatingMatrix
from .rating_table import RatingTable

MOST_BYTES = 4e9
BYTES_A_CELL = 40  # a sum of kernels holds five tables of all pairs of users, or of items, at once
BYTES_A_STEP = 90


def require_room(table: RatingTable, cells: int, steps: int = 0) -> None:
    """Refuse kernels of so many `cells`, with a perceptron's `steps`, before they can run out of memory."""
    needed = BYTES_A_CELL * cells + BYTES_A_STEP * steps
    if needed > MOST_BYTES:
        raise ValueError(
            f"With {len(table.users):,} users, {len(table.items):,} items and {len(table.user):,} ratings, the kernels "
            f"would need {needed / 1e9:.1f} GB, past the limit of {MOST_BYTES / 1e9:g} GB. Keep the users and items "
            "with most ratings, or use KernelRecommender."
        )


class Side:
    """The kernels of the users, or of the items. `ratings` and `features` have a row for each member of the table.

    Only the members `learned` can get an α, and only those `asked` are predicted, so the kernels go no further.
    With `keep`, each kernel is kept for the next model. Without it, they never all take memory at once.
    """

    def __init__(self, ratings: sparse.csr_array, features: Features, learned: Array, asked: Array, keep: bool) -> None:
        self.learned = learned
        self.asked = asked
        wanted = learned if asked is learned else np.r_[learned, asked]
        rated = np.flatnonzero(np.diff(ratings.indptr))
        others = np.setdiff1d(rated, wanted)  # the quadratic kernel goes through them
        members = np.r_[wanted, others]
        self._matrix = RatingMatrix(
            ratings[members], None if features is None else features[members], slice(len(wanted))
        )
        self._keep = keep
        self._kept: dict[Kernel, Array] = {}
        self._last: dict[Kernel, float] = {}

    @property
    def cells(self) -> int:
        """Of each table that a kernel is made from."""
        return self._matrix.size * len(self._matrix.counts)

    def kernel(self, spec: KernelSpec) -> tuple[Array, Array]:
        """Equation 4, the sum of the kernels, each times any weight: as (learned, learned) and (learned, asked)."""
        weights = kernel_weights(spec)
        if weights != self._last:
            total = reduce(iadd, (weight * self._single(name) for name, weight in weights.items()))
            learned = np.ascontiguousarray(total[:, : len(self.learned)])
            asked = np.ascontiguousarray(total[:, -len(self.asked) :])
            self._sum = learned, asked
            self._last = weights
        return self._sum

    def _single(self, name: Kernel) -> Array:
        gram = self._kept[name] if name in self._kept else gram_matrix(name, self._matrix)[: len(self.learned)]
        if self._keep:
            self._kept[name] = gram
        return gram


@dataclass(eq=False)
class Training:
    """Everything that a model is given, as positions in a table that holds no test rating.

    An experiment names its `test_items`. Without them, a model may be asked about any item.
    """

    table: RatingTable
    training_users: Array
    training_items: Array
    test_items: Array | None = None

    @classmethod
    def whole(cls, table: RatingTable) -> Training:
        """For a model that may be asked about anyone."""
        return cls(table, np.arange(len(table.users)), np.unique(table.item[table.trained]))

    @cached_property
    def users(self) -> Side:
        """Users are compared by everyone's ratings of the training items."""
        ratings = self.table.matrix()[:, self.training_items]
        users = self.training_users
        return Side(ratings, self.table.user_attributes.features, users, users, keep=self.test_items is not None)

    @cached_property
    def items(self) -> Side:
        """Items are compared by the input users' ratings."""
        inputs = self.table.inputs()
        ratings = inputs.matrix()[np.unique(inputs.user)].T.tocsr()
        features = self.table.item_attributes.features
        if self.test_items is None:
            every = np.arange(len(self.table.items))
            return Side(ratings, features, every, every, keep=False)
        return Side(ratings, features, np.unique(self.table.item[self.table.trained]), self.test_items, keep=True)
