"""Lists by the chance of choosing and liking, and `compare_lists`."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import ndcg_score

import criteria_lib as cl
from criteria_lib import plots
from criteria_lib.data.stand_ins import stand_in
from criteria_lib.jrank.measures import list_measures
from criteria_lib.recommender import choosing, joint_term


@pytest.fixture(scope="module")
def films():
    whole = stand_in("ml-100k")
    return replace(whole, frame=whole.frame.query("user <= 500 and item <= 400"))


@pytest.fixture(scope="module")
def model(films):
    frame = films.frame.query("item <= 380")  # the others are known only by their attributes
    return cl.KernelRecommender(item_attributes=films.item_attributes[:400]).fit(frame, frame["overall"])


def test_ease_is_a_ridge_of_each_item_on_the_others():
    X = 1.0 * (np.random.default_rng(0).random((60, 8)) < 0.4)
    weights = choosing.ease(X.T @ X, 5)
    for item, others in enumerate(~np.eye(8, dtype=bool)):
        assert weights[others, item] == pytest.approx(Ridge(5, fit_intercept=False).fit(X[:, others], X[:, item]).coef_)
    assert not weights.diagonal().any()


def test_the_measures_are_the_usual_ones():
    rng = np.random.default_rng(0)
    scores, hits = rng.random((30, 40)), rng.random((30, 40)) < np.linspace(0.1, 0.6, 30)[:, None]
    measured = list_measures(scores, hits)
    assert measured["ndcg"].mean() == pytest.approx(ndcg_score(hits, scores, k=10))
    listed = np.take_along_axis(hits, np.argsort(-scores)[:, :10], 1)
    assert measured["recall"] == pytest.approx(listed.sum(axis=1) / hits.sum(axis=1))


def test_a_list_is_ordered_by_choosing_times_liking(model, films):
    own = films.frame.query("user == 1 and item <= 380")
    best = model.recommend(1, 1000).set_index("item")
    by_ease = model.choice_weights_.loc[own["item"], best.index].sum().clip(0)
    floor = model.choosing_.floor * model.choosing_.popularity[model.table_.items.get_indexer(best.index)]
    given = np.tile(np.bincount(own["overall"].astype(int) - 1, minlength=5), (len(best), 1))
    liking = model.ridge_.readout.chances(best["score"].to_numpy(), given)[:, 3:].sum(axis=1)
    assert best["probability"].tolist() == pytest.approx(((by_ease + floor) * liking).tolist(), rel=0.02)
    assert best["probability"].is_monotonic_decreasing and len(best) == 400 - len(own)
    assert best["score"].tolist() == pytest.approx(
        model.decision_function([(1, item) for item in best.index]), abs=1e-5
    )


def test_newcomers_strangers_and_new_items_never_tie_at_zero(model):
    for listed in model.recommend(9999, 400), model.with_ratings([(9999, 3)], [5]).recommend(9999, 400):
        new = listed.query("item > 380")["probability"]
        assert listed["probability"].min() > 0 and new.nunique() > 10


def test_the_reason_is_the_rating_without_which_the_chance_falls_most(model):
    pairs = [(9999, item) for item in (3, 50, 120, 200)]
    best = model.with_ratings(pairs, [5] * 4).recommend(9999, 5).set_index("item")
    without = {
        pair[1]: model.with_ratings([one for one in pairs if one != pair], [5] * 3).recommend(9999, 400)
        for pair in pairs
    }
    chances = pd.DataFrame({item: table.set_index("item")["probability"] for item, table in without.items()})
    assert (chances.loc[best.index].idxmin(axis=1) == best["because"].str[0]).sum() >= 4


def test_items_past_the_most_chosen_get_the_floor(films, monkeypatch):
    monkeypatch.setattr(choosing, "MOST_ITEMS", 50)
    model = cl.KernelRecommender().fit(films.frame, films.frame["overall"])
    assert model.choice_weights_.shape == (50, 50) and model.recommend(1, 400)["probability"].min() > 0


def test_shards_give_nearly_the_whole_solution(model, monkeypatch):
    ridge = model.ridge_
    whole = joint_term.joint_factors(ridge.kernels, ridge.scales, [0.02]).ravel()
    monkeypatch.setattr(joint_term, "SHARD_RATINGS", len(model.table_.user) / 1.9)
    shards = joint_term.joint_factors(ridge.kernels, ridge.scales, [0.02]).ravel()
    assert 0 < np.linalg.norm(shards - whole) < 0.35 * np.linalg.norm(whole)


def test_our_list_beats_the_highest_scores_and_the_trials_can_be_summarised(films):
    trials = cl.compare_lists(films, trials=2, n_jobs=1)
    ndcg = cl.summarize_rankers(trials)["ndcg"]
    assert ndcg["choice and liking"] > max(2 * ndcg["highest score"], ndcg["most liked"], ndcg["EASE"])
    assert cl.summarize_rankers(trials, against="EASE").loc["choice and liking", "recall"] > 0
    assert "choice and liking" in plots.ranker_errors(trials).get_title()


def test_a_bad_order_is_named(model):
    with pytest.raises(ValueError, match="no order 'rating'"):
        model.recommend(1, by="rating")
