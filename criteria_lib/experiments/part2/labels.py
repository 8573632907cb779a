"""Names that keep different models apart in a table of trials, and say what differs."""

import pandas as pd

from ...jrank.kernels import PAPER_KERNELS
from ...jrank.measures import HIGHER_IS_BETTER, LIST_MEASURES, MEASURES
from ..results import each_once, in_plain_types, require_columns

KERNELS = ["user_kernels", "item_kernels"]
SETTINGS = ["kernels", "epochs", "margin"]
SIZES = ["training_users", "training_items", "input_users", "test_items", "new_items"]
ONE_SPLIT = ["source", "seed", "trial", "size", *SIZES]


def among(trials: pd.DataFrame, columns: list[str]) -> list[str]:
    """Those of `columns` that this kind of trials has."""
    return [name for name in columns if name in trials]


def main_measures(trials: pd.DataFrame) -> list[str]:
    """The paper's three, or for the trials of `compare_lists` their two."""
    return LIST_MEASURES if "ndcg" in getattr(trials, "columns", ()) else MEASURES


def checked_trials(trials: pd.DataFrame) -> pd.DataFrame:
    """A table of Part II's trials, with each result once, and with blanks as they were before any saving."""
    require_columns(trials, ["trial", "method", *main_measures(trials)], "compare_rankers")
    numbers = [*HIGHER_IS_BETTER, "size", "epochs", "margin", *(name for name in SIZES if name != "new_items")]
    trials = in_plain_types(trials, ["source", "method", "kernels", *KERNELS], numbers)
    return each_once(trials, among(trials, [*ONE_SPLIT, "method", *KERNELS, *SETTINGS]), main_measures(trials))


def varies_within(trials: pd.DataFrame, column: str, groups: list[str]) -> pd.Series:
    """For each row, whether `column` has several values among the rows that agree with it on `groups`."""
    if trials[column].nunique(dropna=False) == 1:
        return pd.Series(False, trials.index)
    return trials.groupby(groups, dropna=False)[column].transform("nunique", dropna=False) > 1


def model_labels(trials: pd.DataFrame, with_kernels: bool = False) -> pd.Series:
    """Each row's method, and in brackets whatever sets it apart from others of that method: "JRank (epochs=1)".

    What only changes along a figure's x axis, `size`, is not a difference between models.
    """
    peers = among(trials, ["method", "source", "size"])
    notes = []
    if "source" in trials and trials["source"].nunique() > 1:
        notes.append(trials["source"])
    if with_kernels and among(trials, KERNELS):
        differ = varies_within(trials, "user_kernels", peers) | varies_within(trials, "item_kernels", peers)
        words = map(_kernels_in_words, trials["user_kernels"], trials["item_kernels"], strict=True)
        notes.append(pd.Series(words, trials.index).where(differ, ""))
    for column in among(trials, [*SETTINGS, *SIZES]):
        differs = varies_within(trials, column, peers)
        if differs.any():
            notes.append(_settings_in_words(trials, column).where(differs, ""))
    labels = []
    for method, *own in zip(trials["method"], *notes, strict=True):
        said = ", ".join(note for note in own if note)
        labels.append(f"{method} ({said})" if said else method)
    return pd.Series(labels, trials.index)


def _settings_in_words(trials: pd.DataFrame, name: str) -> pd.Series:
    values = trials[name].astype(object).fillna("").astype(str).str.removesuffix(".0")
    if name == "margin" and "epochs" in trials:  # a perceptron with a blank margin ran Algorithm 1
        values = values.mask((values == "") & trials["epochs"].notna(), "None")
    return (f"{name}=" + values).where(values != "", "")


def _kernels_in_words(users: str, items: str) -> str:
    def side(kernels: str) -> str:
        lacking = [name for name in PAPER_KERNELS if name not in kernels.split("+")]
        if kernels != "+".join(name for name in PAPER_KERNELS if name not in lacking) or len(lacking) > 1:
            return kernels
        return f"no {lacking[0]} kernel" if lacking else "all kernels"

    return side(users) if users == items else f"users: {side(users)}; items: {side(items)}"
