import re
from dataclasses import replace
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import criteria_lib as cl
from criteria_lib import plots
from criteria_lib.cli import main
from criteria_lib.plots.export import render
from criteria_lib.survey.report.held_out import possible_repeats, split_groups
from criteria_lib.survey.sample import sample_raters

INPUTS = Path(__file__).parents[1] / "reading" / "inputs"
OPTIONS = ["--overall", "overall", "--criteria", "food", "service", "value", "--user", "guest", "--scale", "1", "5"]
NAMES = ["<b>x</b>", "$a_b$", "=1+1"]


def test_the_answer_names_what_was_planted():
    ratings = cl.simulate_ratings(3000, interaction=0.5, rater_differences=0.7)
    said = str(cl.make_report(replace(ratings, frame=ratings.frame.assign(segment=np.arange(3000) % 3))))
    assert "food and service interact" in said and "each person predicts better" in said
    assert "None clearly cares about other things" in said and "(simulated)" in said
    said = str(cl.make_report(cl.simulate_ratings(3000)))
    assert "No pair of criteria shows" in said and "each person does not predict" in said


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [1, 2, 13, 29])
def test_thin_data_is_called_thin(rows):
    assert "too thin to tell whether criteria interact" in cl.make_report(cl.simulate_ratings(rows)).html()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "change",
    [
        {"overall": 3},
        {"overall": lambda f: f["food"]},
        {"service": lambda f: f["food"]},
        {"user": 1},
        {"user": range(200)},
    ],
    ids=["constant", "no noise", "twins", "one rater", "one row each"],
)
def test_degenerate_tables_give_a_report_with_no_interaction(change):
    ratings = cl.simulate_ratings(200)
    report = cl.make_report(replace(ratings, frame=ratings.frame.assign(**change)))
    assert (
        "interact" not in set(report.verdicts["verdict"])
        and "nan" not in str(report).split()
        and "associations" in report.html()
    )


@pytest.mark.slow
def test_twenty_criteria_on_sliders():
    report = cl.make_report(cl.simulate_ratings(1200, criteria=[f"q{k}" for k in range(20)], levels=101, interaction=1))
    assert report.verdicts.query("verdict == 'interact'")[["first", "second"]].to_numpy().tolist() == [["q0", "q1"]]
    assert "q0 is grouped as 1–15" in report.html()


def test_names_stay_text(tmp_path):
    report = cl.make_report(replace(cl.simulate_ratings(800, criteria=NAMES, interaction=1), name="<i>file</i>"))
    page = report.save(tmp_path / "r.html").read_text()
    assert "<b>x" not in page and "<i>" not in page and all(name in unescape(page) for name in NAMES)
    assert not re.search(r'(src|href)="(?!data:)', page)
    for ax in (
        plots.importance_shares(report.importance),
        plots.effects(report.verdicts),
        plots.surfaces(report.surfaces),
    ):
        assert "$a_b$" in render(ax.figure, "svg").decode()
    assert pd.read_csv(tmp_path / "r_tables" / "importance.csv")["criterion"].tolist() == [*NAMES[:2], "'=1+1"]
    for file in (tmp_path / "r_tables").iterdir():
        assert not re.search(r'(^|,)"?=', file.read_text(encoding="utf-8-sig"), re.MULTILINE)


def test_the_command(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(2):  # an earlier report is replaced
        assert main(["report", str(INPUTS / "constant.csv"), *OPTIONS]) == 0
    assert "value never varies" in capsys.readouterr().out
    verdicts = pd.read_csv("constant_report_tables/verdicts.csv")["verdict"]
    assert verdicts.tolist() == ["no evidence", "too little data", "too little data"]
    labels = ["--scale-of", "service", "Very poor", "Poor", "Fair", "Good", "Excellent"]
    assert main(["report", str(INPUTS / "labels.csv"), *OPTIONS, *labels]) == 0
    assert main(["report", str(INPUTS / "missing_codes.csv"), *OPTIONS, "--missing-of", "service", "0", "6"]) == 0
    assert main(["report", str(INPUTS / "title_rows.csv")]) == 1 and "  Food" in capsys.readouterr().err


def test_no_other_file_is_replaced(tmp_path, capsys):
    mine = tmp_path / "mine.csv"
    mine.write_bytes(content := (INPUTS / "clean.csv").read_bytes())
    assert main(["report", str(mine), *OPTIONS, "--output", str(mine)]) == 1
    assert mine.read_bytes() == content and "Choose another name" in capsys.readouterr().err


def test_a_sample_keeps_raters_whole_or_all_of_a_few():
    many = cl.simulate_ratings(20_000, raters=4000)
    sizes = sample_raters(many, 5000, 0).frame["user"].value_counts()
    assert sizes.sum() == 5000 and (sizes != many.frame["user"].value_counts()[sizes.index]).sum() <= 1
    assert len(sample_raters(cl.simulate_ratings(20_000, raters=5), 5000, 0).users) == 5


def test_a_veto_is_named_and_has_one_effect_in_the_sentence_the_table_and_the_map():
    ratings = cl.simulate_ratings(2000, criteria=["food", "service", "value"], raters=1)
    frame = ratings.frame.assign(overall=ratings.frame["overall"].where(ratings.frame["food"] > 2, 1))
    report = cl.make_report(replace(ratings, frame=frame))
    assert "food and service interact on this scale, and one vetoes the other" in str(report)
    assert "paper" not in report.html() and len(report.surfaces) == 2
    for surface in report.surfaces:
        pair = report.verdicts.set_index(["first", "second"]).loc[
            surface.values.index.name, surface.values.columns.name
        ]
        assert surface.size == pytest.approx(pair["effect"]) and f"by {pair['effect']:.2f} points" in str(report)
        assert f"moves a typical rating by {pair['effect']:.2f} points" in report.html()


@pytest.mark.parametrize("ids", [["user"], ["user", "item"]])
def test_a_repeat_never_stands_on_both_sides_of_a_split(ids):
    ratings = cl.simulate_ratings(1500, item_differences=0.01)
    once = ratings.frame[[*ids, *ratings.scales]].assign(user=range(1500))
    repeated = replace(ratings, frame=pd.concat([once, once[:300]], ignore_index=True))
    train, test = split_groups(possible_repeats(repeated), np.random.default_rng(0))
    assert sorted([*train, *test]) == list(range(1800)) and 400 < len(test) < 500
    assert set(repeated.frame["user"][train]).isdisjoint(repeated.frame["user"][test])
    said = str(cl.make_report(repeated))
    assert "each person predicts better" not in said and ": 300." in said
