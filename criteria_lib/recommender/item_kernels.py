"""The recommender's item kernels. Every one is (items, items), in single precision, and is made only when asked for."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..jrank.kernels import unit_gram
from ..jrank.rating_table import RatingTable
from .baseline import Baseline

SPREAD_RATINGS = 10  # a rater's spread is pulled toward everyone's as if by this many ratings
RARE_ITEMS = 3  # mean items' worth added to each item's sum of squares: a few raters make a weak correlation
BLEND_PENALTY = 30  # an unrated item follows its attributes only where many ratings back them
TINY = 1e-12  # stands in for a sum of squares of zero

Kernels = Iterator[tuple[str, Array]]


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the kernels are made from."""

    table: RatingTable
    baseline: Baseline

    @cached_property
    def user_counts(self) -> Array:
        return np.bincount(self.table.user, minlength=len(self.table.users))

    @cached_property
    def correlation(self) -> Array:
        """ZZᵀ, where Z (items, users) has the residuals in each rater's own units, and 0 for gaps."""
        table = self.table
        residuals = self.baseline.residuals
        squares = np.bincount(table.user, residuals**2, len(table.users)) + SPREAD_RATINGS * residuals.var() + TINY
        # A z-score would have the square root here. The fourth root lets a heavy rater count for less.
        rater_scale = (self.user_counts + SPREAD_RATINGS) ** 0.25 / np.sqrt(squares)
        z = np.zeros((len(table.items), len(table.users)), dtype=np.float32)
        z[table.item, table.user] = residuals * rater_scale[table.user]
        item_squares = np.einsum("ij,ij->i", z, z)
        z /= np.sqrt(item_squares + RARE_ITEMS * item_squares.mean() + TINY)[:, None]
        return z @ z.T


def quality(evidence: Evidence) -> Kernels:
    """K(a, b) = fₐ f_b, where f is an item's bias, and then its popularity, centred over the ratings."""
    baseline = evidence.baseline
    for name, feature in ("quality", baseline.item_bias), ("popularity", baseline.popularity):
        centred = (feature[:-1] - feature[evidence.table.item].mean()).astype(np.float32)
        yield name, np.outer(centred, centred)


def correlation(evidence: Evidence) -> Kernels:
    """C: items are alike if the same people rate both above what was expected, or both below."""
    yield "correlation", evidence.correlation


def quadratic(evidence: Evidence) -> Kernels:
    """C² and C⁴, without C's diagonal: items are alike if they correlate with the same other items."""
    gram = evidence.correlation.copy()
    np.fill_diagonal(gram, 0)
    gram = gram @ gram.T
    yield "quadratic", gram
    yield "quadratic, squared again", gram @ gram.T


def co_rating(evidence: Evidence) -> Kernels:
    """Items are alike if the same people chose to rate them, whatever they thought.

    The feature of item x for user u is (1 if rated, else 0, less nₓnᵤ / n) / √(nᵤ + 1): the choice, beyond what the
    item's popularity and the user's activity would lead one to expect.
    """
    table = evidence.table
    item_counts = np.bincount(table.item, minlength=len(table.items))
    surprise = -np.outer(item_counts, evidence.user_counts / len(table.user)).astype(np.float32)
    surprise[table.item, table.user] += 1
    gram = unit_gram(surprise / np.sqrt(evidence.user_counts + 1, dtype=np.float32))
    yield "co-rating", gram
    yield "co-rating, near", gram * gram
    np.fill_diagonal(gram, 0)
    yield "co-rating, quadratic", unit_gram(gram)


def attribute(evidence: Evidence) -> Kernels:
    """The cosine between two items' attributes, if there are any."""
    features = evidence.table.item_attributes.features
    if features is not None:
        yield "attribute", unit_gram(features.astype(np.float32))


@dataclass(frozen=True)
class Family:
    make: Callable[[Evidence], Kernels]
    needs_ratings: bool = True  # and so says nothing of an item that has none


FAMILIES = {
    "quality": Family(quality),
    "correlation": Family(correlation),
    "quadratic": Family(quadratic),
    "co-rating": Family(co_rating),
    "attribute": Family(attribute, needs_ratings=False),
}


def item_kernels(evidence: Evidence, families: Collection[str]) -> Kernels:
    """The kernels of these families, one at a time, each scaled so that its diagonal averages 1 over the ratings."""
    for family in FAMILIES:
        if family in families:
            for name, gram in FAMILIES[family].make(evidence):
                mean_diagonal = gram.diagonal()[evidence.table.item].mean()
                yield name, (gram / max(mean_diagonal, TINY)).astype(np.float32, copy=False)


def lend_to_unrated(item_kernel: Array, traits: Array, counts: Array) -> None:
    """Make each unrated item the blend of rated ones that its attributes suggest, in place.

    With T the centred `traits` (items + 1, traits) and W the roots of the `counts` of ratings, an item with the traits
    t is the blend  tᵀ(TᵀWT + λI)⁻¹TᵀW + the weighted mean  of the others' features. So the kernel stays a kernel.
    """
    weights = np.sqrt(counts)
    unrated = np.flatnonzero(counts[:-1] == 0)
    centred = traits - weights @ traits / weights.sum()
    system = (centred.T * weights) @ centred + BLEND_PENALTY * np.eye(traits.shape[1])
    blend_of_trait = np.linalg.solve(system, centred.T * weights)
    blends = np.vstack([blend_of_trait, weights / weights.sum()]).astype(np.float32)  # (traits + 1, items + 1)
    shares = np.column_stack([centred[unrated], np.ones(len(unrated))]).astype(np.float32)
    item_kernel[unrated] = shares @ (blends @ item_kernel)
    item_kernel[:, unrated] = (item_kernel @ blends.T) @ shares.T
