from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import criteria_lib as cl
from criteria_lib.data.stand_ins import stand_in
from criteria_lib.experiments.part2.rankers import ALL, METHODS
from criteria_lib.experiments.part2.split import Sizes, Split
from criteria_lib.experiments.results import mean_interval
from criteria_lib.jrank.measures import MEASURES
from criteria_lib.jrank.rating_table import RatingTable

QUALITY = cl.Ranker(item_kernels=f"{ALL}+quality", average=True)


@pytest.mark.parametrize("ranker", [*map(cl.Ranker, METHODS), QUALITY], ids=lambda ranker: ranker.describe()["method"])
@pytest.mark.parametrize("new_items", [False, True])
def test_changing_the_test_ratings_changes_no_prediction(films, ranker, new_items):
    table, sizes = RatingTable.from_ratings(films), Sizes(40, 150, new_items=new_items)
    split = Split(table, sizes, 0)
    hidden = np.isin(table.item, split.training.test_items) if new_items else split.test
    changed = replace(table, level=np.where(hidden, (table.level + 2) % 5, table.level))
    np.testing.assert_array_equal(split.predict(ranker), Split(changed, sizes, 0).predict(ranker))


@pytest.mark.parametrize(
    "ranker",
    [*map(cl.Ranker, METHODS), QUALITY, cl.Ranker("PRank", {"identity": 2, "quality": 1}, epochs=2, margin=None)],
    ids=lambda ranker: ranker.describe()["method"],
)
@pytest.mark.parametrize("new_items", [False, True])
def test_an_estimator_given_the_same_split_predicts_the_same(films, ranker, new_items):
    table, frame = RatingTable.from_ratings(films), films.frame
    split = Split(table, Sizes(40, 150, new_items=new_items), 1)
    given = {
        "levels": range(1, 6),
        "user_attributes": films.user_attributes.loc[table.users],
        "item_attributes": films.item_attributes.loc[table.items],
        "training_items": table.items[split.training.training_items],
        "seed": 1,
    }
    model = METHODS[ranker.method]()
    model.set_params(**{name: value for name, value in (vars(ranker) | given).items() if name in model.get_params()})
    if ranker.method == "KernelRecommender":  # it learns from every visible rating, here in the table's order
        model.fit(frame[split.visible], frame["overall"][split.visible])
    else:
        model.set_params(kernel_ratings=frame[split.visible & ~split.train])
        model.fit(frame[split.train], frame["overall"][split.train])
    scores, levels = split.predict(ranker)
    assert model.decision_function(frame[split.test]) == pytest.approx(scores)
    assert model.predict(frame[split.test]).tolist() == (levels + 1).tolist()


def test_a_trial_of_jrank_is_the_paper_written_out(films):
    """With pandas and a plain loop, from the ratings to the predictions."""
    table, frame = RatingTable.from_ratings(films), films.frame
    split = Split(table, Sizes(40, 150), 2)
    train, test = frame[split.train], frame[split.test]
    grid = frame[split.visible].pivot(index="user", columns="item", values="overall")
    grid = grid.reindex(index=table.users, columns=table.items)
    training_users = table.users[split.training.training_users]

    def identity_plus_correlation(columns):
        z = ((columns - columns.mean()) / columns.std(ddof=0)).fillna(0)
        unit = (z / np.sqrt((z**2).sum())).fillna(0)
        return unit.T @ unit + np.eye(columns.shape[1])

    users = identity_plus_correlation(grid.iloc[:, split.training.training_items].T)
    items = identity_plus_correlation(grid.drop(index=training_users))

    def joint(rows):
        return users.loc[rows["user"], train["user"]].to_numpy() * items.loc[rows["item"], train["item"]].to_numpy()

    alpha, thresholds, gram, rng = np.zeros(len(train)), np.zeros(4), joint(train), np.random.default_rng(2)
    for row in np.concatenate([rng.permutation(len(train)) for _ in range(5)]):
        sides = np.where(train["overall"].iloc[row] > np.arange(1, 5), 1, -1)
        steps = sides * (sides * (gram[row] @ alpha - thresholds) < 1 - 1e-9)
        alpha[row] += steps.sum()
        thresholds -= steps
    scores, levels = split.predict(cl.Ranker("JRank", "identity+correlation", "identity+correlation"))
    assert scores == pytest.approx(joint(test) @ alpha)
    assert levels.tolist() == np.searchsorted(thresholds, joint(test) @ alpha + 1e-9).tolist()


def test_one_size_varies_while_the_rest_stay(films):
    table = RatingTable.from_ratings(films)
    small, large = (Split(table, Sizes(40, items, 100, 100), 0) for items in (50, 150))
    assert (small.test == large.test).all() and (small.train <= large.train).all()
    few, many = (Split(table, Sizes(users, 100, 100), 0) for users in (20, 80))
    assert ((few.visible & ~few.train) == (many.visible & ~many.train)).all()


