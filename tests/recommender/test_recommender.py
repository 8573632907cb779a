from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import minimize

import criteria_lib as cl
from criteria_lib.data.stand_ins import stand_in
from criteria_lib.jrank.rating_table import RatingTable
from criteria_lib.recommender import joint_term
from criteria_lib.recommender.baseline import NOISE_FLOOR, fit_biases
from criteria_lib.recommender.embedding import ItemEmbedding
from criteria_lib.recommender.kernel_weights import HeldOut, learn_weights
from criteria_lib.recommender.readout import Readout
from criteria_lib.recommender.user_ridge import UserRidge


@pytest.fixture(scope="module")
def world():
    """The stand-in, with teens a star more generous, so that users' attributes say something too."""
    films = stand_in("ml-100k")
    teen = films.frame["user"].map(films.user_attributes["age"]) == "teen"
    return replace(films, frame=films.frame.assign(overall=(films.frame["overall"] + teen).clip(1, 5)))


@pytest.fixture(scope="module")
def model(world):
    """Users above 550 and items above 1100 are known only by their attributes."""
    frame = world.frame.query("user <= 550 and item <= 1100")
    return cl.KernelRecommender(user_attributes=world.user_attributes, item_attributes=world.item_attributes).fit(
        frame, frame["overall"]
    )


def sparse_table(seed, users=30, items=25, share=0.4):
    rng = np.random.default_rng(seed)
    user, item = np.nonzero(rng.random((users, items)) < share)
    liking = rng.normal(size=(users, 2)) @ rng.normal(size=(2, items))
    stars = np.round(3 + liking[user, item] + 0.5 * rng.normal(size=len(user))).clip(1, 5)
    return pd.DataFrame({"user": user, "item": item, "overall": stars})


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("weight", [0.02, 0.3])
def test_scores_are_ridge_on_the_explicit_joint_kernel(seed, weight, monkeypatch):
    monkeypatch.setattr("criteria_lib.recommender.kernel_weights.JOINT_WEIGHTS", np.array([weight]))
    frame = sparse_table(seed)
    model = cl.KernelRecommender().fit(frame, frame["overall"])
    ridge, kernels = model.ridge_, model.ridge_.kernels
    user, item = frame["user"].to_numpy(), frame["item"].to_numpy()
    own = np.vstack([kernels.without_own_ratings(np.r_[u], item[None, user == u])[0] for u in range(30)])
    own *= ridge.scales
    profiles = np.vstack([joint_term.profiles(kernels, item[None, user == u]) for u in range(30)])
    shared = joint_term._shared_features(kernels, ridge.scales, np.bincount(item, minlength=26))
    users, items = profiles @ profiles.T, shared @ shared.T + joint_term.SAME_ITEM * np.eye(26)

    def joint_kernel(u, x, features):
        return np.equal.outer(u, user) * (features @ own.T) + weight * users[np.ix_(u, user)] * items[np.ix_(x, item)]

    residuals = frame["overall"] - 1 - kernels.baseline.expect(user, item)
    alpha = np.linalg.solve(joint_kernel(user, item, own) + np.eye(len(user)), residuals)
    u, x = np.divmod(np.arange(30 * 25), 25)
    expected = 1 + kernels.baseline.expect(u, x) + joint_kernel(u, x, kernels.features[x] * ridge.scales) @ alpha
    assert model.decision_function(np.c_[u, x]) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("ratings", [0, 1, 6, 7, 30])
def test_both_ways_to_solve_a_users_system_are_the_plain_inverse(ratings):
    rng = np.random.default_rng(ratings)
    features, y = rng.normal(size=(3, ratings, 4)).astype(np.float32), rng.normal(size=(3, ratings))
    ridge = UserRidge(features)
    for user, gram in enumerate(np.eye(ratings) + features @ features.mT):
        assert ridge.alpha(y)[user] == pytest.approx(np.linalg.solve(gram, y[user]), abs=1e-5)
        if ratings:
            residual = y[user, 0] - gram[0, 1:] @ np.linalg.solve(gram[1:, 1:], y[user, 1:])
            assert ridge.loo_residuals(y[..., None])[user, 0, 0] == pytest.approx(residual, abs=1e-4)


def test_places_give_the_gram_matrix_and_a_users_own_part_comes_out():
    table = sparse.random_array((12, 9), density=0.5, rng=0, format="csr")
    found, dense = ItemEmbedding(table), table.toarray()
    assert found.vectors[:-1] @ found.vectors[:-1].T == pytest.approx(dense.T @ dense, abs=1e-5)
    others = np.delete(dense, 3, 0).T @ np.delete(found.users, 3, 0)
    rows = np.where(dense[3] != 0, table.indptr[3] + np.cumsum(dense[3] != 0) - 1, -1)
    assert found.vectors[:-1] - found.own_part(np.r_[3], rows[None])[0] == pytest.approx(others, abs=1e-5)


def test_tuning_finds_planted_weights():
    rng, users = np.random.default_rng(0), []
    variances = np.array([[1, 0, 0, 0, 0], [0, 1, 1, 0, 0], [0, 0, 0, 1, 1.0]])
    for _ in range(300):
        features = np.c_[np.ones(20), rng.normal(size=(20, 4))].astype(np.float32)
        residuals = rng.normal(size=20) + 0.7 * features[:, 1:3] @ rng.normal(size=2)
        users.append(HeldOut(features[None], variances, residuals[None, :, None], None))
    weights = learn_weights(["constant", "useful", "useless"], users, 1)
    assert weights == pytest.approx([0, 0.7**2, 0], abs=0.15) and max(weights[0], weights[2]) < 0.03


