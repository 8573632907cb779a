"""Our tables beside the papers', and `criteria reproduce`."""

from pathlib import Path
from typing import Any

import pandas as pd

from .. import plots
from ..data.datasets import load_dataset, published
from ..data.download import ORIGINS
from ..data.stand_ins import stand_in
from ..interactions.experiments import compare_models
from ..interactions.summary import summarize
from ..interactions.surfaces import cell_counts, interaction_surface
from ..jrank.claims import check_claims, summarize_rankers
from ..jrank.experiments import ablations
from ..plots.style import render
from .page import csv_bytes

FIGURE_AXES = {
    "figure 1": "epochs",
    "figure 2": "input users",
    "figure 3": "training users",
    "figure 4": "training items",
}
PAPER_DATA = {"Yow-now": "Yow-now", "OpenTable": "Epinions"}


def beside_paper(ours: pd.DataFrame, number: int, columns: list[str] | None = None) -> pd.DataFrame:
    """Part I's Table 1, 2 or 3, with the published figure after each of ours. Other data gets ours alone."""
    source, paper = ours.attrs["source"], published(f"interactions_table{number}")
    ours = ours.set_index(["first", "second"]) if number == 1 else ours.rename(index=str)
    ours = ours[columns or list(ours)]
    if source != "Yow-now" and (source, number) != ("OpenTable", 2):
        return ours
    paper = paper[paper["dataset"] == PAPER_DATA[source]] if "dataset" in paper else paper.astype({"articles": "Int64"})
    return _interleave(ours, paper.set_index(ours.index.names), "paper" if source == "Yow-now" else "paper, Epinions")


def rankers_beside_paper(trials: pd.DataFrame, number: int, measure: str | None = None) -> pd.DataFrame:
    """Part II's Table 1, 2 or 3, for one measure or all. The published figures are from other data, EachMovie."""
    ours, paper = summarize_rankers(trials), published(f"jrank_table{number}")
    ours = ours if measure is None else ours[[measure, f"{measure} ±"]]
    if number == 3:
        paper = paper.fillna("").set_index(ours.index.names)
    else:
        side, fixed = ("user_kernels", "item_kernels")[:: 3 - 2 * number]
        by_method = {method: ours.xs(method).droplevel(fixed) for method in ("PRank", "JRank")}
        ours = pd.concat(
            [
                table.rename(
                    columns=lambda name, m=method: name.replace(" ±", "") + f"_{m.lower()}" + " ±" * name.endswith("±")
                )
                for method, table in by_method.items()
            ],
            axis=1,
        )
        paper = paper.set_index(side)
    ours.attrs["source"] = trials.attrs["source"]
    return _interleave(ours, paper, "paper, EachMovie") if trials.attrs["source"] == ORIGINS["ml-100k"].title else ours


def _interleave(ours: pd.DataFrame, paper: pd.DataFrame, mark: str) -> pd.DataFrame:
    columns = {}
    for place, name in enumerate(ours):
        columns[name] = ours[name]
        figure = name.removesuffix(" ±")
        if figure in paper and f"{figure} ±" not in ours.columns[place + 1 :]:
            columns[f"{figure} ({mark})"] = paper[figure].reindex(ours.index)
    table = pd.DataFrame(columns)
    table.attrs = ours.attrs
    return table


def reproduce(
    folder: Path, trials: int | None = None, seed: int = 0, n_jobs: int = -1, simulated: bool = False
) -> None:
    """Write every table and figure of both papers, at their trial counts unless `trials` is given."""
    yow, opentable, films = (
        stand_in(name) if simulated else load_dataset(name) for name in ("yow", "opentable", "ml-100k")
    )
    folder.mkdir(parents=True, exist_ok=True)
    first, second = (1000, 100) if trials is None else (trials, trials)

    def write(name: str, result: Any) -> None:
        is_table = isinstance(result, pd.DataFrame)
        path = folder / f"{name}.{'csv' if is_table else 'png'}"
        path.write_bytes(csv_bytes(result.assign(data=result.attrs["source"])) if is_table else render(result.figure))
        print(f"wrote {path}", flush=True)

    for name, ratings in ("yow", yow), ("opentable", opentable):
        write(f"part1_table1_{name}", beside_paper(cell_counts(ratings), 1))
        write(f"part1_table2_{name}", beside_paper(summarize(compare_models(ratings, False, first, seed, n_jobs)), 2))
    write("part1_table3", beside_paper(summarize(compare_models(yow, True, first, seed, n_jobs)), 3))
    users = (1, 2) if simulated else (67, 83)
    pictured = [interaction_surface(yow, ("novelty", "relevance"), user, trials=first, seed=seed) for user in users]
    write("part1_figure1", plots.surfaces(pictured, solid=True))

    results = ablations(films, second, seed, n_jobs)
    for number in 1, 2, 3:
        write(f"part2_table{number}", rankers_beside_paper(results[f"table {number}"], number))
    for name, x in FIGURE_AXES.items():
        write(f"part2_{name.replace(' ', '')}", plots.learning_curve(results[name], x))
        write(f"part2_{name.replace(' ', '')}_values", summarize_rankers(results[name]))
    write("part2_claims", check_claims(results))
