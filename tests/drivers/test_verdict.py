"""A quick seeded part of the study in `benchmarks/false_alarms.py`, and the edges."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import criteria_lib as cl
from benchmarks.worlds import NULL_WORLDS, PLANTED, as_ratings, null_world, planted_world


def found(ratings, **settings):
    return (cl.find_interactions(ratings, **settings)["verdict"] == "interact").to_numpy()


@pytest.mark.parametrize("kind", NULL_WORLDS)
@pytest.mark.parametrize(("rows", "sets"), [(300, 150), (2000, 150), (20_000, 13)])
def test_false_alarms_in_each_world(kind, rows, sets):
    worlds = (null_world(kind, rows, np.random.default_rng([NULL_WORLDS.index(kind), seed])) for seed in range(sets))
    assert np.mean([found(world).any() for world in worlds]) <= 0.08


@pytest.mark.parametrize("shape", PLANTED)
def test_power_blame_and_coverage(shape):
    outcomes = []
    for seed in range(300):
        ratings, truth = planted_world(shape, 2000, np.random.default_rng(seed))
        table = cl.find_interactions(ratings)
        hit = table["verdict"] == "interact"
        outcomes.append([hit[0], hit[1:].any(), table["low"][0] <= truth <= table["high"][0]])
    power, blame, coverage = np.mean(outcomes, axis=0)
    assert power >= 0.9 and blame <= 0.08 and coverage >= 0.88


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
    ratings = as_ratings(x, rule(*x.T[:3]) + 0.15 * rng.normal(size=2000), None)
    assert found(ratings).tolist() == [True] + [False] * 5


@pytest.mark.parametrize(
    ("world", "cause"), [("curvature", "curved"), ("ceiling", "ceiling"), ("rater_differences", "raters")]
)
def test_it_says_what_fooled_the_papers_rule(world, cause):
    notes = [
        note
        for seed in range(5)
        for note in cl.find_interactions(cl.simulate_ratings(4000, seed=seed, **{world: 1}))["note"]
        if note
    ]
    assert np.mean([cause in note for note in notes]) > 0.5


def test_with_very_many_rows_a_tiny_effect_does_not_count():
    ratings = cl.simulate_ratings(200_000, raters=1, interaction=0.04)
    first = cl.find_interactions(ratings).iloc[0]
    assert first["p_value"] < 0.001 and first["verdict"] == "no evidence" and "too small" in first["note"]
    assert found(ratings, min_effect=0)[0]


@pytest.mark.parametrize(
    ("raters", "levels", "criteria"),
    [(1, 5, "abcd"), (5000, 5, "abcd"), (20, 101, "abc"), (20, 2, "abc"), (20, 5, "ab")],
)
def test_other_shapes(raters, levels, criteria):
    shape = {"raters": raters, "levels": levels, "criteria": criteria}
    hits = np.array([found(cl.simulate_ratings(2000, **shape, interaction=0.5, seed=seed)) for seed in range(20)])
    # At the 5% level, more than 3 false alarms in 20 has a chance of 1.6%.
    assert hits[:, 0].all() and hits[:, 1:].any(axis=1).sum() <= 3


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
