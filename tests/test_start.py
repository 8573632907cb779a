import pytest

import start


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
@pytest.mark.parametrize("name", ["C# course", "a [2027]"])
def test_uv_installs_a_project_from_an_awkward_folder(tmp_path, monkeypatch, name):
    """The project has no dependencies and its own build script, so no index is asked."""
    (root := tmp_path / name).mkdir()
    (root / "pyproject.toml").write_text('[build-system]\nrequires = []\nbuild-backend = "b"\nbackend-path = ["."]')
    (root / "b.py").write_text(BUILDER)
    (root / "requirements.lock").write_text("")
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.setattr(start, "ROOT", root)
    monkeypatch.setattr(start, "ENVIRONMENT", root / ".venv")
    monkeypatch.setattr(start, "fetch_uv", lambda: None)
    start.set_up()
    assert list(root.glob(".venv/**/tiny.py"))


BUILDER = """
import zipfile

def build_editable(folder, *_, **__):
    with zipfile.ZipFile(f"{folder}/tiny-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny.py", "")
        wheel.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: tiny\\nVersion: 1\\n")
        wheel.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr("tiny-1.dist-info/RECORD", "")
    return "tiny-1-py3-none-any.whl"
"""
