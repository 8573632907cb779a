"""A verdict on each of the paper's claims."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...jrank.measures import HIGHER_IS_BETTER, MEASURES
from ...ratings.source import source_of, with_source
from ..results import mean_interval, require_one_source
from .ablations import SUMS
from .labels import among, checked_trials
from .rankers import ALL, COLLABORATIVE, PEARSONS

EXPERIMENTS = ("table 1", "table 2", "table 3", "figure 1", "figure 2", "figure 3", "figure 4")
OTHER_KERNELS = ["identity", "correlation", "quadratic"]
# Section 5.3.1's favourites. For items it allows that identity and attributes may be added.
BEST_FOR_USERS = ["identity+correlation", "identity+quadratic", COLLABORATIVE]
BEST_FOR_ITEMS = [name for name in SUMS if name.endswith("correlation+quadratic")]
NEGLIGIBLE = 0.02  # for claims that something makes no difference: a fiftieth of a star, or two in a hundred


def check_claims(results: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Judge the claims of Basilico and Hofmann's paper, each by the 95% interval of a paired difference.

    Args:
        results: The tables from `ablations` or `at_paper_size`, by name. They may have been saved and read again.

    Returns:
        One row a claim, and one column a measure: "holds" if the interval lies wholly on the claim's side, "does not
        hold" if wholly on the other, and else "unclear". `source` names the data. A claim whose experiment or model
        is not among the results is left out.

    Example:
        >>> import criteria_lib as cl
        >>> results = cl.ablations(cl.load_dataset("itm", or_simulated=True), trials=1)
        >>> cl.check_claims(results).loc["JRank beats Pearson", "mae"]  # one trial settles nothing
        'unclear'
    """
    given = [name for name in EXPERIMENTS if len(results.get(name, ()))] if isinstance(results, Mapping) else []
    if not given:
        raise ValueError(f"check_claims takes the tables from ablations, by name: {', '.join(EXPERIMENTS)}.")
    trials = {name: checked_trials(results[name]) for name in given}
    every = pd.concat(trials.values())
    require_one_source(every)
    verdicts = {}
    for claim, margin in _margins(trials).items():
        with suppress(NotRun):
            verdicts[claim] = margin().apply(_verdict)
    table = pd.DataFrame(verdicts, index=MEASURES).T.rename_axis("claim")
    return with_source(table, source_of(every))


class NotRun(Exception):
    """The results lack an experiment or a model that a claim is about."""


def _margins(trials: dict[str, pd.DataFrame]) -> dict[str, Callable[[], pd.DataFrame]]:
    """For each claim, how to get trials by measures of a figure that is positive where the claim is borne out."""
    signs = [1 if HIGHER_IS_BETTER[name] else -1 for name in MEASURES]

    def rows_of(experiment: str, method: str = "JRank", **where: Any) -> pd.DataFrame:
        if experiment not in trials:
            raise NotRun
        rows = trials[experiment]
        for column, value in ({"method": method} | where).items():
            rows = rows[rows[column] == value]
        if rows.empty:
            raise NotRun
        return rows

    def signed(experiment: str, method: str = "JRank", **where: Any) -> pd.DataFrame:
        """One row a trial, signed so that more is better. Several matching rows are averaged."""
        rows = rows_of(experiment, method, **where)
        return rows.groupby(among(rows, ["seed", "trial"]))[MEASURES].mean() * signs

    def users(kernels: str) -> pd.DataFrame:
        return signed("table 1", user_kernels=kernels)

    def items(kernels: str) -> pd.DataFrame:
        return signed("table 2", item_kernels=kernels)

    def fullest(experiment: str) -> dict[str, str]:
        """All the kernels, or where attributes were not tried, all the others."""
        kernels = ALL if (rows_of(experiment)["user_kernels"] == ALL).any() else COLLABORATIVE
        return {"user_kernels": kernels, "item_kernels": kernels}

    def growth(experiment: str, method: str = "JRank", **where: Any) -> pd.DataFrame:
        sizes = rows_of(experiment)["size"]
        if sizes.nunique() == 1:
            raise NotRun
        at_most = signed(experiment, method, size=sizes.max(), **where)
        return at_most - signed(experiment, method, size=sizes.min(), **where)

    def pick(extreme: Callable[..., Any], side: Callable[[str], pd.DataFrame], sums: list[str]) -> pd.DataFrame:
        """For each measure, the trials of the sum whose mean is the `extreme`."""
        signed_by_sum = [side(kernels) for kernels in sums]
        return pd.DataFrame({name: extreme((own[name] for own in signed_by_sum), key=np.mean) for name in MEASURES})

    def lead(side: Callable[[str], pd.DataFrame], favourites: list[str]) -> pd.DataFrame:
        return pick(max, side, favourites) - pick(max, side, [name for name in SUMS if name not in favourites])

    def over_pearson(form: str) -> pd.DataFrame:
        return signed("table 3", **fullest("table 3")) - signed("table 3", form)

    def after_three_epochs(form: str) -> pd.DataFrame:
        return signed("figure 1", size=3) - signed("figure 1", form, size=3)

    def over_prank(experiment: str) -> pd.DataFrame:
        return signed(experiment) - signed(experiment, "PRank")

    forms = [ranker.method for ranker in PEARSONS]
    return {
        **{f"JRank beats {form}": partial(over_pearson, form) for form in forms},
        **{f"after three epochs JRank beats {form}": partial(after_three_epochs, form) for form in forms},
        "JRank beats PRank, over Tables 1 and 2": lambda: (over_prank("table 1") + over_prank("table 2")) / 2,
        "user identity helps beside attributes": lambda: users("identity+attribute") - users("attribute"),
        "user identity helps beside correlation": lambda: users("identity+correlation") - users("correlation"),
        "attributes are the weakest user kernel": lambda: pick(min, users, OTHER_KERNELS) - users("attribute"),
        "the best user kernel is identity with correlation, quadratic or both": lambda: lead(users, BEST_FOR_USERS),
        "item attributes help beside correlation": lambda: items("attribute+correlation") - items("correlation"),
        "the best item kernel has correlation and quadratic": lambda: lead(items, BEST_FOR_ITEMS),
        "more input users help": lambda: growth("figure 2", **fullest("figure 2")),
        "attributes lessen the loss from few input users": lambda: (
            growth("figure 2", user_kernels=COLLABORATIVE) - growth("figure 2", user_kernels=ALL)
        ),
        # The users tested change with the size. Pearson, which learns nothing from them, shows what that alone does.
        "more training users help": lambda: growth("figure 3") - growth("figure 3", "Pearson"),
        "more training items help": lambda: growth("figure 4"),
        "item identity adds nothing to correlation": lambda: (
            NEGLIGIBLE - (items("identity+correlation") - items("correlation"))
        ),
        "five epochs suffice": lambda: NEGLIGIBLE - (signed("figure 1", size=10) - signed("figure 1", size=5)),
    }


def _verdict(margins: pd.Series) -> str:
    _, low, high = mean_interval(margins)
    if low > 0:
        return "holds"
    if high < 0:
        return "does not hold"
    return "unclear"
