"""scikit-learn's own checks. They feed arbitrary numbers, so a thin subclass turns those into ratings first."""

import numpy as np
import pandas as pd
import pytest
from sklearn.utils import estimator_checks

import criteria_lib as cl

ON_SETTINGS = [
    "check_do_not_raise_errors_in_init_or_set_params",
    "check_estimator_cloneable",
    "check_estimator_repr",
    "check_estimators_unfitted",
    "check_get_params_invariance",
    "check_mixin_order",
    "check_no_attributes_set_in_init",
    "check_parameters_default_constructible",
    "check_set_params",
    "check_valid_tag_types",
]
# The checks left out are about numeric arrays: their dtypes, sparse forms and numbers of features.
ON_DATA = [
    "check_dict_unchanged",
    "check_dont_overwrite_parameters",
    "check_estimators_fit_returns_self",
    "check_estimators_overwrite_params",
    "check_estimators_pickle",
    "check_fit_check_is_fitted",
    "check_fit_idempotent",
    "check_fit_score_takes_y",
    "check_methods_sample_order_invariance",
    "check_methods_subset_invariance",
    "check_pipeline_consistency",
]
PART_1 = [cl.InteractionModel, cl.PooledModel]
PART_2 = [cl.JRank, cl.PRank, cl.Pearson, cl.UserMean, cl.KernelRecommender]


def levels(numbers):
    return 1 + np.floor(7 * np.asarray(numbers, dtype=float)) % 5


def on_numbers(kind):
    columns = ["a", "b"] if kind in PART_1 else ["user", "item"]

    def table(X):
        return pd.DataFrame(levels(X)[:, [0, -1]], columns=columns)

    def taking_y(name):
        return lambda self, X, y: getattr(kind, name)(self, table(X), levels(y))

    def taking_x(name):
        return lambda self, X: getattr(kind, name)(self, table(X))

    methods = {name: taking_y(name) for name in ("fit", "partial_fit", "score") if hasattr(kind, name)}
    methods |= {name: taking_x(name) for name in ("predict", "decision_function") if hasattr(kind, name)}
    return type(kind.__name__, (kind,), methods | {"__module__": __name__})


ON_NUMBERS = {kind: on_numbers(kind) for kind in PART_1 + PART_2}
globals().update({kind.__name__: adapted for kind, adapted in ON_NUMBERS.items()})  # where pickle looks for them


@pytest.mark.parametrize("kind", PART_1 + PART_2)
@pytest.mark.parametrize("check", ON_SETTINGS + ON_DATA)
def test_check(kind, check):
    settings = {"scale": (1, 5)} if kind in PART_1 else {"levels": (1, 2, 3, 4, 5)}
    estimator = (ON_NUMBERS[kind] if check in ON_DATA else kind)(**settings)
    getattr(estimator_checks, check)(kind.__name__, estimator)
