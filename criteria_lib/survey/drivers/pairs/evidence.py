"""What the ratings say about some columns T, after the model P has explained what it can.

score s = TᵀPy,    information I = TᵀPT,    weights θ = I⁻¹s,    F = sᵀI⁻¹s / tr(I × covariance of θ)
"""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import fdtrc

from ....arrays import Array
from .fit import NoInteraction
from .regression import RIDGE, column_batches
from .shapes import SHARES, Shapes

LEAST_LEFT = 0.02  # a shape of which the model leaves a smaller share cannot be told from the model


@dataclass(frozen=True)
class Evidence:
    """On those of a pair's shapes that can be told from the rest of the model."""

    shapes: Array  # their places
    degrees: Array
    score: Array
    information: Array
    robust: Array  # the score's covariance, read from the residuals
    freedom: float

    def estimate(self, degree: int) -> tuple[Array, Array]:
        """θ and its covariance, for the shapes up to a degree."""
        count = (self.degrees <= degree).sum()
        inverse = np.linalg.inv(self.information[:count, :count])
        covariance = inverse @ self.robust[:count, :count] @ inverse
        excess = np.sum(covariance * self.information[:count, :count]) / count
        # Residuals that happen to be small never make the test bolder than the model is.
        return inverse @ self.score[:count], covariance + max(1 - excess, 0) * inverse

    def shares(self) -> dict[int, float]:
        """The degrees to test, with their shares of the error rate. One with no shapes hands its share on."""
        present = np.unique(self.degrees)
        shares = dict.fromkeys(present.tolist(), 0.0)
        for degree, share in SHARES.items() if shares else ():
            shares[max(present[present <= degree], default=present[0])] += share
        return shares

    def p_value(self) -> float:
        """The least p-value of the three tests, each over its share."""
        p_values = [1.0]
        for degree, share in self.shares().items():
            weights, covariance = self.estimate(degree)
            count = len(weights)
            spread = self.information[:count, :count] @ covariance
            statistic = weights @ self.score[:count] / np.trace(spread)
            freedom = np.trace(spread) ** 2 / np.trace(spread @ spread)  # Satterthwaite's
            p_values.append(fdtrc(freedom, max(self.freedom - count, 1), statistic) / share)
        return float(min(p_values))


def places_of(blocks: Mapping[Hashable, Array]) -> dict[Hashable, Array]:
    """Each block's columns, when all stand side by side."""
    ends = np.cumsum([0, *(block.shape[1] for block in blocks.values())])
    return {name: np.arange(ends[k], ends[k + 1]) for k, name in enumerate(blocks)}


def score_and_information(model: NoInteraction, blocks: list[Array]) -> tuple[Array, Array]:
    """Those of `Terms`, for more blocks than should be kept in memory with their residuals."""
    columns = [column for block in blocks for column in block.T]
    parts = column_batches(len(model.y), len(columns))
    score = np.array([column * model.weight[:, 0] @ model.residual for column in columns])
    information = RIDGE * np.eye(len(columns))
    for k, part in enumerate(parts):
        left = model.weight * model.residuals(np.transpose(columns[part]) * model.weight)
        for other in parts[: k + 1]:
            information[other, part] += np.array(columns[other], float) @ left
    return score, np.triu(information) + np.triu(information, 1).T


class Terms:
    """Named blocks of columns G beside the model of no interaction."""

    def __init__(self, model: NoInteraction, blocks: Mapping[Hashable, Array]) -> None:
        self.model = model
        self.places = places_of(blocks)
        self.columns = np.hstack([model.weight[:, :0], *blocks.values()]) * model.weight
        self.left = model.residuals(self.columns)
        self.score = self.columns.T @ model.residual
        information = self.columns.T @ self.left
        self.information = (information + information.T) / 2 + RIDGE * np.eye(len(information))
        self._last: tuple[Any, ...] = (None,)

    def inverse(self, given: Collection[Hashable]) -> Array:
        """(GᵀPG)⁻¹ of the blocks `given`, with zeros for the others."""
        places = np.concatenate([np.arange(0), *(self.places[name] for name in given)])
        block = np.ix_(places, places)
        inverse = np.zeros_like(self.information)
        inverse[block] = np.linalg.inv(self.information[block])
        return inverse

    def weights(self, given: Collection[Hashable]) -> Array:
        return self.inverse(given) @ self.score

    def curve_weights(self, given: Collection[Hashable]) -> Array:
        """β of the criteria's curves, beside the blocks `given`."""
        return self.model.curve_weights(self.model.y - self.columns @ self.weights(given))

    def evidence(self, shapes: Shapes, given: Collection[Hashable]) -> Evidence:
        """On a pair, with the blocks `given` also in the model."""
        model = self.model
        if self._last[0] is not shapes:  # a pair is often tested twice running, beside different blocks
            columns = shapes.columns() * model.weight
            self._last = shapes, columns, model.residuals(columns)
        _, columns, left = self._last
        inverse = self.inverse(given)
        left = left - self.left @ (inverse @ (self.left.T @ columns))
        residual = model.residual - self.left @ (inverse @ self.score)
        heard = left * shapes.stands_for[:, None]  # answers that were filled in get no say on their own pair
        judged = columns + heard - left
        score = judged.T @ residual
        information = judged.T @ left
        information = (information + information.T) / 2
        kept = _told_apart(information, np.einsum("ij,ij->j", columns, columns))
        score = score[kept]
        information = information[np.ix_(kept, kept)]
        robust = ((heard.T * model.misfit) @ heard)[np.ix_(kept, kept)]
        if model.rows.clusters and len(kept):
            residual = residual - left[:, kept] @ np.linalg.solve(information, score)
            robust *= _design_effect(model.rows.clusters, heard[:, kept], residual, information, robust)
        used = model.rows.additive.shape[1] + np.count_nonzero(inverse.diagonal())
        share = shapes.rated.sum() / model.rows.sizes.sum()
        return Evidence(
            kept, shapes.degrees[kept], score, information, robust, (model.rows.counts.sum() - used) * share
        )


def _told_apart(information: Array, whole: Array) -> Array:
    """The shapes that keep some of their `whole` information beside the model and the simpler shapes."""
    kept = []
    for k in range(len(information)):
        if information[k, k] > LEAST_LEFT * whole[k]:
            kept.append(k)
            information = information - np.outer(information[k], information[k]) / information[k, k]
    return np.array(kept, dtype=int)


def _design_effect(clusters: list[Array], left: Array, residual: Array, information: Array, robust: Array) -> float:
    """How many times more the score varies between whole users, or items, than if their rows were independent."""
    inverse = np.linalg.inv(information)
    effects = [1.0]
    for members in clusters:
        scores = members @ (left * residual[:, None])
        shares = members @ np.einsum("ij,ij->i", left, left)
        shares /= shares.sum()
        between = np.sum(inverse * (scores.T @ scores)) / max(1 - shares @ shares, 0.5)  # the fit made them sum to 0
        effects.append(between / max(np.sum(inverse * robust), 1e-9))
    return max(effects)
