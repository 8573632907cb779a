"""Part II's trials to means with intervals."""

import pandas as pd

from ...checks import unknown
from ...jrank.measures import MEASURES
from ..trials import mean_interval

ROW = ["method", "user_kernels", "item_kernels", "size"]


def summarize_rankers(trials: pd.DataFrame, against: str | None = None) -> pd.DataFrame:
    """Each measure's mean and the half-width of its 95% interval, one row for each method and kernel choice.

    With `against`, the figures are paired differences from that method in the same trial (and the same row, if it has
    one for every row, as PRank has in Tables 1 and 2).
    """
    source, trials = trials.attrs["source"], pd.DataFrame(trials)
    keys, figures = [key for key in ROW if key in trials], list(MEASURES)
    if against is not None:
        base = trials[trials["method"] == against]
        if base.empty:
            raise unknown("method", against, trials["method"].unique())
        shared = ["trial", *(key for key in keys if base[key].nunique() > 1)]
        trials = trials[trials["method"] != against]
        trials[figures] -= trials[shared].merge(base, "left", shared)[figures].to_numpy()
    groups, columns = trials.groupby(keys, sort=False), {}
    for name in figures:
        columns[name] = groups[name].mean()
        columns[f"{name} ±"] = groups[name].agg(lambda values: mean_interval(values)[2]) - columns[name]
    table = pd.DataFrame(columns)
    table.attrs["source"] = source
    return table
