import os
import subprocess

import pytest
from jupyter_core.paths import jupyter_path
from jupyterlab_server.config import get_federated_extensions

import start
from criteria_lib.cli import pages_away_from_brackets


def test_pips_mirror_is_passed_on_and_the_later_section_wins():
    listed = r""":env:.index-url='http://127.0.0.1/from-variable'
global.extra-index-url='\nhttp://127.0.0.1/a\nhttp://127.0.0.1/b?x=1'
global.index-url='http://127.0.0.1/from-file'
global.cert='C:\\Users\\A B\\school.pem'
list.format='columns'"""
    assert start.mirror_settings(listed) == {
        "UV_DEFAULT_INDEX": "http://127.0.0.1/from-variable",
        "UV_INDEX": "http://127.0.0.1/a http://127.0.0.1/b?x=1",
        "UV_INDEX_STRATEGY": "unsafe-first-match",
        "SSL_CERT_FILE": r"C:\Users\A B\school.pem",
    }


@pytest.mark.skipif(not start.TOOLS.is_dir(), reason="start.py has not fetched uv")
@pytest.mark.parametrize("name", ["C# course", "a [2027]", "Zoë"])
def test_a_project_runs_from_an_awkward_folder_and_after_a_move(tmp_path, monkeypatch, name):
    """The project has no dependencies and its own build script, so no index is asked."""
    (root := tmp_path / name).mkdir()
    (root / "pyproject.toml").write_text('[build-system]\nrequires = []\nbuild-backend = "b"\nbackend-path = ["."]')
    (root / "b.py").write_text(BUILDER)
    (root / "requirements.lock").write_text("")
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.setattr(start, "fetch_uv", lambda: None)
    (root / "tiny.py").write_text("def main(): print('ran')")
    for folder in root, tmp_path / f"{name}, moved":
        root.rename(folder)
        monkeypatch.setattr(start, "ROOT", folder)
        monkeypatch.setattr(start, "ENVIRONMENT", folder / ".venv")
        start.set_up()
        program = folder / ".venv" / start.PROGRAMS.name / "tiny"
        assert subprocess.check_output([program], env=os.environ | {"LC_ALL": "C"}, text=True) == "ran\n"


def test_jupyterlab_finds_its_widgets_under_a_name_with_brackets(tmp_path, monkeypatch):
    installed = tmp_path / "a [2027]"
    (installed / "lab").mkdir(parents=True)
    (widgets := installed / "labextensions" / "widgets").mkdir(parents=True)
    (widgets / "package.json").write_text('{"name": "widgets", "version": "1"}')
    monkeypatch.setattr("pooch.os_cache", lambda _: tmp_path / "cache")
    for name, value in pages_away_from_brackets(installed).items():
        monkeypatch.setenv(name, value)
    assert "widgets" in get_federated_extensions(jupyter_path("labextensions"))
    assert pages_away_from_brackets(tmp_path) == {}


BUILDER = """
import os, zipfile

def build_editable(folder, *_, **__):
    with zipfile.ZipFile(f"{folder}/tiny-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("_criteria_lib.pth", os.getcwd())
        wheel.writestr("tiny-1.dist-info/entry_points.txt", "[console_scripts]\\ntiny = tiny:main\\n")
        wheel.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: tiny\\nVersion: 1\\n")
        wheel.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr("tiny-1.dist-info/RECORD", "")
    return "tiny-1-py3-none-any.whl"
"""
