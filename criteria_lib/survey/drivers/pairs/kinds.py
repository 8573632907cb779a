"""Which way an interaction goes, and an example of it in the raters' own levels."""

from dataclasses import dataclass

import numpy as np

from ....arrays import Array
from ....interactions.surface import FEW_RATINGS
from ....ratings.scale import Scale
from ..veto import slope, vetoes

BOTH = "both are needed"
EITHER = "either suffices"
VETO = "one vetoes the other"
OTHER = "another pattern"
USUAL = 0.03  # a level with a smaller share of the ratings makes a poor example
CLIFF = 2  # a veto's one step is over this many times any other of its criterion
REVERSAL = 0.75  # a criterion that harms by this share of what it elsewhere helps is neither needed nor sufficient


@dataclass(frozen=True)
class Grid:
    """A pair's expected overall ratings, with the `first` criterion's levels as rows."""

    ratings: Array
    counts: Array
    curves: tuple[Array, Array]  # each criterion's own effect
    first: str
    second: str
    scales: dict[str, Scale]

    def flipped(self) -> Grid:
        return Grid(self.ratings.T, self.counts.T, self.curves[::-1], self.second, self.first, self.scales)

    @property
    def direction(self) -> int:
        """1 if more of the first is better, and −1 if less is, as for a price."""
        return 1 if slope(self.curves[0][None], self.counts.sum(axis=1)[None]) >= 0 else -1

    def levels(self) -> list[int]:
        """The first's usual levels, from poor to good."""
        varied = np.flatnonzero(np.count_nonzero(self.counts, axis=1) > 1)
        usual = [level for level in varied if self.counts[level].sum() >= USUAL * self.counts.sum()]
        return [int(level) for level in (usual if len(usual) > 1 else varied)][:: self.direction]

    def worth(self, level: int) -> float:
        """The rating's slope along the second, at this level of the first."""
        return slope(self.ratings[[level]], self.counts[[level]])

    def ends(self) -> tuple[float, float]:
        """What a better second is worth when the first is poor, and when it is good."""
        poor, *_, good = self.levels()
        return self.flipped().direction * self.worth(poor), self.flipped().direction * self.worth(good)

    def vetoes(self) -> bool:
        """In a product too the rating is low and flat where either is poor, so here the first must have a cliff."""
        levels = self.levels()
        curve = self.curves[0][levels]
        steps = np.sort(np.diff(curve))[::-1]
        # A cliff that falls inside a band shows as two steps.
        count = 2 if self.scales[self.first].band_width() > 1 and len(steps) > 2 and steps[1] > steps[0] / 4 else 1
        has_cliff = steps[:count].mean() > CLIFF * steps[count:].max(initial=0)
        return has_cliff and vetoes(curve, self.scales["overall"].rescale(self.ratings[levels]), self.counts[levels])


def describe(grid: Grid, mostly_a_product: bool) -> tuple[str, str]:
    """The kind, and an example."""
    grids = [grid, grid.flipped()]
    if min(len(one.levels()) for one in grids) < 2:
        return OTHER, _cell_example(grid)
    vetoing = [one for one in grids if one.vetoes()]
    if len(vetoing) == 1:
        return VETO, f"poor {vetoing[0].first} holds the rating down, so {_worth_example(vetoing[0])}"
    if not (vetoing or mostly_a_product):
        return OTHER, _cell_example(grid)
    poor, good = grid.ends()
    if all(min(one.ends()) < -REVERSAL * max(one.ends()) for one in grids):
        return OTHER, _worth_example(grid)
    return BOTH if good > poor else EITHER, _worth_example(grid)


def _worth_example(grid: Grid) -> str:
    poor, *_, good = grid.levels()
    names = grid.scales[grid.first].band_names()
    scale = grid.scales[grid.second]
    step = "a step up" if scale.band_width() == 1 else f"a rise of {scale.levels[scale.band_width()] - scale.low:g}"
    if len(scale.levels) == 2:
        step = "going from {} to {}".format(*scale.band_names())
    return (
        f"{step} in {grid.second} is worth {grid.worth(good):z.2f} points when {grid.first} is {names[good]}, "
        f"and {grid.worth(poor):z.2f} when {grid.first} is {names[poor]}"
    )


def _cell_example(grid: Grid) -> str:
    """The step of the second whose worth differs most surely between two levels of the first."""
    rows = np.flatnonzero(grid.counts.any(axis=1))
    columns = np.flatnonzero(grid.counts.any(axis=0))
    counts = grid.counts[np.ix_(rows, columns)]
    steps = np.diff(grid.ratings[np.ix_(rows, columns)], axis=1)
    variances = 1 / np.maximum(counts[:, 1:], 1) + 1 / np.maximum(counts[:, :-1], 1)
    variances[np.minimum(counts[:, 1:], counts[:, :-1]) < FEW_RATINGS] *= 100
    sureness = np.nan_to_num((steps[:, None] - steps) / np.sqrt(variances[:, None] + variances))
    if not sureness.any():
        return ""
    more, less, step = np.unravel_index(sureness.argmax(), sureness.shape)
    first, second = (grid.scales[name].band_names() for name in (grid.first, grid.second))
    return (
        f"going from {second[columns[step]]} to {second[columns[step + 1]]} in {grid.second} is worth "
        f"{steps[more, step]:z.2f} points when {grid.first} is {first[rows[more]]}, "
        f"and {steps[less, step]:z.2f} when {grid.first} is {first[rows[less]]}"
    )
