"""Trials to tables with intervals, and to a verdict on each of the paper's claims."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...jrank.measures import MEASURES
from ..trials import mean_interval
from .split import ALL

NEGLIGIBLE = 0.02  # for claims that something makes no difference


def check_claims(results: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """For each claim and measure: "holds", "does not hold" or "unclear", by the 95% interval of a paired difference."""

    def figures(experiment: str, **where: Any) -> pd.DataFrame:
        """One row a trial, signed so that more is better. Several matching rows are averaged."""
        rows = results[experiment]
        for column, value in ({"method": "JRank"} | where).items():
            rows = rows[rows[column] == (value(rows[column]) if callable(value) else value)]
        return rows.groupby("trial")[list(MEASURES)].mean() * [-1, -1, 1]

    def users(kernels: str) -> pd.DataFrame:
        return figures("table 1", user_kernels=kernels)

    def growth(experiment: str, method: str = "JRank") -> pd.DataFrame:
        kernels = ALL * (method == "JRank")
        least, most = (figures(experiment, method=method, user_kernels=kernels, size=end) for end in (min, max))
        return most - least

    both = [figures(table) - figures(table, method="PRank") for table in ("table 1", "table 2")]
    others = [users(name) for name in ("identity", "correlation", "quadratic")]
    next_weakest = pd.DataFrame({name: min((other[name] for other in others), key=np.mean) for name in MEASURES})
    gains = {
        "JRank beats Pearson": figures("table 3", user_kernels=ALL) - figures("table 3", method="Pearson"),
        "JRank beats PRank, over Tables 1 and 2": (both[0] + both[1]) / 2,
        "user identity helps beside attributes": users("identity+attribute") - users("attribute"),
        "user identity helps beside correlation": users("identity+correlation") - users("correlation"),
        "attributes are the weakest user kernel": next_weakest - users("attribute"),
        "item attributes help beside correlation": figures("table 2", item_kernels="attribute+correlation")
        - figures("table 2", item_kernels="correlation"),
        "more input users help": growth("figure 2"),
        # The users tested change with the size. Pearson, which learns nothing from them, shows what that alone does.
        "more training users help": growth("figure 3") - growth("figure 3", "Pearson"),
        "more training items help": growth("figure 4"),
    }
    no_gains = {
        "item identity adds nothing to correlation": figures("table 2", item_kernels="identity+correlation")
        - figures("table 2", item_kernels="correlation"),
        "five epochs suffice": figures("figure 1", size=10) - figures("figure 1", size=5),
    }
    claims = gains | {claim: NEGLIGIBLE - gain for claim, gain in no_gains.items()}
    table = pd.DataFrame({claim: gain.apply(_verdict) for claim, gain in claims.items()}).T.rename_axis("claim")
    table.attrs["source"] = results["table 3"].attrs["source"]
    return table


def _verdict(gains: pd.Series) -> str:
    _, low, high = mean_interval(gains)
    return "holds" if low > 0 else "does not hold" if high < 0 else "unclear"
