import re
import shlex
from html import unescape
from pathlib import Path

import pandas as pd
import pytest

from criteria_lib import explorers as ex
from criteria_lib.cli import main
from criteria_lib.survey.explorers.form_scales import FIRST, LAST
from tests.survey.exports import EXPORTS, MEANS, READABLE, REFUSED, answer, filled_in

INPUTS = Path(__file__).parent / "reading" / "inputs"


def repeats_itself(form):
    exec(form.code.rpartition("\n")[0], names := {})
    return names["ratings"].frame.equals(form.ratings.frame)


@pytest.mark.parametrize("name", READABLE)
def test_each_export_gives_the_survey(name):
    form = filled_in(EXPORTS / name, **READABLE[name])
    assert form.ratings.frame.mean().round(4).tolist() == MEANS and repeats_itself(form)
    assert name in form.opened.value and "160 rows" in form.opened.value


@pytest.mark.parametrize("name", ["stray_quotes.tsv", "short_header.csv"])
def test_a_faulty_file_gives_its_cause_and_no_report(name):
    form = filled_in(EXPORTS / name, scale=(1, 5))
    assert re.search(REFUSED[name], unescape(form.message.value)) and not form.result.value


def test_slips_are_listed_with_their_lines():
    form = filled_in(EXPORTS / "three_slips.csv", scale=(1, 5))
    assert re.search(REFUSED["three_slips.csv"], unescape(form.message.value)) and not form.result.value


def test_bare_numbers_are_asked_about_and_a_code_is_never_taken_for_a_rating():
    form = filled_in(EXPORTS / "code_six.csv")
    assert "enter the worst number and the best" in form.message.value and form.ratings is None
    assert "above 5" in answer(form, (1, 5)).message.value and form.ratings is None
    assert len(answer(form, (1, 5), missing=[6]).ratings.frame) == 148 and repeats_itself(form)
    seven = filled_in(EXPORTS / "seven_point_overall.csv", scale={"food": (1, 5), "overall": (1, 7)}).ratings
    assert len(seven.frame) == 160 and seven.scales["overall"].high == 7


def test_a_scale_far_wider_than_the_answers_is_asked_about():
    form = filled_in(EXPORTS / "plain.csv", scale=(0, 10))
    assert "nobody used the upper part" in form.message.value and form.ratings is None
    form.editors[0].wide.value = True
    form.button.click()
    assert "no answer is above 5" in form.message.value and form.ratings.scales["food"].high == 10


def test_a_scale_that_changes_partway_is_named():
    assert "not mend a changed scale" in filled_in(INPUTS / "mixed_scales.csv", scale=(1, 5)).message.value


def test_words_are_put_in_order_and_the_choices_outlive_a_new_file_and_a_new_form(tmp_path, capsys):
    words = ["Schlecht", "Mittel", "Gut", "Weiß nicht"]
    frame = pd.read_csv(EXPORTS / "plain.csv").fillna(6)
    frame[["food", "service"]] = frame[["food", "service"]].map(lambda k: words[[0, 0, 1, 2, 2, 3][int(k) - 1]])
    frame.to_csv(tmp_path / "de.csv", index=False)
    form = filled_in(tmp_path / "de.csv", criteria=["food", "service"], scale={"overall": (1, 5)})
    assert "in order" in form.message.value and form.ratings is None
    editor = form.editors[0]
    by_text = {one.text: one for one in editor.order}
    for word in words[:3]:
        editor.move(by_text[word], -9)
    editor.absent[by_text[words[3]]].value = True
    editor.best_end.value = FIRST

    def reads_well(form):
        form.button.click()
        return form.ratings.scales["food"].labels == tuple(words[:3]) and len(form.ratings.frame) == 148

    form.criteria.set(["value"])
    assert reads_well(form)
    assert main([*shlex.split(form.command)[1:], "--output", str(tmp_path / "r.html")]) == 0
    assert repr(form.ratings) in capsys.readouterr().out
    content = frame[::-1].to_csv(index=False).encode()
    for start in 0, 1000:
        form.upload._receive(None, {"start": start}, [memoryview(content[start : 1000 if start == 0 else None])])
    form.upload._receive(None, {"name": "mended.csv", "size": len(content)}, [])
    assert reads_well(form) and form.ratings.name == "mended.csv"

    ex.SurveyForm()
    again = ex.SurveyForm()
    again.bring_back.click()
    assert reads_well(again) and again.code == form.code
    again.editors[0].best_end.value = LAST
    assert not again.result.value
    again.button.click()
    assert again.ratings.scales["food"].labels[0] == "Gut" and "against the data" in again.message.value


def test_an_upload_past_the_limit_names_it():
    form = ex.SurveyForm()
    form.upload._receive(None, {"name": "huge.csv", "size": 10**9}, [])
    assert "200 MB" in form.opened.value


def test_a_file_that_fails_to_open_closes_the_last_and_keeps_the_choices():
    form = filled_in(EXPORTS / "plain.csv", scale=(1, 5))
    form.path.value = str(EXPORTS / "stray_quotes.tsv")
    form.button.click()
    assert form.ratings is None and not form.result.value and "is not open" in form.opened.value
    form.path.value = str(EXPORTS / "worded_ends.csv")
    form.button.click()
    assert form.ratings.name == "worded_ends.csv"


def test_sheets_and_encodings_are_offered():
    form = filled_in(EXPORTS / "three_sheets.xlsx", scale=(1, 5))
    assert form.sheet.options == ("Codebook", "Data") and "sheet='Data'" in form.code
    form.sheet.value = "Codebook"
    assert "Variable" in form.opened.value and not form.result.value
    form.path.value = str(EXPORTS / "cyrillic.csv")
    assert "not Unicode" in form.opened.value and form.encoding.layout.display is None
    form.encoding.label = "Cyrillic"
    form.roles["overall"].value = "итог"
    form.criteria.set(["еда", "сервис", "цена"])
    answer(form, (1, 5))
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
