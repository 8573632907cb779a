"""nbval runs only a widget's defaults, so these walk every option."""

from dataclasses import replace
from pathlib import Path

import ipywidgets as widgets
import pandas as pd
import pytest

import criteria_lib as cl
from criteria_lib import explorers as ex
from criteria_lib.data.stand_ins import stand_in

INPUTS = Path(__file__).parent / "reading" / "inputs"
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")


def own_table():
    """Awkward on purpose: text ids, names like markup, half stars, a constant criterion and a user with one row."""
    frame = pd.read_csv(INPUTS / "constant.csv", dtype=str, keep_default_na=False).rename(
        columns={"food": "$a_b$", "service": "<b>x</b>"}
    )
    frame.loc[0, "guest"] = "$one^^row$"
    frame["venue"] += (frame.index % 7).astype(str)
    return cl.read_ratings(
        frame, overall="overall", criteria=list(frame)[2:5], user="guest", item="venue", scale=(1, 5)
    )


def films():
    whole = stand_in("ml-100k")
    return replace(whole, frame=whole.frame.query("user <= 200 and item <= 40"))


def steps():
    frame = pd.DataFrame([("a", "x", 1), ("b", "x", 3), ("a", "y", 2)], columns=["user", "item", "overall"])
    return ex.explore_steps(cl.JRank("identity", "identity", levels=[1, 2, 3]), frame)


def gains(ratings):
    return ex.explore_gains(cl.compare_models(ratings, per_user=True, trials=3))


def walk(explorer):
    """Every option of every control, one control at a time."""
    outputs = []
    for control in explorer.controls.values():
        start = control.value
        texts = ["film 1", "no such (title", ""] if isinstance(control, widgets.Text) else [False]
        for option in getattr(control, "options", texts):
            control.value = option[1] if isinstance(option, tuple) else option
            outputs.append(explorer.output["data"])
        control.value = start
    return outputs


def check(outputs, reasons=()):
    for output in outputs:
        html = output.get("text/html", "")
        assert "image/png" in output or "<table" in html or any(reason in html for reason in reasons), html
    assert len({str(output) for output in outputs}) >= min(2, len(outputs)) > 0


@pytest.mark.parametrize("explore", [ex.explore_rescaling, ex.explore_penalty, ex.explore_surfaces, gains])
@pytest.mark.parametrize("table", [lambda: cl.load_dataset("yow", or_simulated=True), own_table], ids=["news", "own"])
def test_part_one(explore, table):
    ratings = table()
    outputs = walk(explore(ratings))
    check(outputs, ["need at least 10", "need 14", "cannot interact"])
    assert all(
        ratings.name in output["text/plain"] and ("(simulated)" in output["text/plain"]) == ratings.simulated
        for output in outputs
        if "image/png" in output
    )


def test_every_view_of_a_pooled_surface():
    check(walk(ex.explore_surfaces(own_table(), "7", "007", pooled=True)), ["cannot interact", "need 14"])


def test_every_user_and_pair_of_the_news_has_a_surface_or_a_reason():
    ratings = cl.load_dataset("yow", or_simulated=True)
    rows = ratings.frame["user"].value_counts()
    for user in ratings.users:
        for pair in ratings.pairs:
            try:
                assert cl.interaction_surface(ratings, pair, user, trials=1).counts.sum(axis=None) == rows[user]
            except ValueError as reason:
                assert f"User {user} has" in str(reason)


@pytest.mark.parametrize("explore", [ex.explore_kernels, ex.explore_rankers, ex.explore_recommendations])
@pytest.mark.parametrize("table", [films, own_table])
def test_part_two(explore, table):
    check(walk(explore(table())))


@pytest.mark.parametrize("explore", [ex.explore_worlds, steps])
def test_made_up_worlds(explore):
    check(walk(explore()))


def test_an_explorer_shows_its_errors():
    explorer = ex.explore_rankers(films())
    for name in "identity", "attribute", "correlation", "quadratic":
        explorer.controls[f"item_{name}"].value = False
    assert "Choose at least one kernel" in explorer.output["data"]["text/html"]


def test_rating_a_film_changes_the_recommendations():
    explorer = ex.explore_recommendations(films())
    explorer.controls["search"].value = "film 12"
    before = explorer.output["data"]["text/html"]
    explorer.controls["your_rating"].value = 1
    after = explorer.output["data"]["text/html"]
    assert "film 12: 1" in after and before.split("<table")[1] != after.split("<table")[1]


def test_the_form_keeps_choices_through_an_error_and_prints_code_that_repeats_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    form = ex.SurveyForm()
    form.button.click()
    assert "Choose a table" in form.message.value
    form.path.value = str(INPUTS / "typo.csv")
    form.roles["overall"].value, form.roles["user"].value, form.criteria.value = "overall", "guest", ("food", "service")
    form.scales["food"][0].value = "0 to 5"
    form.button.click()
    assert "line 13" in form.message.value and not form.result.value
    form.path.value = str(INPUTS / "missing_codes.csv")
    form.button.click()
    assert "kept 60" in form.message.value and form.ratings.scales["food"].low == 0
    exec(form.code, names := {})
    pd.testing.assert_frame_equal(names["ratings"].frame, form.ratings.frame)
    assert (tmp_path / "report.html").exists()


def test_every_example_of_the_form_gives_a_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    form = ex.SurveyForm()
    for example in form.example.options[1:]:
        form.example.value = example
        form.button.click()
        assert "Download the report" in form.result.value, form.message.value
        exec(form.code, {})
        assert ("(simulated)" in (tmp_path / "report.html").read_text(encoding="utf-8")) == ("simulated" in example)