@pytest.mark.parametrize("choices_tell", [False, True])
def test_the_joint_term_is_used_where_choices_tell_tastes(choices_tell):
    """Two camps disagree on the first 40 films. Each may also have its own 40 others to choose from."""
    rng = np.random.default_rng(0)
    camp, slant = rng.choice([-1, 1], 500), np.r_[rng.normal(size=40), np.zeros(80)]
    shelves = np.repeat([-1, 1], 40) == camp[:, None] if choices_tell else np.full((500, 80), 0.5)
    user, item = np.nonzero(rng.random((500, 120)) < np.c_[np.full((500, 40), 0.08), 0.3 * shelves])
    stars = np.round(3 + camp[user] * slant[item] + 0.7 * rng.normal(size=len(user))).clip(1, 5)
    pairs, test = np.c_[user, item], (rng.random(len(user)) < 0.3) & (item < 40)
    without = ["quality", "correlation", "quadratic", "co-rating"]
    fits = [cl.KernelRecommender(kernels).fit(pairs[~test], stars[~test]) for kernels in (without, [*without, "joint"])]
    alone, joint = (np.mean((fit.decision_function(pairs[test]) - stars[test]) ** 2) for fit in fits)
    assert joint < (0.75 if choices_tell else 1.03) * alone


@pytest.mark.parametrize("unit", [1e-7, 25, 1e25])
def test_the_ratings_units_do_not_matter(unit):
    frame = sparse_table(0)
    usual, scaled = (cl.KernelRecommender().fit(frame, frame["overall"] * size) for size in (1, unit))
    assert scaled.decision_function(frame) / unit == pytest.approx(usual.decision_function(frame), abs=1e-3)
    assert scaled.recommend(3)["item"].tolist() == usual.recommend(3)["item"].tolist()


def test_unanimous_ratings_are_predicted():
    pairs = [(user, item) for user in range(300) for item in range(5)]
    assert cl.KernelRecommender().fit(pairs, [1, 2, 3, 4, 5] * 300).predict(pairs[:5]).tolist() == [1, 2, 3, 4, 5]


def test_the_order_of_the_rows_does_not_matter():
    frame = sparse_table(0)
    a, b = (cl.KernelRecommender().fit(rows, rows["overall"]) for rows in (frame, frame.sample(frac=1, random_state=0)))
    assert a.decision_function(frame) == pytest.approx(b.decision_function(frame), abs=1e-5)


def test_a_score_is_a_strangers_plus_the_reasons_and_the_users_own_bias(model, world):
    assert model.kernel_weights_["joint"] > 0
    fan = model.with_ratings([(9999, item) for item in range(1, 30)], np.arange(29) % 5 + 1)
    items = [40, 77, 500, 1150]
    points = np.array([fan.explain(9999, item)["points"].sum() for item in items])
    rest = fan.decision_function([(9999, x) for x in items]) - model.decision_function([(9999, x) for x in items])
    assert np.ptp(rest - points) < 1e-5 and np.ptp(points) > 0.01
    assert fan.explain(9999, 40)["for_choosing"].abs().max() > 0


@pytest.mark.parametrize(
    "rows", [[(1, 1, 3)], [(1, 1, 3), (1, 2, 5)], [(1, 1, 3), (2, 1, 5)], [(u, x, 4) for u in (1, 2) for x in (1, 2)]]
)
def test_the_smallest_tables_give_finite_scores(rows):
    frame = pd.DataFrame(rows, columns=["user", "item", "overall"])
    scores = cl.KernelRecommender().fit(frame, frame["overall"]).decision_function([(1, 1), (9, 1), (1, 9), (9, 9)])
    assert ((scores > 2) & (scores < 6)).all()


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
def level_shares():
    """Half of the raters give only the ends of the scale, and the others use all of it."""
    rng = np.random.default_rng(0)
    scores = rng.uniform(1.5, 4.5, size=(60, 40))
    levels = np.round(scores - 1 + 0.6 * rng.normal(size=scores.shape)).clip(0, 4).astype(int)
    levels[:30] = np.where(scores[:30] + 0.6 * rng.normal(size=(30, 40)) > 3, 4, 0)
    return scores, levels, Readout(np.arange(1.0, 6), levels.ravel()).fit(list(scores), list(levels))


def test_the_read_out_maximises_its_penalised_likelihood(level_shares):
    scores, levels, fitted = level_shares
    others = (np.eye(5)[levels].sum(axis=1, keepdims=True) - np.eye(5)[levels]).reshape(-1, 5)
    trial = Readout(fitted.values, levels.ravel())
    prior = trial.weights

    def loss(weights):
        trial.weights = weights
        chances = trial.chances(scores.ravel(), others)[np.arange(levels.size), levels.ravel()]
        return -np.log(chances).sum() + ((weights - prior) ** 2).sum() / 2

    assert fitted.weights == pytest.approx(minimize(loss, prior).x, abs=0.01)


def test_the_read_out_follows_habits_and_takes_the_least_loss(level_shares):
    readout, scores = level_shares[2], np.linspace(1, 5, 41)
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
    unrated, best = np.setdiff1d(model.table_.items, rated), model.recommend(1, 5, by="score")
    scores = pd.Series(model.decision_function([(1, item) for item in unrated]), unrated)
    assert best["item"].tolist() == scores.nlargest(5).index.tolist()
    assert best["because"][1] == model.explain(1, best["item"][1])["item"][:3].tolist()
    assert len(model.recommend(1, 10**6)) == len(unrated)
    pd.testing.assert_frame_equal(best, model.recommend(1, 50, by="score")[:5])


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
