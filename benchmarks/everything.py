"""Every public function, explorer, notebook and command. Name parts to run only those: functions, commands, browser."""

import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

import criteria_lib as cl
from criteria_lib import explorers as ex
from tests.lab import CONTROLS, change, do, drag, explorer, idle, jupyterlab

from .timing import seconds, show

SURVEYS: dict[str, dict[str, Any]] = {
    "small": {"rows": 900},
    "usual": {"rows": 9000},
    "ten times": {"rows": 90_000, "raters": 200},
    "many users": {"rows": 9000, "raters": 6000},
    "14 criteria": {"rows": 9000, "criteria": [f"q{k}" for k in range(14)]},
    "13 levels": {"rows": 9000, "levels": 13},
}
# Users, items, ratings and levels.
TABLES = {
    "small": (300, 500, 10_000, 5),
    "usual": (1000, 1700, 100_000, 5),
    "ten times": (3200, 5300, 1_000_000, 5),
    "many users": (6000, 300, 20_000, 5),
    "13 levels": (1000, 1700, 100_000, 13),
}
KERNEL_BOXES = [f"{side} {name}" for side in ("user", "item") for name in ("attribute", "identity", "quadratic")]
Jobs = dict[str, Callable[[], Any]]


def redraws(shown: ex.Explorer) -> Callable[[], float]:
    """The median redraw, with each control moved on in turn."""

    def median() -> float:
        times = []
        for control, _ in zip(
            cycle(c for c in shown.controls.values() if len(getattr(c, "options", ())) > 1), range(7)
        ):
            start = perf_counter()
            control.index = (control.index + 1) % len(control.options)
            times.append(perf_counter() - start)
        return float(np.median(times))

    return median


def part_one(survey: cl.Ratings, file: Path) -> tuple[Jobs, Jobs]:
    X = survey.frame.drop(columns="overall")
    y = survey.frame["overall"]
    once = {"n_jobs": 1, "progress": False}
    survey.frame.to_csv(file, index=False)
    trials = cl.compare_models(survey, trials=1, **once)  # type: ignore[arg-type]
    in_waves = replace(survey, frame=survey.frame.assign(segment=survey.frame.index % 4))
    functions: Jobs = {
        "read_ratings": lambda: cl.read_ratings(
            file, overall="overall", criteria=survey.criteria, user="user", scale=survey.scales
        ),
        "InteractionModel": lambda: cl.InteractionModel(survey.scales).fit(X, y).predict(X),
        "PooledModel": lambda: cl.PooledModel(survey.scales).fit(X, y).predict(X),
        "compare_models, 3 trials": lambda: cl.compare_models(survey, trials=3, n_jobs=1, progress=False),
        "summarize": lambda: cl.summarize(trials),
        "cell_counts": lambda: cl.cell_counts(survey),
        "interaction_surface, 100 trials": lambda: cl.interaction_surface(survey, survey.pairs[0], trials=100),
        "find_interactions": lambda: cl.find_interactions(survey),
        "importance": lambda: cl.importance(survey),
        "priorities": lambda: cl.priorities(survey),
        "compare_segments": lambda: cl.compare_segments(in_waves),
        "make_report": lambda: cl.make_report(survey).html(),
    }
    explorers = [ex.explore_rescaling, ex.explore_penalty, ex.explore_surfaces, ex.explore_what_if]
    return functions, {explore.__name__: redraws(explore(survey)) for explore in explorers}


def part_two(users: int, items: int, count: int, levels: int) -> tuple[Jobs, Jobs]:
    rng = np.random.default_rng(0)
    user, item = np.divmod(rng.choice(users * items, count, replace=False), items)
    liking = rng.normal(size=users)[user] + rng.normal(size=items)[item] + rng.normal(size=count)
    frame = pd.DataFrame({"user": user, "item": item, "overall": np.round(levels * (0.5 + liking / 8)).clip(1, levels)})
    films = replace(
        cl.read_ratings(frame, overall="overall", user="user", item="item", scale=(1, levels)), simulated=True
    )
    model = cl.KernelRecommender().fit(frame, frame["overall"])
    kinds = cl.UserMean, cl.Pearson, cl.PRank, cl.JRank, cl.KernelRecommender
    functions: Jobs = {k.__name__: lambda k=k: k().fit(frame, frame["overall"]).predict(frame[:5000]) for k in kinds}  # type: ignore[misc]
    for run in [cl.compare_rankers, cl.improvements, cl.cold_start, cl.ablations][: 4 if count < 500_000 else 1]:
        functions[f"{run.__name__}, a trial"] = lambda run=run: run(films, 1, n_jobs=1, progress=False)  # type: ignore[misc]
    functions["recommend"] = lambda: model.recommend(0)
    functions["rank_utility"] = lambda: cl.rank_utility(user, frame["overall"], liking, 3)
    explorers = [ex.explore_kernels(films), ex.explore_rankers(films), ex.explore_recommendations(films, model)]
    return functions, dict(
        zip(["explore_kernels", "explore_rankers", "explore_recommendations"], map(redraws, explorers), strict=True)
    )


