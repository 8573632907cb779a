"""The compiled loops of model selection. Penalties run innermost, where the processor does several at once."""

import numpy as np
from numba import njit

from ..arrays import Array

compiled = njit(cache=True, fastmath=True, error_model="numpy")


@compiled
def tally(combination: Array, target: Array, prior: Array, order: Array, folds: int) -> tuple[Array, Array, Array]:
    """Deal the rows of `order` to the folds in turn. The one pass over rows: O(rows).

    Gives the count and the summed miss of the prior for each fold and combination, and each fold's squared misses.
    """
    counts, sums, squares = np.zeros((folds, len(prior))), np.zeros((folds, len(prior))), np.zeros(folds)
    for fold in range(folds):
        for row in order[fold::folds]:
            miss = target[row] - prior[combination[row]]
            counts[fold, combination[row]] += 1
            sums[fold, combination[row]] += miss
            squares[fold] += miss * miss
    return counts, sums, squares


@compiled
def cross_products(values: Array, cells: Array, place: Array, counts: Array, sums: Array) -> Array:
    """For each fold, XᵀX of the columns that have a `place`, which counts from 1. Row and column 0 hold Xᵀy.

    `cells` has the columns that are 1 in each combination. O(combinations × (criteria + pairs)²).
    """
    linear, size = values.shape[1], place.max() + 1
    grams = np.zeros((len(counts), size, size))
    where, entry = np.empty(linear + cells.shape[1], np.uint64), np.empty(linear + cells.shape[1])
    for fold in range(len(counts)):
        gram = grams[fold]
        for k in range(len(values)):
            if counts[fold, k] == 0:
                continue
            used = 0
            for j in range(len(where)):
                where[used] = place[j if j < linear else cells[k, j - linear]]
                entry[used] = values[k, j] if j < linear else 1.0
                used += where[used] > 0
            for i in range(used):
                gram[0, where[i]] += sums[fold, k] * entry[i]
                weight = counts[fold, k] * entry[i]
                for j in range(i, used):
                    gram[where[i], where[j]] += weight * entry[j]
        for i in range(size):
            for j in range(i):
                gram[i, j] = gram[j, i]
    return grams


@compiled
def cell_sums(values: Array, cells: Array, columns: int, counts: Array, sums: Array, squares: Array) -> Array:
    """For each fold, [X y]ᵀ[bias criteria y]: all that the linear and one-pair models need."""
    d = values.shape[1]
    table = np.zeros((len(counts), columns + 1, d + 1))
    row = np.empty(d + 1)
    for fold in range(len(counts)):
        table[fold, columns, d] = squares[fold]
        for k in range(len(values)):
            if counts[fold, k] == 0:
                continue
            for j in range(d):
                row[j] = counts[fold, k] * values[k, j]
            row[d] = sums[fold, k]
            for i in range(d):
                for j in range(d + 1):
                    table[fold, i, j] += values[k, i] * row[j]
            for pair in range(cells.shape[1]):
                cell = np.uint64(cells[k, pair])
                for j in range(d + 1):
                    table[fold, cell, j] += row[j]
    return table


@compiled
def one_pair_errors(table: Array, total: Array, first: int, last: int, penalties: Array) -> Array:
    """Each fold's squared error at each penalty, for the model with cell columns `first` to `last`.

    One pair's cells never overlap, so their block of XᵀX is diagonal and is eliminated by hand, which leaves a system
    the size of the linear model. O(cells × criteria²) a fold and penalty.
    """
    folds, d, lanes = len(table), table.shape[2] - 1, len(penalties)
    errors, system = np.zeros((folds, lanes)), np.empty((d, d + 1, lanes))
    weights, shrink = np.empty((d, lanes)), np.empty((last - first, lanes))
    seen, held, train = np.empty(lanes), np.empty(lanes), np.empty(d + 1)
    for fold in range(folds):
        test, error = table[fold], errors[fold]
        for i in range(d):
            for j in range(i, d + 1):
                entry, diagonal = total[i, j] - test[i, j], 1.0 * (i == j)
                for p in range(lanes):
                    system[i, j, p] = entry + diagonal * penalties[p]
        for cell in range(first, last):
            for j in range(d + 1):
                train[j] = total[cell, j] - test[cell, j]
            count, damp = train[0], shrink[cell - first]
            for p in range(lanes):
                damp[p] = 1 / (count + penalties[p])
            for i in range(d if count else 0):
                for j in range(i, d + 1):
                    entry = train[i] * train[j]
                    for p in range(lanes):
                        system[i, j, p] -= entry * damp[p]
        for i in range(d):
            for k in range(i + 1, d):
                for p in range(lanes):
                    seen[p] = system[i, k, p] / system[i, i, p]
                for j in range(k, d + 1):
                    below, above = system[k, j], system[i, j]
                    for p in range(lanes):
                        below[p] -= seen[p] * above[p]
        for i in range(d - 1, -1, -1):
            for p in range(lanes):
                seen[p], held[p] = system[i, d, p], 0.0
            for j in range(i + 1, d):
                entry = test[i, j]
                for p in range(lanes):
                    seen[p] -= system[i, j, p] * weights[j, p]
                    held[p] += entry * weights[j, p]
            own, moment = test[i, i], test[i, d]
            for p in range(lanes):
                weight = weights[i, p] = seen[p] / system[i, i, p]
                error[p] += weight * (own * weight + 2 * (held[p] - moment))
        for cell in range(first, last):
            count, moment = test[cell, 0], test[cell, d]
            if count == 0:
                continue
            seen[:], held[:] = total[cell, d] - moment, -moment
            for j in range(d):
                inside, outside = test[cell, j], total[cell, j] - test[cell, j]
                for p in range(lanes):
                    seen[p] -= outside * weights[j, p]
                    held[p] += inside * weights[j, p]
            damp = shrink[cell - first]
            for p in range(lanes):
                weight = seen[p] * damp[p]
                error[p] += weight * (count * weight + 2 * held[p])
        error += test[-1, d]
    return errors


@compiled
def tridiagonal_paths(diagonal: Array, beside: Array, penalties: Array) -> Array:
    """For each fold, (−1, z) with (T + λI)z = βe₁ at every penalty. `beside` starts with β. O(size) a penalty."""
    folds, size = diagonal.shape
    paths, pivot = np.empty((folds, size, len(penalties))), np.empty(len(penalties))
    for fold in range(folds):
        z = paths[fold]
        pivot[:] = 0
        for i in range(size - 1, 0, -1):
            own, link = diagonal[fold, i], beside[fold, i - 1]
            for p in range(len(penalties)):
                z[i, p] = -link / (own + penalties[p] + pivot[p])
                pivot[p] = link * z[i, p]
        z[0] = -1
        for i in range(1, size):
            for p in range(len(penalties)):
                z[i, p] *= z[i - 1, p]
    return paths
