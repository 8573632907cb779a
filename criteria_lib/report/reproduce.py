"""`criteria reproduce`: every table and figure of both papers, as files."""

from pathlib import Path
from typing import Any

import pandas as pd

from .. import plots
from ..data.datasets import load_dataset
from ..data.stand_ins import stand_in
from ..experiments.part1.cells import cell_counts, interaction_surface
from ..experiments.part1.protocol import compare_models
from ..experiments.part1.summary import summarize
from ..experiments.part2.ablations import ablations
from ..experiments.part2.claims import check_claims
from ..experiments.part2.summary import summarize_rankers
from ..plots.export import render
from .beside_paper import beside_paper, rankers_beside_paper
from .page import csv_bytes

FIGURE_AXES = {
    "figure 1": "epochs",
    "figure 2": "input users",
    "figure 3": "training users",
    "figure 4": "training items",
}


def reproduce(
    folder: Path, trials: int | None = None, seed: int = 0, n_jobs: int = -1, simulated: bool = False
) -> None:
    """Write every table and figure of both papers, at their trial counts unless `trials` is given."""
    yow, opentable, films = (
        stand_in(name) if simulated else load_dataset(name) for name in ("yow", "opentable", "ml-100k")
    )
    folder.mkdir(parents=True, exist_ok=True)
    part_1_trials = 1000 if trials is None else trials
    part_2_trials = 100 if trials is None else trials

    def write(name: str, result: Any) -> None:
        if isinstance(result, pd.DataFrame):
            path = folder / f"{name}.csv"
            path.write_bytes(
                csv_bytes(result.drop(columns="dataset", errors="ignore").rename(columns={"source": "data"}))
            )
        else:
            path = folder / f"{name}.png"
            path.write_bytes(render(result.figure))
        print(f"wrote {path}", flush=True)

    for name, ratings in ("yow", yow), ("opentable", opentable):
        write(f"part1_table1_{name}", beside_paper(cell_counts(ratings), 1))
        write(
            f"part1_table2_{name}",
            beside_paper(summarize(compare_models(ratings, False, part_1_trials, seed, n_jobs)), 2),
        )
    write("part1_table3", beside_paper(summarize(compare_models(yow, True, part_1_trials, seed, n_jobs)), 3))
    users = (1, 2) if simulated else (67, 83)
    pictured = [
        interaction_surface(yow, ("novelty", "relevance"), user, trials=part_1_trials, seed=seed) for user in users
    ]
    write("part1_figure1", plots.surfaces(pictured, solid=True))

    results = ablations(films, part_2_trials, seed, n_jobs)
    for number in 1, 2, 3:
        write(f"part2_table{number}", rankers_beside_paper(results[f"table {number}"], number))
    for name, x in FIGURE_AXES.items():
        write(f"part2_{name.replace(' ', '')}", plots.learning_curve(results[name], x))
        write(f"part2_{name.replace(' ', '')}_values", summarize_rankers(results[name]))
    write("part2_claims", check_claims(results))
