"""Kernel ridge on a joint kernel that is never built: a shared part, plus [same user] × a learned sum of item kernels.

Given the shared part, the system falls apart into one small system a user, so a new user needs no refit.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import nnls

from ..arrays import Array
from ..checks import unknown
from ..jrank.kernels import kernel, unit_gram
from ..jrank.rating_table import Table
from .biases import Shared, directions, fit_shared
from .readout import Readout

RIDGE_KERNELS = ("attribute", "correlation", "quadratic", "quality", "co-rating")
TUNING_FOLDS = 6
TUNING_RATINGS = 7000  # folds of users are held out until this many ratings have been seen
TUNING_PER_USER = 80
TUNING_STEPS = 4
BLEND_PENALTY = 30
WEIGHT_DOUBT = 10  # pulls the weights toward 0 where the ratings say little


class JointRidge:
    """Fitted on `table`'s `rows`. Kernel weights and the read-out are learned on users held out of the kernels."""

    def __init__(self, table: Table, rows: Array, kernels: Sequence[str] = RIDGE_KERNELS, seed: int = 0) -> None:
        for name in kernels:
            if name not in RIDGE_KERNELS:
                raise unknown("kernel", name, RIDGE_KERNELS)
        self.table, self.kernels, rng = table, kernels, np.random.default_rng(seed)
        self.traits = [
            directions(features if "attribute" in kernels else None, len(ids))
            for features, ids in ((table.user_features, table.users), (table.item_features, table.items))
        ]
        self.shared = fit_shared(table, rows, *self.traits)
        held = self._held_out_users(rows, rng)
        weights = _learn_weights([(blocks, residuals) for blocks, residuals, _ in held], self.shared.residuals.var())

        size, self.weights = len(table.items), {"constant": weights[1]}
        self.item_kernel = np.zeros((size + 1, size + 1), dtype=np.float32)
        for weight, (name, gram) in zip(weights[2:], self._item_kernels(rows, self.shared), strict=True):
            if name == "attribute":  # it comes last, so the sum so far is all that ratings say
                _lend_to_unrated(self.item_kernel, self.traits[1], np.bincount(table.item[rows], minlength=size + 1))
            self.item_kernel[:size, :size] += np.float32(weight) * gram
            self.weights[name] = weight

        levels = [table.level[own] for *_, own in held]
        scores = [table.values[table.level[own]] - _left_out(blocks, r, weights)[0] for blocks, r, own in held]
        self.readout = Readout(table.values, table.level[rows]).fit(scores, levels)

    def alpha(self, user: int, rated: Array, levels: Array) -> Array:
        """(K + I)⁻¹(r − shared) on one user's ratings: the weights in K are in units of the penalty. O(ratings³)."""
        system = self.item_kernel[np.ix_(rated, rated)] + np.float64(self.weights["constant"])
        system[np.diag_indices_from(system)] += 1
        return cho_solve(cho_factor(system), self.table.values[levels] - self.shared.expect(user, rated))

    def scores(self, user: int, items: Array, rated: Array, levels: Array) -> Array:
        """One user's scores for `items`, given the items they `rated` and at what `levels`."""
        alpha = self.alpha(user, rated, levels)
        personal = self.item_kernel[np.ix_(items, rated)] @ alpha + self.weights["constant"] * alpha.sum()
        return self.shared.expect(user, items) + personal

    def predict(self, asked: Array, known: Array) -> tuple[Array, Array]:
        """Scores and levels for the table's rows `asked`, given each user's ratings among its rows `known`."""
        table = self.table
        item, rated, given = table.item[asked], table.item[known], table.level[known]
        scores, own_rows = np.empty(len(item)), by_user(table.user[known])
        for user, rows in by_user(table.user[asked]).items():
            own = own_rows.get(user, rows[:0])
            scores[rows] = self.scores(user, item[rows], rated[own], given[own])
        return scores, self.read_out(scores, asked, known)

    def read_out(self, scores: Array, asked: Array, known: Array) -> Array:
        """Levels for any model's `scores` of the rows `asked`."""
        table = self.table
        counts = np.zeros((len(table.users), len(table.levels)))
        np.add.at(counts, (table.user[known], table.level[known]), 1)
        return self.readout.levels(scores, counts[table.user[asked]])

    def _held_out_users(self, rows: Array, rng: np.random.Generator) -> list[tuple[Array, Array, Array]]:
        """For some users: each kernel among their items, built without them; their residuals; and their rows."""
        table, held = self.table, list[tuple[Array, Array, Array]]()
        fold = (rng.permutation(len(table.users)) % TUNING_FOLDS)[table.user]
        for number in np.unique(fold[rows]):
            others = rows & (fold != number)
            others = others if others.any() else rows
            shared, order = (
                fit_shared(table, others, *self.traits),
                rng.permutation(np.flatnonzero(rows & (fold == number))),
            )
            owns = [order[own][:TUNING_PER_USER] for own in by_user(table.user[order]).values()]
            cuts = [table.item[own][:, None] * len(table.items) + table.item[own] for own in owns]
            blocks = [[gram.take(cut) for cut in cuts] for _, gram in self._item_kernels(others, shared)]
            for own, *grams in zip(owns, *blocks, strict=True):
                residuals = table.values[table.level[own]] - shared.expect(table.user[own], table.item[own])
                held.append((np.array([np.eye(len(own)), np.ones((len(own),) * 2), *grams]), residuals, own))
            if sum(len(own) for *_, own in held) >= TUNING_RATINGS:
                break
        return held

    def _item_kernels(self, rows: Array, shared: Shared) -> Iterator[tuple[str, Array]]:
        """One at a time, to spare memory, each scaled so that its diagonal averages 1 over the ratings."""
        item = self.table.item[rows]
        for name, gram in self._unscaled_kernels(self.table.user[rows], item, shared):
            yield name, (gram / max(gram.diagonal()[item].mean(), 1e-12)).astype(np.float32, copy=False)

    def _unscaled_kernels(self, user: Array, item: Array, shared: Shared) -> Iterator[tuple[str, Array]]:
        table, counts = self.table, np.bincount(user, minlength=len(self.table.users))
        shape = len(table.items), len(table.users)
        if "quality" in self.kernels:
            for name, feature in ("quality", shared.item_bias), ("popularity", shared.popularity):
                centred = (feature[:-1] - feature[item].mean()).astype(np.float32)
                yield name, np.outer(centred, centred)
        if {"correlation", "quadratic"} & set(self.kernels):
            # Residuals in each rater's own units, with heavy raters and rare items damped.
            squares = np.bincount(user, shared.residuals**2, len(counts)) + 10 * shared.residuals.var() + 1e-12
            z = np.zeros(shape, dtype=np.float32)
            z[item, user] = shared.residuals * ((counts + 10) ** 0.25 / np.sqrt(squares))[user]
            sizes = np.einsum("ij,ij->i", z, z)
            z /= np.sqrt(sizes + 3 * sizes.mean() + 1e-12)[:, None]
            gram = z @ z.T
            if "correlation" in self.kernels:
                yield "correlation", gram
            if "quadratic" in self.kernels:
                np.fill_diagonal(gram, 0)
                yield "quadratic", (gram := gram @ gram.T)
                yield "quadratic, squared again", gram @ gram.T
        if "co-rating" in self.kernels:
            # Who chose to rate what, beyond what their activity and its popularity would lead one to expect.
            chosen = -np.outer(np.bincount(item, minlength=shape[0]), counts / len(user)).astype(np.float32)
            chosen[item, user] += 1
            gram = unit_gram(chosen / np.sqrt(counts + 1, dtype=np.float32))
            yield "co-rating", gram
            yield "co-rating, near", gram * gram
            np.fill_diagonal(gram, 0)
            yield "co-rating, quadratic", unit_gram(gram)
        if "attribute" in self.kernels and table.item_features is not None:
            yield "attribute", kernel("attribute", np.empty((shape[0], 0)), table.item_features.astype(np.float32))


