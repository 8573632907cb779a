import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import minimize

import criteria_lib as cl
from criteria_lib.data.stand_ins import stand_in
from criteria_lib.jrank.rating_table import RatingTable
from criteria_lib.recommender.baseline import NOISE_FLOOR, fit_biases
from criteria_lib.recommender.kernel_weights import HeldOutUser, learn_weights, leave_one_out
from criteria_lib.recommender.readout import Readout


@pytest.fixture(scope="module")
def world():
    return stand_in("ml-100k")


@pytest.fixture(scope="module")
def model(world):
    """Users above 550 and items above 1100 are known only by their attributes."""
    frame = world.frame.query("user <= 550 and item <= 1100")
    return cl.KernelRecommender(user_attributes=world.user_attributes, item_attributes=world.item_attributes).fit(
        frame, frame["overall"]
    )


def test_scores_are_ridge_on_the_explicit_joint_kernel(model):
    ridge, table = model.ridge_, model.table_
    own = table.user < 5
    user, item = table.user[own], table.item[own]
    items = ridge.item_kernel[-300:, -300:].astype(float) + ridge.weights["constant"]
    joint = np.equal.outer(user, user) * (ridge.item_kernel[np.ix_(item, item)] + ridge.weights["constant"])
    alpha = np.linalg.solve(
        joint + np.eye(len(joint)), table.values[table.level[own]] - ridge.baseline.expect(user, item)
    )
    cross = (user == 2) * (ridge.item_kernel[:40, item] + ridge.weights["constant"])
    expected = ridge.baseline.expect(2, np.arange(40)) + cross @ alpha
    assert model.decision_function([(3, item) for item in table.items[:40]]) == pytest.approx(expected, abs=1e-6)
    assert np.linalg.eigvalsh(items).min() > -1e-4


def test_tuning_finds_planted_weights_by_true_leave_one_out():
    rng, users = np.random.default_rng(0), []
    for _ in range(300):
        useful, useless = rng.normal(size=(2, 20, 2))
        blocks = np.array([np.ones((20, 20)), useful @ useful.T, useless @ useless.T])
        users.append(HeldOutUser(blocks, rng.normal(size=20) + 0.7 * useful @ rng.normal(size=2), None))
    weights = learn_weights(["constant", "useful", "useless"], users, 1)
    assert weights == pytest.approx([0, 0.7**2, 0], abs=0.15) and max(weights[0], weights[2]) < 0.03
    gram, y = np.eye(20) + np.tensordot(weights, blocks, 1), users[-1].residuals
    miss = y[0] - gram[0, 1:] @ np.linalg.solve(gram[1:, 1:], y[1:])
    assert leave_one_out(users[-1], weights)[0][0] == pytest.approx(miss)


def test_the_biases_are_those_of_one_ridge_regression():
    rng = np.random.default_rng(0)
    user, item = np.nonzero(rng.random((150, 200)) < 0.1)
    truth = 0.4 * rng.normal(size=150)[user] + 0.7 * rng.normal(size=200)[item]
    y = np.round(10 + truth + rng.normal(size=len(user)), 1)
    table = RatingTable.of(pd.DataFrame({"user": user, "item": item, "overall": y}))
    users, items, residuals = fit_biases(table, np.zeros((150, 0)), np.zeros((200, 0)))
    assert [users.variance, items.variance] == pytest.approx([0.4**2, 0.7**2], rel=0.2)

    X = sparse.hstack([sparse.eye_array(150).tocsr()[user], sparse.eye_array(200).tocsr()[item]]).toarray()
    noise = np.mean(residuals**2) + NOISE_FLOOR * y.var()
    penalties = noise / np.repeat([users.variance, items.variance], [150, 200])
    direct = np.linalg.solve(X.T @ X + np.diag(penalties), X.T @ (y - y.mean()))
    assert np.r_[users.bias, items.bias] == pytest.approx(direct, abs=0.002)
    assert residuals == pytest.approx(y - y.mean() - users.bias[user] - items.bias[item])


