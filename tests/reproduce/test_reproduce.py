import shutil
from pathlib import Path

import pytest

from criteria_lib.cli import main
from criteria_lib.data.download import data_folder
from criteria_lib.reproduce.own_files import LIST, replace_own_files


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_only_our_own_unchanged_files_are_replaced(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    replace_own_files(tmp_path, {"a.csv": b"1", "b.csv": b"1", "c.csv": b"1"})
    (tmp_path / "c.csv").write_text("edited")
    before = contents(tmp_path)
    for name in "notes.txt", "c.csv":
        with pytest.raises(ValueError, match=name):
            replace_own_files(tmp_path, {"a.csv": b"2", name: b"2"})
        assert contents(tmp_path) == before
    replace_own_files(tmp_path, {"a.csv": b"2"})
    after = contents(tmp_path)
    del after[LIST]
    assert after == {"a.csv": b"2", "b.csv": b"1", "c.csv": b"edited", "notes.txt": b"mine"}
    replace_own_files(tmp_path, {"b.csv": b"3"})  # it is still ours, though the last run left it out
    assert (tmp_path / "b.csv").read_bytes() == b"3"


@pytest.mark.parametrize("failing", range(5))
@pytest.mark.parametrize("error", [KeyboardInterrupt, PermissionError])
def test_a_failure_at_any_move_leaves_the_earlier_files(tmp_path, monkeypatch, failing, error):
    replace_own_files(tmp_path, {"a.csv": b"1", "b.csv": b"1"})
    before, moves, replace = contents(tmp_path), iter(range(100)), Path.replace

    def move(source, target):
        if next(moves) == failing:
            raise error
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", move)
    with pytest.raises(error):
        replace_own_files(tmp_path, {"a.csv": b"2", "c.csv": b"2"})
    assert contents(tmp_path) == before


def test_absent_data_is_left_out_and_named_and_an_interrupt_changes_nothing(real, tmp_path, monkeypatch, capsys):
    real("opentable")
    shutil.copytree(data_folder() / "opentable", tmp_path / "data" / "opentable")
    monkeypatch.setenv("CRITERIA_DATA", str(tmp_path / "data"))
    command = ["reproduce", "--output", str(tmp_path / "out"), "--trials"]
    assert main([*command, "3"]) == 0
    said, before = capsys.readouterr().out, contents(tmp_path / "out")
    assert set(before) == {"part1_table1_opentable.csv", "part1_table2_opentable.csv", LIST}
    assert all(f"criteria download {name}" in said for name in ("yow", "ml-100k", "ml-1m"))

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("criteria_lib.reproduce.plan.compare_models", interrupt)
    assert main([*command, "4"]) == 130 and contents(tmp_path / "out") == before


def test_with_no_data_it_says_what_to_do(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CRITERIA_DATA", str(tmp_path))
    assert main(["reproduce", "--output", str(tmp_path / "out")]) == 1
    assert "--simulated" in capsys.readouterr().err and not (tmp_path / "out").exists()
