"""One user's own ridge system."""

import numpy as np
from scipy.linalg import blas, lapack

from ..arrays import Array


class OwnRidge:
    """A = (I + ΦΦᵀ)⁻¹, for the `features` Φ (ratings, features) of a user's items.

    With few ratings,   A = WWᵀ,      where W = L⁻ᵀ  and LLᵀ = I + ΦΦᵀ.
    With many,          A = I − WWᵀ,  where W = ΦL⁻ᵀ and LLᵀ = I + ΦᵀΦ.

    The second is Woodbury's identity. It keeps time and memory linear in the user's ratings.
    """

    def __init__(self, features: Array) -> None:
        ratings, size = features.shape
        self.few = 0 < ratings <= 1.5 * size
        system = features @ features.T if self.few else features.T @ features
        system.flat[:: len(system) + 1] += 1
        root, _ = lapack.spotrf(system.T, lower=True, overwrite_a=True)
        if self.few:
            self.factor = lapack.strtri(root, lower=True, overwrite_c=True)[0].T
        else:
            self.factor = blas.strsm(1, root, features.T, lower=True).T

    def solve(self, residuals: Array) -> Array:
        """α = A × residuals, for (ratings,) or (ratings, several)."""
        product = self.factor @ (self.factor.T @ residuals)
        return product if self.few else residuals - product

    def diagonal(self) -> Array:
        """Aᵢᵢ: one less each rating's leverage."""
        squares = np.einsum("ij,ij->i", self.factor, self.factor)
        return squares if self.few else 1 - squares

    def misses(self, residuals: Array) -> Array:
        """The miss on each rating when it is predicted from the user's others, for (ratings,) or (several, ratings).

        missᵢ = (Ar)ᵢ / Aᵢᵢ    (Rasmussen and Williams 2006, Equation 5.12)
        """
        return self.solve(residuals.T).T / self.diagonal()
