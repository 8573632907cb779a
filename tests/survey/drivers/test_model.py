"""The interaction test's model and statistics, against their plain formulas and against statsmodels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.miscmodels.ordinal_model import OrderedModel

import criteria_lib as cl
from criteria_lib.survey.drivers.pairs import fit as fitting
from criteria_lib.survey.drivers.pairs.evidence import Terms
from criteria_lib.survey.drivers.pairs.fit import NoInteraction, fit
from criteria_lib.survey.drivers.pairs.readings import Latent, Points
from criteria_lib.survey.drivers.pairs.regression import RIDGE
from criteria_lib.survey.drivers.pairs.rows import Rows
from criteria_lib.survey.drivers.pairs.shapes import ANY_PATTERN, Shapes


def rows_of(x, overall, **ids):
    frame = pd.DataFrame(x + 3, columns=list("abc")).assign(overall=overall, **ids)
    named = {name: name for name in ids}
    return Rows(cl.read_ratings(frame, overall="overall", criteria=list("abc"), scale=(1, 5), **named))


@pytest.mark.parametrize("cuts", [[-1.5, -0.5, 0.5, 1.5], [-3, -2.7, -1, -0.8], [0.3]], ids=["even", "ceiling", "two"])
def test_without_groups_the_liking_is_the_ordered_probit_of_statsmodels(cuts, monkeypatch):
    monkeypatch.setattr(fitting, "SETTLED", 1e-6)
    rng = np.random.default_rng(0)
    x = rng.integers(-2, 3, size=(4000, 3))
    level = np.searchsorted(cuts, x @ [0.6, -0.3, 0] + rng.normal(size=4000))
    reference = OrderedModel(level, x - x.mean(axis=0), distr="probit")
    parameters = reference.fit(method="bfgs", disp=False).params
    rows = rows_of(x, level + 1)
    liking = Latent(rows.level, rows.counts)
    expected = fit(rows, liking, 4 * rows.lines).expected
    # A slope's standard error is about 0.02.
    assert np.linalg.lstsq(4 * rows.lines, expected)[0] == pytest.approx(parameters[:3], abs=0.005)
    assert liking.thresholds == pytest.approx(reference.transform_threshold_params(parameters)[1:-1], abs=0.015)


@pytest.mark.parametrize("variance", [0, 0.8])
def test_it_finds_how_much_users_and_items_differ(variance):
    rng = np.random.default_rng(0)
    x, user, item = rng.integers(-2, 3, size=(6000, 3)), rng.integers(300, size=6000), rng.integers(100, size=6000)
    bias, appeal = np.sqrt(variance) * rng.normal(size=300), 0.5 * rng.normal(size=100)
    score = x @ [0.6, -0.3, 0] + bias[user] + appeal[item] + rng.normal(size=6000)
    rows = rows_of(x, 1 + np.searchsorted([-1.5, -0.5, 0.5, 1.5], score), user=user, item=item)
    of_items, of_users = fit(rows, Latent(rows.level, rows.counts), rows.additive).variances
    assert of_users.sizes[0] == pytest.approx(bias.var(), rel=0.2, abs=0.03) and of_users.differ[0] == (variance > 0)
    assert of_items.sizes[0] == pytest.approx(appeal.var(), abs=0.05) and of_items.differ[0]


@pytest.mark.parametrize(("ids", "tolerance"), [(["user"], 1e-6), (["user", "item"], 0.1)])
def test_scores_are_those_of_the_whole_covariance_matrix(ids, tolerance):
    """In standard errors. Backfitting stops early, so with two groupings they are only near."""
    ratings = cl.simulate_ratings(600, raters=8, rater_differences=1, item_differences=1)
    rows = Rows(replace(ratings, frame=ratings.frame[[*ids, *ratings.scales]]))
    fitted = fit(rows, Points(rows.overall, rows.counts), rows.additive)
    model = NoInteraction(rows, fitted)
    v = np.eye(len(rows.counts))
    for grouping, variances in zip(rows.groupings, fitted.variances, strict=True):
        z = (rows.personal * model.weight * np.sqrt(rows.families @ variances.widened().sizes))[grouping.rows]
        v[np.ix_(grouping.rows, grouping.rows)] += z @ z.T * (grouping.groups.rater[:, None] == grouping.groups.rater)
    x = rows.additive * model.weight
    for pair in range(6):
        product = Shapes.of(rows, pair).only(1).columns()
        left = np.linalg.solve(v + x @ x.T / RIDGE, product * model.weight)[:, 0]
        information = left @ (product * model.weight)[:, 0] + RIDGE
        terms = Terms(model, {"product": product})
        assert terms.score[0] == pytest.approx(left @ model.y, abs=tolerance * np.sqrt(information))
        assert terms.information[0, 0] == pytest.approx(information, rel=1.5 * tolerance)


def test_shapes_are_orthonormal_and_pure_and_their_weights_are_least_squares():
    rows = Rows(cl.simulate_ratings(3000, raters=1, interaction=0.3))
    shapes = Shapes.of(rows, 0)
    columns = shapes.columns()
    shares = rows.counts / rows.counts.sum()
    np.testing.assert_allclose((columns.T * shares) @ columns, np.eye(16), atol=1e-8)
    np.testing.assert_allclose((columns.T * shares) @ rows.additive[:, rows.owner < 2], 0, atol=1e-8)

    points = Points(rows.overall, rows.counts)
    model = NoInteraction(rows, fit(rows, points, rows.additive))
    weights, covariance = Terms(model, {}).evidence(shapes, []).estimate(ANY_PATTERN)
    curves = rows.additive[:, np.diff(rows.owner, prepend=-1) == 0]
    design = sm.add_constant(np.hstack([columns, curves]), prepend=False).repeat(rows.sizes, axis=0)
    plain = sm.OLS(rows.overall.repeat(rows.sizes), design).fit(cov_type="HC3")
    np.testing.assert_allclose(points.noise * weights, plain.params[:16], atol=1e-4)
    np.testing.assert_allclose(points.noise * np.sqrt(covariance.diagonal()), plain.bse[:16], rtol=0.1)
