import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import criteria_lib as cl
from criteria_lib.survey.reading import body, table
from criteria_lib.survey.reading.files import read_table

INPUTS = Path(__file__).parent / "inputs"
CLEAN = (INPUTS / "clean.csv").read_text()
COLUMNS = {"overall": "overall", "criteria": ["food", "service", "value"], "user": "guest", "item": "venue"}
LABELS = ["Very poor", "Poor", "Fair", "Good", "Excellent"]


def read(source, **settings):
    return cl.read_ratings(
        INPUTS / source if isinstance(source, str) else source, **COLUMNS | {"scale": (1, 5)} | settings
    )


def assert_clean(ratings, dropped=None):
    pd.testing.assert_frame_equal(ratings.frame, read("clean.csv").frame)
    assert ratings.dropped == (dropped or {})


def test_the_clean_file():
    frame = read("clean.csv").frame
    assert list(frame) == ["user", "item", "food", "service", "value", "overall"]
    assert len(frame) == 60 and set(frame["user"]) == {"007", "7", "NA", "g12", "Zoë"}
    assert frame.duplicated(["user", "item"]).sum() == 41
    assert frame.iloc[:, 2:].mean().round(4).tolist() == [3.6667, 3.4167, 3.55, 3.4583]


@pytest.mark.parametrize("name", ["semicolons.csv", "unicode_text.txt", "title_rows.csv", "workbook.xlsx"])
def test_other_forms_give_the_clean_result(name):
    ratings = read(name)
    pd.testing.assert_frame_equal(ratings.frame, read("clean.csv").frame)
    assert set(ratings.dropped) <= {"no rating"}


def test_rows_set_aside_are_counted():
    assert_clean(read("question_row.csv"), {"no rating": 1})
    assert_clean(read("missing_codes.csv", missing=[0, 6]), {"incomplete": 6})
    header, first = CLEAN.splitlines()[:2]
    assert_clean(read(f"{CLEAN}{header}\n,,,,,\n{first[3:]}\n".encode()), {"no rating": 2, "no user": 1})


def test_labels():
    assert_clean(read("labels.csv", scale={"food": (1, 5), "Service": LABELS, "value": (1, 5), "overall": (1, 5)}))


