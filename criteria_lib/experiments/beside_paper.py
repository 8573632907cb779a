"""Our tables with the papers' figures beside them."""

import pandas as pd

from ..checks import unknown
from ..data.datasets import published
from ..data.download import MOVIELENS
from ..jrank.measures import MEASURES
from ..ratings.source import source_of, with_source
from .part2.labels import KERNELS, SIZES, checked_trials
from .part2.split import TABLE_3_ITEMS, TRAINING_ITEMS, TRAINING_USERS
from .part2.summary import summarize_rankers
from .results import require_columns, require_one_source

# Which of Part I's published tables goes with which of our data sets: the paper's name for its data, and our heading.
PART_1 = {
    ("yow", 1): ("Yow-now", "paper"),
    ("yow", 2): ("Yow-now", "paper"),
    ("yow", 3): ("Yow-now", "paper"),
    ("opentable", 2): ("Epinions", "paper, Epinions"),
}
PART_1_ROWS = {1: ["first", "second"], 2: ["method"], 3: ["user"]}
PART_1_MAKERS = {1: "cell_counts", 2: "summarize, on trials for everyone", 3: "summarize, on trials per user"}
VARIED_KERNELS = {1: "user_kernels", 2: "item_kernels"}
ABOUT = ["dataset", "source"]


def beside_paper(ours: pd.DataFrame, number: int, columns: list[str] | None = None) -> pd.DataFrame:
    """One of Part I's tables, with the published figure after each of ours.

    Only results on a whole real data set get the paper's figures. Simulated data, one user's rows and your own do not.

    Args:
        ours: From `cell_counts` for Table 1, and from `summarize` for Tables 2 and 3.
        number: The table's number in the paper.
        columns: Which of our columns to keep. By default, all.

    Returns:
        Our columns, each followed by the paper's where it has one, and `source`.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import explorers
        >>> explorers.beside_paper(cl.cell_counts(cl.simulate_ratings()), 1).columns.tolist()
        ['cells', 'source']
    """
    if number not in PART_1_ROWS:
        raise unknown("table", number, PART_1_ROWS)
    require_one_source(ours)
    rows = PART_1_ROWS[number]
    table = ours if set(rows) <= set(ours.columns) and "user" not in ours.index.names else ours.reset_index()
    require_columns(table, rows, PART_1_MAKERS[number])
    if number == 2 and "user" in table:
        raise ValueError("These trials were run per user, so their summary goes beside Table 3.")
    table = table.astype(dict.fromkeys(rows, str)).set_index(rows)
    figures = table[columns] if columns else table.drop(columns=ABOUT, errors="ignore")
    if (_dataset(ours), number) not in PART_1:
        return with_source(figures, source_of(ours))

    data, heading = PART_1[_dataset(ours), number]
    paper = published(f"interactions_table{number}")
    if number == 3:
        paper = _comparable_users(paper.astype({"articles": "Int64"}).set_index(rows), table)
    else:
        paper = paper[paper["dataset"] == data].set_index(rows)
    return with_source(_interleave(figures, paper, heading), source_of(ours))


def rankers_beside_paper(trials: pd.DataFrame, number: int, measure: str | None = None) -> pd.DataFrame:
    """One of Part II's tables, with the published figure after each of ours. The paper's are from EachMovie.

    Only results on a whole MovieLens set, with the paper's sizes and settings, get the paper's figures.

    Args:
        trials: That table's trials, from `ablations` or `at_paper_size`.
        number: The table's number in the paper: 1, 2 or 3.
        measure: "mae", "zero_one" or "rank_utility". By default, all three.

    Returns:
        Our means with half of their 95% intervals, each followed by the paper's figure, and `source`.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import explorers
        >>> results = cl.ablations(cl.load_dataset("itm", or_simulated=True), trials=1)
        >>> explorers.rankers_beside_paper(results["table 1"], 1, "mae").columns.tolist()
        ['mae_prank', 'mae_prank ±', 'mae_jrank', 'mae_jrank ±', 'source']
    """
    if measure not in (None, *MEASURES):
        raise unknown("measure", measure, MEASURES)
    require_one_source(trials)
    paper = published(f"jrank_table{number}")
    summary = summarize_rankers(trials)
    measures = MEASURES if measure is None else [measure]
    if number in VARIED_KERNELS:
        ours = _learners_side_by_side(summary, VARIED_KERNELS[number], measures)
    else:
        ours = summary[[column for name in measures for column in (name, f"{name} ±")]]
    if _dataset(trials) in MOVIELENS and _follow_the_paper(trials, number):
        ours = _interleave(ours, paper.fillna("").set_index(ours.index.names), "paper, EachMovie")
    return with_source(ours, source_of(trials))


def _dataset(table: pd.DataFrame) -> str:
    names = table["dataset"].unique() if "dataset" in table else []
    return names[0] if len(names) == 1 else ""


def _follow_the_paper(trials: pd.DataFrame, number: int) -> bool:
    trials = checked_trials(trials)
    if not {"epochs", "margin", *SIZES} <= set(trials.columns):
        return False
    learners = trials[trials["epochs"].notna()]
    sizes = {"training_users": TRAINING_USERS, "new_items": False}
    if number == 3:
        sizes["training_items"] = TABLE_3_ITEMS
        settings: dict[str, object] = {"epochs": 10, "margin": 1}
    else:
        sizes["training_items"] = TRAINING_ITEMS
        [fixed] = set(KERNELS) - {VARIED_KERNELS[number]}
        settings = {"epochs": 5, "margin": 1, fixed: "correlation"}
    same_sizes = all((trials[name] == value).all() for name, value in sizes.items())
    return same_sizes and all((learners[name] == value).all() for name, value in settings.items())


def _comparable_users(paper: pd.DataFrame, ours: pd.DataFrame) -> pd.DataFrame:
    """The paper's Table 3 is of its nonlinear choice, and its averages are over all its users."""
    if "method" not in ours or (ours["method"] != "nonlinear").any():
        paper = paper[["articles"]]
    users = paper.index[paper["articles"].notna()]
    return paper if users.isin(ours.index).all() else paper.loc[users]


def _learners_side_by_side(summary: pd.DataFrame, varied: str, measures: list[str]) -> pd.DataFrame:
    [fixed] = [side for side in KERNELS if side != varied]
    columns = {}
    for method in "PRank", "JRank":
        if method not in summary.index.get_level_values("method"):
            raise unknown("method", method, summary.index.unique("method"))
        own = summary.xs(method).droplevel(fixed)
        if not own.index.is_unique:
            raise ValueError(f"That table varies the {varied}, and these trials vary the {fixed}.")
        for name in measures:
            columns[f"{name}_{method.lower()}"] = own[name]
            columns[f"{name}_{method.lower()} ±"] = own[f"{name} ±"]
    return pd.DataFrame(columns)


def _interleave(ours: pd.DataFrame, paper: pd.DataFrame, heading: str) -> pd.DataFrame:
    """The paper's figure comes after ours, or after our interval if there is one."""
    columns = {}
    for name in ours:
        columns[name] = ours[name]
        figure = name.removesuffix(" ±")
        if figure in paper and f"{name} ±" not in ours:
            columns[f"{figure} ({heading})"] = paper[figure].reindex(ours.index)
    return pd.DataFrame(columns)
