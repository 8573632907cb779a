"""Cross-validated errors of the model of all pairs, where it has too many columns to decompose once a fold.

The Lanczos method builds the tridiagonal matrix of `all_pairs_errors` one row a step, each for one product with XᵀX.
A large penalty's solution is exact to rounding after a few steps, and a small one's takes many. So the steps end once
the penalties that could win are solved.
"""

import numpy as np
from scipy import sparse

from ..arrays import Array
from .all_pairs_errors import tridiagonal_paths
from .fold_sums import Tally, cross_products

STEPS_AT_ONCE = 20
SOLVED = 1e-8  # the residual of the normal equations, over their right side
OUT_OF_THE_RACE = 100  # a penalty this many times smaller than the best one need not be solved
MOST_STEPS = 2000  # bounds the memory of `on_tests`


class ManyPairs:
    """All folds' Lanczos steps, side by side. `values` and `cells` are as in `fold_sums`."""

    def __init__(self, values: Array, cells: Array, columns: int, tally: Tally) -> None:
        whole = (part.sum(axis=0, keepdims=True) for part in tally)
        [products] = cross_products(values, cells, np.arange(columns), *whole)
        self.gram = np.ascontiguousarray(products[1:, 1:])
        self.squares = tally.squares
        folds = len(tally.counts)

        # The test rows of X, one for each combination in each fold, with each fold's in columns of its own.
        self.fold, combination = np.nonzero(tally.counts)
        self.counts = tally.counts[self.fold, combination]
        self.sums = tally.sums[self.fold, combination]
        linear = np.broadcast_to(np.arange(values.shape[1]), values.shape)
        places = np.hstack([linear, cells])[combination] + columns * self.fold[:, None]
        entries = np.hstack([values, np.ones(cells.shape)])[combination]
        starts = places.shape[1] * np.arange(len(places) + 1)
        self.tests = sparse.csr_array((entries.ravel(), places.ravel(), starts), (len(places), folds * columns))

        self.remainder = products[0, 1:] - (self.sums @ self.tests).reshape(folds, columns)  # at first, Xᵀr
        self.links = [np.linalg.norm(self.remainder, axis=1)]
        self.diagonal = [np.zeros(folds)]
        self.direction = np.zeros((folds, columns))
        self.on_tests: list[Array] = []  # what each step's direction predicts for the test rows

    def __call__(self, penalties: Array) -> Array:
        """Each fold's summed squared error, (folds, penalties). It is infinite for a penalty that was not solved."""
        while True:
            errors = self._errors(penalties)
            solved = np.isfinite(errors[0])
            best = penalties[errors.sum(axis=0).argmin()]
            past_the_best = (penalties[solved] < best).any()
            if solved.all() or (past_the_best and penalties[~solved].max() * OUT_OF_THE_RACE < best):
                return errors
            if len(self.on_tests) >= MOST_STEPS:
                return self._errors(penalties, tolerance=np.inf)
            for _ in range(max(STEPS_AT_ONCE, len(self.on_tests) // 4)):
                self._step()

    def _step(self) -> None:
        link = self.links[-1][:, None]
        earlier = self.direction
        self.direction = self.remainder / np.where(link > 0, link, 1)
        on_tests = self.tests @ self.direction.ravel()
        # A fold's training XᵀX is the total less its own.
        product = self.direction @ self.gram - ((self.counts * on_tests) @ self.tests).reshape(earlier.shape)
        own = np.einsum("fc,fc->f", self.direction, product)
        self.remainder = product - own[:, None] * self.direction - link * earlier
        self.diagonal.append(own)
        self.links.append(np.linalg.norm(self.remainder, axis=1))
        self.on_tests.append(on_tests)

    def _errors(self, penalties: Array, tolerance: float = SOLVED) -> Array:
        errors = np.full((len(self.squares), len(penalties)), np.inf)
        if not self.on_tests:
            return errors
        shares = tridiagonal_paths(np.column_stack(self.diagonal), np.column_stack(self.links[:-1]), penalties)[:, 1:]
        left = np.abs(shares[:, -1] * self.links[-1][:, None]) / np.where(self.links[0] > 0, self.links[0], 1)[:, None]
        solved = (left <= tolerance).all(axis=0)
        on_tests = np.column_stack(self.on_tests)
        for fold, own_shares in enumerate(shares):
            rows = self.fold == fold
            predictions = on_tests[rows] @ own_shares[:, solved]
            errors[fold, solved] = (
                self.squares[fold] - 2 * self.sums[rows] @ predictions + self.counts[rows] @ predictions**2
            )
        return errors
