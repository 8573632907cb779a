import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import criteria_lib as cl
from criteria_lib.jrank.attributes import attribute_features
from criteria_lib.jrank.kernels import KERNELS, kernel, pairwise_correlation


def as_printed(examples, order, user_kernel, item_kernel, levels, margin):
    """Equation 6 on the explicit Kronecker product, with the state after every step."""
    joint, alpha, thresholds = (
        np.kron(user_kernel, item_kernel),
        np.zeros(len(user_kernel) * len(item_kernel)),
        np.zeros(levels - 1),
    )
    for user, item, level in examples[order]:
        pair = user * len(item_kernel) + item
        score = joint[pair] @ alpha
        if margin is None:
            predicted = np.argmax(score < np.r_[thresholds, np.inf])
            alpha[pair] += level - predicted
            thresholds[min(level, predicted) : max(level, predicted)] += np.sign(predicted - level)
        else:
            sides = np.where(level > np.arange(levels - 1), 1, -1)
            pushes = sides * (sides * (score - thresholds) < margin)
            alpha[pair] += pushes.sum()
            thresholds -= pushes
        yield alpha.copy(), thresholds.copy()


def random_case(seed, levels=None):
    """Examples, an order, both kernels and the number of levels; and the features behind the kernels."""
    rng = np.random.default_rng(seed)
    users, items, levels = rng.integers(2, 7), rng.integers(2, 9), levels or rng.integers(2, 7)
    features = [rng.normal(size=(size, 3)) for size in (users, items)]
    examples = rng.integers([users, items, levels], size=(25, 3))
    return examples, rng.permutation(100) % 25, *(f @ f.T for f in features), levels, features


def taught(kind, steps, users, items, levels, monkeypatch, **settings):
    """The estimator with these very kernels, after these steps, taken in two goes."""
    monkeypatch.setitem(KERNELS, "quality", lambda _: users.copy())
    monkeypatch.setitem(KERNELS, "quadratic", lambda _: items.copy())
    known = {"user_attributes": pd.DataFrame(index=range(len(users)))}
    known["item_attributes"] = pd.DataFrame(index=range(len(items)))
    model = kind("quality", "quadratic", levels=range(levels), **known, **settings)
    return model.partial_fit(steps[:40, :2], steps[:40, 2]).partial_fit(steps[40:, :2], steps[40:, 2])


@pytest.mark.parametrize("margin", [None, 0.3, 1.0])
@pytest.mark.parametrize("seed", range(10))
def test_the_fast_learner_is_equation_6(seed, margin, monkeypatch):
    examples, order, users, items, levels, _ = random_case(seed)
    alphas, thresholds = map(np.array, zip(*as_printed(examples, order, users, items, levels, margin), strict=True))
    model = taught(cl.JRank, examples[order], users, items, levels, monkeypatch, margin=margin)
    assert model.alpha_.to_numpy().ravel().tolist() == alphas[-1].tolist()
    assert model.thresholds_.tolist() == thresholds[-1].tolist() and (np.diff(thresholds) >= 0).all()
    pairs = np.column_stack(np.divmod(np.arange(alphas.shape[1]), len(items)))
    assert model.decision_function(pairs) == pytest.approx(np.kron(users, items) @ alphas[-1])
    model.set_params(average=True)
    assert model.alpha_.to_numpy().ravel() == pytest.approx(alphas.mean(axis=0))
    assert model.thresholds_ == pytest.approx(thresholds.mean(axis=0))


@pytest.mark.parametrize("seed", range(5))
def test_two_levels_make_the_binary_perceptron(seed, monkeypatch):
    examples, order, users, items, _, (user_features, item_features) = random_case(seed, levels=2)
    weights, bias = np.zeros(9), 0
    for user, item, label in examples[order]:
        x = np.kron(user_features[user], item_features[item])
        miss = label - (weights @ x + bias >= -1e-9)
        weights, bias = weights + miss * x, bias + miss
    model = taught(cl.JRank, examples[order], users, items, 2, monkeypatch, margin=None)
    assert (user_features.T @ model.alpha_.to_numpy() @ item_features).ravel() == pytest.approx(weights)
    assert model.thresholds_ == -bias


