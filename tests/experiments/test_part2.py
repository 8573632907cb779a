from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import criteria_lib as cl
from criteria_lib.experiments.part2.split import ALL, METHODS, Sizes, Split
from criteria_lib.jrank.measures import MEASURES
from criteria_lib.jrank.rating_table import Table

QUALITY = cl.Ranker(item_kernels=f"{ALL}+quality", average=True)


@pytest.mark.parametrize("ranker", [*map(cl.Ranker, METHODS), QUALITY], ids=lambda ranker: ranker.describe()["method"])
@pytest.mark.parametrize("new_items", [False, True])
def test_changing_the_test_ratings_changes_no_prediction(films, ranker, new_items):
    table, sizes = Table.from_ratings(films), Sizes(40, 150, new_items=new_items)
    split = Split(table, sizes, 0)
    hidden = split.item >= 150 if new_items else split.test
    changed = replace(table, level=np.where(hidden, (table.level + 2) % 5, table.level))
    np.testing.assert_array_equal(split.predict(ranker), Split(changed, sizes, 0).predict(ranker))


@pytest.mark.parametrize("kind", [cl.JRank, cl.PRank, cl.Pearson])
def test_the_protocol_and_the_estimators_agree(films, kind):
    frame = films.frame[films.frame.groupby("item")["user"].transform("size") >= 40]
    table = Table.from_ratings(replace(films, frame=frame))
    split = Split(table, Sizes(80, 10), 1)
    model = kind(
        kernel_ratings=frame[split.visible & ~split.train],
        user_attributes=table.user_attributes,
        item_attributes=table.item_attributes,
    )
    model.set_params(**{"seed": 1} if kind is not cl.Pearson else {}).fit(
        frame[split.train], frame["overall"][split.train]
    )
    assert model.decision_function(frame[split.test]) == pytest.approx(split.predict(cl.Ranker(kind.__name__))[0])


def test_one_size_varies_while_the_rest_stay(films):
    table = Table.from_ratings(films)
    small, large = (Split(table, Sizes(40, items, 100, 100), 0) for items in (50, 150))
    assert (small.test == large.test).all() and (small.train <= large.train).all()
    few, many = (Split(table, Sizes(users, 100, 100), 0) for users in (20, 80))
    assert few.users[20:].tolist() == many.users[80:].tolist()


def test_rank_utility_by_hand_and_with_ties():
    assert cl.rank_utility([1, 1, 2], [4, 5, 5], [2, 1, 0], 3) == pytest.approx((3 + 2 * 2**-0.25) / (4 + 2**-0.25))
    assert (
        cl.rank_utility([1, 1], [5, 1], [0, 0], 3)
        == cl.rank_utility([1, 1], [1, 5], [0, 0], 3)
        == pytest.approx((1 + 2**-0.25) / 2)
    )


def test_the_result_does_not_depend_on_jobs(films):
    one, two = (cl.compare_rankers(films, 3, n_jobs=jobs) for jobs in (1, 2))
    pd.testing.assert_frame_equal(one, two, check_exact=True)
    assert list(one) == ["trial", "method", "user_kernels", "item_kernels", *MEASURES]


def test_claims_follow_the_paired_differences(films):
    results = cl.ablations(films, 4)
    table, noise = results["table 3"], np.random.default_rng(0).normal(size=16) * 1e-3
    for gap, verdict in (0.1, "holds"), (-0.1, "does not hold"), (0, "unclear"):
        planted = table.assign(mae=table["trial"] + noise + gap * (table["method"] == "Pearson"))
        assert cl.check_claims(results | {"table 3": planted}).loc["JRank beats Pearson", "mae"] == verdict


def test_bad_arguments(films):
    with pytest.raises(ValueError, match="training_users .150. and input_users .100. add up to more than the 200"):
        cl.compare_rankers(films, training_users=150, input_users=100)
    with pytest.raises(ValueError, match="Did you mean 'quadratic'"):
        cl.compare_rankers(films, rankers=[cl.Ranker(item_kernels="quadratik")])
    with pytest.raises(ValueError, match="needs a.* item column"):
        cl.compare_rankers(cl.simulate_ratings())


def test_accuracy_on_movielens(real):
    rankers = [cl.Ranker(), cl.Ranker("Pearson"), QUALITY, cl.Ranker("KernelRecommender")]
    trials = cl.compare_rankers(real("ml-100k"), 20, rankers=rankers, training_items=800)
    jrank, pearson, averaged, ridge = cl.summarize_rankers(trials)[list(MEASURES)].to_numpy()
    # The references come from a separate implementation of the same protocol.
    assert jrank == pytest.approx([0.755, 0.610, 0.680], abs=0.025) and pearson == pytest.approx(
        [0.737, 0.603, 0.698], abs=0.025
    )
    assert ((averaged - pearson) * [-1, -1, 1] > 0).all() and ((ridge - averaged) * [-1, -1, 1] > 0).all()
