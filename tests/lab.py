"""Real JupyterLab in Chromium, for the browser tests and for timing redraws."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
CHROMIUM = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}
KERNEL = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"

SHORTEN = """() => { for (const cell of window.jupyterapp.shell.currentWidget.model.sharedModel.cells)
    cell.source = cell.source.replace(/(trials=|TRIALS = )\\d+/g, '$11').replace('range(100)', 'range(1)') }"""


@contextmanager
def jupyterlab(folder, width=1280):
    """Yields a function that opens a notebook of a fresh copy of the course, runs it, and gives its page."""
    token, runtime = secrets.token_hex(), folder / "runtime"
    private = {f"JUPYTER{name}_DIR": str(folder / name) for name in ("LAB_WORKSPACES", "LAB_SETTINGS", "_CONFIG")}
    for name, values in SETTINGS.items():
        file = folder / "LAB_SETTINGS" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(values))
    options = [
        "--no-browser",
        "--ip=127.0.0.1",
        f"--IdentityProvider.token={token}",
        "--LabApp.expose_app_in_browser=True",
    ]
    options += [
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    command = [sys.executable, "-m", "criteria_lib", "lab", str(folder / "course"), *options]
    with (folder / "lab.log").open("w") as log:
        server = subprocess.Popen(command, env=os.environ | private | {"JUPYTER_RUNTIME_DIR": str(runtime)}, stderr=log)
    try:
        for _ in range(600):
            if server.poll() is not None or "is running at" in (folder / "lab.log").read_text():
                break
            time.sleep(0.1)
        assert server.poll() is None, (folder / "lab.log").read_text()
        url = json.loads(next(runtime.glob("jpserver-*.json")).read_text())["url"]
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)

            def open_notebook(number, quick=True):
                for earlier in browser.contexts:
                    earlier.pages[0].evaluate("window.jupyterapp.serviceManager.sessions.shutdownAll()")
                    earlier.close()
                page = browser.new_page(viewport={"width": width, "height": 1400})
                page.set_default_timeout(60_000)
                name = next((folder / "course").glob(f"{number}_*.ipynb")).name
                page.goto(f"{url}lab/workspaces/{secrets.token_hex(4)}/tree/{name}?token={token}")
                page.wait_for_function(f"{KERNEL}?.status === 'idle'")
                if (
                    quick
                ):  # the long experiments are nbval's to run; a test of the explorers beside them needs few trials
                    page.evaluate(SHORTEN)
                page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells')")
                page.wait_for_function(f"{KERNEL}.status === 'idle'")
                return page

            yield open_notebook
    finally:
        server.terminate()
        server.wait(30)


# Runs in the page: change one control, and resolve with the milliseconds until the cell's output has changed and loaded.
CHANGE = """async (control) => {
    const cell = control.closest('.jp-Cell'), last = () => [...cell.querySelectorAll('.jp-OutputArea-output')].at(-1);
    const before = last().innerHTML, start = performance.now();
    const select = control.querySelector('select'), box = control.querySelector('input[type=checkbox]');
    if (select) {
        select.selectedIndex = (select.selectedIndex + 1) % select.options.length;
        select.dispatchEvent(new Event('change', {bubbles: true}));
    } else if (box) box.click();
    else {
        const slider = control.querySelector('.noUi-target').noUiSlider, next = Math.round(slider.get()) + 1;
        control.querySelector('.noUi-handle').dispatchEvent(
            new KeyboardEvent('keydown', {key: next > slider.options.range.max ? 'Home' : 'ArrowRight', bubbles: true}));
    }
    while (last().innerHTML === before) {
        if (performance.now() - start > 30000) throw new Error('the output did not change');
        await new Promise(resolve => setTimeout(resolve, 2));
    }
    await last().querySelector('img')?.decode();
    return [performance.now() - start, Boolean(last().querySelector('img, table'))];
}"""
# For each notebook, the controls to change: at least one of each explorer.
CONTROLS = {
    "00": ["view", "kernel"],
    "01": ["column"],
    "02": ["penalty"],
    "04": ["user"],
    "05": ["pair", "user"],
    "06": ["curvature"],
    "07": ["effect"],
    "08": ["step"],
    "10": ["user attribute"],
    "11": ["your rating"],
}


def change(page, name):
    """Moves the control called `name` on by one. Gives the redraw's milliseconds, and whether a picture or table came."""
    control = page.locator(".widget-inline-hbox").filter(has=page.get_by_text(name, exact=True)).first
    control.scroll_into_view_if_needed()
    return control.evaluate(CHANGE)
