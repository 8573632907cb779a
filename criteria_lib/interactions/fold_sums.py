"""The sums that cross-validation needs, fold by fold. After `tally`, nothing depends on the number of rows.

Throughout, r = y − Xw₀ is the prior's residual. `values` is (combinations, linear columns), and `cells` is
(combinations, pairs) with the columns of X that hold a 1.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..compiling import compiled


class Tally(NamedTuple):
    counts: Array  # (folds, combinations): the number of rows
    sums: Array  # (folds, combinations): Σ r
    squares: Array  # (folds,): Σ r²


@compiled
def tally(combination: Array, target: Array, prior: Array, order: Array, folds: int) -> tuple[Array, Array, Array]:
    """Deal the rows of `order` to the folds in turn, and give the parts of a `Tally`. O(rows).

    `combination` and `target` are (rows,), and `prior` is Xw₀ (combinations,).
    """
    counts = np.zeros((folds, len(prior)))
    sums = np.zeros((folds, len(prior)))
    squares = np.zeros(folds)
    for fold in range(folds):
        for row in order[fold::folds]:
            residual = target[row] - prior[combination[row]]
            counts[fold, combination[row]] += 1
            sums[fold, combination[row]] += residual
            squares[fold] += residual * residual
    return counts, sums, squares


@compiled
def cross_products(values: Array, cells: Array, columns: Array, counts: Array, sums: Array, squares: Array) -> Array:
    """[r X]ᵀ[r X] for the chosen `columns` of X, which rise: (folds, 1 + columns, 1 + columns).

    So [0, 0] is rᵀr, [0, 1:] is Xᵀr and [1:, 1:] is XᵀX. O(combinations × (criteria + pairs)²).
    """
    linear = values.shape[1]
    size = 1 + len(columns)
    products = np.zeros((len(counts), size, size))
    place = np.zeros(columns[-1] + 1, np.uint64)  # of a column of X in the result; 0 if it was not chosen
    place[columns] = np.arange(1, size)
    # The entries of one row of X that are not zero, and their places. Unsigned places spare a check for negatives.
    entry = np.empty(linear + cells.shape[1])
    where = np.empty(len(entry), np.uint64)
    for fold in range(len(counts)):
        product = products[fold]
        product[0, 0] = squares[fold]
        for k in range(len(values)):
            if counts[fold, k] == 0:
                continue
            used = 0
            for j in range(len(entry)):
                column = j if j < linear else cells[k, j - linear]
                if column < len(place) and place[column] > 0:
                    where[used] = place[column]
                    entry[used] = values[k, j] if j < linear else 1.0
                    used += 1
            for i in range(used):
                product[0, where[i]] += sums[fold, k] * entry[i]
                weight = counts[fold, k] * entry[i]
                for j in range(i, used):
                    product[where[i], where[j]] += weight * entry[j]
        for i in range(size):
            for j in range(i):
                product[i, j] = product[j, i]
    return products


@compiled
def linear_products(values: Array, cells: Array, columns: int, counts: Array, sums: Array, squares: Array) -> Array:
    """[X r]ᵀ[L r], where L is the linear part of X: (folds, columns + 1, linear columns + 1).

    That is all that the linear and one-pair models need. Of the last row only the last entry, rᵀr, is filled.
    """
    linear = values.shape[1]
    products = np.zeros((len(counts), columns + 1, linear + 1))
    summed_row = np.empty(linear + 1)  # [L r], added up over the rows of one combination
    for fold in range(len(counts)):
        products[fold, columns, linear] = squares[fold]
        for k in range(len(values)):
            if counts[fold, k] == 0:
                continue
            for j in range(linear):
                summed_row[j] = counts[fold, k] * values[k, j]
            summed_row[linear] = sums[fold, k]
            for i in range(linear):
                for j in range(linear + 1):
                    products[fold, i, j] += values[k, i] * summed_row[j]
            for pair in range(cells.shape[1]):
                cell = np.uint64(cells[k, pair])
                for j in range(linear + 1):
                    products[fold, cell, j] += summed_row[j]
    return products