def test_rank_utility_by_hand_and_with_ties():
    assert cl.rank_utility([1, 1, 2], [4, 5, 5], [2, 1, 0], 3) == pytest.approx((3 + 2 * 2**-0.25) / (4 + 2**-0.25))
    assert (
        cl.rank_utility([1, 1], [5, 1], [0, 0], 3)
        == cl.rank_utility([1, 1], [1, 5], [0, 0], 3)
        == pytest.approx((1 + 2**-0.25) / 2)
    )


@pytest.mark.slow
def test_the_result_does_not_depend_on_jobs(films):
    one, two = (cl.compare_rankers(films, 3, n_jobs=jobs) for jobs in (1, 2))
    pd.testing.assert_frame_equal(one, two, check_exact=True)
    assert list(one.columns.intersection(["trial", "method", "user_kernels", "item_kernels", *MEASURES])) == [
        "trial",
        "method",
        "user_kernels",
        "item_kernels",
        *MEASURES,
    ]


@pytest.fixture(scope="module")
def ablated(films):
    return cl.ablations(films, 4)


def test_claims_follow_the_paired_differences(ablated):
    results = ablated
    table, noise = results["table 3"], np.random.default_rng(0).normal(size=20) * 1e-3
    for gap, verdict in (0.1, "holds"), (-0.1, "does not hold"), (0, "unclear"):
        planted = table.assign(mae=table["trial"] + noise + gap * (table["method"] == "Pearson"))
        assert cl.check_claims(results | {"table 3": planted}).loc["JRank beats Pearson", "mae"] == verdict


@pytest.mark.parametrize(
    ("claim", "experiment", "favoured"),
    [
        ("JRank beats Pearson, shared means", "table 3", "method == 'JRank' or method == 'Pearson'"),
        ("after three epochs JRank beats Pearson", "figure 1", "method == 'JRank' and size == 3"),
        (
            "the best user kernel is identity with correlation, quadratic or both",
            "table 1",
            "user_kernels == 'identity+quadratic'",
        ),
        (
            "the best item kernel has correlation and quadratic",
            "table 2",
            "item_kernels == 'attribute+correlation+quadratic'",
        ),
        ("attributes lessen the loss from few input users", "figure 2", f"user_kernels == '{ALL}' and size < 20"),
    ],
)
def test_each_claim_is_about_its_own_rows(ablated, claim, experiment, favoured):
    table = ablated[experiment]
    is_favoured = table.index.isin(table.query(favoured).index)
    for gain, verdict in (0.1, "holds"), (-0.1, "does not hold"):
        planted = table.assign(mae=table["trial"] - gain * is_favoured)
        if "best" in claim and gain < 0:  # the claim names several sums, so one that it does not name must win
            planted["mae"] -= 0.1 * (table[["user_kernels", "item_kernels"]] == "attribute").any(axis=1)
        assert cl.check_claims(ablated | {experiment: planted}).loc[claim, "mae"] == verdict


def test_claims_on_models_that_were_not_run_are_left_out(ablated):
    one_form = {name: table[table["method"] != "Pearson, shared means"] for name, table in ablated.items()}
    whole = cl.check_claims(ablated)
    pd.testing.assert_frame_equal(cl.check_claims(one_form), whole[~whole.index.str.contains("shared means")])
    fewer = ablated | {"table 1": ablated["table 1"][:0], "figure 4": ablated["figure 4"].query("size == size.max()")}
    assert not cl.check_claims(fewer).index.str.contains("user kernel|training items").any()


@pytest.mark.slow
def test_the_papers_sizes_are_drawn_or_refused(films):
    results = cl.at_paper_size(stand_in("ml-1m"), 1)
    sizes = ["training_users", "input_users", "training_items", "test_items"]
    assert results["table 3"][sizes].drop_duplicates().values.tolist() == [[100, 5000, 1000, 613]]
    assert results["figure 2"][sizes].max().tolist() == [100, 5000, 800, 813]
    claims = ["JRank beats Pearson", "JRank beats Pearson, shared means", "more input users help"]
    assert cl.check_claims(results).index.tolist() == claims
    with pytest.raises(ValueError, match="need 5,100 users"):
        cl.at_paper_size(films, 1)


def test_bad_arguments(films):
    with pytest.raises(ValueError, match="training_users .150. and input_users .100. add up to more than the 200"):
        cl.compare_rankers(films, training_users=150, input_users=100)
    with pytest.raises(ValueError, match="Did you mean 'quadratic'"):
        cl.compare_rankers(films, rankers=[cl.Ranker(item_kernels="quadratik")])
    with pytest.raises(ValueError, match="needs a.* item column"):
        cl.compare_rankers(cl.simulate_ratings())


