"""The explorers of interaction surfaces."""

from collections.abc import Hashable
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..checks import unknown
from ..experiments.part1.cells import interaction_surface
from ..experiments.part1.split import MIN_ROWS
from ..interactions.surface import FEW_RATINGS, Surface, like_shapes_together
from ..plots.atlas import atlas
from ..plots.reused_axes import ReusedAxes, placed
from ..plots.style import label, labels_apart, say
from ..plots.surfaces import BAR, Colours, draw_surface, draw_surfaces, finding, footnote, key_of, surface_panels
from ..pooled.estimator import PooledModel
from ..ratings.ratings import Ratings
from .controls import choice, user_options
from .explorer import Explorer
from .interactions import fitted

Pair = tuple[str, str]

NOBODY = sentinel("NOBODY")
MOST_TRIALS = 40  # more would hardly change the picture
ROWS_A_REDRAW = 100_000  # trials × rows: a large table needs fewer trials, and has no time for them
MOST_TILES = 120  # smaller tiles show no shape
READY_TILES = 200  # up to this many surfaces, about two seconds' work, are made before the atlas is shown
VIEWS = {"pure": Surface.pure, "expected": Surface.expected, "raw": lambda surface: surface}
EFFECTS = [("the interaction alone", "pure"), ("the expected rating", "expected"), ("raw cell weights", "raw")]


