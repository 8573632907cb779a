"""Coverage and false findings of the report's answers, in simulated surveys with gaps and weights.

The truth comes from the world's own formula, over a large population with no gap and no weight.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import ndtr

import criteria_lib as cl
from criteria_lib.arrays import Array
from criteria_lib.experiments.trials import run_trials
from criteria_lib.survey.drivers.curves import CurveModel
from criteria_lib.survey.drivers.importance import LEAST_BEND, importance_of, shapley_r2, shares_of
from criteria_lib.survey.drivers.priorities import priorities_of
from criteria_lib.survey.drivers.responses import Responses
from criteria_lib.survey.drivers.segments import segments_of

from .skipping import SKIPPING, unequal_sample, with_gaps
from .timing import show
from .worlds import CUTS, Rng, criteria, five_levels

SETS = 60
SEED = 1000  # the design was settled on other seeds
POPULATION = 200_000
SOME = 30_000  # of its rows settle a mean that has no noise in it
NAMES = list("abcd")
FLAWS = {"none": ("", False), "gaps": (SKIPPING[1], False), "weights": ("", True), "both": (SKIPPING[1], True)}
Score = Callable[[Array], Array]
SHAPES: dict[str, Score] = {
    "must-have": lambda a: np.minimum(a - 0.5, 0) * 0.8,
    "delighter": lambda a: np.maximum(a - 0.5, 0) * 0.8,
    "best in the middle": lambda a: 0.1 - 1.5 * (a - 0.5) ** 2,
    "reversed": lambda a: 0.25 * (0.5 - a),
    "deal-breaker": lambda a: np.where(a < 0.3, -3, 0.1),
}


@dataclass(frozen=True)
class Population:
    table: pd.DataFrame
    gains: Array
    shares: Array


def population(rng: Rng, rows: int, world: str) -> Population:
    """Straight lines, unless the world names a shape for a. The second segment is happier, in criteria and overall."""
    segment = rng.choice(3, rows, p=[0.55, 0.35, 0.1])
    x = criteria(rng, rows, shift=rng.uniform(-0.2, 0.4) + rng.uniform(0, 0.4) * (segment == 1)[:, None])
    slopes = rng.uniform(0.08, 0.3, 4)
    noise = rng.uniform(0.1, 0.18)
    base = {"ceiling": rng.uniform(0.75, 0.95), "floor": rng.uniform(0.1, 0.25)}.get(world, rng.uniform(0.45, 0.6))
    base += rng.uniform(0.08, 0.15) * (segment == 1) * (world == "a happier segment")
    extra = 0.3 * (segment == 1) * (world == "a segment cares more")

    def score(x: Array) -> Array:
        first = SHAPES[world](x[:, 0]) if world in SHAPES else (slopes[0] + extra) * (x[:, 0] - 0.5)
        return base + first + (x[:, 1:] - 0.5) @ slopes[1:]

    def mean(x: Array) -> float:
        return ndtr((score(x)[:SOME, None] - CUTS) / noise).sum(axis=1).mean()

    overall = five_levels(score(x) + noise * rng.normal(size=rows))
    columns = x.copy()
    for j, own in enumerate(np.eye(4, dtype=bool)):
        curve = np.array([mean(np.where(own, level / 4, x)) for level in range(5)])[(4 * x[:, j]).astype(int)]
        if curve.var() * (1 - np.corrcoef(curve, x[:, j])[0, 1] ** 2) > LEAST_BEND * overall.var():
            columns[:, j] = curve
    within = pd.DataFrame(columns).assign(overall=overall)
    within -= within.groupby(segment).transform("mean")
    return Population(
        pd.DataFrame(five_levels(x), columns=NAMES).assign(segment=segment, overall=overall),
        np.array([mean(np.minimum(x + step / 4, 1)) - mean(x) for step in np.eye(4)]),
        shares_of(shapley_r2(within.cov().to_numpy())),
    )


def read(table: pd.DataFrame) -> cl.Ratings:
    weight = "weight" if "weight" in table else None
    return cl.read_ratings(table, overall="overall", criteria=NAMES, segment="segment", scale=(1, 5), weight=weight)


def outcome(world: str, flaw: str, rows: int, rng: Rng) -> dict[str, float]:
    everyone = population(rng, POPULATION, world)
    skipping, weighted = FLAWS[flaw]
    table = everyone.table[:rows]
    if weighted:
        drawn, weights = unequal_sample(everyone.table, rows, rng)
        table = everyone.table.iloc[drawn].assign(weight=weights)
    model = CurveModel(Responses(read(with_gaps(table, NAMES, skipping, rng) if skipping else table), 0))
    shares = importance_of(model)
    gains = priorities_of(model)
    segments = segments_of(model)

    def covered(result: pd.DataFrame, truth: Array) -> float:
        return np.mean((result["low"] <= truth) & (truth <= result["high"]))

    slopes = [
        np.linalg.lstsq(own[NAMES] - own[NAMES].mean(), own["overall"])[0]
        for _, own in everyone.table.groupby("segment")
    ]
    false = ~gains["shape"].isin(["steady", "unclear"]).to_numpy()
    false[0] &= gains["shape"].iloc[0] != world
    cares = world == "a segment cares more"
    return {
        "shares covered": covered(shares, everyone.shares),
        "gains covered": covered(gains, everyone.gains),
        "slopes covered": covered(segments, np.ravel(slopes)),
        "false shape": false.any(),
        "false difference": segments["differs"][~(cares & (segments["criterion"] == "a"))].any(),
        "found": segments["differs"][4] if cares else gains["shape"].iloc[0] == world if world in SHAPES else np.nan,
    }


if __name__ == "__main__":
    sets = int(sys.argv[1]) if sys.argv[1:] else SETS
    plain = ["lines", "ceiling", "floor", "a happier segment"]
    studies = [(world, flaw) for world in plain[:1] for flaw in FLAWS]
    studies += [(world, "both") for world in [*plain[1:], "a segment cares more", *SHAPES]]
    results = {}
    for number, (world, flaw) in enumerate(studies):
        for rows in 1000, 10_000:
            runs = run_trials(partial(outcome, world, flaw, rows), sets, SEED + number, 2, False)
            results[world, flaw, rows] = 100 * pd.DataFrame(runs, dtype=float).mean()
    show(f"% of {sets} data sets", pd.DataFrame(results).T)
