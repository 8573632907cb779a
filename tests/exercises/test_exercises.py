import subprocess
import sys
from pathlib import Path

import pytest

from criteria_lib import explorers as ex
from criteria_lib.exercise_check import EXERCISES

every_exercise = pytest.mark.parametrize("exercise", EXERCISES.values(), ids=EXERCISES)
NOTEBOOKS = [path.read_text() for path in Path(__file__).parents[2].glob("notebooks/*.ipynb")]


@every_exercise
def test_each_slip_is_caught_and_gets_its_own_hint(exercise):
    for hint, slip in exercise.slips.items():
        said = exercise.verdict(slip)
        assert said.startswith("Not yet") and [own for own in exercise.slips if own in said] == [hint]


@every_exercise
def test_no_attempt_crashes_the_check(exercise):
    assert "returns nothing yet" in exercise.verdict(lambda *_: None)
    assert "ZeroDivisionError" in exercise.verdict(lambda *_: 1 / 0)
    for odd in "text", [[1], [1, 2]], {"a": 1}, (1, [2, 3]):
        assert exercise.verdict(lambda *_, odd=odd: odd).startswith("Not yet")


def test_every_notebook_has_one_and_its_saved_solution_passes():
    for text in NOTEBOOKS:
        [name] = [name for name in EXERCISES if f"ex.check({name})" in text]
        assert f"{name} returns nothing yet" in text and f"{name} is right on all" in text


def test_an_attempt_cannot_spoil_the_cases(capsys):
    def rescale(values, low, high):
        values -= low
        return values / (high - low)

    ex.check(rescale)
    ex.check(rescale)
    assert capsys.readouterr().out.count("is right") == 2


@pytest.mark.slow
def test_a_first_run_says_that_it_compiles_and_a_second_does_not(tmp_path, monkeypatch):
    monkeypatch.delenv("TQDM_DISABLE")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    script = "import criteria_lib as cl; cl.Pearson().fit([(1, 1), (1, 2)], [1, 2]).predict([(1, 1)])"
    runs = [subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True) for _ in "12"]
    assert [run.stderr.count("Compiling") for run in runs] == [1, 0]
