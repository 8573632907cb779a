"""Part I's explorers. Each takes any `Ratings`, or trials made from them."""

from collections.abc import Hashable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .. import plots
from ..checks import unknown
from ..data.simulate import simulate_ratings
from ..drivers.verdict import find_interactions
from ..experiments.part1.cells import interaction_surface
from ..experiments.part1.summary import checked_trials
from ..experiments.results import require_one_source
from ..interactions.estimator import InteractionModel
from ..interactions.selection import PENALTIES
from ..interactions.surface import Surface
from ..pooled.estimator import PooledModel
from ..ratings.ratings import Ratings
from ..ratings.source import source_of
from .display import Explorer, choice, slider

MOST_USERS = 2000  # a longer list stalls the browser
NOBODY: Any = object()


def _user_options(ratings: Ratings, *wanted: Hashable) -> list[tuple[str, Any]]:
    """Everyone, then the users with most rows and any that were asked for, each with their count."""
    if "user" not in ratings.frame:
        return [("everyone", None)]
    counts = ratings.frame["user"].value_counts()
    listed: set[Any] = {
        *counts.index[:MOST_USERS],
        *(ratings.of_user(user).users[0] for user in wanted if user is not None),
    }
    return [("everyone", None), *((f"{user} ({counts[user]} rows)", user) for user in sorted(listed))]


def _fit(model: Any, ratings: Ratings) -> Any:
    return model.fit(ratings.frame.drop(columns="overall"), ratings.frame["overall"])


def explore_rescaling(ratings: Ratings) -> Explorer:
    """Each column's ratings and each criterion's trend, as given or rescaled to 0-1.

    Args:
        ratings: The data.

    Returns:
        An `Explorer`. Make it the last line of a notebook's cell to show it.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import explorers
        >>> explorer = explorers.explore_rescaling(cl.simulate_ratings())
    """

    def draw(column: str, scale: bool) -> Axes:
        left, right = plots.panels(2, left=0.09)
        plots.rating_counts(ratings, column, scale, left)
        return plots.trends(ratings, scale, right)

    return Explorer(draw, column=choice(list(ratings.scales)), scale=choice([("raw", False), ("rescaled", True)]))


def explore_penalty(ratings: Ratings, user: Hashable | None = None) -> Explorer:
    """The linear model's weights and its cross-validated error, as the penalty changes.

    Args:
        ratings: The data.
        user: Who is shown first, or None for everyone.

    Returns:
        An `Explorer`. Make it the last line of a notebook's cell to show it.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import explorers
        >>> explorer = explorers.explore_penalty(cl.simulate_ratings(), user=1)
    """

    @cache
    def path(user: Hashable | None) -> pd.Series:
        return _fit(InteractionModel(ratings.scales, "linear", PENALTIES[1:]), ratings.of_user(user)).cv_rmse_["linear"]

    def draw(user: Hashable | None, penalty: float) -> Axes:
        left, right = plots.panels(2, left=0.14)
        plots.penalty_path(path(user), penalty, ratings.of_user(user).source, right)
        model = _fit(InteractionModel(ratings.scales, "linear", penalty), ratings.of_user(user))
        return plots.weights(model.weights_, ratings.source, left)

    penalties = [0.01, 0.1, 0.3, 1, 3, 10, 30, 100, 1000, 10000]
    return Explorer(draw, user=choice(_user_options(ratings, user), user), penalty=slider(penalties, 1))


def explore_gains(trials: pd.DataFrame, user: Hashable | None = None) -> Explorer:
    """For one user at a time: which models were chosen, and what they gained over the linear one.

    Args:
        trials: From `compare_models`, with "linear" and "nonlinear" among the methods.
        user: Who is shown first.

    Returns:
        An `Explorer`. Make it the last line of a notebook's cell to show it.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import explorers
        >>> explorer = explorers.explore_gains(cl.compare_models(cl.simulate_ratings(500), trials=10))
    """
    trials = checked_trials(trials)
    require_one_source(trials)
    if not {"linear", "nonlinear"} <= set(trials["method"].unique()):
        raise ValueError('This needs trials of the methods "linear" and "nonlinear".')
    places = trials.groupby("user").indices

    def draw(user: Hashable) -> Axes:
        own = trials.iloc[places[user]]
        (left, right) = plots.panels(2, left=0.21)
        if own["per_user"].all():
            own = own.assign(source=f"{source_of(own)}, user {user}")
        plots.selected_models(own[own["method"] == "nonlinear"], left)
        return plots.trial_gains(own, right)

    if user is not None and user not in places:
        raise unknown("user in these trials called", user, places)
    options = [(f"{name} ({rows} rows)", name) for name, rows in trials.groupby("user")["rows"].first().items()]
    return Explorer(draw, user=choice(options, options[0][1] if user is None else user))