@pytest.mark.parametrize("seed", range(5))
def test_prank_is_one_learner_a_user(seed, monkeypatch):
    examples, order, users, items, levels, _ = random_case(seed)
    model = taught(cl.PRank, examples[order], users, items, levels, monkeypatch)
    for user in np.unique(examples[:, 0]):
        own = order[examples[order, 0] == user]
        *_, (alpha, thresholds) = as_printed(examples * [0, 1, 1], own, users[[user]][:, [user]], items, levels, 1)
        assert model.alpha_.loc[user].tolist() == alpha.tolist()
        assert model.thresholds_[user].tolist() == thresholds.tolist()


def test_algorithm_1_worked_by_hand():
    # x rated 1: F = 0 predicts 3, so α = −2 and θ = (1, 1). y rated 3: F = 0 predicts 1, so α = 2 and θ = (0, 0).
    # z rated 2: F = 0 predicts 3, so α = −1 and θ = (0, 1).
    model = cl.JRank("identity", "identity", epochs=1, margin=None, shuffle=False).fit(
        [("u", item) for item in "xyz"], [1, 3, 2]
    )
    assert model.alpha_.loc["u"].tolist() == [-2, 2, -1] and model.thresholds_.tolist() == [0, 1]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("dense_share", [0, 1])
def test_kernels_are_semi_definite_and_follow_their_equations(seed, dense_share, monkeypatch):
    monkeypatch.setattr("criteria_lib.jrank.rating_matrix.DENSE_SHARE", dense_share)
    rng = np.random.default_rng(seed)
    seen = np.where(rng.random((12, 9)) < 0.5, rng.integers(1, 6, (12, 9)), np.nan)
    seen[0], seen[1, :] = np.nan, 4
    features = attribute_features(pd.DataFrame({"kind": rng.choice(["a", "b", None], 12), "size": rng.normal(size=12)}))
    for name in KERNELS:
        gram = kernel(name, seen, features)
        assert np.linalg.eigvalsh(gram).min() > -1e-9 and kernel(name, seen, features, slice(5)) == pytest.approx(
            gram[:5, :5]
        )
    frame = pd.DataFrame(seen.T)
    z = ((frame - frame.mean()) / frame.std(ddof=0)).fillna(0).where(frame.notna())
    pairwise = np.nan_to_num([[(z[a] * z[b]).mean() for a in z] for b in z])
    assert pairwise_correlation(seen) == pytest.approx(pairwise)
    for name, plain in (
        ("correlation", (z.fillna(0).T @ z.fillna(0)).to_numpy() / 9),
        ("quadratic", pairwise @ pairwise),
    ):
        sizes = np.sqrt(np.where(plain.diagonal() > 1e-12, plain.diagonal(), 1))
        assert kernel(name, seen) == pytest.approx(plain / np.outer(sizes, sizes))


def test_text_is_compared_by_its_words_and_categories_whole():
    plots = ["a ship lost in deep space", "the crew of a space ship", "two friends fall in love", None]
    gram = kernel("attribute", np.empty((4, 0)), attribute_features(pd.DataFrame({"plot": plots})))
    assert gram[0, 1] > 0.3 > gram[0, 2] and not gram[3].any()
    towns = attribute_features(pd.DataFrame({"town": ["New York", "New Delhi"] * 2}))
    assert kernel("attribute", np.empty((4, 0)), towns)[0].tolist() == [1, 0, 1, 0]


@pytest.mark.parametrize("kind", [np.array, pd.DataFrame, lambda rows: sparse.csr_array(np.array(rows, dtype=bool))])
def test_a_kernel_takes_any_kind_of_array(kind):
    seen, features = [[5, 1, np.nan], [1, 5, 1], [2, 3, 4]], [[1, 0], [1, 1], [0, 1]]
    for name in KERNELS:
        plain = kernel(name, np.array(seen), sparse.csr_array(np.array(features, dtype=float)))
        given = kernel(name, pd.DataFrame(seen), kind(features), pd.Series([True, True, False]))
        assert given == pytest.approx(plain[:2, :2])
