"""Run notebooks on the real data and save their outputs: `python tests/refresh_notebooks.py [NOTEBOOK ...]`."""

import os
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from criteria_lib.data.download import ORIGINS, is_downloaded

WIDGET = "application/vnd.jupyter.widget-view+json"


def main():
    if not all(map(is_downloaded, ORIGINS)):
        sys.exit("Saved outputs come from the real data. Run `criteria download` first.")
    os.environ["TQDM_DISABLE"] = "1"
    for path in (
        map(Path, sys.argv[1:]) if sys.argv[1:] else sorted(Path(__file__).parents[1].glob("notebooks/*.ipynb"))
    ):
        notebook = nbformat.read(path, 4)
        NotebookClient(notebook, record_timing=False, store_widget_state=False).execute(cwd=path.parent)
        # Without a kernel a saved widget is an error message, so only its plain-text stand-in is kept.
        for cell in notebook.cells:
            for output in cell.get("outputs", []):
                output.get("data", {}).pop(WIDGET, None)
        notebook.metadata.language_info = {"name": "python"}
        nbformat.write(notebook, path)
        print(path.name, flush=True)


if __name__ == "__main__":
    main()
