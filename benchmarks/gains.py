"""Coverage of the gains in the kinds of survey that mislead a plain regression, each drawn with constants of its own.

A true gain is the world's own formula, averaged over a large population.
"""

import sys
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

import criteria_lib as cl
from criteria_lib.arrays import Array
from criteria_lib.experiments.trials import run_trials

from .timing import show
from .worlds import Rng

SETS = 100
SEED = 1000  # the design was settled on other seeds
POPULATION = 100_000
NAMES = ["food", "service", "value"]
KINDS = (
    "averaged",
    "two cabins",
    "thirty branches",
    "300 segments",
    "raters who differ",
    "raters and items",
    "1% come twice",
    "routed",
    "reverse worded",
    "lone low",
    "two waves",
)


@dataclass
class Survey:
    """overall = base + (x − 3.2) @ slopes + noise, rounded onto its scale. A blank adds nothing."""

    x: Array
    base: Array
    slopes: Array
    noise: float
    ends: tuple[int, int] = (1, 5)
    ids: dict[str, Array] = field(default_factory=dict)

    def score(self, x: Array) -> Array:
        return self.base + np.nan_to_num(x - 3.2) @ self.slopes

    def best_gains(self) -> Array:
        def mean(x: Array) -> float:
            return ndtr((self.score(x)[:, None] - np.arange(*self.ends) - 0.5) / self.noise).sum(axis=1).mean()

        return np.array([mean((self.x + step).clip(1, 5)) - mean(self.x) for step in np.diag(np.sign(self.slopes))])

    def ratings(self, rows: int, rng: Rng) -> cl.Ratings:
        overall = (self.score(self.x)[:rows] + rng.normal(0, self.noise, rows)).round().clip(*self.ends)
        overall[0] = 0 if self.ends[0] == 0 else overall[0]
        table = pd.DataFrame(self.x, columns=NAMES).assign(**self.ids)[:rows].assign(overall=overall)
        roles: dict[str, Any] = {name: name for name in self.ids}
        scale = dict.fromkeys(NAMES, (1, 5)) | {"overall": self.ends}
        return cl.read_ratings(table, overall="overall", criteria=NAMES, scale=scale, **roles)


def survey(kind: str, rng: Rng) -> Survey:
    def answers(values: Array) -> Array:
        return values.round().clip(1, 5)

    def moods(group: Array) -> Array:
        return rng.normal(size=group.max() + 1)[group]

    n = POPULATION
    liking = rng.uniform(2.9, 3.6) + rng.uniform(0.3, 0.6) * rng.normal(size=(n, 1)) + rng.normal(0, 0.9, (n, 3))
    world = Survey(answers(liking), np.full(n, rng.uniform(2.7, 3.4)), rng.uniform(0.1, 0.5, 3), rng.uniform(0.4, 0.7))
    groups = {
        "two cabins": {"segment": 1 * (rng.random(n) < rng.uniform(0.3, 0.7))},
        "thirty branches": {"item": rng.integers(30, size=n)},
        "300 segments": {"segment": rng.integers(300, size=n)},
        "raters who differ": {"user": np.arange(n) // rng.integers(2, 12)},
        "raters and items": {"user": np.arange(n) // rng.integers(4, 12), "item": rng.integers(100, size=n)},
    }
    if kind in groups:  # the happier groups rate everything higher, and most of all value, which does nothing
        world.ids = groups[kind]
        mood = sum(map(moods, world.ids.values())) if kind != "two cabins" else 2 * world.ids["segment"] - 1
        liking[:, 2] = rng.normal(3.1, 0.6, n)
        world.x = answers(liking + np.outer(mood, [*rng.uniform(0, 0.4, 2), rng.uniform(0.7, 1.1)]))
        world.base += rng.uniform(0.4, 0.8) * mood
        world.slopes[2] = 0
    elif kind == "averaged":
        world.x[:, 0] = answers(world.x[:, :1] + rng.normal(0, 0.6, (n, 3))).mean(axis=1).round(2)
    elif kind == "1% come twice":
        world.ids = {"user": np.arange(n) - (np.arange(n) % 100 == 1)}
    elif kind == "routed":
        world.x[rng.random(n) < rng.uniform(0.3, 0.7), 2] = np.nan
    elif kind == "reverse worded":
        world.slopes[2] = -rng.uniform(0.3, 0.6)
    elif kind == "lone low":  # `ratings` sets one overall rating to 0
        world = Survey(answers(1.3 + 0.8 * liking), world.base + 5.1, 1.3 * world.slopes, 0.7, (0, 10))
    else:
        world.ids = {"segment": rng.integers(2, size=n)}
        world.base += rng.uniform(0.03, 0.07) * world.ids["segment"]
    return world


def outcome(kind: str, rows: int, rng: Rng) -> dict[str, float]:
    world = survey(kind, rng)
    truth = world.best_gains()
    table = cl.priorities(world.ratings(rows, rng))
    gain, low, high = (table[f"best_{name}_answered"] for name in ("gain", "low", "high"))
    return {
        "covered, %": 100 * np.mean((low <= truth) & (truth <= high)),
        "mean error": np.mean(np.abs(gain - truth)),
        "mean width": np.mean(high - low),
    }


if __name__ == "__main__":
    sets = int(sys.argv[1]) if sys.argv[1:] else SETS
    results = {}
    for number, kind in enumerate(KINDS):
        for rows in (400, 4000) if kind == "lone low" else (1500, 15_000):
            runs = run_trials(partial(outcome, kind, rows), sets, SEED + number, 2, False)
            results[kind, rows] = pd.DataFrame(runs).mean()
    show(f"Over {sets} data sets", pd.DataFrame(results).T)
