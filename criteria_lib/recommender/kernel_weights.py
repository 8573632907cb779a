"""How much each item kernel counts, by leave-one-out error on users who were held out while the kernels were built.

A kernel made from a user's own ratings would seem to predict those ratings far too well.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from ..arrays import Array
from ..jrank.rating_table import RatingTable
from .baseline import fit_baseline
from .item_kernels import Evidence, item_kernels

FOLDS = 6  # the kernels then have five sixths of the users, and so nearly their final quality
ENOUGH_RATINGS = 7000  # for ten weights; further folds are held out only until this many have been seen
RATINGS_A_USER = 80  # bounds a cost that is cubic in each user's ratings
STEPS = 4
STEP_SIZE = 0.8  # a full Gauss-Newton step tends to overshoot
DOUBT = 10  # ratings' worth of pull toward 0, which matters where the ratings say little
LEAST_VARIANCE = 1e-4  # keeps that pull alive if the baseline fits exactly
# Small against the penalty of 1, so that the first step starts near the baseline alone.
START_CONSTANT = 0.1
START_KERNEL = 0.05
CONSTANT = "constant"  # the kernel of ones, which gives each user their own bias


@dataclass(frozen=True)
class HeldOutUser:
    kernels: Array  # (kernels, ratings, ratings): among the user's items, built without the user
    residuals: Array  # (ratings,): from a baseline fitted without the user
    rows: Array  # (ratings,): in the table


def rows_by_user(user: Array) -> dict[int, Array]:
    return pd.Series(user).groupby(user).indices


def hold_out_users(
    table: RatingTable, families: Collection[str], traits: tuple[Array, Array], rng: np.random.Generator
) -> tuple[list[str], list[HeldOutUser]]:
    """The kernels' names, and some users with the kernels in that order. `traits` are the users' and the items'."""
    fold = (rng.permutation(len(table.users)) % FOLDS)[table.user]
    held: list[HeldOutUser] = []
    for number in np.unique(fold):
        outside = fold != number
        others = table.keeping(outside) if outside.any() else table
        baseline = fit_baseline(others, *traits)
        shuffled = rng.permutation(np.flatnonzero(~outside))
        samples = [shuffled[own][:RATINGS_A_USER] for own in rows_by_user(table.user[shuffled]).values()]
        flat_places = [table.item[rows, None] * len(table.items) + table.item[rows] for rows in samples]

        blocks = {CONSTANT: [np.ones(places.shape) for places in flat_places]}
        for name, gram in item_kernels(Evidence(others, baseline), families):
            blocks[name] = [gram.take(places) for places in flat_places]
        for rows, *own_blocks in zip(samples, *blocks.values(), strict=True):
            residuals = table.rating[rows] - baseline.expect(table.user[rows], table.item[rows])
            held.append(HeldOutUser(np.array(own_blocks), residuals, rows))
        if sum(len(user.rows) for user in held) >= ENOUGH_RATINGS:
            break
    return list(blocks), held


def leave_one_out(user: HeldOutUser, weights: Array) -> tuple[Array, Array]:
    """The miss (ratings,) on each of a user's ratings when it is predicted from their others, and A.

    A = (I + Σₖ weightₖ Kₖ)⁻¹,    missᵢ = (Ar)ᵢ / Aᵢᵢ    (Rasmussen and Williams 2006, Equation 5.12)
    """
    size = len(user.residuals)
    kernel = (weights @ user.kernels.reshape(len(weights), -1)).reshape(size, size)
    inverse = np.linalg.inv(np.eye(size) + kernel)
    return inverse @ user.residuals / inverse.diagonal(), inverse


def learn_weights(names: list[str], users: list[HeldOutUser], variance: float) -> Array:
    """Weights (kernels,), none negative, that minimise Σ miss² + `DOUBT` × variance × ‖weights‖², by Gauss-Newton.

    ∂missᵢ / ∂weightₖ = (missᵢ (AKₖA)ᵢᵢ − (AKₖAr)ᵢ) / Aᵢᵢ
    """
    weights = np.array([START_CONSTANT if name == CONSTANT else START_KERNEL for name in names])
    doubt = DOUBT * max(variance, LEAST_VARIANCE) * np.eye(len(names))
    for _ in range(STEPS):
        gradient = doubt @ weights
        hessian = doubt.copy()
        for user in users:
            miss, inverse = leave_one_out(user, weights)
            ak = inverse @ user.kernels
            aka_diagonal = np.einsum("kij,ij->ki", ak, inverse)
            jacobian = (miss * aka_diagonal - ak @ (inverse @ user.residuals)) / inverse.diagonal()
            gradient += jacobian @ miss
            hessian += jacobian @ jacobian.T
        aim = weights - STEP_SIZE * np.linalg.solve(hessian, gradient)
        # The nearest point to the aim with no negative weight, in the metric of the Hessian.
        root = np.linalg.cholesky(hessian).T
        weights, _ = nnls(root, root @ aim)
    return weights
