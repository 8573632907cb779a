"""Which way an interaction goes, and an example of it in the raters' own levels."""

from dataclasses import dataclass

import numpy as np

from ....arrays import Array
from ....interactions.surface import FEW_RATINGS
from ....ratings.scale import Scale

BOTH = "both are needed"
EITHER = "either suffices"
VETO = "one vetoes the other"
OTHER = "another pattern"
USUAL = 0.03  # a level with a smaller share of the ratings makes a poor example
CLIFF = 2  # a veto's one step is over this many times any other of its criterion
WORTHLESS = 0.35  # a vetoed criterion keeps less than this share of its worth
LOW = 0.35  # of the overall scale's range: a veto holds the rating below this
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
        return 1 if _slope(self.curves[0][None], self.counts.sum(axis=1)[None]) >= 0 else -1

    def levels(self) -> list[int]:
        """The first's usual levels, from poor to good."""
        varied = np.flatnonzero(np.count_nonzero(self.counts, axis=1) > 1)
        usual = [level for level in varied if self.counts[level].sum() >= USUAL * self.counts.sum()]
        return [int(level) for level in (usual if len(usual) > 1 else varied)][:: self.direction]

    def worth(self, *levels: int) -> float:
        """The rating's slope along the second, at these levels of the first."""
        return _slope(self.ratings[list(levels)], self.counts[list(levels)])

    def ends(self) -> tuple[float, float]:
        """What a better second is worth when the first is poor, and when it is good."""
        poor, *_, good = self.levels()
        return self.flipped().direction * self.worth(poor), self.flipped().direction * self.worth(good)

    def vetoes(self) -> bool:
        """Whether the first has one large step, below which the rating stays low whatever the second is."""
        levels = self.levels()
        steps = np.diff(self.curves[0][levels])
        cliff = [steps.argmax()]
        if (
            self.scales[self.first].band_width() > 1 and len(steps) > 2
        ):  # it may fall inside a band, and so in two steps
            start = (steps[1:] + steps[:-1]).argmax()
            cliff = [step for step in (start, start + 1) if steps[step] > steps.max() / 4] or cliff
        below = levels[: cliff[0] + 1]
        above = levels[cliff[-1] + 1 :]
        rating = np.nansum(self.counts[below] * self.ratings[below]) / self.counts[below].sum()
        return bool(
            steps[cliff].mean() > CLIFF * np.delete(steps, cliff).max(initial=0)
            and abs(self.worth(*below)) < WORTHLESS * abs(self.worth(*above))
            and self.scales["overall"].rescale(rating) < LOW
        )


def _slope(values: Array, counts: Array) -> float:
    """Of the lines along each row, which share it, weighted by the counts."""
    steps = np.arange(counts.shape[1])
    centred = steps - (counts @ steps / counts.sum(axis=1))[:, None]
    return np.nansum(counts * centred * values) / np.sum(counts * centred**2)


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
