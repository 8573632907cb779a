"""The named data sets, and the papers' published tables."""

from dataclasses import replace
from importlib.resources import files
from os import environ
from pathlib import Path

import pandas as pd

from ..checks import unknown
from ..ratings.ratings import Ratings
from ..reading.reader import read_ratings
from .download import ORIGINS, data_folder, is_downloaded
from .stand_ins import stand_in

COLUMNS = {
    "yow": {"user_id": "user", "DOC_ID": "item", "authority": "authority", "novelty": "novelty"}
    | {"readability": "readability", "relevant": "relevance", "user_like": "overall"},
    "opentable": {"uid": "user", "ItemID": "item", "Food": "food", "Service": "service", "Ambience": "ambience"}
    | {"Value": "value", "Rating": "overall"},
    "itm": {"UserID": "user", "Item": "item", "App": "app", "Data": "data", "Ease": "ease", "Rating": "overall"},
}
YES_OR_NO = ("authority", "readability")


def load_dataset(name: str, *, or_simulated: bool = False) -> Ratings:
    """Real data: "yow", "opentable", "itm" or "ml-100k". If it is absent, `or_simulated` gives its stand-in."""
    if environ.get("CRITERIA_DATA") and not data_folder().is_dir():
        raise ValueError(f"CRITERIA_DATA names {data_folder()}, which is not a folder. Give an absolute path.")
    if not is_downloaded(name):
        if or_simulated:
            return stand_in(name)
        raise ValueError(f"{ORIGINS[name].title} is not in {data_folder()}. Fetch it with: criteria download {name}")
    path = data_folder() / name / ORIGINS[name].files[0]
    if name == "ml-100k":
        frame, extras = pd.read_csv(path, sep="\t", names=["user", "item", "overall", "time"]), _films(path.parent)
    else:
        frame, extras = pd.read_csv(path, usecols=list(COLUMNS[name])).rename(columns=COLUMNS[name]), {}
    criteria = list(COLUMNS.get(name, {}).values())[2:-1]
    scale = {column: (0, 1) if column in YES_OR_NO else (1, 5) for column in [*criteria, "overall"]}
    ratings = read_ratings(
        frame, overall="overall", criteria=criteria, user="user", item="item", scale=scale, missing=[-1]
    )
    return replace(ratings, name=ORIGINS[name].title, **extras)


def _films(folder: Path) -> dict[str, pd.DataFrame]:
    people = pd.read_csv(
        folder / "u.user", sep="|", names=["age", "gender", "occupation", "zip"], dtype={"zip": str}, index_col=0
    )
    people["age"] = pd.cut(people["age"], [0, 17, 24, 34, 44, 49, 55, 200]).astype(str)
    people["zip"] = people["zip"].str[:2]
    genres = pd.read_csv(folder / "u.genre", sep="|", header=None)[0].tolist()
    films = pd.read_csv(
        folder / "u.item", sep="|", names=["title", "date", "video", "url", *genres], index_col=0, encoding="latin-1"
    )
    attributes = films[genres].astype(bool).assign(decade=films["date"].str[-4:-1] + "0s")
    return {"user_attributes": people, "item_attributes": attributes, "titles": films["title"]}


def published(table: str) -> pd.DataFrame:
    """A table as its paper prints it: "interactions_table1" to 3, or "jrank_table1" to 3."""
    tables = {
        file.name.removesuffix(".csv"): file for file in files("criteria_lib.data").joinpath("published").iterdir()
    }
    if table not in tables:
        raise unknown("published table", table, sorted(tables))
    with tables[table].open("rb") as file:
        return pd.read_csv(file)
