"""Shared plus personal weights, with every variance set by marginal likelihood.

    y = offset + xᵀ(β + u_user) + e,    βⱼ ~ N(0, shared_g),    uⱼ ~ N(0, personal_g),    e ~ N(0, noise_user)

where g is the group of column j. This is a Gaussian process with the kernel k_shared(x, x′) + [same user] ×
k_personal(x, x′): Part II's joint kernel.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from .features import Blocks
from .raters import Covariance, Raters

SWEEPS = 16  # held-out error has settled by then, though small variances still drift toward zero
NOISE_ROWS = 100  # a user's noise level is shrunk toward everyone's as if by this many rows
LEAST_NOISE = 1e-6  # keeps the system solvable for a rater whom the model fits exactly
PSEUDO_COUNT = 1e-3  # added above and below in each update, so that a group with no data keeps its variance
# Rough sizes on the 0-1 scale, which the first sweeps replace.
START_SHARED = 0.01
START_PERSONAL = 0.002
START_NOISE = 0.03


@dataclass(frozen=True)
class Posterior:
    """What the training rows say of the weights."""

    weights: Array  # (users + 1, columns): β + u; the last row is β, which serves a user who was not seen
    shared_covariance: Array  # (columns, columns): of β
    personal_variances: Array  # (columns,): the prior's, of u
    rater: Array  # (merged rows,)
    scaled_rows: Array  # (merged rows, columns): the training features over their noise

    def covariance(self, user: int | None) -> Array:
        """The covariance (columns, columns) of one user's weights, of a `NEW` user's, or of β for `None`.

        A Cov(β) Aᵀ + AP, where P is the personal prior, and A = (I + PXᵀX)⁻¹ over that user's rows.
        """
        if user is None:
            return self.shared_covariance
        rows = self.scaled_rows[self.rater == user]
        prior = np.diag(self.personal_variances)
        shrinkage = np.linalg.inv(np.eye(len(prior)) + prior @ rows.T @ rows)
        return shrinkage @ self.shared_covariance @ shrinkage.T + shrinkage @ prior

    def predict(self, features: Array, rater: Array) -> Array:
        """xᵀ(β + u) clipped to 0-1, for `features` (rows, columns) and each row's `rater`."""
        return np.einsum("ij,ij->i", features, self.weights[rater]).clip(0, 1)


@dataclass(frozen=True)
class _Solution:
    """The weights at given variances. Weights are in units of their prior standard deviations."""

    shared: Array  # (columns,)
    shared_covariance: Array  # (columns, columns)
    personal: Array  # (raters, columns)
    personal_freedom: Array  # (columns,): effective degrees of freedom, summed over the raters
    residual: Array  # (merged rows,): in units of the noise
    leverage: Array  # (merged rows,): through the personal weights


def fit_pooled(blocks: Blocks, rater: Array, combination: Array, target: Array, users: int) -> Posterior:
    """Fit to the training rows, each with its `rater`, `combination` and rescaled `target`. O(rows × columns²).

    Each sweep solves for the weights, and then updates each variance as in MacKay's "Bayesian Interpolation" (1992):

        variance = Σ weight² / Σ effective degrees of freedom
        noise    = Σ residual² / (rows − Σ leverage)
    """
    raters = Raters(rater, combination)
    widths = [block.shape[1] for block in blocks.groups]
    raters.require_room(sum(widths))
    groups = np.repeat(np.eye(len(widths)), widths, axis=0)  # (columns, groups)
    offset = target.mean()
    means = np.bincount(raters.merged, target - offset) / raters.counts
    scatter = np.bincount(rater, (target - offset - means[raters.merged]) ** 2, users)  # within the merged rows
    rows_of_user = np.bincount(rater, minlength=users)
    table = np.column_stack([blocks.matrix[combination[raters.rows]], means])
    table *= np.sqrt(raters.counts)[:, None]
    raters, table, residual_squares = _shortened(raters, table, users)

    shared = np.full(len(widths), START_SHARED)
    personal = np.full(len(widths), START_PERSONAL if len(raters.firsts) > 1 else 0.0)
    noise = np.full(users, START_NOISE)
    for _ in range(SWEEPS):
        shared_sd = np.sqrt(groups @ shared)
        personal_sd = np.sqrt(groups @ personal)
        scaled = table / np.sqrt(noise[raters.rater, None])
        fit = _solve(raters, scaled, shared_sd, personal_sd)

        shared_freedom = 1 - fit.shared_covariance.diagonal()
        shared *= _change_of_variance(fit.shared**2, shared_freedom, groups)
        personal *= _change_of_variance((fit.personal**2).sum(axis=0), fit.personal_freedom, groups)
        squares = scatter + residual_squares + noise * np.bincount(raters.rater, fit.residual**2, users)
        freedom = rows_of_user - np.bincount(raters.rater, fit.leverage, users)
        everyones = squares.sum() / max(freedom.sum() - shared_freedom.sum(), 1)
        noise = np.maximum((squares + NOISE_ROWS * everyones) / (freedom + NOISE_ROWS), LEAST_NOISE)

    weights = np.tile(shared_sd * fit.shared, (users + 1, 1))
    weights[raters.rater[raters.firsts]] += personal_sd * fit.personal
    weights[:, 0] += offset
    covariance = shared_sd[:, None] * fit.shared_covariance * shared_sd
    return Posterior(weights, covariance, personal_sd**2, raters.rater, scaled[:, :-1])


