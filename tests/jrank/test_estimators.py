import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import KFold, cross_val_score

import criteria_lib as cl

MODELS = [cl.JRank, cl.PRank, cl.Pearson, cl.UserMean, cl.KernelRecommender]
every_model = pytest.mark.parametrize("kind", MODELS)


def rows(films):
    return films.frame[["user", "item"]], films.frame["overall"]


@every_model
def test_estimators_follow_scikit_learn(kind, films):
    X, y = rows(films)
    model = kind(user_attributes=films.user_attributes, item_attributes=films.item_attributes)
    fitted = clone(model).fit(X, y)
    assert pickle.loads(pickle.dumps(fitted)).predict(X).tolist() == fitted.predict(X).tolist()


@every_model
def test_every_model_clearly_beats_the_best_constant(kind):
    rng = np.random.default_rng(0)
    X = pd.MultiIndex.from_product([range(60), range(50)], names=["user", "item"]).to_frame(index=False)
    tastes = rng.normal(size=(60, 2)) @ rng.normal(size=(2, 50))
    y = np.round(3 + rng.normal(size=(60, 1)) + 0.6 * tastes + 0.2 * rng.normal(size=(60, 50))).clip(1, 5).ravel()
    error = -cross_val_score(kind(), X, y, cv=KFold(3, shuffle=True, random_state=0)).mean()
    user_means = np.abs(y - np.repeat(np.round(y.reshape(60, 50).mean(axis=1)), 50)).mean()
    assert user_means < 0.7 * np.abs(y - np.median(y)).mean()
    # Only the user's mean is blind to tastes.
    assert error < (1.05 if kind is cl.UserMean else 0.75) * user_means


@every_model
@pytest.mark.parametrize("levels", [[0, 1, 2, 3, 4], [0.5, 1, 1.5, 2, 2.5], ["bad", "meh", "fair", "good", "best"]])
def test_any_ordered_scale_and_any_ids(kind, levels, films):
    X, y = rows(films)
    texts = X.map("id{:04d}".format)
    predicted = kind(levels=levels).fit(texts, np.array(levels)[y.astype(int) - 1]).predict(texts)
    assert predicted.tolist() == np.array(levels)[kind().fit(X, y).predict(X).astype(int) - 1].tolist()


@every_model
@pytest.mark.parametrize(
    "given", [[("a", "x", 3)], [("a", "x", 4), ("a", "y", 4), ("b", "x", 1), ("b", "z", 5), ("c", "x", 4)]]
)
def test_thin_data(kind, given):
    """A rater with one value, items with one rating, unused levels, missing attributes and strangers."""
    frame, people = pd.DataFrame(given), pd.DataFrame({"age": [30, None], "job": [None, "cook"]}, ["a", "new"])
    model = kind(levels=range(1, 6), user_attributes=people).fit(frame[[0, 1]], frame[2])
    pairs = [(user, item) for user in ("a", "new", "stranger") for item in ("x", "y", "unknown")]
    assert np.isfinite(model.decision_function(pairs)).all() and set(model.predict(pairs)) <= {1, 2, 3, 4, 5}


@every_model
def test_the_last_of_a_repeated_pair_counts(kind, films):
    X, y = rows(films)
    model = kind().fit(pd.concat([X[:30], X]), np.r_[np.ones(30), y])
    assert model.n_repeats_ == 30 and model.decision_function(X) == pytest.approx(kind().fit(X, y).decision_function(X))


