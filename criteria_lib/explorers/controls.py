"""The controls that explorers are made of."""

from collections.abc import Hashable
from typing import Any

import ipywidgets as widgets

from ..ratings.ratings import Ratings

MOST_USERS = 2000  # a longer list stalls the browser
_NONE = sentinel("_NONE")  # a dropdown reads None as "nothing chosen", so this holds its place


def choice(options: Any, value: Any = ...) -> widgets.Dropdown:
    """A dropdown over values or (label, value) pairs, at the first unless `value` is given."""
    pairs = [option if isinstance(option, tuple) else (option, option) for option in options]
    index = 0 if value is ... else [entry for _, entry in pairs].index(value)
    pairs = [(text, _NONE if entry is None else entry) for text, entry in pairs]
    return widgets.Dropdown(options=pairs, index=index, layout={"width": "auto", "max_width": "28em"})


def slider(options: Any, value: Any) -> widgets.SelectionSlider:
    """A slider over fixed values. It reports on release, so that redraws never queue up."""
    control = widgets.SelectionSlider(options=options, value=value, continuous_update=False)
    return control.add_class("criteria-slider")


def in_turn(control: widgets.Widget) -> None:
    """Mark a control whose meaning follows the other controls, so that it takes no clicks until the picture has too."""
    control.add_class("criteria-in-turn")


def value_of(control: widgets.Widget) -> Any:
    return None if control.value is _NONE else control.value


def user_options(ratings: Ratings, *wanted: Hashable) -> list[tuple[str, Any]]:
    """Everyone, then the users with most rows and any that were asked for, each with their count."""
    asked_for = [ratings.of_user(user).users[0] for user in wanted if user is not None]
    if "user" not in ratings.frame:
        return [("everyone", None)]
    counts = ratings.frame["user"].value_counts()
    listed: set[Any] = {*counts.index[:MOST_USERS], *asked_for}
    return [("everyone", None), *((f"{user} ({counts[user]} rows)", user) for user in sorted(listed))]
