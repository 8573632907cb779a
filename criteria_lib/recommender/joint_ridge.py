"""Kernel ridge on a joint kernel that is never built: a baseline, plus [same user] × a learned sum of item kernels.

Given the baseline, the system falls apart into one small system for each user, so a new user needs no refit.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from ..arrays import Array
from ..checks import unknown
from ..jrank.rating_table import RatingTable
from .baseline import fit_baseline, main_traits
from .item_kernels import FAMILIES, Evidence, item_kernels, lend_to_unrated
from .kernel_weights import CONSTANT, hold_out_users, learn_weights, leave_one_out
from .readout import Readout


class Rated(NamedTuple):
    """One user's ratings, as positions."""

    items: Array
    levels: Array


class JointRidge:
    """Fitted on every rating of `table`, with the kernels of these `families`.

    `item_kernel` is (items + 1, items + 1), with zeros for a new item. `weights` are in units of the penalty.
    """

    def __init__(self, table: RatingTable, families: Collection[str], seed: int) -> None:
        for name in families:
            if name not in FAMILIES:
                raise unknown("kernel", name, FAMILIES)
        self.table = table
        uses_attributes = "attribute" in families
        user_traits = main_traits(table.user_attributes.features if uses_attributes else None, len(table.users))
        item_traits = main_traits(table.item_attributes.features if uses_attributes else None, len(table.items))
        self.baseline = fit_baseline(table, user_traits, item_traits)

        names, held = hold_out_users(table, families, (user_traits, item_traits), np.random.default_rng(seed))
        weights = learn_weights(names, held, self.baseline.residuals.var())
        self.weights = dict(zip(names, weights, strict=True))
        self.item_kernel = self._weighted_sum(families, item_traits)

        scores = [table.rating[user.rows] - leave_one_out(user, weights)[0] for user in held]
        levels = [table.level[user.rows] for user in held]
        self.readout = Readout(table.values, table.level).fit(scores, levels)

    def alpha(self, user: int, rated: Rated) -> Array:
        """α = (K + I)⁻¹(rating − baseline), (ratings,), over one user's ratings. O(ratings³)."""
        system = self.item_kernel[np.ix_(rated.items, rated.items)] + np.float64(self.weights[CONSTANT])
        system[np.diag_indices_from(system)] += 1
        residuals = self.table.values[rated.levels] - self.baseline.expect(user, rated.items)
        return cho_solve(cho_factor(system), residuals)

    def scores(self, user: int, items: Array, rated: Rated, alpha: Array) -> Array:
        """score(x) = baseline(x) + Σⱼ K(x, j) αⱼ, for each of `items`."""
        by_likeness = self.item_kernel[np.ix_(items, rated.items)] @ alpha
        own_bias = self.weights[CONSTANT] * alpha.sum()
        return self.baseline.expect(user, items) + by_likeness + own_bias

    def pulls(self, items: Array, rated: Rated, alpha: Array) -> Array:
        """The terms K(x, j) αⱼ of the score, without the user's own bias: (items, ratings)."""
        return self.item_kernel[np.ix_(items, rated.items)] * alpha

    def _weighted_sum(self, families: Collection[str], item_traits: Array) -> Array:
        evidence = Evidence(self.table, self.baseline)
        size = len(self.table.items)
        total = np.zeros((size + 1, size + 1), dtype=np.float32)

        def add(chosen: list[str]) -> None:
            for name, gram in item_kernels(evidence, chosen):
                total[:size, :size] += np.float32(self.weights[name]) * gram

        add([name for name in families if FAMILIES[name].needs_ratings])
        if item_traits.size:
            lend_to_unrated(total, item_traits, np.bincount(self.table.item, minlength=size + 1))
        add([name for name in families if not FAMILIES[name].needs_ratings])
        return total
