"""Kernel ridge on a joint kernel that is never built: ([same user] + a user kernel) × a learned sum of item kernels.

Given the baseline and the joint term, the system falls apart into one small system for each user, so a new user needs
no refit.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Array
from ..checks import unknown
from ..jrank.rating_table import RatingTable
from ..ratings.ids import NEW
from .baseline import attribute_components
from .item_kernels import RATING_FAMILIES, ItemKernels
from .joint_term import joint_factors, profiles
from .kernel_weights import HeldOut, feature_scales, hold_out_users, learn_joint_weight, learn_weights
from .readout import Readout
from .user_ridge import UserRidge

FAMILIES = (*RATING_FAMILIES, "attribute", "joint")


class Rated(NamedTuple):
    """One user's ratings, as positions."""

    items: Array
    levels: Array


@dataclass(frozen=True)
class Solved:
    """One user, once their own system is solved."""

    place: int
    rated: Rated
    profile: Array
    features: Array  # (ratings, features)
    alpha: Array  # (ratings,)


class JointRidge:
    """Fitted on all of `table`, with the kernels of these `families`. `weights` are in units of the penalty."""

    def __init__(self, table: RatingTable, families: Collection[str], seed: int) -> None:
        for name in families:
            if name not in FAMILIES:
                raise unknown("kernel", name, FAMILIES)
        # In this order the rows of one user are a slice, and the order that they came in cannot matter.
        table = table.keeping(np.argsort(table.user * len(table.items) + table.item))
        values = table.values
        # The damping constants were set for a scale of five levels, so the fit works in such steps.
        self.low = values[0]
        self.step = np.ptp(values) / 4 or 1.0
        table = replace(table, levels=pd.Index((values - self.low) / self.step))
        uses_attributes = "attribute" in families
        user_components = attribute_components(
            table.user_attributes.features if uses_attributes else None, len(table.users)
        )
        item_components = attribute_components(
            table.item_attributes.features if uses_attributes else None, len(table.items)
        )
        self.kernels = ItemKernels(table, families, (user_components, item_components))

        folds = hold_out_users(table, families, (user_components, item_components), np.random.default_rng(seed))
        held = [stack for fold in folds for stack in fold.stacks]
        weights = learn_weights(self.kernels.names, held, self.kernels.baseline.residuals.var())
        self.weights = dict(zip(self.kernels.names, weights, strict=True))
        self.scales = feature_scales(weights, self.kernels.variances)

        self.item_factors = np.zeros((len(table.items) + 1, len(self.kernels.implicit.singular_values) + 1), np.float32)
        if "joint" in families:
            self.weights["joint"] = learn_joint_weight(table, folds, weights)
        if self.weights.get("joint"):
            self.item_factors = joint_factors(self.kernels, self.scales, [self.weights["joint"]])[:, 0]
        self.readout = self._fit_readout(values, held, weights)

    def _fit_readout(self, values: Array, held: list[HeldOut], weights: Array) -> Readout:
        """From the score that each held-out rating gets when it is predicted from its user's others."""
        table = self.kernels.table
        scores: list[Array] = []
        levels: list[Array] = []
        for stack in held:
            loo_residuals = stack.ridge(weights).loo_residuals(stack.residuals)[..., 0]
            scores.extend(self.low + self.step * (table.rating[stack.rows] - loo_residuals))
            levels.extend(table.level[stack.rows])
        return Readout(values, table.level).fit(scores, levels)

    def solve(self, user: int, rated: Rated) -> Solved:
        """α = (K + I)⁻¹(rating − baseline − joint term), over one user's ratings."""
        items = rated.items[None]  # a stack of one
        [own_profile] = profiles(self.kernels, items)
        if user == NEW:
            features = self.kernels.features[items] * self.scales
        else:
            features = self.kernels.without_own_ratings(np.array([user]), items) * self.scales
        expected = self.kernels.baseline.expect(user, rated.items) + self.item_factors[rated.items] @ own_profile
        [alpha] = UserRidge(features).alpha(self.kernels.table.values[rated.levels[None]] - expected)
        return Solved(user, rated, own_profile, features[0], alpha)

    def scores(self, user: Solved, items: Array | slice) -> Array:
        """score(x) = baseline(x) + profile · item_factors(x) + Σⱼ K(x, j) αⱼ, for each of `items`."""
        by_similarity = self.kernels.features[items] @ (self.scales * (user.alpha @ user.features))
        joint = self.item_factors[items] @ user.profile
        return self.low + self.step * (self.kernels.baseline.expect(user.place, items) + joint + by_similarity)

    def contributions(self, user: Solved, items: Array) -> tuple[Array, Array]:
        """What each of the user's ratings adds to each score, by its level and by the choice: both (items, ratings).

        The first features of both sides are constants, which make the user's and the item's biases.
        """
        similarity = (self.kernels.features[items] * self.scales)[:, 1:] @ user.features[:, 1:].T
        by_choice = self.item_factors[items, 1:] @ self.kernels.implicit.of_each(user.rated.items).T
        return self.step * similarity * user.alpha, self.step * by_choice.astype(float)
