from dataclasses import replace

import numpy as np
import pytest

import criteria_lib as cl
from criteria_lib.pooled.raters import Covariance, Raters


def fitted(ratings):
    return cl.PooledModel(ratings.scales).fit(ratings.frame.drop(columns="overall"), ratings.frame["overall"])


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("rows, columns", [(80, 4), (400, 20)])
def test_solving_by_rater_is_solving_the_whole_covariance(seed, rows, columns):
    rng = np.random.default_rng(seed)
    raters = Raters(rng.geometric(0.2, rows), rng.integers(50, size=rows))
    z, right = rng.normal(size=(len(raters.rows), columns)), rng.normal(size=(len(raters.rows), 2))
    whole = np.eye(len(z)) + z @ z.T * np.equal.outer(raters.rater, raters.rater)
    assert Covariance(raters, z).solve(right.copy()) == pytest.approx(np.linalg.solve(whole, right))


def test_the_posterior_is_that_of_one_large_regression():
    posterior = fitted(cl.simulate_ratings(200, criteria=["a", "b"], raters=3, rater_differences=1)).posterior_
    x, size = posterior.scaled_rows, posterior.scaled_rows.shape[1]
    own = [x * (posterior.rater == user)[:, None] * np.sqrt(posterior.personal_variances) for user in range(3)]
    personal = np.hstack(own)
    marginal = x.T @ np.linalg.solve(np.eye(len(x)) + personal @ personal.T, x)
    shared_precision = np.linalg.inv(posterior.shared_covariance) - marginal
    wide = np.hstack([x, personal])
    precision = wide.T @ wide + np.eye(4 * size)
    precision[:size, :size] += shared_precision - np.eye(size)
    reading = np.hstack([np.eye(size), np.diag(np.sqrt(posterior.personal_variances)), np.zeros((size, 2 * size))])
    assert posterior.covariance(0) == pytest.approx(reading @ np.linalg.solve(precision, reading.T), abs=1e-7)


def test_shortening_a_raters_rows_changes_no_fit(monkeypatch):
    ratings = cl.simulate_ratings(900, criteria=list("abc"), levels=4, raters=6, rater_differences=1)
    short = fitted(ratings).posterior_
    monkeypatch.setattr("criteria_lib.pooled.posterior._shortened", lambda raters, table, _: (raters, table, 0))
    whole = fitted(ratings).posterior_
    assert len(short.rater) < len(whole.rater)
    assert short.weights == pytest.approx(whole.weights, abs=1e-9)
    assert short.covariance(2) == pytest.approx(whole.covariance(2), abs=1e-9)


def test_an_unseen_user_gets_the_shared_model_with_more_doubt():
    ratings = cl.simulate_ratings(2000, rater_differences=1)
    model = fitted(ratings)
    assert model.weights(999)["weight"].tolist() == model.weights()["weight"].tolist()
    assert (model.weights(999)["sd"] > model.weights(1)["sd"]).all()
    assert np.isfinite(model.predict(ratings.frame.assign(user=999))).all()
    with pytest.raises(ValueError, match="another type"):
        model.predict(ratings.frame.assign(user="1"))


def test_uncertainties_cover_the_truth():
    weights, cells, doubts = [], [], []
    for seed in range(20):
        ratings = cl.simulate_ratings(800, interaction=0.4, seed=seed)
        model = fitted(ratings)
        found, surface = model.weights(1)[1:], model.surface(("food", "service"), 1).pure()
        twist = 4 * 0.4 * np.outer(*[np.linspace(-0.5, 0.5, 5)] * 2)
        truth = replace(surface, all_cells=twist.ravel()).pure().values
        weights += (abs(found["weight"] - 0.125) < 2 * found["sd"]).tolist()
        cells += (abs(surface.values - truth) <= 2 * surface.sd).to_numpy()[surface.counts > 0].tolist()
        doubts.append([found["sd"].max(), np.nanmean(surface.sd)])
    assert np.mean(weights) > 0.9 and np.mean(cells) > 0.9
    # Any doubt covers the truth if it is wide enough. These are well below the effects, 0.125 and up to 0.4.
    assert (np.mean(doubts, axis=0) < [0.04, 0.08]).all()
