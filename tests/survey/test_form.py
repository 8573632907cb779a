import re
from html import unescape
from pathlib import Path

import pandas as pd
import pytest

from criteria_lib import explorers as ex
from tests.survey.exports import EXPORTS, MEANS, READABLE, REFUSED, filled_in

INPUTS = Path(__file__).parent / "reading" / "inputs"


def repeats_itself(form):
    exec(form.code.rpartition("\n")[0], names := {})
    return names["ratings"].frame.equals(form.ratings.frame)


@pytest.mark.parametrize("name", READABLE)
def test_the_proposals_unedited_give_the_survey(name):
    form = filled_in(EXPORTS / name, **READABLE[name])
    assert form.ratings.frame.mean().round(4).tolist() == MEANS and repeats_itself(form)
    assert name in form.opened.value and "160 rows" in form.opened.value


@pytest.mark.parametrize("name", REFUSED)
def test_a_faulty_file_gives_its_cause_and_no_report(name):
    form = filled_in(EXPORTS / name)
    assert re.search(REFUSED[name], unescape(form.message.value)) and not form.result.value


def test_six_is_asked_about_and_seven_is_not():
    form = filled_in(EXPORTS / "code_six.csv")
    for choice, rows in ("no answer", 148), ("a rating", 160):
        form.editors[0].odd["6"].value = choice
        assert form.ratings is None and not form.result.value
        form.button.click()
        assert len(form.ratings.frame) == rows and form.ratings.scales["food"].high == 5 and repeats_itself(form)
    seven = filled_in(EXPORTS / "seven_point_overall.csv").ratings
    assert len(seven.frame) == 160 and seven.scales["overall"].high == 7


def test_a_scale_that_changes_partway_is_not_proposed_as_a_long_one():
    assert "not mend a changed scale" in filled_in(INPUTS / "mixed_scales.csv").message.value


def test_levels_are_confirmed_moved_and_marked(tmp_path):
    words = ["Schlecht", "Mittel", "Gut", "Weiß nicht"]
    frame = pd.read_csv(EXPORTS / "plain.csv").fillna(6)
    frame[["food", "service"]] = frame[["food", "service"]].map(lambda k: words[[0, 0, 1, 2, 2, 3][int(k) - 1]])
    frame.to_csv(tmp_path / "de.csv", index=False)
    form = filled_in(tmp_path / "de.csv", criteria=["food", "service"])
    assert "in order" in form.message.value and form.ratings is None
    editor = form.editors[0]
    assert [level for level in editor.levels if level != words[3]] == words[:3]
    editor.absent[words[3]].value = editor.confirmed.value = True
    form.criteria.set(["value"])  # the edits stay
    form.button.click()
    assert form.ratings.scales["food"].labels == tuple(words[:3]) and len(form.ratings.frame) == 148
    for _ in range(3):
        form.editors[0].move("Gut", -1)
    assert not form.result.value
    form.button.click()
    assert form.ratings.scales["food"].labels[0] == "Gut" and "against the data" in form.message.value


def test_a_file_that_fails_to_open_closes_the_last_and_keeps_the_choices():
    form = filled_in(EXPORTS / "plain.csv")
    form.path.value = str(EXPORTS / "stray_quotes.tsv")
    form.button.click()
    assert form.ratings is None and not form.result.value and "is not open" in form.opened.value
    form.path.value = str(EXPORTS / "worded_ends.csv")
    form.button.click()
    assert form.ratings.name == "worded_ends.csv"


def test_sheets_and_encodings_are_offered():
    form = filled_in(EXPORTS / "three_sheets.xlsx")
    assert form.sheet.options == ("Codebook", "Data") and "sheet='Data'" in form.code
    form.sheet.value = "Codebook"
    assert "Variable" in form.opened.value and not form.result.value
    form.path.value = str(EXPORTS / "cyrillic.csv")
    assert "not Unicode" in form.opened.value and form.encoding.layout.display is None
    form.encoding.label = "Cyrillic"
    form.roles["overall"].value = "итог"
    form.criteria.set(["еда", "сервис", "цена"])
    form.button.click()
    assert form.ratings.frame.mean().round(4).tolist() == MEANS and repeats_itself(form)


def test_every_example_gives_a_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    form = ex.SurveyForm()
    form.button.click()
    assert "Choose a table" in form.message.value
    for example in form.example.options[1:]:
        form.example.value = example
        form.button.click()
        assert "Download the report" in form.result.value, form.message.value
        exec(form.code, {})
        assert ("(simulated)" in (tmp_path / "report.html").read_text()) == ("simulated" in example)
