"""The paper's own idea: a user kernel times the item kernel, so that a user learns from others who chose alike.

Over all the ratings, with r their residuals,

    α = (B + weight × G)⁻¹ r,    B = I + [same user] × K_items,    G = K_users × (K_items + `SAME_ITEM` × I)

K_users is the dot product of the users' profiles. So the joint term for any user and item is
profile(u) · item_factors(x), and once the items' factors are known, a new user needs no refit.
"""

from collections.abc import Collection
from functools import reduce
from math import ceil
from operator import iadd

import numpy as np
import pandas as pd
from scipy import sparse

from ..arrays import Array
from ..jrank.rating_table import RatingTable, rows_by_user
from .item_kernels import ItemKernels
from .user_ridge import UserRidge, in_stacks

SAME_ITEM = 0.8  # what similar users thought of this very item counts this much, beside 1 for items like it
EVERYONE = 0.3  # a feature that all users share, by which the items' biases are fitted together with the rest
SHARD_RATINGS = 2_500_000
STEPS = 12  # more gain next to nothing
SOLVED = 1e-6  # of the first residual's squared size


def profiles(kernels: ItemKernels, items: Array) -> Array:
    """Users' features, from the `items` (users, ratings) that they chose. The first is the same for everyone."""
    everyone = np.full((len(items), 1), EVERYONE, np.float32)
    return np.hstack([everyone, kernels.implicit.of_each(items).sum(axis=1)])


def joint_factors(kernels: ItemKernels, scales: Array, weights: Collection[float]) -> Array:
    """The items' factors for each of the `weights`: (items + 1, weights, a profile's features).

    The users' own systems take some 700 bytes a rating. So a very large table is dealt into m shards of whole users,
    each is solved with m times the weight, and the solutions are averaged (Zhang, Duchi and Wainwright 2013).
    """
    table = kernels.table
    count = ceil(len(table.user) / SHARD_RATINGS)
    shard = pd.factorize(table.user)[0] % count
    terms = (JointTerm(kernels, scales, table.keeping(shard == k)) for k in range(count))
    each = (np.stack([term.item_factors(count * weight) for weight in weights], axis=1) for term in terms)
    return reduce(iadd, each) / count


class JointTerm:
    """The solution for every weight at once, by conjugate gradients with each user's own system as preconditioner.

    The directions q that the method visits do not depend on the weight. They are scaled so that QBQᵀ = I, and within
    them α = Qᵀ(I + weight × QGQᵀ)⁻¹Qr. `table` has whole users of the table of `kernels`, in their order.
    """

    def __init__(self, kernels: ItemKernels, scales: Array, table: RatingTable) -> None:
        self._table = table
        counts = np.bincount(kernels.table.item, minlength=len(kernels.features))
        self._unrated = counts == 0
        self._starts = np.searchsorted(table.user, np.arange(len(table.users) + 1))
        self._stacks = in_stacks(rows_by_user(table.user).values())
        self._profiles = np.zeros((len(table.users), 1 + len(kernels.implicit.singular_values)), np.float32)
        own = []
        for rows in self._stacks:
            users = table.user[rows[:, 0]]
            self._profiles[users] = profiles(kernels, table.item[rows])
            own.append(UserRidge(kernels.without_own_ratings(users, table.item[rows]) * scales))
        self._features = _shared_features(kernels, scales, counts)

        residuals = table.rating - kernels.baseline.expect(table.user, table.item)
        self._find_directions(own, residuals.astype(np.float32))

    def _find_directions(self, own: list[UserRidge], residuals: Array) -> None:
        directions = np.zeros((STEPS, len(residuals)), np.float32)  # Q
        pushes = np.zeros_like(directions)  # QB
        self._system = np.zeros((STEPS, STEPS))  # QGQᵀ, below the diagonal
        self._factors_by_step = np.zeros((STEPS, len(self._features), self._profiles.shape[1]), np.float32)
        push = residuals
        for step in range(STEPS):
            direction = np.empty_like(push)
            for ridge, rows in zip(own, self._stacks, strict=True):
                direction[rows] = ridge.alpha(push[rows])
            size = direction @ push
            if size <= SOLVED * (residuals @ residuals):
                break
            directions[step] = direction / np.sqrt(size)
            pushes[step] = push / np.sqrt(size)
            self._factors_by_step[step] = self._factors_of(directions[step])
            push = self._at_ratings(self._factors_by_step[step])
            # The next direction is what G makes of this one, less all that the earlier ones cover.
            overlaps = directions @ push
            self._system[step] = overlaps
            push -= overlaps @ pushes
        self._target = directions @ residuals

    def item_factors(self, weight: float) -> Array:
        """(items + 1, a profile's features)."""
        system = self._system + np.tril(self._system, -1).T
        shares = np.linalg.solve(np.eye(STEPS) + weight * system, self._target)
        item_factors = np.tensordot((weight * shares).astype(np.float32), self._factors_by_step, 1)
        item_factors[self._unrated, 0] = 0  # the baseline has already guessed their biases
        return item_factors

    def _factors_of(self, alpha: Array) -> Array:
        """item_factors(x) = Σ α(v, x′) profile(v) (K_items(x, x′) + `SAME_ITEM` [x is x′])."""
        by_pair = sparse.csr_array((alpha, self._table.item, self._starts), (len(self._profiles), len(self._features)))
        by_item = by_pair.T @ self._profiles
        return self._features @ (self._features.T @ by_item) + SAME_ITEM * by_item

    def _at_ratings(self, item_factors: Array) -> Array:
        """profile(u) · item_factors(x) for each rating."""
        table = self._table
        joint = np.empty(len(table.item), np.float32)
        for rows in self._stacks:
            own = self._profiles[table.user[rows[:, 0]], :, None]
            joint[rows] = (item_factors.take(table.item[rows], axis=0) @ own)[..., 0]
        return joint


def _shared_features(kernels: ItemKernels, scales: Array, counts: Array) -> Array:
    """The items' features, without the constant, and scaled to a mean diagonal of 1.

    Here one set of features serves every user, so a user's own part cannot be taken out. An item with very few raters
    is mostly their own parts, and is faded by (n − 1) / (n + 1).
    """
    fade = np.where(counts > 0, (counts - 1) / (counts + 1), 1)
    features = (kernels.features * scales * fade[:, None])[:, 1:]
    mean_diagonal = np.average((features**2).sum(axis=1), weights=counts)
    return (features / np.sqrt(mean_diagonal or 1)).astype(np.float32)
