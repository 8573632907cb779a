"""Whether curves and interactions, or a model for each person, predict rows that they have not seen."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from ...arrays import Array
from ...experiments.part1.methods import METHODS
from ...experiments.part1.split import MIN_ROWS, TEST_SHARE, Experiment, Split, split_rows
from ...experiments.results import mean_interval
from ...experiments.trials import run_trials
from ...interactions.design import LINEAR, combine
from ...ratings.ratings import Ratings
from ...ratings.source import with_source
from ..sample import sample_raters

MOST_ROWS = 20_000  # more would hardly narrow the intervals
MOST_RATINGS = 40_000  # rows × criteria
LINES = "straight lines"
SHARED = "curves and interactions"
PERSONAL = "a model for each person"
COLUMNS = ["rmse", "against", "gain_pct", "low_pct", "high_pct", "rows", "trials"]


def possible_repeats(ratings: Ratings) -> Array:
    """A number for each row, shared by those with the same user, item and criteria.

    The overall rating has no say, or a held-out rating would be just the one that training never saw.
    """
    frame = ratings.frame
    if "user" not in frame:
        return np.arange(len(frame))
    return combine([frame[name].to_numpy() for name in ("user", "item", *ratings.criteria) if name in frame])[0]


def split_groups(group: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Like `split_rows`, but rows with the same number in `group` fall on the same side."""
    train, test = split_rows(group.max() + 1, rng)
    places = np.r_[test, train].argsort()[group]
    order = places.argsort(kind="stable")
    held = (places < len(test)).sum()
    return order[held:], order[:held]


def held_out_errors(ratings: Ratings, seed: int) -> pd.DataFrame:
    """Each model's weighted RMSE in points, and its paired gain in percent over the next simpler model.

    Only complete rows serve, since a gap is filled with the help of the very rating that is to be predicted.
    """
    sample = sample_raters(
        replace(ratings, frame=ratings.frame.copy()), min(MOST_ROWS, MOST_RATINGS // len(ratings.criteria)), seed
    )
    frame = sample.frame
    together = possible_repeats(sample)
    if len(np.unique(together)) < 2 * MIN_ROWS or frame["overall"].nunique() == 1:
        return with_source(pd.DataFrame(columns=COLUMNS).rename_axis("model"), ratings.source)
    trials = 10 if frame[ratings.criteria].size < MOST_RATINGS / 4 else 5

    def errors(method: str, rows: pd.DataFrame) -> pd.Series:
        experiment = Experiment(replace(sample, frame=rows), {None: np.arange(len(rows))})
        [part] = experiment.parts

        def trial(rng: np.random.Generator) -> float:
            split = Split(part, *split_groups(together, rng), [LINEAR])
            [(predictions, _)] = METHODS[method](experiment, [split])
            misses = part.target[split.test] - predictions
            return np.sqrt(np.average(misses**2, weights=sample.weights[split.test]))

        return pd.Series(run_trials(trial, trials, seed, 1, progress=False)) * ratings.scales["overall"].span

    nameless = frame[list(ratings.scales)]
    models = {LINES: errors("linear", nameless), SHARED: errors("pooled", nameless)}
    if "user" in frame and 1 < frame["user"].nunique() < len(frame):
        models[PERSONAL] = errors("pooled", frame)
    rows = {LINES: [models[LINES].mean(), None, np.nan, np.nan, np.nan]}
    for against, name in pairwise(models):
        gains = 100 * (models[against] - models[name]) / max(models[against].mean(), 1e-6)
        rows[name] = [models[name].mean(), against, *mean_interval(gains, TEST_SHARE / (1 - TEST_SHARE))]
    table = pd.DataFrame.from_dict(rows, "index", columns=COLUMNS[:-2]).rename_axis("model")
    return with_source(table.assign(rows=len(frame), trials=trials), ratings.source)
