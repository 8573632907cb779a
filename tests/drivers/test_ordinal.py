import numpy as np
import pytest
from statsmodels.miscmodels.ordinal_model import OrderedModel

from criteria_lib.drivers.ordinal import fit_ordinal
from criteria_lib.pooled.raters import Covariance, Raters


def fitted(x, level, rater, personal):
    """The slopes and the fit. The slopes are those of generalised least squares on its Gaussian measurements."""
    raters = Raters(rater, *x.T, level)
    x = x[raters.rows]
    fit = fit_ordinal(raters, level[raters.rows], x, np.ones((len(x), personal)), np.ones((personal, personal)))
    root = np.sqrt(raters.counts * fit.precision)[:, None]
    solved = Covariance(raters, root * np.sqrt(fit.variances)).solve(x * root)
    return np.linalg.solve(solved.T @ (x * root), solved.T @ (root[:, 0] * fit.value)), fit


@pytest.mark.parametrize("cuts", [[-1.5, -0.5, 0.5, 1.5], [-3, -2.7, -1, -0.8], [0.3]], ids=["even", "ceiling", "two"])
def test_without_raters_it_is_the_ordered_probit_of_statsmodels(cuts):
    rng = np.random.default_rng(0)
    x = rng.integers(-2, 3, size=(4000, 3)).astype(float)
    level = np.searchsorted(cuts, x @ [0.6, -0.3, 0] + rng.normal(size=4000))
    reference = OrderedModel(level, x, distr="probit")
    parameters = reference.fit(method="bfgs", disp=False).params
    slopes, fit = fitted(x, level, np.zeros(4000, dtype=int), personal=0)
    # A slope's standard error is about 0.02.
    assert slopes == pytest.approx(parameters[:3], abs=0.003)
    assert fit.thresholds == pytest.approx(reference.transform_threshold_params(parameters)[1:-1], abs=0.01)


@pytest.mark.parametrize("variance", [0, 0.8])
def test_it_finds_how_much_raters_differ(variance):
    rng = np.random.default_rng(0)
    x, rater = rng.integers(-2, 3, size=(6000, 2)).astype(float), rng.integers(300, size=6000)
    bias = np.sqrt(variance) * rng.normal(size=300)
    level = np.searchsorted([-1.5, -0.5, 0.5, 1.5], x @ [0.6, -0.3] + bias[rater] + rng.normal(size=6000))
    slopes, fit = fitted(x, level, rater, personal=1)
    assert fit.variances[0] == pytest.approx(bias.var(), abs=0.06) and fit.differ[0] == (variance > 0)
    assert slopes == pytest.approx([0.6, -0.3], abs=0.05)
