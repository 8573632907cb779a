"""From a CSV file to a saved report, by rows and criteria, on simulated surveys with ten rows a rater.

Given the folder of another checkout, it instead compares the two on one large survey with gaps and segments.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import criteria_lib as cl

from .timing import megabytes, seconds, show

# Run in a process of its own, after a small report that loads the compiled code.
LARGE_REPORT = """
import resource, sys, time, pandas as pd, criteria_lib as cl
table = pd.read_csv(sys.argv[1])
for rows in 600, len(table):
    start = time.process_time()
    named = {"overall": "overall", "criteria": list(table)[:8], "segment": "segment"}
    cl.make_report(cl.read_ratings(table[:rows], scale=(1, 5), **named)).html()
print(time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000)
"""


def against(other: Path, folder: Path) -> pd.DataFrame:
    """CPU seconds and the process's peak MB, for 200,000 rows, eight criteria, five segments and a tenth unanswered."""
    rng = np.random.default_rng(0)
    x = (3.2 + rng.normal(0, 0.5, (200_000, 1)) + rng.normal(0, 0.9, (200_000, 8))).round().clip(1, 5)
    segment = rng.integers(5, size=len(x))
    overall = rng.normal(3 + 0.1 * segment + (x - 3.2) @ np.linspace(0.05, 0.3, 8), 0.5).round().clip(1, 5)
    table = pd.DataFrame(x).add_prefix("q").mask(rng.random(x.shape) < 0.1).assign(overall=overall, segment=segment)
    table.to_csv(folder / "large.csv", index=False)
    command = [sys.executable, "-c", LARGE_REPORT, str(folder / "large.csv")]
    checkouts = {"this": Path(__file__).parents[1], "other": other}
    figures = {name: subprocess.check_output(command, cwd=path).split() for name, path in checkouts.items()}
    return pd.DataFrame(figures, ["seconds", "MB"]).astype(float).eval("ratio = this / other")


def cost(folder: Path, rows: int, count: int) -> dict[str, float]:
    criteria = [f"q{k}" for k in range(count)]
    survey = cl.simulate_ratings(rows, criteria=criteria, raters=rows // 10, rater_differences=0.5, interaction=0.3)
    survey.frame.to_csv(folder / "survey.csv", index=False)

    def work() -> None:
        ratings = cl.read_ratings(
            folder / "survey.csv", overall="overall", criteria=criteria, user="user", scale=(1, 5)
        )
        cl.make_report(ratings).save(folder / "report.html")

    return {"seconds": seconds(work), "MB": megabytes(work)}


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        if sys.argv[1:]:
            show("One large survey", against(Path(sys.argv[1]), Path(scratch)))
            sys.exit()
        cost(Path(scratch), 300, 4)  # loads the compiled code
        for count in 4, 14:
            table = pd.DataFrame({rows: cost(Path(scratch), rows, count) for rows in (10_000, 25_000, 100_000)})
            show(f"{count} criteria", table.assign(ratio=table[100_000] / table[10_000]))