@pytest.fixture(scope="module")
def habits():
    """Half of the raters give only the ends of the scale, and the others use all of it."""
    rng = np.random.default_rng(0)
    scores = rng.uniform(1.5, 4.5, size=(60, 40))
    levels = np.round(scores - 1 + 0.6 * rng.normal(size=scores.shape)).clip(0, 4).astype(int)
    levels[:30] = np.where(scores[:30] + 0.6 * rng.normal(size=(30, 40)) > 3, 4, 0)
    return scores, levels, Readout(np.arange(1.0, 6), levels.ravel()).fit(list(scores), list(levels))


def test_the_read_out_maximises_its_penalised_likelihood(habits):
    scores, levels, fitted = habits
    others = (np.eye(5)[levels].sum(axis=1, keepdims=True) - np.eye(5)[levels]).reshape(-1, 5)
    trial = Readout(fitted.values, levels.ravel())
    prior = trial.weights

    def loss(weights):
        trial.weights = weights
        chances = trial.chances(scores.ravel(), others)[np.arange(levels.size), levels.ravel()]
        return -np.log(chances).sum() + ((weights - prior) ** 2).sum() / 2

    assert fitted.weights == pytest.approx(minimize(loss, prior).x, abs=0.01)


def test_the_read_out_follows_habits_and_takes_the_least_loss(habits):
    readout, scores = habits[2], np.linspace(1, 5, 41)
    all_or_nothing, even = np.array([[20, 0, 0, 0, 20]]), np.array([[8, 8, 8, 8, 8]])
    assert set(readout.levels(scores, all_or_nothing)) == {0, 4}
    chosen = readout.levels(scores, even)
    assert set(chosen) == {0, 1, 2, 3, 4} and (np.diff(chosen) >= 0).all()
    for level, chances in zip(chosen, readout.chances(scores, even), strict=True):
        losses = [sum(p * (abs(k - true) + (k != true)) for true, p in enumerate(chances)) for k in range(5)]
        assert level == np.argmin(losses)


def test_the_order_in_which_kernels_are_named_does_not_matter(films):
    frame = films.frame.query("item <= 280")
    a, b = (
        cl.KernelRecommender(kernels, item_attributes=films.item_attributes.loc[:300]).fit(frame, frame["overall"])
        for kernels in ("attribute+correlation", "correlation+attribute")
    )
    assert a.decision_function(films.frame).tolist() == b.decision_function(films.frame).tolist()


def test_recommendations_are_the_best_unrated_items_with_reasons(model, world):
    rated = world.frame.query("user == 1 and item <= 1100")["item"]
    unrated, best = np.setdiff1d(model.table_.items, rated), model.recommend(1, 5)
    scores = pd.Series(model.decision_function([(1, item) for item in unrated]), unrated)
    assert best["item"].tolist() == scores.nlargest(5).index.tolist()
    assert best["because"][1] == model.explain(1, best["item"][1])["item"][:3].tolist()
    assert len(model.recommend(1, 10**6)) == len(unrated)
    pd.testing.assert_frame_equal(best, model.recommend(1, 50)[:5])


def test_new_ratings_need_no_refit_and_leave_the_model_alone(model, world):
    horror = world.item_attributes.query("Horror").index
    before, pairs = model.recommend(9999), [(9999, item) for item in horror[:10]]
    fan, foe = (model.with_ratings(pairs, [stars] * 10).recommend(9999, 30)["item"] for stars in (5, 1))
    assert fan.isin(horror).sum() > foe.isin(horror).sum() and not fan.isin(horror[:10]).any()
    pd.testing.assert_frame_equal(before, model.recommend(9999))


@pytest.mark.parametrize("cold", ["user > 550 and item <= 1100", "user <= 550 and item > 1100"])
def test_attributes_alone_beat_knowing_nothing(model, world, cold):
    known, test = world.frame.query("user <= 550 and item <= 1100"), world.frame.query(cold)
    blind = cl.KernelRecommender().fit(known, known["overall"])
    ours, theirs = (np.mean((each.decision_function(test) - test["overall"]) ** 2) for each in (model, blind))
    assert ours < 0.98 * theirs