def _lend_to_unrated(item_kernel: Array, traits: Array, counts: Array) -> None:
    """Make each unrated item the blend of rated ones that its attributes suggest, by ridge, in place."""
    weights, unrated = np.sqrt(counts), np.flatnonzero(counts[:-1] == 0)
    centred = traits - weights @ traits / weights.sum()
    system = (centred.T * weights) @ centred + BLEND_PENALTY * np.eye(traits.shape[1])
    parts = np.vstack([np.linalg.solve(system, centred.T * weights), weights / weights.sum()]).astype(np.float32)
    shares = np.column_stack([centred[unrated], np.ones(len(unrated))]).astype(np.float32)
    item_kernel[unrated] = shares @ (parts @ item_kernel)
    item_kernel[:, unrated] = (item_kernel @ parts.T) @ shares.T


def by_user(user: Array) -> dict[int, Array]:
    """The places of each user's entries."""
    order = np.argsort(user, kind="stable")
    users, firsts = np.unique(user[order], return_index=True)
    return dict(zip(users.tolist(), np.split(order, firsts[1:]), strict=False))


def _left_out(blocks: Array, residuals: Array, weights: Array) -> tuple[Array, Array]:
    """The miss on each of a user's ratings when predicted from their others, and the inverse that gives it."""
    inverse = np.linalg.inv((weights @ blocks.reshape(len(blocks), -1)).reshape(len(residuals), -1))
    return inverse @ residuals / inverse.diagonal(), inverse


def _learn_weights(users: list[tuple[Array, Array]], variance: float) -> Array:
    """Non-negative weights of the users' kernel blocks that minimise the leave-one-out error, by Gauss-Newton.

    Only ratios matter, so the first block, the penalty's identity, keeps the weight 1.
    """
    kinds = len(users[0][0])
    weights = np.r_[1, 0.1, np.full(kinds - 2, 0.05)]
    doubt = WEIGHT_DOUBT * max(variance, 1e-4) * np.eye(kinds - 1)
    for _ in range(TUNING_STEPS):
        slope, curvature = doubt @ weights[1:], doubt.copy()
        for blocks, residuals in users:
            miss, inverse = _left_out(blocks, residuals, weights)
            turned = inverse @ blocks[1:]
            change = (
                miss * np.einsum("kij,ij->ki", turned, inverse) - turned @ (inverse @ residuals)
            ) / inverse.diagonal()
            slope += change @ miss
            curvature += change @ change.T
        root = np.linalg.cholesky(curvature).T
        weights[1:] = nnls(root, root @ (weights[1:] - 0.8 * np.linalg.solve(curvature, slope)))[0]
    return weights
