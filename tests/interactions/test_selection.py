import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_score

import criteria_lib as cl
from criteria_lib.interactions.design import design_and_target
from criteria_lib.interactions.selection import PENALTIES, Selector


def random_table(seed):
    """Any number of criteria and levels, from fewer rows than columns to many more."""
    rng = np.random.default_rng(seed)
    levels, rows = rng.integers(2, 8, rng.integers(1, 6)), rng.choice([12, 60, 400])
    frame = pd.DataFrame({f"c{k}": rng.integers(1, top + 1, rows) for k, top in enumerate(levels)})
    scales = {name: (1, top) for name, top in zip(frame, levels, strict=True)} | {"y": (1, 5)}
    return cl.read_ratings(frame.assign(y=rng.integers(1, 6, rows)), overall="y", criteria=list(frame), scale=scales)


def explicit_models(ratings):
    """Each model's X and prior, written out."""
    frame, m = ratings.frame, len(ratings.criteria)
    linear = np.column_stack([np.ones(len(frame)), *(ratings.scales[c].rescale(frame[c]) for c in ratings.criteria)])
    cells = [pd.get_dummies(frame[a] * 100 + frame[b]) for a, b in combinations(ratings.criteria, 2)]
    for extra in [[], *([one] for one in cells), *([cells] if len(cells) > 1 else [])]:
        X = np.hstack([linear, *extra])
        yield X, np.r_[0, np.full(m, 1 / m), np.zeros(X.shape[1] - m - 1)]


def equation_3(X, y, prior, penalty):
    return np.linalg.solve(penalty * np.eye(len(prior)) + X.T @ X, penalty * prior + X.T @ y)


@pytest.mark.parametrize("seed", range(15))
def test_the_fast_path_is_equation_3(seed):
    ratings = random_table(seed)
    design, y = design_and_target(ratings)
    rows, selector = np.random.default_rng(seed).permutation(len(y)), Selector(design, y)
    tuning = selector.tune(rows)
    for k, (model, (X, prior)) in enumerate(zip(design.models, explicit_models(ratings), strict=True)):

        def cross_validated(penalty, X=X, prior=prior):
            folds = [(np.setdiff1d(rows, rows[fold::10]), rows[fold::10]) for fold in range(10)]
            return np.mean(
                [np.sqrt(np.mean((X[b] @ equation_3(X[a], y[a], prior, penalty) - y[b]) ** 2)) for a, b in folds]
            )

        assert tuning.paths[k, 0] == pytest.approx(cross_validated(PENALTIES[0]), rel=1e-5)
        assert tuning.paths[k, 1::12] == pytest.approx([cross_validated(p) for p in PENALTIES[1::12]], abs=1e-9)
        assert tuning.fold_errors[k].mean() == pytest.approx(cross_validated(tuning.penalty(model)), rel=1e-5)
        assert tuning.fold_errors[k].mean() <= tuning.paths[k].min() + 1e-12
        fitted = design.predict(selector.fit(rows[:9], model, 0.5), model)[design.combination]
        assert fitted == pytest.approx(X @ equation_3(X[rows[:9]], y[rows[:9]], prior, 0.5), abs=1e-10)


@pytest.mark.parametrize("rows", [12, 260, 1500])  # at 260 a fold has about as many rows as X has rank
@pytest.mark.parametrize("noise", [0, 1])
def test_the_fast_path_holds_on_a_wide_table(rows, noise):
    design, y = design_and_target(cl.simulate_ratings(rows, criteria=list("abcdef"), interaction=0.5, seed=rows))
    y = y if noise else (design.values[:, 1] * design.values[:, 2])[design.combination]
    selector, model, every = Selector(design, y), design.models[-1], np.arange(rows)
    tuning = selector.tune(every, [model])
    for fold in 0, 9:
        weights = selector.fit(every[every % 10 != fold], model, tuning.penalty(model))
        misses = (design.predict(weights, model)[design.combination] - y)[fold::10]
        assert tuning.fold_errors[0, fold] == pytest.approx(np.sqrt(np.mean(misses**2)), abs=1e-6)


