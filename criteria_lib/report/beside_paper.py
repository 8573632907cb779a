"""Our tables beside the papers', and `criteria reproduce`."""

import pandas as pd

from ..data.datasets import published
from ..data.download import ORIGINS
from ..experiments.part2.summary import summarize_rankers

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