@pytest.mark.slow
def test_accuracy_on_movielens(real):
    rankers = [cl.Ranker(), cl.Ranker("Pearson"), QUALITY, cl.Ranker("KernelRecommender")]
    trials = cl.compare_rankers(real("ml-100k"), 20, rankers=rankers, training_items=800)
    jrank, pearson, averaged, ridge = cl.summarize_rankers(trials)[MEASURES].to_numpy()
    # The reference is a separate implementation, on other splits. Splits differ far more than a paired gap does.
    assert jrank - pearson == pytest.approx([0.755 - 0.737, 0.610 - 0.603, 0.680 - 0.698], abs=0.006)
    assert ((averaged - pearson) * [-1, -1, 1] > 0.015).all() and ((ridge - averaged) * [-1, -1, 1] > 0.015).all()


def test_improvements_are_the_named_models_on_the_same_splits(films):
    steps = cl.improvements(films, 3)
    named = {"Pearson": cl.Ranker("Pearson"), "JRank": cl.Ranker(), "+ averaging": cl.Ranker(average=True)}
    named |= {"+ quality kernel": QUALITY, "+ read-out": cl.Ranker("KernelRecommender")}
    size = Sizes.for_table(RatingTable.from_ratings(films)).training_items
    by_step = {name: own[MEASURES].to_numpy() for name, own in steps.groupby("method")}
    for name, ranker in named.items():
        alone = cl.compare_rankers(films, 3, rankers=[ranker], training_items=size)
        assert by_step[name] == pytest.approx(alone[MEASURES].to_numpy())
    # The read-out changes levels and leaves scores alone. The co-rating kernels change scores.
    assert (by_step["+ read-out"][:, 2] == by_step["+ user kernel"][:, 2]).all()
    assert (by_step["+ read-out"][:, 0] != by_step["+ user kernel"][:, 0]).any()
    assert (by_step["+ ridge"][:, 2] != by_step["+ co-rating kernels"][:, 2]).any()


def test_cold_start_is_the_estimator_with_ratings_added(films):
    trials = cl.cold_start(films, 1, known=[0, 10**6], kernels={"plain": ["quality", "correlation", "attribute"]})
    table, frame = RatingTable.from_ratings(films), films.frame
    seed = int(np.random.default_rng([0, 0]).integers(2**62))
    split = Split(table, Sizes.for_table(table), seed)
    inputs, train, test = frame[split.visible & ~split.train], frame[split.train], frame[split.test]
    attributes = {
        "user_attributes": films.user_attributes.loc[table.users],
        "item_attributes": films.item_attributes.loc[table.items],
    }
    model = cl.KernelRecommender("quality+correlation+attribute", seed=seed, **attributes).fit(
        inputs, inputs["overall"]
    )
    scores = [each.score(test, test["overall"]) for each in (model, model.with_ratings(train, train["overall"]))]
    assert (-trials["mae"]).tolist() == pytest.approx(scores)


def test_a_new_users_own_ratings_lower_the_error():
    trials = cl.cold_start(stand_in("ml-100k"), 3, known=[0, 2, 10], kernels={"plain": ["quality"]})
    errors = trials.pivot(index="trial", columns="size", values="mae")
    assert mean_interval(errors[0] - errors[10])[1] > 0 and errors.mean().is_monotonic_decreasing


@pytest.mark.parametrize("ranker", [cl.Ranker("JRank"), cl.Ranker("PRank")], ids=["JRank", "PRank"])
def test_borrowed_item_kernels_change_no_prediction(films, ranker):
    table, sizes = RatingTable.from_ratings(films), Sizes(5, 150, 60)
    own, borrower = (Split(table, sizes, 0) for _ in range(2))
    borrower.training.items = Split(table, replace(sizes, training_users=40), 0).training.items
    assert np.array(borrower.predict(ranker)) == pytest.approx(np.array(own.predict(ranker)))


def test_dropping_the_joint_term_is_fitting_without_it(films, monkeypatch):
    monkeypatch.setattr("criteria_lib.recommender.kernel_weights.JOINT_WEIGHTS", np.array([0.1]))
    split = Split(RatingTable.from_ratings(films), Sizes(40, 150), 0)
    full = cl.KernelRecommender()._learn(split.training)
    without = cl.KernelRecommender([name for name in full.kernels if name != "joint"])._learn(split.training)
    np.testing.assert_array_equal(split.ask(full._without_joint_term()), split.ask(without))
    assert not np.allclose(split.ask(full), split.ask(without))
