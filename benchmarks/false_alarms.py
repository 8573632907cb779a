"""False alarms, power and coverage of `find_interactions`, on 500 simulated data sets a cell."""

from functools import partial

import numpy as np
import pandas as pd

import criteria_lib as cl
from criteria_lib.experiments.trials import run_trials

from .timing import show
from .worlds import NULL_WORLDS, PLANTED, null_world, planted_world

SETS = 500
SEED = 1000  # the design was settled on lower seeds


def alarms(kind: str, rows: int, rng: np.random.Generator) -> tuple[bool, bool]:
    ratings = null_world(kind, rows, rng)
    model = cl.InteractionModel((1, 5)).fit(ratings.frame[ratings.criteria], ratings.frame["overall"])
    return (cl.find_interactions(ratings)["verdict"] == "interact").any(), model.selected_ != "linear"


def outcome(shape: str, rng: np.random.Generator) -> dict[str, float]:
    ratings, truth = planted_world(shape, 2000, rng)
    table = cl.find_interactions(ratings)
    found = table["verdict"] == "interact"
    covered = table["low"][0] <= truth <= table["high"][0]
    return {
        "found": found[0],
        "another blamed": found[1:].any(),
        "covered": covered,
        "others' 0 covered": (table["low"][1:] == 0).mean(),
    }


if __name__ == "__main__":
    power = {shape: pd.DataFrame(run_trials(partial(outcome, shape), SETS, SEED, 2, False)).mean() for shape in PLANTED}
    show("% of data sets of 2,000 rows with a planted pair", 100 * pd.DataFrame(power).T)
    for rows in 300, 2000, 20_000:
        runs = {
            kind: run_trials(partial(alarms, kind, rows), SETS, SEED + k, 2, False)
            for k, kind in enumerate(NULL_WORLDS)
        }
        shares = {kind: 100 * np.mean(run, axis=0) for kind, run in runs.items()}
        show(f"% false alarms at {rows:,} rows", pd.DataFrame(shares, ["the test", "the paper's rule"]))
