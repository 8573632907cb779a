"""Everything that the report finds in one table."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..drivers.importance import importance
from ..drivers.verdict import INTERACT, find_interactions
from ..experiments.part1.cells import interaction_surface
from ..experiments.part1.protocol import compare_models
from ..experiments.part1.split import MIN_ROWS, TEST_SHARE
from ..experiments.results import mean_interval
from ..interactions.surface import Surface
from ..ratings.ratings import Ratings
from ..ratings.source import with_source

TEST_ROWS = 1_000_000  # keeps the interaction test within a few GB
COMPARISON_ROWS = 20_000  # more would hardly narrow the intervals of the held-out errors
MOST_SURFACES = 6  # every pair of four criteria
LINES = "straight lines"
SHARED = "curves and interactions"
GROUP_MODELS = {"segment": "a model for each segment", "user": "a model for each person"}


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """The results as tables. `errors` is empty where the data is too thin to hold rows out."""

    ratings: Ratings
    importance: pd.DataFrame
    verdicts: pd.DataFrame
    surfaces: list[Surface]
    errors: pd.DataFrame
    trials: int

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """What is saved as CSV, by file name."""
        tables = {"rows": self.ratings.row_counts().rename_axis("rows were").to_frame(), "gaps": self.ratings.gaps}
        tables |= {"importance": self.importance, "verdicts": self.verdicts, "errors": self.errors}
        cells = [
            (shown.values.index.name, shown.values.columns.name, *cell, value, shown.counts.loc[cell])
            for shown in self.surfaces
            for cell, value in shown.values.stack().items()
        ]
        tables["surfaces"] = pd.DataFrame(
            cells, columns=["first", "second", "first_level", "second_level", "points", "ratings"]
        )
        source = self.ratings.source
        return {name: with_source(table.copy(), source) for name, table in tables.items() if table is not None}


def analyse(ratings: Ratings, seed: int) -> Findings:
    shares = importance(ratings, seed=seed)
    tested = sample_raters(ratings, TEST_ROWS, seed)
    verdicts = find_interactions(tested, seed=seed)
    strongest = verdicts[verdicts["verdict"] == INTERACT].sort_values("effect", ascending=False)[:MOST_SURFACES]
    pairs = zip(strongest["first"], strongest["second"], strict=True)
    surfaces = [interaction_surface(tested, pair, trials=3, seed=seed).pure() for pair in pairs]
    compared = sample_raters(ratings, COMPARISON_ROWS, seed)
    trials = 10 if len(compared.frame) < 3000 else 5
    errors = with_source(_held_out_errors(compared, trials, seed), ratings.source)
    return Findings(ratings, shares, verdicts, surfaces, errors, trials)


def sample_raters(ratings: Ratings, most: int, seed: int) -> Ratings:
    """At most `most` rows, keeping raters whole unless they are so few that some of each must do."""
    if len(ratings.frame) <= most:
        return ratings
    rng = np.random.default_rng(seed)
    frame = ratings.frame.iloc[rng.permutation(len(ratings.frame))]
    if "user" in frame:
        rater = pd.factorize(frame["user"])[0]
        few = frame.groupby(rater).cumcount().to_numpy() < max(most // (rater.max() + 1), most // 100)
        frame = frame[few].iloc[rng.permutation(rater.max() + 1)[rater[few]].argsort(kind="stable")]
    return replace(ratings, frame=frame[:most])


def _held_out_errors(ratings: Ratings, trials: int, seed: int) -> pd.DataFrame:
    """Each model's RMSE in points, and its paired gain in percent over the next simpler model."""
    frame = ratings.frame
    columns = ["rmse", "against", "gain_pct", "low_pct", "high_pct"]
    if len(frame) < 2 * MIN_ROWS or frame["overall"].nunique() == 1:
        return pd.DataFrame(columns=columns).rename_axis("model")

    def errors(method: str, group: str | None = None) -> pd.Series:
        rows = frame[list(ratings.scales)] if group is None else frame.assign(user=frame[group])
        run = compare_models(replace(ratings, frame=rows), False, trials, seed, 1, methods=[method], progress=False)
        return run["rmse"] * ratings.scales["overall"].span

    models = {LINES: errors("linear"), SHARED: errors("pooled")}
    simpler = {SHARED: LINES}
    for group, name in GROUP_MODELS.items():
        if group in frame and 1 < frame[group].nunique() < len(frame):
            models[name] = errors("pooled", group)
            simpler[name] = SHARED
    rows = {LINES: [models[LINES].mean(), None, np.nan, np.nan, np.nan]}
    for name, against in simpler.items():
        gains = 100 * (models[against] - models[name]) / max(models[against].mean(), 1e-6)
        rows[name] = [models[name].mean(), against, *mean_interval(gains, TEST_SHARE / (1 - TEST_SHARE))]
    return pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("model")
