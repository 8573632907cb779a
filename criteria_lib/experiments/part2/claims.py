"""A verdict on each of the paper's claims."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...jrank.measures import HIGHER_IS_BETTER, MEASURES
from ...ratings.source import source_of, with_source
from ..results import mean_interval, require_one_source
from .labels import among, checked_trials
from .rankers import ALL

EXPERIMENTS = ("table 1", "table 2", "table 3", "figure 1", "figure 2", "figure 3", "figure 4")
NEGLIGIBLE = 0.02  # for claims that something makes no difference: a fiftieth of a star, or two in a hundred


def check_claims(results: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Judge the claims of Basilico and Hofmann's paper, each by the 95% interval of a paired difference.

    Args:
        results: The tables from `ablations`, by name. They may have been saved and read again.

    Returns:
        One row a claim, and one column a measure: "holds" if the interval lies wholly on the claim's side, "does not
        hold" if wholly on the other, and else "unclear". `source` names the data.

    Example:
        >>> import criteria_lib as cl
        >>> results = cl.ablations(cl.load_dataset("itm", or_simulated=True), trials=1)
        >>> cl.check_claims(results).loc["JRank beats Pearson", "mae"]  # one trial settles nothing
        'unclear'
    """
    if not isinstance(results, Mapping) or not set(EXPERIMENTS) <= set(results):
        raise ValueError(f"check_claims takes the tables from ablations, by name: {', '.join(EXPERIMENTS)}.")
    trials = {name: checked_trials(results[name]) for name in EXPERIMENTS}
    every = pd.concat(trials.values())
    require_one_source(every)
    verdicts = {claim: margin.apply(_verdict) for claim, margin in _margins(trials).items()}
    return with_source(pd.DataFrame(verdicts).T.rename_axis("claim"), source_of(every))


def _margins(trials: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """For each claim, trials by measures: a figure that is positive where the claim is borne out."""
    signs = [1 if HIGHER_IS_BETTER[name] else -1 for name in MEASURES]

    def merit(experiment: str, method: str = "JRank", **where: Any) -> pd.DataFrame:
        """One row a trial, signed so that more is better. Several matching rows are averaged."""
        rows = trials[experiment]
        for column, value in ({"method": method} | where).items():
            rows = rows[rows[column] == value]
        return rows.groupby(among(rows, ["seed", "trial"]))[MEASURES].mean() * signs

    def users(kernels: str) -> pd.DataFrame:
        return merit("table 1", user_kernels=kernels)

    def items(kernels: str) -> pd.DataFrame:
        return merit("table 2", item_kernels=kernels)

    def growth(experiment: str, **where: Any) -> pd.DataFrame:
        sizes = trials[experiment]["size"]
        return merit(experiment, size=sizes.max(), **where) - merit(experiment, size=sizes.min(), **where)

    over_prank_1 = merit("table 1") - merit("table 1", "PRank")
    over_prank_2 = merit("table 2") - merit("table 2", "PRank")
    others = [users(name) for name in ("identity", "correlation", "quadratic")]
    next_weakest = pd.DataFrame({name: min((other[name] for other in others), key=np.mean) for name in MEASURES})
    from_item_identity = items("identity+correlation") - items("correlation")
    from_ten_epochs = merit("figure 1", size=10) - merit("figure 1", size=5)
    return {
        "JRank beats Pearson": merit("table 3", user_kernels=ALL) - merit("table 3", "Pearson"),
        "JRank beats PRank, over Tables 1 and 2": (over_prank_1 + over_prank_2) / 2,
        "user identity helps beside attributes": users("identity+attribute") - users("attribute"),
        "user identity helps beside correlation": users("identity+correlation") - users("correlation"),
        "attributes are the weakest user kernel": next_weakest - users("attribute"),
        "item attributes help beside correlation": items("attribute+correlation") - items("correlation"),
        "more input users help": growth("figure 2", user_kernels=ALL),
        # The users tested change with the size. Pearson, which learns nothing from them, shows what that alone does.
        "more training users help": growth("figure 3") - growth("figure 3", method="Pearson"),
        "more training items help": growth("figure 4"),
        "item identity adds nothing to correlation": NEGLIGIBLE - from_item_identity,
        "five epochs suffice": NEGLIGIBLE - from_ten_epochs,
    }


def _verdict(margins: pd.Series) -> str:
    _, low, high = mean_interval(margins)
    if low > 0:
        return "holds"
    if high < 0:
        return "does not hold"
    return "unclear"
