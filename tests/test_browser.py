from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.lab import CHROMIUM, CONTROLS, change, jupyterlab

pytestmark = [pytest.mark.once, pytest.mark.skipif(not CHROMIUM, reason="needs Chromium, on PATH or in $CHROMIUM")]


@pytest.fixture(scope="module")
def open_notebook(tmp_path_factory):
    with jupyterlab(tmp_path_factory.mktemp("lab")) as opener:
        yield opener


@pytest.mark.parametrize("number", CONTROLS)
def test_changing_a_control_changes_the_picture(open_notebook, number):
    page = open_notebook(number)
    for name in CONTROLS[number]:
        # A user who never varies a criterion gets a reason in place of a picture, so the next may be needed.
        assert any(change(page, name)[1] for _ in range(3)), name
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0


def test_from_an_upload_through_an_error_to_the_report(open_notebook, tmp_path):
    file = tmp_path / "survey.csv"
    file.write_bytes(
        (Path(__file__).parent / "reading/inputs/typo.csv").read_bytes().replace(b"service", b"<b>x</b> $a_b$")
    )
    page = open_notebook("12")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload a file").click()
    chooser.value.set_files(file)
    page.get_by_label("overall", exact=True).select_option(label="overall")
    page.get_by_label("user", exact=True).first.select_option(label="guest")
    page.get_by_label("criteria", exact=True).select_option(label=["food", "<b>x</b> $a_b$", "value"])
    expect(page.get_by_label("scale", exact=True)).to_have_count(4)
    page.get_by_role("button", name="Make the report").click()
    expect(page.locator(".widget-html").get_by_text("first on line 13")).to_be_visible()

    page.get_by_label("no answer").first.fill("4r")
    page.get_by_role("button", name="Make the report").click()
    report = page.frame_locator("iframe[title=Report]")
    expect(report.get_by_text("These are associations")).to_be_visible(timeout=60_000)
    expect(report.get_by_role("rowheader", name="<b>x</b> $a_b$").first).to_be_attached()
    expect(page.locator(".widget-html").get_by_text("<b>x</b> $a_b$", exact=True)).to_be_visible()
    with page.expect_download() as download:
        page.get_by_text("Download the report").click()
    assert "dropped: incomplete 1" in Path(download.value.path()).read_text(encoding="utf-8")
