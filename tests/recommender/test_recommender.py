import numpy as np
import pandas as pd
import pytest

import criteria_lib as cl
from criteria_lib.data.stand_ins import stand_in
from criteria_lib.recommender.joint_ridge import _learn_weights, _left_out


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
        joint + np.eye(len(joint)), table.values[table.level[own]] - ridge.shared.expect(user, item)
    )
    cross = (user == 2) * (ridge.item_kernel[:40, item] + ridge.weights["constant"])
    expected = ridge.shared.expect(2, np.arange(40)) + cross @ alpha
    assert model.decision_function([(3, item) for item in table.items[:40]]) == pytest.approx(expected, abs=1e-6)
    assert np.linalg.eigvalsh(items).min() > -1e-4


def test_tuning_finds_planted_weights_by_true_leave_one_out():
    rng, users = np.random.default_rng(0), []
    for _ in range(300):
        useful, useless = rng.normal(size=(2, 20, 2))
        blocks = np.array([np.eye(20), np.ones((20, 20)), useful @ useful.T, useless @ useless.T])
        users.append((blocks, rng.normal(size=20) + 0.7 * useful @ rng.normal(size=2)))
    weights = _learn_weights(users, 1)
    assert 0.2 < weights[2] < 0.8 and weights[1] < 0.03 and weights[3] < 0.03
    gram, y = np.tensordot(weights, blocks, 1), users[-1][1]
    assert _left_out(blocks, y, weights)[0][0] == pytest.approx(
        y[0] - gram[0, 1:] @ np.linalg.solve(gram[1:, 1:], y[1:])
    )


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
