"""Make the README's pictures in Chromium: `python -m tests.refresh_pictures`. The explorer needs the real data."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

import criteria_lib as cl
from criteria_lib.data.stand_ins import stand_in
from tests.lab import change, explorer, jupyterlab

DOCS = Path(__file__).parents[1] / "docs"


def turning(page, shown):
    """Frames of a drag across the picture."""
    box = shown.locator(".criteria-picture img").first.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    for step in range(1, 7):
        page.mouse.move(x + 14 * step, y)
        page.wait_for_timeout(600)
        yield shown.screenshot()
    page.mouse.up()


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, jupyterlab(Path(scratch)) as open_notebook:
        page = open_notebook("00")
        shown = explorer(page)
        frames = [shown.screenshot(), *turning(page, shown)]
        for control in "user", "user", "pair":
            change(shown, control)
            frames.append(shown.screenshot())
        first, *others = (Image.open(io.BytesIO(frame)).convert("RGB") for frame in frames)
        pauses = [1200, *[200] * 5, *[1200] * 4]
        first.save(DOCS / "explorer.gif", save_all=True, append_images=others, duration=pauses, loop=0)

        survey = stand_in("opentable")
        page.set_viewport_size({"width": 1000, "height": 800})
        report = page.context.browser.new_page(viewport=page.viewport_size)
        report.set_content(cl.make_report(survey).html())
        report.screenshot(path=DOCS / "report.png")