def explore_surfaces(
    ratings: Ratings,
    user: Hashable | None = None,
    beside: Hashable | None = None,
    pair: tuple[str, str] | None = None,
    pooled: bool = False,
) -> Explorer:
    """Interaction surfaces for any user and pair, one or two at a time.

    Args:
        ratings: The data, with at least two criteria.
        user: Who is shown first, or None for everyone.
        beside: A second user to show beside the first.
        pair: The two criteria shown first.
        pooled: Start with the pooled model's surface and its doubt, not the paper's averaged over up to 40 trials.

    Returns:
        An `Explorer`. Make it the last line of a notebook's cell to show it.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import explorers
        >>> explorer = explorers.explore_surfaces(cl.simulate_ratings(interaction=0.5), user=1, beside=2)
    """
    if not ratings.pairs:
        raise ValueError("A surface needs two criteria.")
    rows_of_user = ratings.frame["user"].value_counts() if "user" in ratings.frame else {}
    pooled_model = cache(lambda: _fit(PooledModel(ratings.scales), ratings))

    @cache
    def raw_surface(user: Hashable | None, pair: tuple[str, str], pooled: bool) -> Surface:
        if pooled:
            return replace(pooled_model().surface(pair, user), source=ratings.source)
        rows = len(ratings.frame) if user is None else rows_of_user[user]
        return interaction_surface(ratings, pair, user, trials=int(np.clip(100_000 // rows, 1, 40)))

    def draw(user: Hashable, beside: Hashable, pair: tuple[str, str], effect: str, view: str, model: bool) -> Axes:
        shown: list[Surface | str] = []
        for who in [user] if beside is NOBODY else [user, beside]:
            try:
                raw = raw_surface(who, pair, model)
                shown.append(raw.pure() if effect == "pure" else raw)
            except ValueError as reason:
                shown.append(str(reason))
        if not any(isinstance(entry, Surface) for entry in shown):
            raise ValueError(" ".join(map(str, shown)))
        return plots.surfaces(shown, solid=view == "3D surface")

    users = _user_options(ratings, user, beside)
    pairs = list(dict.fromkeys([*ratings.pairs, *([tuple(pair)] if pair else [])]))
    return Explorer(
        draw,
        user=choice(users, user),
        beside=choice([("nobody", NOBODY), *users], NOBODY if beside is None else beside),
        pair=choice([(" x ".join(names), names) for names in pairs], tuple(pair or pairs[0])),
        effect=choice(["raw", "pure"], "pure" if pooled else "raw"),
        view=choice(["3D surface", "heat map"], "heat map" if pooled else "3D surface"),
        model=choice([("the paper's", False), ("pooled", True)], pooled),
    )


def explore_worlds() -> Explorer:
    """A simulated survey, judged by the paper's rule and by `find_interactions`.

    Returns:
        An `Explorer`. Make it the last line of a notebook's cell to show it.

    Example:
        >>> from criteria_lib import explorers
        >>> explorer = explorers.explore_worlds()
    """

    def draw(sample: int, **settings: Any) -> Axes:
        world = simulate_ratings(**settings, seed=sample)
        model = _fit(InteractionModel(world.scales), world)
        (left, right) = plots.panels(2, left=0.17, gap=0.7)
        plots.cv_gains(model.cv_rmse_.min(), model.selected_, world.source, left)
        return plots.effects(find_interactions(world), right)

    strengths = [0, 0.25, 0.5, 0.75, 1]
    return Explorer(
        draw,
        curvature=slider(strengths, 0),
        ceiling=slider(strengths, 1),
        rater_differences=slider(strengths, 0),
        interaction=slider([0, 0.1, 0.25, 0.5], 0),
        rows=slider([100, 300, 1000, 2000, 5000, 20000], 2000),
        sample=slider(range(1, 11), 1),
    )
