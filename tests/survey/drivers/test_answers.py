"""Gaps, weights, curves, priorities and segments. `benchmarks/answers.py` measures the same rates more finely."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import optimize
from scipy.special import ndtr

import criteria_lib as cl
from benchmarks import answers, worlds
from benchmarks.skipping import SKIPPING, flawed, with_gaps
from criteria_lib.survey.drivers.curves import CurveModel
from criteria_lib.survey.drivers.responses import Responses

NAMES = answers.NAMES


def survey(world="lines", rows=3000, seed=0):
    return answers.population(np.random.default_rng(seed), rows, world).table


def read(table, **more):
    return cl.read_ratings(table, overall="overall", criteria=NAMES, **{"scale": (1, 5)} | more)


def test_the_fit_and_the_gain_follow_the_plain_formulas():
    table = survey(rows=400).assign(w=np.arange(400) % 3 + 1)
    ratings = read(table, weight="w")
    model = CurveModel(Responses(ratings, 0))
    x, y = table[NAMES].to_numpy(int) - 1, table["overall"].to_numpy(int) - 1

    def above(numbers, x):
        score = numbers[4:24].reshape(4, 5)[np.arange(4), x].sum(axis=1) + numbers[24]
        return ndtr(score[:, None] - np.r_[-np.inf, numbers[:4], np.inf])

    def loss(numbers):
        chance = -np.diff(above(numbers, x))[np.arange(400), y]
        return numbers @ model.prior @ numbers / 2 - model.responses.weights @ np.log(chance.clip(1e-300))

    best = optimize.minimize(loss, np.r_[-1.5, -0.5, 0.5, 1.5, np.zeros(21)]).x
    assert model.parameters.value == pytest.approx(best, abs=0.01)
    rises = [(above(best, np.minimum(x + step, 4)) - above(best, x)).sum(axis=1) for step in np.eye(4, dtype=int)]
    assert cl.priorities(ratings)["gain"].tolist() == pytest.approx(np.average(rises, 1, table["w"]), abs=1e-4)


def test_the_interval_is_that_of_refitting_without_each_block():
    table = survey(rows=1000)
    block = Responses(read(table), 0).block
    refits = np.array([cl.priorities(read(table[block != k]))["gain"] for k in range(40)])
    result = cl.priorities(read(table))
    assert (result["high"] - result["gain"]).tolist() == pytest.approx(2.02 * np.sqrt(39 * refits.var(0)), rel=0.1)


def test_every_row_with_an_overall_rating_is_kept_and_every_other_is_counted():
    file = b"who,group,w,a,overall\n1,x,1,2,3\n,x,2,2,3\n2,,1.5,,4\n3,y,,1,1\n4,y,0,1,1\n5,y,1,1,\n"
    named = {"user": "who", "segment": "group", "weight": "w"}
    ratings = cl.read_ratings(file, overall="overall", criteria=["a"], scale=(1, 5), **named)
    assert ratings.weights.tolist() == [1, 2, 1.5] and len(ratings.frame) == 1
    assert ratings.answers.isna().sum().to_dict() == {
        "user": 1,
        "segment": 1,
        "sampling_weight": 0,
        "a": 1,
        "overall": 0,
    }
    assert ratings.answer_counts().tolist() == [6, 1, 2, 3] and sum(ratings.dropped.values()) == 5
    assert len(ratings.of_user("2").answers) == 1 and len(replace(ratings, name="other").answers) == 3
    assert len(replace(ratings, frame=ratings.frame[:1]).answers) == 1


@pytest.mark.parametrize(
    ("weights", "cause"), [([1, -1], "0 or more"), ([1, "heavy"], "heavy"), (["950", "1,250"], "thousands")]
)
def test_bad_weights_are_refused(weights, cause):
    with pytest.raises(ValueError, match=cause):
        read(survey()[:2].assign(w=weights), weight="w")


def test_a_criterion_may_be_called_weight():
    table = survey().rename(columns={"a": "weight"})
    columns = {"overall": "overall", "criteria": ["weight", "b"], "scale": (1, 5)}
    assert not cl.read_ratings(table, **columns).is_weighted
    weighted = cl.read_ratings(table.assign(w=2), **columns, weight="w")
    assert weighted.criteria == ["weight", "b"]
    X, y = weighted.frame.drop(columns="overall"), weighted.frame["overall"]
    assert cl.InteractionModel((1, 5)).fit(X, y).weights_.index.tolist() == ["bias", "weight", "b"]
    assert cl.PooledModel((1, 5)).fit(X, y).weights().index.tolist() == ["bias", "weight", "b"]


def test_a_segment_typed_in_several_ways_is_one():
    typed = ["South", "South", "south", "SOUTH.", "Ｓouth", "A+", "A-", "1.5", "15", None]
    ratings = cl.read_ratings(
        pd.DataFrame({"region": typed, "a": 3, "y": 4}), overall="y", criteria="a", segment="region", scale=(1, 5)
    )
    assert ratings.frame["segment"].tolist() == [*["South"] * 5, *typed[5:-1]]
    assert ratings.answers["segment"].nunique() == 5 and "south with South" in str(ratings)


def test_weights_give_the_shares_of_repeated_rows_and_are_not_more_people():
    table = survey(rows=600).assign(w=lambda own: 1 + 4 * (own["overall"] < 3))
    weighted = cl.importance(read(table, weight="w"))
    repeated = cl.importance(read(table.loc[table.index.repeat(table["w"])]))
    assert weighted["share"].tolist() == pytest.approx(repeated["share"].tolist())
    assert ((weighted["high"] - weighted["low"]) > 1.3 * (repeated["high"] - repeated["low"])).all()
    for answer in cl.importance, cl.priorities, cl.find_interactions:
        pd.testing.assert_frame_equal(answer(read(table.assign(w=1000), weight="w")), answer(read(table)))


def test_gaps_among_the_unhappy_cost_far_less_than_with_complete_rows():
    errors = []
    for seed in range(6):
        table = survey("ceiling", 2000, seed)
        gapped = with_gaps(table, NAMES, SKIPPING[1], np.random.default_rng(seed))
        truth, *found = (cl.priorities(read(own))["gain"] for own in (table, gapped, gapped.dropna()))
        errors.append([(own - truth).abs().mean() for own in found])
    ours, complete_rows = np.mean(errors, axis=0)
    assert ours < 0.7 * complete_rows


@pytest.mark.filterwarnings("error")
def test_a_survey_with_no_complete_row_gives_a_report():
    table = survey()
    gapped = table.assign(**{name: table[name].mask(table.index % 4 == k) for k, name in enumerate(NAMES)})
    report = cl.make_report(read(gapped))
    assert report.ratings.frame.empty and "kept 3,000" in report.html()
    assert report.importance["share"].tolist() == pytest.approx(cl.importance(read(table))["share"].tolist(), abs=0.04)
    with pytest.raises(ValueError, match="has an answer for 'b'"):
        read(table.assign(b=np.nan))


@pytest.mark.parametrize("shape", answers.SHAPES)
def test_each_planted_shape_is_named_and_no_other(shape):
    assert cl.priorities(read(survey(shape)))["shape"].tolist() == [shape, "steady", "steady", "steady"]


@pytest.mark.parametrize("world", ["ceiling", "floor"])
def test_the_ends_of_the_scale_make_no_shape(world):
    assert {shape for seed in range(4) for shape in cl.priorities(read(survey(world, 20_000, seed)))["shape"]} == {
        "steady"
    }


def test_a_share_follows_a_curve():
    table = survey()
    noise = np.random.default_rng(0).normal(0, 0.4, len(table))
    table["overall"] = (4.4 - 0.7 * (table["a"] - 3) ** 2 + 0.15 * (table["b"] - 3) + noise).round().clip(1, 5)
    shares = cl.importance(read(table))
    assert shares.loc["a", "r2"] > 0.7 and shares.loc["b", "r2"] < 0.05


def test_happier_is_kept_apart_from_caring_about_other_things():
    happier = cl.compare_segments(read(survey("a happier segment", 20_000), segment="segment"))
    assert not happier["differs"].any() and happier.groupby("segment")["happiness"].first()[1] == "happier"
    caring = cl.compare_segments(read(survey("a segment cares more"), segment="segment"))
    assert set(caring.query("differs")["criterion"]) == {"a"} and caring["differs"][4]


def test_slopes_are_least_squares_and_a_small_segment_borrows():
    table = survey(rows=20_000).assign(segment=lambda own: np.where(own.index < 8, "few", own.index % 2))
    compared = cl.compare_segments(read(table, segment="segment")).set_index("segment")
    alone = {
        name: np.linalg.lstsq(own[NAMES] - own[NAMES].mean(), own["overall"])[0]
        for name, own in table.groupby("segment")
    }
    assert compared.loc["0", "slope"].tolist() == pytest.approx(alone["0"], abs=1e-3)
    assert np.abs(compared.loc["few", "slope"] - alone["0"]).sum() < np.abs(alone["few"] - alone["0"]).sum() / 2
    with pytest.raises(ValueError, match="limit of 200"):
        cl.compare_segments(read(table.assign(segment=table.index), segment="segment"))


@pytest.mark.slow
def test_intervals_cover_and_false_findings_are_rare_with_gaps_and_weights(monkeypatch):
    monkeypatch.setattr(answers, "POPULATION", 30_000)
    runs = pd.DataFrame([answers.outcome("lines", "both", 600, np.random.default_rng(seed)) for seed in range(100)])
    assert runs.filter(like="covered").mean().min() >= 0.9 and runs.filter(like="false").mean().max() <= 0.1


@pytest.mark.slow
def test_the_interaction_test_takes_gaps_and_weights():
    def verdicts(world, seed):
        rng = np.random.default_rng(seed)
        return cl.find_interactions(flawed(world(rng, 6000).ratings, "both", 2000, rng))["verdict"]

    # At the rates of `benchmarks/false_alarms.py`, 0 to 2.5% and 85%, each fails for under one set of seeds in 200.
    assert np.mean([(verdicts(worlds.plain, seed) == "interact").any() for seed in range(100)]) <= 0.1
    assert np.mean([verdicts(worlds.strong_product, seed)[0] == "interact" for seed in range(40)]) >= 0.65
