"""Trials to the paper's Tables 2 and 3."""

import numpy as np
import pandas as pd

from ...checks import listing, unknown
from ...ratings.source import source_of, with_source
from ..results import each_once, in_plain_types, require_columns
from .methods import METHODS
from .split import MIN_ROWS

ONE_RESULT = ["source", "seed", "trial", "user", "method"]
COLUMNS = [*ONE_RESULT, "rmse", "selected", "rows", "per_user", "main_method", "left_out_rows", "left_out_users"]
ROUNDING = 1e-6  # a smaller error is zero, as for a rater whom the linear model fits exactly
KEEP_IDS = ' If it was read from CSV, keep ids as text with dtype={"user": str} and keep_default_na=False.'


def summarize(trials: pd.DataFrame, method: str | None = None) -> pd.DataFrame:
    """The paper's Table 2 or, for trials that were run per user, its Table 3.

        reduction          = (linear − x) / linear
        possible reduction = (linear − x) / (linear − lower bound)

    Args:
        trials: From `compare_models`. It may have been filtered, joined with other runs, or saved and read again.
        method: Which method Table 3 shows. By default, the last one that was named in `methods`.

    Returns:
        Table 2 has one row a method, with `rmse_mean`, `rmse_sd` and `rmse_median` over the trials, and, if the methods
        that they need were run, `reduction_pct` and `possible_reduction_pct`. `dataset` and `source` name the data.

        Table 3 has one row a user, and also their `articles`, the model `most_selected`, its `selected_pct`, and the
        `method`. Below the users, "micro" is their mean weighted by articles, "macro" their plain mean, and "left out"
        lists any with too few rows.

        Trials of several data sets are kept apart, under a first index level called `data`.

    Example:
        >>> import criteria_lib as cl
        >>> trials = cl.compare_models(cl.simulate_ratings(interaction=0.5), trials=20)
        >>> cl.summarize(trials)[["rmse_mean", "reduction_pct"]].round({"rmse_mean": 2, "reduction_pct": 0})
                     rmse_mean  reduction_pct
        method
        prior only        0.21          -25.0
        lower bound       0.14           19.0
        linear            0.17            0.0
        nonlinear         0.16            6.0
    """
    trials = checked_trials(trials)
    if len(trials["source"].unique()) > 1:
        tables = {source: _summarize_one(own, method) for source, own in trials.groupby("source", sort=False)}
        return pd.concat(tables, names=["data"])
    return _summarize_one(trials, method)


def checked_trials(trials: pd.DataFrame) -> pd.DataFrame:
    """The table of `compare_models`, with each result once."""
    require_columns(trials, COLUMNS, "compare_models")
    if trials["user"].isna().any():
        raise ValueError(f"Some trials have no user.{KEEP_IDS}")
    if len(trials["per_user"].unique()) > 1:
        raise ValueError("Some of these trials were run per user and some for everyone. Take one kind at a time.")
    trials = in_plain_types(trials, ["source", "method"], ["rmse", "rows"])
    if trials["user"].dtype == object:  # ids that were read back as text, joined with the same ids as numbers
        trials["user"] = trials["user"].astype(str)
    return each_once(trials, ONE_RESULT, ["rmse"], KEEP_IDS)


def selection_shares(trials: pd.DataFrame) -> pd.DataFrame:
    """Users by models: the share of one method's trials in which each was chosen."""
    selected = trials["selected"].to_numpy(object, na_value="")
    chosen = pd.Series(np.where(selected == "", trials["method"], selected), trials.index, str)
    return chosen.groupby(trials["user"]).value_counts(normalize=True).unstack(fill_value=0.0)


def _summarize_one(trials: pd.DataFrame, method: str | None) -> pd.DataFrame:
    if trials["per_user"].all():
        table = _table_3(trials, method or _main_method(trials))
    else:
        _require_one_table(trials, trials["rows"].nunique() == 1)
        errors = _errors(trials, "method")
        table = _with_reductions(errors, errors["rmse_mean"].to_dict())
    table["dataset"] = trials["dataset"].iloc[0] if "dataset" in trials else ""
    return with_source(table, trials["source"].iloc[0])


def _main_method(trials: pd.DataFrame) -> str:
    """The method that the run was made for. If joined runs differ in that, or it was filtered out, the richest."""
    present = set(trials["method"].unique())
    candidates = present & set(trials["main_method"].unique()) or present
    return max(candidates, key=lambda name: list(METHODS).index(name) if name in METHODS else -1)


def _errors(trials: pd.DataFrame, by: str) -> pd.DataFrame:
    rmse = trials.groupby(by, sort=False)["rmse"]
    return pd.DataFrame({"rmse_mean": rmse.mean(), "rmse_sd": rmse.std(), "rmse_median": rmse.median()})


def _with_reductions(errors: pd.DataFrame, means: dict) -> pd.DataFrame:
    """`means` has each method's mean error: one number, or one for each row of `errors`."""

    def percent_of(whole: pd.Series | float) -> pd.Series:
        gain = means["linear"] - errors["rmse_mean"]
        return 100 * gain / np.where(np.abs(whole) > ROUNDING, whole, np.nan) + 0.0  # adding 0.0 clears a −0

    if "linear" in means:
        errors["reduction_pct"] = percent_of(means["linear"])
    if "linear" in means and "lower bound" in means:
        errors["possible_reduction_pct"] = percent_of(means["linear"] - means["lower bound"])
    return errors


def _require_one_table(trials: pd.DataFrame, rows_agree: bool) -> None:
    if not rows_agree:
        raise ValueError(
            f"These trials come from different tables that are all called {listing([source_of(trials)])}. Tell them "
            'apart before joining them, as in trials.assign(source="spring survey").'
        )


def _table_3(trials: pd.DataFrame, method: str) -> pd.DataFrame:
    own = trials[trials["method"] == method]
    if own.empty:
        raise unknown("method", method, trials["method"].unique())
    errors = _errors(own, "user")
    means = trials.groupby(["user", "method"])["rmse"].mean().unstack("method").reindex(errors.index)
    users = _with_reductions(errors, dict(means.items()))
    rows = trials.groupby("user")["rows"]
    _require_one_table(trials, rows.min().equals(rows.max()))
    articles = rows.first().loc[users.index]

    figures = users.drop(columns=["rmse_sd", "rmse_median"])
    weights = figures.notna().mul(articles, axis=0)
    last_rows = {"micro": (figures * weights).sum(min_count=1) / weights.sum(), "macro": figures.mean()}
    if left_out := own["left_out_rows"].iloc[0]:
        who = f"user {own['left_out_users'].iloc[0]}: too few rows (under {MIN_ROWS})"
        last_rows["left out"] = pd.Series({"articles": left_out, "most_selected": who})

    shares = selection_shares(own).loc[users.index]
    choices = {"articles": articles, "most_selected": shares.idxmax(axis=1), "selected_pct": 100 * shares.max(axis=1)}
    table = pd.concat([pd.DataFrame(choices).join(users), pd.DataFrame(list(last_rows.values()), list(last_rows))])
    return table.astype({"articles": "Int64"}).rename_axis("user").assign(method=method)