def _shortened(raters: Raters, table: Array, users: int) -> tuple[Raters, Array, Array]:
    """The same regression on `table`, which is [X y], with no more rows for a rater than X has columns.

    A rater's rows matter only through their cross-products, and R in [X y] = QR has the same ones. Its last row is
    what no weights could explain of y. The squares of those come third, (users,).
    """
    columns = table.shape[1] - 1
    residual_squares = np.zeros(users)
    stacks = []
    owners = []
    for stack, owner in zip(raters.stacks(table), raters.stacks(raters.rater), strict=True):
        if stack.shape[1] > columns:
            stack = np.asarray(np.linalg.qr(stack, mode="r"))
            residual_squares[owner[:, 0, 0]] = stack[:, -1, -1] ** 2
        stacks.append(stack[:, :columns].reshape(-1, columns + 1))
        owners.append(owner[:, :columns].ravel())
    rater = np.concatenate(owners)
    fewer = Raters(rater, np.arange(len(rater)))
    return fewer, np.concatenate(stacks)[fewer.rows], residual_squares


def _solve(raters: Raters, table: Array, shared_sd: Array, personal_sd: Array) -> _Solution:
    """Generalised least squares on `table`, which is [x y] (merged rows, columns + 1), scaled to unit noise.

    With S = x × shared_sd, Z = x × personal_sd and V = I + ZZᵀ within each rater:

        β = (I + SᵀV⁻¹S)⁻¹ SᵀV⁻¹y,    residual = V⁻¹(y − Sβ),    u = Zᵀ residual
    """
    x = table[:, :-1]
    z = x * personal_sd if personal_sd.any() else np.empty((len(x), 0))
    solved = Covariance(raters, z).solve(table.copy())
    del z
    solved_x = solved[:, :-1]
    solved_y = solved[:, -1]
    information = shared_sd[:, None] * (x.T @ solved_x) * shared_sd
    covariance = np.linalg.inv(np.eye(len(shared_sd)) + information)
    shared = covariance @ (shared_sd * (x.T @ solved_y))
    residual = solved_y - solved_x @ (shared_sd * shared)
    personal = raters.totals(x * residual[:, None]) * personal_sd
    # The entries of Z ∘ V⁻¹Z add up to a column's degrees of freedom one way, and to a row's leverage the other.
    solved_x *= x
    freedom = solved_x.sum(axis=0) * personal_sd**2
    leverage = solved_x @ personal_sd**2
    return _Solution(shared, covariance, personal, freedom, residual, leverage)


def _change_of_variance(squares: Array, freedom: Array, groups: Array) -> Array:
    """MacKay's factor for each group's variance, from each column's squared weight and degrees of freedom."""
    return (squares @ groups + PSEUDO_COUNT) / (freedom @ groups + PSEUDO_COUNT)
