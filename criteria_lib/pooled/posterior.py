"""Shared plus personal weights and interactions, with every variance set by marginal likelihood.

This is a Gaussian process with the kernel k_shared(x, x′) + [same user] × k_personal(x, x′): Part II's joint kernel.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from .raters import Covariance, Raters

NOISE_ROWS = 100  # a user's noise level is pulled toward everyone's as if by this many rows
SWEEPS = 16


@dataclass(frozen=True)
class Posterior:
    """What the training rows say of the weights. The last row of `weights` serves any user who was not seen."""

    weights: Array
    shared_covariance: Array
    personal_variances: Array
    rater: Array
    scaled_rows: Array  # the training features over their noise

    def covariance(self, user: int | None) -> Array:
        """The covariance of one user's weights, of an unseen user's (−1), or of the shared ones (`None`)."""
        if user is None:
            return self.shared_covariance
        rows, prior = self.scaled_rows[self.rater == user], np.diag(self.personal_variances)
        left = np.linalg.inv(np.eye(len(prior)) + prior @ rows.T @ rows)
        return left @ self.shared_covariance @ left.T + left @ prior

    def predict(self, features: Array, rater: Array) -> Array:
        return np.einsum("ij,ij->i", features, self.weights[rater]).clip(0, 1)


def fit_pooled(blocks: list[Array], rater: Array, combination: Array, target: Array, users: int) -> Posterior:
    """`blocks` holds each combination's features; the other arrays run over training rows. O(rows × columns²) a sweep.

    Each sweep is MacKay's update: a variance becomes its weights' sum of squares over their degrees of freedom.
    """
    raters, offset = Raters(rater, combination), target.mean()
    raters.require_room(sum(block.shape[1] for block in blocks))
    x, counts, who = np.hstack(blocks)[combination[raters.rows]], raters.counts, raters.rater
    y = np.bincount(raters.merged, target - offset) / counts
    scatter = np.bincount(raters.merged, (target - offset - y[raters.merged]) ** 2)
    groups = np.repeat(np.eye(len(blocks)), [block.shape[1] for block in blocks], axis=0)
    shared, noise = np.full(len(blocks), 0.01), np.full(users, 0.03)
    personal = np.full(len(blocks), 0.002 * (len(raters.firsts) > 1))
    for _ in range(SWEEPS):
        weight, shared_sd, personal_sd = (
            np.sqrt(counts / noise[who]),
            np.sqrt(groups @ shared),
            np.sqrt(groups @ personal),
        )
        scaled = x * weight[:, None]
        solved = Covariance(raters, scaled * personal_sd if personal.any() else scaled[:, :0]).solve(
            np.column_stack([scaled, weight * y])
        )
        vx, vy = solved[:, :-1], solved[:, -1]
        unsure = np.linalg.inv(np.eye(len(groups)) + shared_sd[:, None] * (scaled.T @ vx) * shared_sd)
        common = unsure @ (shared_sd * (scaled.T @ vy))
        residual = vy - vx @ (shared_sd * common)
        own = raters.totals(scaled * residual[:, None]) * personal_sd

        vx *= scaled
        shared *= (common**2 @ groups + 1e-3) / ((1 - unsure.diagonal()) @ groups + 1e-3)
        personal *= ((own**2).sum(axis=0) @ groups + 1e-3) / (vx.sum(axis=0) * personal_sd**2 @ groups + 1e-3)
        squares = np.bincount(who, scatter + residual**2 * noise[who], users)
        freedom = np.bincount(who, counts - vx @ personal_sd**2, users)
        typical = squares.sum() / max(freedom.sum() - len(unsure) + unsure.trace(), 1)
        noise = np.maximum((squares + NOISE_ROWS * typical) / (freedom + NOISE_ROWS), 1e-6)
    weights = np.tile(shared_sd * common, (users + 1, 1))
    weights[who[raters.firsts]] += own * personal_sd
    weights[:, 0] += offset
    return Posterior(weights, shared_sd[:, None] * unsure * shared_sd, personal_sd**2, who, scaled)