@pytest.mark.parametrize(
    ("source", "settings", "message"),
    [
        ("labels.csv", {}, "'service'.*'Good'.*'Poor'|'service'.*'Poor'.*'Good'"),
        ("missing_codes.csv", {}, r"'service'.*'[06]' \(\d×\), '[06]' \(\d×\)"),
        ("typo.csv", {}, "'food'.*'4r'.*line 13"),
        ("mixed_scales.csv", {}, "'overall' has 13 value.s. above 5.*not mend a changed scale"),
        ("clean.csv", {"overall": "overal"}, "no column 'overal'. Did you mean 'overall'"),
        ("clean.csv", {"missing": [3]}, "missing code 3 is a rating on the scale"),
        ("clean.csv", {"scale": (5, 5)}, "must be .low, high."),
        ("clean.csv", {"scale": {"food": (1, 5)}}, "'service', 'value': the answers are"),
        ("clean.csv", {"criteria": ["food", "food"]}, "named twice"),
        ("clean.csv", {"criteria": list("abcdefghijklmnopqrstu")}, "limit of 20"),
        ("absent.csv", {}, "no file"),
        (b"", {}, "empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), {}, "not a table"),
        (b"Just some words\nand more\n", {}, "not a table"),
        (b"PK\x03\x04broken", {}, "not a workbook"),
        (CLEAN.splitlines()[0].encode(), {}, "no rows"),
        (CLEAN.replace('"Mill, The"', "Mill, The", 1).encode(), {}, "Line 2 has 7 cells"),
        (CLEAN.replace("=Grill", '"Grill', 1).encode(), {}, "Line 4 has a quotation mark"),
        (CLEAN.replace("overall", "food,overall").encode(), {}, "2 columns are called 'food'"),
        ((CLEAN + "mean,all,3.67,3.42,3.55,3.46\n").encode(), {}, "between the steps.*line 62"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_errors_name_the_cause(source, settings, message):
    with pytest.raises(ValueError, match=message):
        read(source, **settings)


def test_parquet_recbole_uploads_and_frames():
    frame = pd.read_csv(INPUTS / "clean.csv", dtype={"guest": str}, keep_default_na=False)
    before = frame.copy()
    recbole = frame.rename(columns=lambda name: f"{name}:{'token' if name in ('guest', 'venue') else 'float'}")
    upload = {"name": "a.csv", "content": memoryview(CLEAN.encode())}
    for source in frame, frame.to_parquet(), recbole.to_csv(sep="\t", index=False).encode(), upload, io.StringIO(CLEAN):
        assert_clean(read(source))
    pd.testing.assert_frame_equal(frame, before)


def test_the_table_may_be_on_a_later_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"about": ["a survey"], "wave": [2]}).to_excel(book, sheet_name="notes")
        pd.DataFrame({"id": [7, 8], "a": [1, 2], "b": [3.5, 4]}).to_excel(
            book, sheet_name="data", startrow=3, startcol=2
        )
    frame = cl.read_ratings(tmp_path / "book.xlsx", overall="b", criteria=["a"], user="id", scale=(1, 5)).frame
    assert frame.to_dict("list") == {"user": ["7", "8"], "a": [1, 2], "overall": [3.5, 4]}


def test_rows_on_a_second_matching_sheet_are_counted(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for wave, rows in ("spring", 2), ("autumn", 3):
            pd.DataFrame({"a": [1] * rows, "b": 2}).to_excel(book, sheet_name=wave)
    ratings = cl.read_ratings(tmp_path / "book.xlsx", overall="b", criteria=["a"], scale=(1, 5))
    assert len(ratings.frame) == 2 and ratings.dropped == {"on the later sheet 'autumn'": 3}


@pytest.mark.parametrize("seed", range(12))
def test_any_delimiter_encoding_and_line_end_reads_back(seed, monkeypatch):
    monkeypatch.setattr(body, "CHUNK_ROWS", 7)
    rng = np.random.default_rng(seed)
    ids = rng.choice(["Zoë", 'a "b"', "c;d", "e,f", "two\nlines", "007", "NA"], 30)
    frame = pd.DataFrame({"user": ids, "a": rng.integers(2, 11, 30) / 2, "overall": rng.integers(1, 6, 30) * 1.0})
    text = frame.to_csv(
        index=False,
        sep=rng.choice(list(",;\t|")),
        decimal=rng.choice(list(".,")),
        lineterminator=rng.choice(["\n", "\r\n"]),
    )
    content = text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    pd.testing.assert_frame_equal(
        cl.read_ratings(content, overall="overall", criteria=["a"], user="user", scale=(1, 5)).frame, frame
    )


def test_past_the_row_limit_is_refused(monkeypatch):
    monkeypatch.setattr(table, "MAX_ROWS", 50)
    for source in (
        (CLEAN * 4).encode(),
        pd.read_csv(INPUTS / "clean.csv"),
        pd.read_csv(INPUTS / "clean.csv").to_parquet(),
    ):
        with pytest.raises(ValueError, match="limit of 50 rows"):
            read(source)


@pytest.mark.parametrize(
    ("ends", "step", "bands"), [((1, 5), 1, 5), ((0.5, 5), 0.5, 5), ((0, 10), 1, 6), ((1, 13), 1, 7), ((0, 100), 1, 7)]
)
def test_the_ends_are_declared_and_many_levels_are_grouped(ends, step, bands):
    values = np.arange(ends[0] + step, ends[1], step)
    ratings = cl.read_ratings(pd.DataFrame({"a": values, "b": values}), overall="b", criteria=["a"], scale=ends)
    scale = ratings.scales["a"]
    assert (scale.low, scale.high) == ends and len(scale.band_names()) == bands
    assert ("grouped" in repr(ratings)) == (ends != (1, 5))


def test_the_criteria_that_cost_most_rows_are_named():
    frame = pd.DataFrame({"a": [1, None, None, 2], "b": [1, 2, None, 2], "c": [1, 2, 3, 4]})
    ratings = cl.read_ratings(frame, overall="c", criteria=["b", "a"], scale=(1, 5))
    assert ratings.gaps.loc["a"].tolist() == [2, 1] and "lacking: a (2), b (1)" in repr(ratings)


def test_with_no_names_given_a_row_of_numbers_is_not_the_header():
    assert list(read_table(b",a,b\n0,1,2\n1,4,5\n", table.Request()).columns) == ["a", "b"]