class Surfaces:
    """One table's surfaces, each made once."""

    def __init__(self, ratings: Ratings) -> None:
        if not ratings.pairs:
            raise ValueError("A surface needs two criteria.")
        ratings.require_complete_rows()
        self.ratings = ratings
        self.rows = ratings.frame["user"].value_counts() if "user" in ratings.frame else {}
        self.raw = cache(self._raw)
        self.get = cache(self._get)

    def pair_choice(self, pair: Pair | None) -> Any:
        for name in pair or ():
            if name not in self.ratings.criteria:
                raise unknown("criterion", name, self.ratings.criteria)
        pairs = list(dict.fromkeys([*self.ratings.pairs, *([tuple(pair)] if pair else [])]))
        return choice(
            [(" x ".join(map(self.ratings.labels.__getitem__, names)), names) for names in pairs],
            tuple(pair or pairs[0]),
        )

    def _get(self, user: Hashable | None, pair: Pair, effect: str, pooled: bool = False) -> Surface | str:
        """The surface, or why there is none."""
        try:
            return VIEWS[effect](self.raw(user, pair, pooled))
        except ValueError as reason:
            return str(reason)

    def _raw(self, user: Hashable | None, pair: Pair, pooled: bool) -> Surface:
        if pooled:
            return replace(self._pooled_model.surface(pair, user), source=self.ratings.source).named(
                self.ratings.labels
            )
        rows = len(self.ratings.frame) if user is None else self.rows[user]
        trials = int(np.clip(ROWS_A_REDRAW // rows, 1, MOST_TRIALS))
        return interaction_surface(self.ratings, pair, user, trials=trials)

    @cached_property
    def _pooled_model(self) -> PooledModel:
        return fitted(PooledModel(self.ratings.scales), self.ratings)


def explore_surfaces(
    ratings: Ratings,
    user: Hashable | None = None,
    beside: Hashable | None = None,
    pair: Pair | None = None,
    pooled: bool = False,
) -> Explorer:
    """Interaction surfaces for any user and pair, one or two at a time. Drag to turn them, and point at a cell.

    Args:
        ratings: The data, with at least two criteria.
        user: Who is shown first, or None for everyone.
        beside: A second user to show beside the first.
        pair: The two criteria shown first.
        pooled: Start with the pooled model's surface and its errors, not the paper's averaged over up to 40 trials.

    Returns:
        An `Explorer`. Make it the last line of a notebook's cell to show it.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import explorers
        >>> explorer = explorers.explore_surfaces(cl.simulate_ratings(interaction=0.5), user=1, beside=2)
    """
    surfaces = Surfaces(ratings)
    reused_axes = ReusedAxes(surface_panels)

    def draw(user: Hashable, beside: Hashable, pair: Pair, effect: str, view: str, model: bool) -> Axes:
        users = [user] if beside is NOBODY else [user, beside]
        shown = [surfaces.get(who, pair, effect, model) for who in users]
        if not any(isinstance(entry, Surface) for entry in shown):
            raise ValueError(" ".join(dict.fromkeys(map(str, shown))))
        return draw_surfaces(reused_axes(len(shown), view == "3D surface"), shown)

    users = user_options(ratings, user, beside)
    effect = choice(EFFECTS)
    effect.description = "show"
    return Explorer(
        draw,
        user=choice(users, user),
        beside=choice([("nobody", NOBODY), *users], NOBODY if beside is None else beside),
        pair=surfaces.pair_choice(pair),
        effect=effect,
        view=choice(["3D surface", "heat map"], "heat map" if pooled else "3D surface"),
        model=choice([("the paper's", False), ("pooled", True)], pooled),
    )


def explore_atlas(ratings: Ratings, user: Hashable | None = None, pair: Pair | None = None) -> Explorer:
    """Every user's pure surface for one pair, small, with like shapes together. A click opens that user.

    Args:
        ratings: The data, with users and at least two criteria. Of over 120 users, those with most rows are shown.
        user: Who is open first. By default, the user with most rows.
        pair: The two criteria shown first.

    Returns:
        An `Explorer`. Make it the last line of a notebook's cell to show it.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import explorers
        >>> explorer = explorers.explore_atlas(cl.simulate_ratings(criteria=["food", "service"], raters=6))
    """
    ratings.require("user")
    surfaces = Surfaces(ratings)
    counts = ratings.frame["user"].value_counts()
    first = counts.index[0] if user is None else ratings.of_user(user).users[0]
    # In a large survey, most people have too few rows for a surface, and their empty tiles would crowd out the rest.
    candidates = counts if len(counts) <= MOST_TILES else counts[counts >= MIN_ROWS]
    listed: list[Any] = sorted({*candidates.index[:MOST_TILES].tolist(), first})
    short_names = dict(zip(listed, labels_apart(listed, 12), strict=True))
    reused_axes = ReusedAxes(lambda: placed(4.5, (0.01, 0.11, 0.43, 0.77), (0.525, 0.18, 0.35, 0.68), BAR))

    @cache
    def tiles(pair: Pair) -> list[tuple[Hashable, Surface | str]]:
        every = [(who, surfaces.get(who, pair, "pure")) for who in listed]
        drawn = [(who, tile) for who, tile in every if isinstance(tile, Surface)]
        if not drawn:
            raise ValueError(f"No user has a surface for this pair: that takes {MIN_ROWS} rows in which both vary.")
        order = like_shapes_together([tile for _, tile in drawn])
        return [*(drawn[place] for place in order), *((who, tile) for who, tile in every if isinstance(tile, str))]

    @cache
    def colours_of(pair: Pair) -> Colours:
        return _atlas_colours([tile for _, tile in tiles(pair) if isinstance(tile, Surface)])

    def draw(pair: Pair, user: Hashable) -> Axes:
        left, right, bar = reused_axes()
        colours = colours_of(pair)
        atlas(left, tiles(pair), colours, user, ratings.source)
        opened = surfaces.get(user, pair, "pure")
        if isinstance(opened, Surface):
            draw_surface(right, opened, colours, finding(opened, short_names[user]))
        else:
            say(right, label(opened, 300))
        colours.draw_bar(bar)
        who = (
            "" if len(listed) == len(counts) else f"Tiles: the {len(listed)} with most rows, of {len(counts):,} users. "
        )
        thin = f"A pale or slashed cell has under {FEW_RATINGS} ratings, and may pass the colours' ends."
        key = key_of(opened) if isinstance(opened, Surface) else ""
        footnote(bar.figure, f"× has no surface. {thin}" + (f"\n{who}{key}" if who or key else ""))
        return left

    pairs = surfaces.pair_choice(pair)
    if len(listed) * len(pairs.options) <= READY_TILES:
        for _, names in pairs.options:
            for who in listed:
                surfaces.get(who, names, "pure")
    users = choice([(f"{who} ({counts[who]} rows)", who) for who in listed], first)
    explorer = Explorer(draw, pair=pairs, user=users)
    explorer.when_clicked(lambda clicked: setattr(users, "value", clicked))
    return explorer


def _atlas_colours(surfaces: list[Surface]) -> Colours:
    """The scale reaches the largest cell that is not thin, so that one stray rating does not wash out every tile."""
    solid = [replace(tile, values=tile.values.where(tile.counts >= FEW_RATINGS)) for tile in surfaces]
    return Colours.of(solid)