def functions(folder: Path) -> None:
    surveys = {
        name: cl.simulate_ratings(**shape, rater_differences=0.5, interaction=0.3) for name, shape in SURVEYS.items()
    }
    parts = {
        "Part I": ((name, part_one(survey, folder / "survey.csv")) for name, survey in surveys.items()),
        "Part II": ((name, part_two(*shape)) for name, shape in TABLES.items()),
    }
    for title, inputs in parts.items():
        table = {
            name: {job: seconds(work, 0.3) for job, work in calls.items()}
            | {job: work() for job, work in draws.items()}
            for name, (calls, draws) in inputs
        }
        show(f"{title} on simulated data, seconds on one core", table)
    real: Jobs = {f"load_dataset, {name}": partial(cl.load_dataset, name) for name in ("yow", "ml-100k", "ml-1m")}
    real["at_paper_size, a trial"] = partial(cl.at_paper_size, cl.load_dataset("ml-1m"), 1, progress=False)
    show("Real data", {"seconds": {name: seconds(work) for name, work in real.items()}})


def commands(folder: Path) -> None:
    def timed(*words: Any) -> float:
        return seconds(
            lambda: subprocess.run(
                [sys.executable, "-m", "criteria_lib", *words], cwd=folder, check=True, capture_output=True
            )
        )

    times = {
        "--help": timed("--help"),
        "download, all present": timed("download"),
        "reproduce --trials 2": timed("reproduce", "--trials", "2"),
    }
    for name in "small", "usual", "ten times":
        cl.simulate_ratings(**SURVEYS[name]).frame.to_csv(folder / "survey.csv", index=False)
        options = "--overall overall --criteria food service ambience value --user user --scale 1 5"
        times[f"report, {name}"] = timed("report", "survey.csv", *options.split())
    show("Commands", {"seconds": times})


def browser(folder: Path) -> None:
    """Each notebook's opening and Run All, and the median of seven redraws from the event to the decoded picture."""
    notebooks = {}
    controls = {}
    turning = {}
    with jupyterlab(folder) as open_notebook:
        for number in (f"{k:02}" for k in range(14)):
            start = perf_counter()
            page = open_notebook(number, quick=False, run=False)
            opened = perf_counter()
            do(page, "notebook:run-all-cells")
            idle(page)
            notebooks[number] = {"opening": opened - start, "Run All": perf_counter() - opened}
            for place, name in CONTROLS.get(number, ()):
                # The rankers' explorer remembers its fits, so each of its changes ticks another box.
                names = KERNEL_BOXES if name in KERNEL_BOXES else [name] * 7
                changes = [change(explorer(page, place), one) for one in names]
                controls[f"{number} explorer {place + 1}, {name}"] = np.median([ms for ms, drawn in changes if drawn])
        for density in 1, 2:
            surfaces = explorer(open_notebook("05", density=density))
            turning[f"one surface, density {density}"] = drag(surfaces, 3)
            controls[f"one surface, density {density}"] = np.median([change(surfaces, "show")[0] for _ in range(7)])
            surfaces.get_by_label("beside").select_option(label="everyone")
            controls[f"two surfaces, density {density}"] = np.median([change(surfaces, "show")[0] for _ in range(7)])
            turning[f"two surfaces, density {density}"] = drag(surfaces, 3)
    show("Notebooks, seconds", notebooks)
    show("Redraws in Chromium", {"ms": controls})
    show("Turning by drag", {"frames a second": turning})


if __name__ == "__main__":
    for part in functions, commands, browser:
        if part.__name__ in sys.argv or not sys.argv[1:]:
            with TemporaryDirectory() as scratch:
                part(Path(scratch))
