"""A user's own ridge system. Users with equally many ratings are solved side by side, as one stack."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from scipy.linalg import blas, lapack

from ..arrays import Array

STACK_RATINGS = 4000  # a stack's features then stay within the processor's cache


class UserRidge:
    """A = (I + ΦΦᵀ)⁻¹, for the `features` Φ (users, ratings, features) of each user's items.

    With few ratings,   A = WWᵀ,      where W = L⁻ᵀ  and LLᵀ = I + ΦΦᵀ.
    With many,          A = I − WWᵀ,  where W = ΦL⁻ᵀ and LLᵀ = I + ΦᵀΦ.

    The second is Woodbury's identity. It keeps time and memory linear in the user's ratings.
    """

    def __init__(self, features: Array) -> None:
        _, ratings, size = features.shape
        self.few = 0 < ratings <= 1.5 * size
        systems = features @ features.mT if self.few else features.mT @ features
        self.factor = systems if self.few else np.empty_like(features)
        for system, own, factor in zip(systems, features, self.factor, strict=True):
            system.flat[:: len(system) + 1] += 1
            root, _ = lapack.spotrf(system.T, lower=True, overwrite_a=True)
            if self.few:
                factor[:] = lapack.strtri(root, lower=True, overwrite_c=True)[0].T
            else:
                factor[:] = blas.strsm(1, root, own.T, lower=True).T

    def solve(self, columns: Array) -> Array:
        """A × columns, which are (users, ratings, several)."""
        product = self.factor @ (self.factor.mT @ columns)
        return product if self.few else columns - product

    def alpha(self, residuals: Array) -> Array:
        """α = A × residuals, both (users, ratings)."""
        return self.solve(residuals[..., None])[..., 0]

    def diagonal(self) -> Array:
        """Aᵢᵢ (users, ratings, 1): one less each rating's leverage."""
        squares = np.einsum("uij,uij->ui", self.factor, self.factor)[..., None]
        return squares if self.few else 1 - squares

    def loo_residuals(self, residuals: Array) -> Array:
        """The residual of each rating when it is predicted from the user's others, for (users, ratings, several).

        eᵢ = (Ar)ᵢ / Aᵢᵢ    (Rasmussen and Williams 2006, Equation 5.12)
        """
        return self.solve(residuals) / self.diagonal()


def in_stacks(rows_of_users: Iterable[Array]) -> list[Array]:
    """Each user's rows, gathered into arrays (users, ratings)."""
    by_size = defaultdict(list)
    for rows in rows_of_users:
        by_size[len(rows)].append(rows)
    stacks = []
    for size, alike in sorted(by_size.items()):
        most = max(1, STACK_RATINGS // size)
        stacks += [np.array(alike[start : start + most]) for start in range(0, len(alike), most)]
    return stacks
