"""Which files `criteria reproduce` writes, and how each is made."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

from .. import plots
from ..checks import listing
from ..data.datasets import load_dataset
from ..data.download import MOVIELENS, ORIGINS, data_folder, is_at_hand
from ..data.stand_ins import stand_in
from ..experiments.beside_paper import beside_paper, rankers_beside_paper
from ..experiments.part1.cells import cell_counts, interaction_surface
from ..experiments.part1.protocol import compare_models
from ..experiments.part1.summary import summarize
from ..experiments.part2.ablations import ablations, at_paper_size
from ..experiments.part2.claims import check_claims
from ..experiments.part2.summary import summarize_rankers
from ..plots.export import render
from ..ratings.ratings import Ratings
from ..spreadsheets import csv_bytes
from .own_files import LIST, check_room, own_files, replace_own_files

FIGURE_AXES = {1: "epochs", 2: "input users", 3: "training users", 4: "training items"}
USED = ("yow", "opentable", "ml-100k", "ml-1m")

Plan = Iterator[tuple[str, Callable[[], Any]]]  # each file's name, and how to make its table or figure


def reproduce(
    folder: Path, trials: int | None = None, seed: int = 0, n_jobs: int = -1, simulated: bool = False
) -> None:
    """Write every table and figure of both papers, at their trial counts unless `trials` is given.

    Nothing in the folder changes until all of them are made.
    """
    absent = [name for name in USED if not (simulated or is_at_hand(name))]
    if len(absent) == len(USED):
        raise ValueError(f"None of {listing(USED)} is in {data_folder()}. Run criteria download, or add --simulated.")
    plan: dict[str, Callable[[], Any]] = {}
    for name in USED:
        if name not in absent:
            ratings = stand_in(name) if simulated else load_dataset(name)
            part, usual_trials = (_part_2, 100) if name in MOVIELENS else (_part_1, 1000)
            plan.update(part(name, ratings, usual_trials if trials is None else trials, seed, n_jobs))
    check_room(folder, plan)
    for name in absent:
        print(f"Leaving out {ORIGINS[name].title}, which is not in {data_folder()}. Fetch it: criteria download {name}")

    contents = {}
    for file, make in plan.items():
        print(f"making {file}", flush=True)
        contents[file] = _as_bytes(make())
    replace_own_files(folder, contents)
    print(f"Wrote {len(contents)} files to {folder}.")
    if absent:
        print(f"Left out: {', '.join(ORIGINS[name].title for name in absent)}.")
    if kept := sorted(set(own_files(folder)) - {*contents, LIST}):
        print(f"Kept from an earlier run: {', '.join(kept)}.")


def _part_1(name: str, ratings: Ratings, trials: int, seed: int, n_jobs: int) -> Plan:
    def summary(per_user: bool) -> pd.DataFrame:
        return summarize(compare_models(ratings, per_user, trials, seed, n_jobs))

    def figure() -> Any:
        users = (1, 2) if ratings.simulated else (67, 83)
        pair = "novelty", "relevance"
        surfaces = [interaction_surface(ratings, pair, user, trials=trials, seed=seed) for user in users]
        return plots.surfaces(surfaces, solid=True)

    yield f"part1_table1_{name}.csv", lambda: beside_paper(cell_counts(ratings), 1)
    yield f"part1_table2_{name}.csv", lambda: beside_paper(summary(per_user=False), 2)
    if name == "yow":
        yield "part1_table3.csv", lambda: beside_paper(summary(per_user=True), 3)
        yield "part1_figure1.png", figure


def _part_2(name: str, ratings: Ratings, trials: int, seed: int, n_jobs: int) -> Plan:
    large = name == "ml-1m"
    results = cache(lambda: (at_paper_size if large else ablations)(ratings, trials, seed, n_jobs))
    stem = "part2_paper_size" if large else "part2"

    def table(number: int) -> pd.DataFrame:
        return rankers_beside_paper(results()[f"table {number}"], number)

    def less(form: str) -> pd.DataFrame:
        return summarize_rankers(results()["table 3"], against=form)

    def figure(number: int) -> Any:
        return plots.learning_curve(results()[f"figure {number}"], FIGURE_AXES[number])

    def values(number: int) -> pd.DataFrame:
        return summarize_rankers(results()[f"figure {number}"])

    for number in [3] if large else [1, 2, 3]:
        yield f"{stem}_table{number}.csv", partial(table, number)
    yield f"{stem}_table3_less_pearson.csv", partial(less, "Pearson")
    yield f"{stem}_table3_less_pearson_shared_means.csv", partial(less, "Pearson, shared means")
    for number in [2] if large else FIGURE_AXES:
        yield f"{stem}_figure{number}.png", partial(figure, number)
        yield f"{stem}_figure{number}_values.csv", partial(values, number)
    yield f"{stem}_claims.csv", lambda: check_claims(results())


def _as_bytes(result: Any) -> bytes:
    if isinstance(result, pd.DataFrame):
        return csv_bytes(result.drop(columns="dataset", errors="ignore").rename(columns={"source": "data"}))
    return render(result.figure)
