"""Everything that the report says about one table. The notebook, the command and `make_report` all come here."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from ..drivers.importance import importance
from ..drivers.verdict import INTERACT, find_interactions
from ..experiments.part1.cells import interaction_surface
from ..experiments.part1.protocol import MIN_ROWS, TEST_SHARE, compare_models
from ..experiments.trials import mean_interval
from ..interactions.surface import Surface
from ..ratings.ratings import Ratings

TEST_ROWS = 1_000_000
COMPARISON_ROWS = 20_000
MOST_SURFACES = 6
LINES, SHARED = "straight lines", "curves and interactions"


@dataclass(frozen=True, eq=False, repr=False)
class Report:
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
        return {name: table for name, table in tables.items() if table is not None}

    def html(self) -> str:
        """One page that needs no other file."""
        from .page import page

        return page(self)

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the page, and its tables as CSV in a folder beside it. Only an earlier report is ever replaced."""
        from .page import save

        return save(self, Path(path))

    def __repr__(self) -> str:
        from .sentences import answer

        return "\n".join([repr(self.ratings), "", *answer(self)])


def make_report(ratings: Ratings, *, seed: int = 0) -> Report:
    """What drives the overall rating, whether criteria interact, and whether people or segments differ."""
    shares, tested = importance(ratings, seed=seed), sample_raters(ratings, TEST_ROWS, seed)
    verdicts, compared = find_interactions(tested, seed=seed), sample_raters(ratings, COMPARISON_ROWS, seed)
    strongest = verdicts[verdicts["verdict"] == INTERACT].sort_values("effect", ascending=False)[:MOST_SURFACES]
    pairs = zip(strongest["first"], strongest["second"], strict=True)
    surfaces = [interaction_surface(tested, pair, trials=3, seed=seed).pure() for pair in pairs]
    trials = 10 if len(compared.frame) < 3000 else 5
    return Report(ratings, shares, verdicts, surfaces, _held_out_errors(compared, trials, seed), trials)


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
    frame, columns = ratings.frame, ["rmse", "against", "gain_pct", "low_pct", "high_pct"]
    if len(frame) < 2 * MIN_ROWS or frame["overall"].nunique() == 1:
        return pd.DataFrame(columns=columns).rename_axis("model")

    def errors(method: str, group: str | None = None) -> pd.Series:
        rows = frame[list(ratings.scales)] if group is None else frame.assign(user=frame[group])
        run = compare_models(replace(ratings, frame=rows), False, trials, seed, 1, methods=[method], progress=False)
        return run["rmse"] * ratings.scales["overall"].span

    models = {LINES: errors("linear"), SHARED: errors("pooled")}
    for group, name in ("segment", "segment"), ("user", "person"):
        if group in frame and 1 < frame[group].nunique() < len(frame):
            models[f"a model for each {name}"] = errors("pooled", group)
    rows = {LINES: [models[LINES].mean(), None, np.nan, np.nan, np.nan]}
    for name in list(models)[1:]:
        against = LINES if name == SHARED else SHARED
        gains = 100 * (models[against] - models[name]) / max(models[against].mean(), 1e-6)
        rows[name] = [models[name].mean(), against, *mean_interval(gains, TEST_SHARE / (1 - TEST_SHARE))]
    return pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("model")