def test_scikit_learn_agrees_on_the_same_folds():
    ratings = cl.simulate_ratings(300, interaction=0.5)
    design, y = design_and_target(ratings)
    paths, folds = Selector(design, y).tune(np.arange(300)).paths, PredefinedSplit(np.arange(300) % 10)
    for path, (X, prior) in zip(paths, explicit_models(ratings), strict=True):
        ridge = Ridge(PENALTIES[15], fit_intercept=False)
        scores = cross_val_score(ridge, X, y - X @ prior, cv=folds, scoring="neg_root_mean_squared_error")
        assert path[15] == pytest.approx(-scores.mean(), abs=1e-10)


def test_a_tie_goes_to_the_simplest_model():
    frame = cl.simulate_ratings(100, criteria=["a", "b", "c"]).frame
    X = frame[["a"]].assign(b=frame["a"], c=frame["a"])
    assert cl.InteractionModel((1, 5)).fit(X, frame["a"]).selected_ == "linear"


@pytest.mark.parametrize(
    "model", [cl.InteractionModel((1, 5)), cl.InteractionModel((1, 5), "guarded"), cl.PooledModel((1, 5))]
)
def test_estimators_follow_scikit_learn(model):
    frame = cl.simulate_ratings(600, interaction=1).frame
    X, y = frame.drop(columns="overall"), frame["overall"]
    fitted = clone(model).fit(X, y)
    assert pickle.loads(pickle.dumps(fitted)).predict(X[X.columns[::-1]]) == pytest.approx(fitted.predict(X))
    assert (
        cross_val_score(model, X, y, cv=3).mean()
        > cross_val_score(cl.InteractionModel((1, 5), "linear"), X, y, cv=3).mean()
    )
    with pytest.raises(ValueError, match="no column 'food'"):
        fitted.predict(X.drop(columns="food"))
    with pytest.raises(ValueError, match="'food' has 600 value.s. above 5"):
        clone(model).fit(X.assign(food=6), y)
    with pytest.raises(ValueError, match="'overall' lacks 1 rating"):
        clone(model).fit(X, y.mask(y.index == 0))


def test_too_few_rows_for_the_folds():
    frame = cl.simulate_ratings(9).frame
    with pytest.raises(ValueError, match="10 folds need at least 10 training rows, and there are 9"):
        cl.InteractionModel((1, 5)).fit(frame[["food"]], frame["overall"])


both_models = pytest.mark.parametrize("kind", [cl.InteractionModel, cl.PooledModel])
WORDS = ["awful", "poor", "fair", "good", "great"]


@both_models
@pytest.mark.parametrize("form", [pd.Series, list, lambda words: pd.Categorical(words, WORDS, ordered=True)])
def test_words_score_as_their_ranks_do(kind, form):
    frame = cl.simulate_ratings(300, criteria=["a", "b"]).frame
    X, y = frame[["a", "b"]], frame["overall"]
    word = dict(enumerate(WORDS, 1)).get
    scores = cross_val_score(kind(WORDS), X.map(word), form(y.map(word)), cv=3, error_score="raise")
    assert scores == pytest.approx(cross_val_score(kind((1, 5)), X, y, cv=3)) and scores.min() > 0.2
    with pytest.raises(ValueError, match="not among its labels.*'superb'"):
        kind(WORDS).fit(X, y).score(X[:1], ["superb"])


@both_models
@pytest.mark.parametrize("scale", [(1, 5), [1, 2, 3, 4, 5], WORDS])
def test_a_prediction_takes_values_between_levels_whatever_the_other_rows_hold(kind, scale):
    frame = cl.simulate_ratings(300, criteria=["a", "b"]).frame
    X, y = frame[["a", "b"]], frame["overall"]
    model, between = kind(scale).fit(X, y), X.assign(a=[4.2, *X["a"][1:]])
    assert model.predict(between)[0] == pytest.approx(model.predict(between[:1])[0])
    assert model.predict(between)[0] > model.predict(between.assign(a=4))[0]
    assert model.score(between, [3.3, *y[1:]]) == pytest.approx(model.score(X, y), abs=0.03)
    with pytest.raises(ValueError, match="above 5"):
        model.predict(X.assign(a=5.2))


@both_models
def test_no_rows(kind):
    frame = cl.simulate_ratings(100).frame
    X, y = frame.drop(columns="overall"), frame["overall"]
    model = kind((1, 5)).fit(X, y)
    assert model.predict(X[:0]).shape == (0,)
    for call in model.score, kind((1, 5)).fit:
        with pytest.raises(ValueError, match="0 rows"):
            call(X[:0], y[:0])
