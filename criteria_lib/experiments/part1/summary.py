"""Trials to the paper's Tables 2 and 3."""

import numpy as np
import pandas as pd

from ...checks import listing, unknown
from .protocol import MIN_ROWS


def summarize(trials: pd.DataFrame, method: str | None = None) -> pd.DataFrame:
    """Table 2, one row a method; or, for trials run per user, Table 3, one row a user, for one `method`.

    The reduction is (linear − x) / linear and the possible reduction (linear − x) / (linear − bound), in percent.
    "micro" weights the users' figures by their rows and "macro" equally. `method` is by default the last one run.
    """
    if not {"user", "method", "rmse", "selected"} <= set(trials.columns) or "rows" not in trials.attrs:
        raise ValueError("summarize takes the table that compare_models returns.")
    attrs, trials = trials.attrs, pd.DataFrame(trials)  # without attrs, which pandas would copy at every step
    table = trials.groupby(["method", "user"], sort=False)["rmse"].agg(["mean", "std", "median"])
    table.columns = ["rmse_mean", "rmse_sd", "rmse_median"]
    means, users = table["rmse_mean"].unstack("method"), table.index.get_level_values("user")
    if "linear" in means:
        linear = means["linear"][users].to_numpy()
        table["reduction_pct"] = _percent(linear - table["rmse_mean"], linear)
        if "lower bound" in means:
            room = linear - means["lower bound"][users].to_numpy()
            table["possible_reduction_pct"] = _percent(linear - table["rmse_mean"], room)
    if not attrs["per_user"]:
        table = table.droplevel("user")
    else:
        method = method or trials["method"].iloc[-1]
        if method not in means:
            raise unknown("method", method, means.columns)
        table = _by_user(table.loc[method], trials[trials["method"] == method], attrs["rows"], attrs["left_out"])
    table.attrs["source"] = attrs["source"]
    return table


def _percent(part: pd.Series, whole: np.ndarray) -> pd.Series:
    """Undefined where the whole is only rounding, as for a rater whom the linear model fits exactly."""
    return 100 * part / np.where(np.abs(whole) > 1e-6, whole, np.nan) + 0.0


def _by_user(table: pd.DataFrame, trials: pd.DataFrame, rows: dict, left_out: dict) -> pd.DataFrame:
    articles = pd.Series(rows).loc[table.index]
    figures = table.drop(columns=["rmse_sd", "rmse_median"])
    micro = figures.mul(articles, axis=0).sum(min_count=1) / figures.notna().mul(articles, axis=0).sum()
    ends = {"micro": micro, "macro": figures.mean()}
    if left_out:
        who = f"under {MIN_ROWS} rows: {listing(left_out, 5)}"
        ends["left out"] = pd.Series({"articles": sum(left_out.values()), "most_selected": who})
    shares = selection_shares(trials)
    first = {"articles": articles, "most_selected": shares.idxmax(axis=1), "selected_pct": 100 * shares.max(axis=1)}
    table = pd.concat([pd.DataFrame(first).join(table), pd.DataFrame(list(ends.values()), list(ends))])
    return table.astype({"articles": "Int64"}).rename_axis("user")


def selection_shares(trials: pd.DataFrame) -> pd.DataFrame:
    """Users by models: the share of one method's trials in which each was chosen."""
    chosen = trials["selected"].fillna(trials["method"])
    return chosen.groupby(trials["user"]).value_counts(normalize=True).unstack(fill_value=0.0)
