"""A notebook's experiments, cut short."""

import re

COUNTS = re.compile(r"(trials=|TRIALS = |for seed in range\()\d+")


def use_few_trials(notebook):
    """Changes its cells in place, and says whether any had trials to cut."""
    long = [cell for cell in notebook.cells if cell.cell_type == "code" and COUNTS.search(cell.source)]
    for cell in long:
        cell.source = COUNTS.sub(r"\g<1>3", cell.source)
    return bool(long)
