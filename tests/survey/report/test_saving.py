"""A report on disk loses nothing, and its figures keep long names apart."""

from pathlib import Path

import pytest

import criteria_lib as cl
from criteria_lib.cli import main
from criteria_lib.survey.report.page import _charts

OPTIONS = ["report", "survey.csv", "--overall", "overall", "--criteria", "food", "value", "--scale", "1", "5"]


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def reports():
    return [cl.make_report(cl.simulate_ratings(60, criteria=["food"], seed=seed)) for seed in range(2)]


@pytest.mark.parametrize(("step", "failing"), [("write_bytes", 0), ("write_bytes", 5), ("replace", 3), ("replace", 15)])
def test_a_failed_write_leaves_the_earlier_report_and_can_be_tried_again(tmp_path, monkeypatch, reports, step, failing):
    path = reports[0].save(tmp_path / "r.html")
    before, calls, works = files(tmp_path), iter(range(100)), getattr(Path, step)

    def fail(*arguments):
        if next(calls) == failing:
            raise OSError("No space left on device")
        return works(*arguments)

    monkeypatch.setattr(Path, step, fail)
    with pytest.raises(OSError, match="No space"):
        reports[1].save(path)
    assert files(tmp_path) == before
    reports[1].save(path)
    assert files(tmp_path).keys() == before.keys() and files(tmp_path) != before


def test_an_edited_table_and_a_name_that_is_no_page_are_refused(tmp_path, reports):
    path = reports[0].save(tmp_path / "r.html")
    with (tmp_path / "r_tables" / "priorities.csv").open("a") as table:
        table.write("my note\n")
    before = files(tmp_path)
    for name, cause in (path, "priorities.csv .* edited"), (tmp_path / "x.xlsx", "web page"):
        with pytest.raises(ValueError, match=cause):
            reports[1].save(name)
    assert files(tmp_path) == before


def test_the_command_steps_around_an_edited_table_and_takes_a_role_once(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    cl.simulate_ratings(100).frame.to_csv("survey.csv")
    assert main([*OPTIONS, "--user", "user", "--within"]) == 0 and "No grouping" in capsys.readouterr().out
    Path("survey_report_tables/rows.csv").write_text("mine")
    assert main(OPTIONS) == 0 and "survey_report_2.html" in capsys.readouterr().out
    assert Path("survey_report_tables/rows.csv").read_text() == "mine"
    with pytest.raises(SystemExit):
        main([*OPTIONS, "--segment", "user", "--segment", "service"])
    assert "--segment can be given only once" in capsys.readouterr().err


def test_long_names_are_shown_whole_and_do_not_touch():
    names = [
        f"How satisfied were you with the {what} on your last visit?" for what in ("food", "staff", "$5 or $6 deal")
    ]
    charts = _charts(cl.make_report(cl.simulate_ratings(1500, criteria=names, interaction=1)))
    shown = [
        charts["priorities"][0].texts,
        charts["shares"][0].get_yticklabels(),
        [ax.xaxis.label for ax in charts["curves"]],
        [charts["maps"][0].xaxis.label, charts["maps"][0].yaxis.label],
    ]
    for texts in shown:
        assert {" ".join(text.get_text().split()).replace("\\", "") for text in texts} <= set(names)
    for kind, texts in zip(["priorities", "shares"], shown, strict=False):
        charts[kind][0].figure.draw_without_rendering()
        boxes = [type(shown[1][0]).get_window_extent(text) for text in texts]
        assert all(box.count_overlaps(boxes) == 1 for box in boxes)
