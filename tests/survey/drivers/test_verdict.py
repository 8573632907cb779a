"""A quick seeded part of the study in `benchmarks/false_alarms.py`, and the edges."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import criteria_lib as cl
from benchmarks.false_alarms import outcome
from benchmarks.worlds import IMPOSTORS, ORDINARY, PLANTED, STRONG, rated
from criteria_lib.survey.drivers.pairs import verdict

NULL_WORLDS = IMPOSTORS | ORDINARY


def found(ratings, **settings):
    return (cl.find_interactions(ratings, **settings)["verdict"] == "interact").to_numpy()


def seeded(name, sets):
    return (np.random.default_rng([*name.encode(), seed]) for seed in range(sets))


def too_many(alarms):
    """Whether a rate of 5% would give this many less than once in a hundred runs."""
    return binom.sf(sum(alarms) - 1, len(alarms), 0.05) < 0.01


@pytest.mark.slow
@pytest.mark.parametrize("name", NULL_WORLDS)
@pytest.mark.parametrize(("rows", "sets"), [(1000, 80), (10_000, 10)])
def test_false_alarms_in_each_world(name, rows, sets):
    interact, on_this_scale = [], []
    for rng in seeded(name, sets):
        survey = NULL_WORLDS[name](rng, rows)
        verdicts = set(cl.find_interactions(survey.ratings)["verdict"])
        interact.append("interact" in verdicts)
        on_this_scale.append("on this scale" in verdicts and survey.true_effects().max() < 0.04)
    assert not too_many(interact) and not too_many(on_this_scale)


@pytest.mark.slow
@pytest.mark.parametrize("name", PLANTED | STRONG)
def test_power_effect_and_coverage(name):
    rows, sets = (2000, 100) if name in PLANTED else (1000, 40)
    results = pd.DataFrame([outcome((PLANTED | STRONG)[name], rows, rng) for rng in seeded(name, sets)], dtype=float)
    assert results["some pair found"].mean() >= 0.9 and results["effect over truth"].mean() == pytest.approx(
        1, abs=0.15
    )
    assert not too_many(results["covered"] == 0)
    if name in PLANTED:
        assert results["as interact"].mean() >= 0.9 and not too_many(results["another interacts"] == 1)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("veto", "one vetoes the other"),
        ("veto, capped at 2", "one vetoes the other"),
        ("strong product", "both are needed"),
        ("least of three", "both are needed"),
        ("product under a ceiling", "either suffices"),
        ("checkerboard", "another pattern"),
    ],
)
def test_the_kind_holds_in_either_order_and_on_a_reversed_criterion(name, kind):
    ratings = (PLANTED | STRONG)[name](np.random.default_rng(0), 4000).ratings
    swapped = ratings.frame.rename(columns={"a": "b", "b": "a"})
    for frame in ratings.frame, swapped, ratings.frame.assign(a=6 - ratings.frame["a"]):
        assert cl.find_interactions(replace(ratings, frame=frame))["kind"][0] == kind


def test_the_example_gives_true_worths_in_the_raters_words():
    rng = np.random.default_rng(0)
    food, service = rng.integers(3, size=(2, 5000))
    words = np.array(["poor", "fair", "good"])
    overall = np.round(3 + food + service * (0.2 + 0.6 * food) + rng.normal(size=5000)).clip(0, 10)
    frame = pd.DataFrame({"food": words[food], "service": words[service], "overall": overall})
    scales = {"food": list(words), "service": list(words), "overall": (0, 10)}
    table = cl.find_interactions(cl.read_ratings(frame, overall="overall", criteria=["food", "service"], scale=scales))
    said = r"a step up in service is worth (\S+) points when food is good, and (\S+) when food is poor"
    assert [*map(float, re.fullmatch(said, table["example"][0]).groups())] == pytest.approx([1.4, 0.2], abs=0.08)


@pytest.mark.parametrize(
    "rule",
    [
        lambda a, b, c: 0.1 + 0.8 * np.minimum(a, b),
        lambda a, b, c: np.where(a == 0, 0.1, 0.2 + 0.3 * a + 0.3 * b) + 0.1 * c,
        lambda a, b, c: 0.3 + 0.4 * ((a > 0.5) ^ (b > 0.5)),
        lambda a, b, c: 0.2 + 0.6 * a * b + 0.1 * c,
    ],
    ids=["weakest link", "veto", "either but not both", "product"],
)
def test_strong_interactions_are_found_when_little_else_matters(rule):
    rng = np.random.default_rng(0)
    x = rng.integers(5, size=(2000, 4)) / 4
    table = cl.find_interactions(rated(rng, x, rule(*x.T[:3]), 0.15).ratings)
    assert table["verdict"][0] in verdict.FOUND and not (table["verdict"][1:] == "interact").any()


def test_a_reversal_of_two_criteria_is_no_bent_scale():
    rng = np.random.default_rng(0)
    x = rng.integers(5, size=(2000, 2)) / 4
    assert found(rated(rng, x, 0.4 + 0.1 * x.sum(axis=1) + np.prod(x - 0.5, axis=1)).ratings)[0]


@pytest.mark.parametrize(
    ("world", "cause"), [("lazy", "one answer"), ("item_differences", "items"), ("rater_differences", "users")]
)
def test_it_says_what_passes_for_an_interaction(world, cause):
    surveys = (cl.simulate_ratings(4000, seed=seed, **{world: 0.2 if world == "lazy" else 1}) for seed in range(5))
    notes = [note for survey in surveys for note in cl.find_interactions(survey)["note"] if note]
    assert np.mean([cause in note for note in notes]) > 0.5 and not any("paper" in note for note in notes)


def test_repeats_are_counted_and_change_nothing():
    ratings = cl.simulate_ratings(800, raters=800, item_differences=0.5, interaction=0.4)
    once = replace(ratings, frame=ratings.frame.drop_duplicates())
    twice = replace(ratings, frame=pd.concat([once.frame, once.frame[:200]]))
    pd.testing.assert_frame_equal(cl.find_interactions(twice), cl.find_interactions(once))
    assert "every rating: 200" in repr(twice)
    assert f"every criterion: {(twice.frame[twice.criteria].nunique(axis=1) == 1).sum()}." in repr(twice)


def lazy_but_for_one_question(frame, rng):
    frame["value"] = np.where(frame["value"] > 3, 2, 1)
    frame.loc[:239, "value"] = rng.integers(1, 3, 240)
    frame.loc[:239, ["food", "service", "ambience", "overall"]] = np.tile(rng.integers(1, 6, (240, 1)), 4)
    return frame


def lazy_and_recoded(frame, rng):
    answer = rng.integers(1, 6, 240)
    frame.loc[:239, "food":"overall"] = np.column_stack([answer, 6 - answer, answer, answer, answer])
    return frame


def one_row_sent_forty_times(frame, rng):
    frame.loc[:39] = [0, 5, 1, 4, 3, 5]
    return frame


@pytest.mark.slow
@pytest.mark.parametrize("spoil", [lazy_but_for_one_question, lazy_and_recoded, one_row_sent_forty_times])
def test_other_careless_rows_are_no_interaction(spoil):
    alarms = []
    for seed in range(20):
        frame = spoil(cl.simulate_ratings(raters=2000, seed=seed).frame, np.random.default_rng(seed))
        scales = {name: (1, frame[name].max()) for name in frame.columns[1:]}
        criteria = list(scales)[:-1]
        alarms.append(
            found(cl.read_ratings(frame, overall="overall", criteria=criteria, user="user", scale=scales)).any()
        )
    assert not too_many(alarms)


@pytest.mark.parametrize("cut", [3, 4, 5])
def test_a_veto_is_one_wherever_it_falls_in_a_band(cut):
    rng = np.random.default_rng(cut)
    a, b = rng.integers(11, size=(2, 2000))
    frame = pd.DataFrame({"a": a, "b": b, "overall": (a >= cut) * np.round(b + rng.normal(size=2000)).clip(0, 10)})
    table = cl.find_interactions(cl.read_ratings(frame, overall="overall", criteria=["a", "b"], scale=(0, 10)))
    assert table["kind"][0] == "one vetoes the other"


def test_a_huge_table_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(verdict, "MOST_RATINGS", 4000)
    assert cl.find_interactions(cl.simulate_ratings(raters=200))["note"].str.contains("sample of 1,000 rows").all()


def test_with_very_many_rows_a_tiny_effect_does_not_count():
    ratings = cl.simulate_ratings(200_000, raters=1, interaction=0.04)
    first = cl.find_interactions(ratings).iloc[0]
    assert first["p_value"] < 0.001 and first["verdict"] == "no evidence" and "real but small" in first["note"]
    assert found(ratings, min_effect=0)[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("raters", "levels", "criteria"),
    [(1, 5, "abcd"), (5000, 5, "abcd"), (20, 101, "abc"), (20, 2, "abc"), (20, 5, "ab")],
)
def test_other_shapes(raters, levels, criteria):
    shape = {"raters": raters, "levels": levels, "criteria": criteria}
    surveys = (cl.simulate_ratings(2000, **shape, interaction=0.5, seed=seed) for seed in range(20))
    verdicts = np.array([cl.find_interactions(survey)["verdict"] for survey in surveys])
    # At the 5% level, more than 3 false alarms in 20 has a chance of 1.6%.
    # With two criteria, a bent scale can explain this product.
    assert np.isin(verdicts[:, 0], verdict.FOUND if len(criteria) == 2 else ["interact"]).all()
    assert (verdicts[:, 1:] == "interact").any(axis=1).sum() <= 3


def test_one_user():
    twisted, plain = (cl.simulate_ratings(800, raters=1, interaction=size) for size in (0.8, 0))
    both = replace(plain, frame=pd.concat([twisted.frame, plain.frame.assign(user=2)]))
    assert found(both, user=1)[0] and not found(both, user=2)[0]
    tables = cl.find_interactions(both, user=2), cl.find_interactions(plain)
    pd.testing.assert_frame_equal(*(table.drop(columns="source") for table in tables))


def test_too_little_data():
    ratings = cl.simulate_ratings(300)
    for frame, thin in (
        (ratings.frame[:20], 6),
        (ratings.frame.assign(overall=3), 6),
        (ratings.frame.assign(value=5), 3),
    ):
        table = cl.find_interactions(replace(ratings, frame=frame))
        assert (table["verdict"] == "too little data").sum() == table["p_value"].isna().sum() == thin


def test_what_survives_on_real_data(real):
    table = cl.find_interactions(real("yow")).query("verdict == 'interact'")
    assert table[["first", "second"]].to_numpy().tolist() == [["novelty", "relevance"], ["readability", "relevance"]]
    assert not found(real("opentable")).any()
