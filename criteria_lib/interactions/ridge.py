"""Equation 3: ridge regression toward a prior."""

import numpy as np

from ..arrays import Array
from ..compiling import compiled


def ridge(gram: Array, moment: Array, prior: Array, penalty: float) -> Array:
    """The weights w that minimise ‖y − Xw‖² + λ‖w − w₀‖² (Wolfe and Zhang, Equation 3).

        w = (λI + XᵀX)⁻¹ (λw₀ + Xᵀy)

    `gram` is XᵀX (columns, columns), `moment` is Xᵀy (columns,) and `prior` is w₀ (columns,).
    """
    return np.linalg.solve(penalty * np.eye(len(prior)) + gram, penalty * prior + moment)


@compiled
def normal_equations(values: Array, ones: Array, columns: int, counts: Array, sums: Array) -> tuple[Array, Array]:
    """XᵀX and Xᵀy, from each combination's number of rows and its sum of y.

    A row of X is its combination's `values`, and a 1 in each of the columns `ones`. Its zeros are skipped.
    """
    gram = np.zeros((columns, columns))
    moment = np.zeros(columns)
    linear = values.shape[1]
    entry = np.ones(linear + ones.shape[1])
    column = np.arange(len(entry))
    for combination in np.flatnonzero(counts):
        entry[:linear] = values[combination]
        column[linear:] = ones[combination]
        for i in range(len(entry)):
            moment[column[i]] += sums[combination] * entry[i]
            for j in range(len(entry)):
                gram[column[i], column[j]] += counts[combination] * entry[i] * entry[j]
    return gram, moment
