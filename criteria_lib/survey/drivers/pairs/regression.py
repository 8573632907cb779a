"""Least squares with shared terms, and with terms for each group that are shrunk toward zero.

With rows scaled to unit noise, y = Xβ + Zu + e has the covariance V = I + ZZᵀ within each group, and

    P = V⁻¹ − V⁻¹X (XᵀV⁻¹X)⁻¹ XᵀV⁻¹

turns any column into what the model leaves of it.
"""

from dataclasses import dataclass, replace

import numpy as np

from ....arrays import Array
from ....pooled.raters import Covariance
from .rows import Grouping, Rows

RIDGE = 0.05  # keeps a level whose ratings are all the same from running off to infinity
CLEAR = 5.0  # about the 1% point of the test that groups differ in a family of terms
# Where groups clearly differ, their terms may vary this much more than they seem to. Each group is then compared only
# with itself, which holds even if its terms go with its criteria.
LATITUDE = 100.0
FREE = 5.0  # and at least this much
BATCH = 2_000_000  # numbers


@dataclass(frozen=True)
class Variances:
    """For one grouping, of each family of own terms."""

    sizes: Array
    differ: Array  # whether the groups clearly differ in it

    @classmethod
    def first_guess(cls, rows: Rows) -> list[Variances]:
        families = rows.families.shape[1]
        return [cls(np.full(families, 0.3), np.zeros(families, dtype=bool)) for _ in rows.groupings]

    def widened(self) -> Variances:
        return replace(self, sizes=np.where(self.differ, np.maximum(LATITUDE * self.sizes, FREE), self.sizes))


def column_batches(rows: int, columns: int) -> list[slice]:
    """Working on a few columns at a time keeps the copies small, where the rows are many."""
    width = max(BATCH // rows, 1)
    return [slice(start, start + width) for start in range(0, columns, width)]


class Regression:
    """P for the `shared` columns, and no groups. X is those times each row's `weight`."""

    def __init__(self, shared: Array, weight: Array) -> None:
        self.parts = column_batches(*shared.shape)
        self.solved = np.empty(shared.shape, order="F")  # V⁻¹X
        for part in self.parts:
            self.solved[:, part] = self._solve(shared[:, part] * weight)
        gram = np.vstack([(shared[:, part] * weight).T @ self.solved for part in self.parts])
        self.inverse = np.linalg.inv(gram + RIDGE * np.eye(len(gram)))

    def coefficients(self, columns: Array) -> Array:
        """β = (XᵀV⁻¹X)⁻¹XᵀV⁻¹ × columns."""
        return self.inverse @ (self.solved.T @ columns)

    def leverages(self) -> Array:
        """Each row's, on the shared columns."""
        batches = np.array_split(self.solved, len(self.parts))
        return np.concatenate([np.einsum("ij,ij->i", rows @ self.inverse, rows) for rows in batches])

    def _solve(self, columns: Array) -> Array:
        """V⁻¹ × columns."""
        return columns

    def residuals(self, columns: Array) -> Array:
        return self._solve(columns) - self.solved @ self.coefficients(columns)


class GroupedRegression(Regression):
    """The same, with one grouping's own terms."""

    def __init__(self, shared: Array, rows: Rows, weight: Array, grouping: Grouping, variances: Variances) -> None:
        self.grouping = grouping
        self.variances = variances
        self.families = rows.families
        self.z = rows.personal[grouping.rows] * weight[grouping.rows]
        self.z *= np.sqrt(rows.families @ variances.sizes)
        self.covariance = Covariance(grouping.groups, self.z)
        super().__init__(shared, weight)

    def _solve(self, columns: Array) -> Array:
        solved = columns.copy()
        solved[self.grouping.rows] = self.covariance.solve(solved.take(self.grouping.rows, axis=0))
        return solved

    def learn(self, residual: Array) -> tuple[Variances, Array]:
        """Better variances, and each row's leverage on its own group's terms.

        MacKay's update is a family's squared terms over their degrees of freedom.
        """
        groups = self.grouping.groups
        families = self.families
        leverages = self.covariance.solve(self.z.copy()) * self.z
        freedom = groups.totals(leverages)
        squares = groups.totals(self.z * residual[self.grouping.rows]) ** 2
        sizes = self.variances.sizes * (squares.sum(axis=0) @ families + 1e-3) / (freedom.sum(axis=0) @ families + 1e-3)
        # Twice the log likelihood ratio against groups that do not differ, taking their terms one at a time.
        unsure = np.maximum(1 - freedom, 1e-9)
        evidence = (squares / unsure + np.log(unsure)).sum(axis=0) @ families
        leverage = np.zeros(len(residual))
        leverage[self.grouping.rows] = leverages.sum(axis=1)
        differ = evidence > CLEAR
        differ[:2] |= self.grouping.apart  # the bias and the slopes
        return Variances(sizes, differ), leverage


def backfit(regressions: list[Regression], columns: Array, rounds: int = 1) -> Array:
    """P × columns for all groupings at once: each in turn fits what the others leave, there and back again."""
    fitted: dict[int, Array] = {}
    last = len(regressions) - 1
    there_and_back = [*range(last - 1, -1, -1), *range(1, last + 1)]
    for k in [last, *there_and_back * rounds]:
        with_own_part = columns + fitted.pop(k) if k in fitted else columns
        columns = regressions[k].residuals(with_own_part)
        if last > 0:
            fitted[k] = with_own_part - columns
    return columns