@every_model
def test_bad_input_names_the_cause(kind, films):
    X, y = rows(films)
    for call, message in [
        (lambda: kind().fit(X, y).predict([("7", 7)]), "user id.s. '7' have another type"),
        (lambda: kind(item_attributes=films.item_attributes.rename(index=str)).fit(X, y), "another type"),
        (lambda: kind().fit(pd.DataFrame({"user": [7, "7"], "item": [1, 1]}), [1, 2]), "mix text and numbers"),
        (lambda: kind().fit(pd.DataFrame({"user": [7, None], "item": [1, 1]}), [1, 2]), "no user id"),
        (lambda: kind(levels=[1, 2, 3]).fit(X, y), "not among the levels"),
        (lambda: kind().fit(X, y.astype(str)), "Give levels"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


@pytest.mark.parametrize(("kind", "items"), [(cl.JRank, 5000), (cl.PRank, 5000), (cl.KernelRecommender, 50_001)])
def test_too_large_a_table_is_refused_before_memory_is_taken(kind, items):
    X = pd.DataFrame({"user": np.arange(50_001) % 10_000, "item": np.arange(50_001) % items})
    tracemalloc.start()
    with pytest.raises(ValueError, match="past the limit"):
        kind().fit(X, X["user"] % 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


@pytest.mark.parametrize("kind", [cl.JRank, cl.PRank])
def test_partial_fit_in_pieces_is_one_pass_even_as_new_ids_arrive(kind, films):
    X, y = rows(films)
    settings = {"levels": range(1, 6), "item_attributes": films.item_attributes, "average": True}
    whole, pieces = (kind("identity", "identity+attribute", epochs=1, shuffle=False, **settings) for _ in range(2))
    for part in np.array_split(np.arange(len(y)), 7):
        pieces.partial_fit(X.iloc[part], y.iloc[part])
    assert pieces.decision_function(X) == pytest.approx(whole.fit(X, y).decision_function(X))


@pytest.mark.parametrize("form", ["all", "shared"])
def test_pearson_is_resnicks_rule(films, form):
    table = films.frame.pivot(index="user", columns="item", values="overall")
    user = table.count(axis=1).idxmax()
    seen = table.loc[user].notna()
    means = table.mean(axis=1) if form == "all" else table.loc[:, seen].mean(axis=1)
    weights = table.T.corr()[user].fillna(0)
    votes = table.loc[:, ~seen].sub(means, axis=0)
    pull = votes.mul(weights, axis=0).sum() / votes.notna().mul(weights.abs(), axis=0).sum()
    scores = cl.Pearson(means=form).fit(*rows(films)).decision_function([(user, item) for item in votes])
    assert scores == pytest.approx(means[user] + pull.fillna(0))


@every_model
def test_the_fitted_columns_are_picked_by_name(kind, films):
    X, y = rows(films)
    named = X.set_axis(["userId", "movieId"], axis=1)
    model, expected = kind().fit(named, y), kind().fit(X, y).decision_function(X)
    for asked in named[["movieId", "userId"]], named.assign(time=0).iloc[:, ::-1], X.iloc[:, ::-1], X.to_numpy():
        assert model.decision_function(asked) == pytest.approx(expected)
    assert model.score(named.iloc[:, ::-1], y) == model.score(named, y)
    with pytest.raises(ValueError, match="fitted on the columns 'userId', 'movieId'. X has 'film', 'userId'"):
        model.predict(X.set_axis(["film", "userId"], axis=1))
    # One of the usual names settles which column is which.
    assert kind().fit(X.iloc[:, ::-1].set_axis(["film", "user"], axis=1), y).users_.tolist() == films.users


def test_later_ratings_are_picked_by_name_too(films):
    X, y = rows(films)
    named = X.set_axis(["userId", "movieId"], axis=1)
    turned = named.iloc[:, ::-1]
    a, b = (cl.JRank(levels=range(1, 6)).partial_fit(named[:99], y[:99]).partial_fit(t, y) for t in (named, turned))
    pd.testing.assert_frame_equal(a.alpha_, b.alpha_)
    model = cl.KernelRecommender().fit(named, y)
    a, b = (model.with_ratings(table[:5], [1] * 5).recommend(1) for table in (named, turned))
    pd.testing.assert_frame_equal(a, b)


@every_model
def test_scoring_words_and_levels_that_a_fold_lacks(kind, films):
    X, y = rows(films)
    words = ["bad", "meh", "fair", "good", "best"]
    in_words = pd.Categorical.from_codes(y.astype(int) - 1, words, ordered=True)
    folds = KFold(2, shuffle=True, random_state=0)
    expected = cross_val_score(kind(), X, y, cv=folds)
    assert cross_val_score(kind(), X, in_words, cv=folds) == pytest.approx(expected)
    assert cross_val_score(kind(levels=words), X, list(in_words), cv=folds) == pytest.approx(expected)
    model = kind().fit(X[y > 1], y[y > 1])
    assert model.score(X, y) == pytest.approx(-np.abs(model.predict(X) - y).mean())


@every_model
def test_no_rows(kind, films):
    X, y = rows(films)
    model = kind().fit(X, y)
    assert model.predict(X[:0]).shape == model.decision_function([]).shape == (0,)
    for call in model.score, kind().fit:
        with pytest.raises(ValueError, match="0 rows"):
            call(X[:0], y[:0])


@every_model
def test_dicts_records_and_iterators(kind, films):
    X, y = rows(films)
    model = kind().fit(zip(X["user"], X["item"], strict=True), y)
    for form in "list", "records":
        assert model.predict(X.iloc[:, ::-1].to_dict(form)).tolist() == model.predict(X).tolist()
    assert model.score(iter(X.to_numpy().tolist()), y) == model.score(X, y)
    if kind is cl.KernelRecommender:
        assert model.with_ratings(iter([(9999, X["item"][0])]), [5]).explain(9999, X["item"][1])["rating"].tolist() == [
            5
        ]
    elif kind is cl.JRank:
        assert 9999 in model.partial_fit(iter([(9999, 1)]), [5]).alpha_.index
