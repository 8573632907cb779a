"""The seeded trial runner that both papers' experiments share, and paired intervals over trials."""

import os
from collections.abc import Callable
from time import perf_counter
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs
from scipy.special import stdtrit

from ..arrays import one_thread
from ..checks import require_count

Result = TypeVar("Result")
WORKER_START_SECONDS = 3.0


def run_trials(
    trial: Callable[[np.random.Generator], Result], trials: int, seed: int, n_jobs: int, progress: bool = True
) -> list[Result]:
    """The results of `trial` in order. Trial t draws from a stream set by (`seed`, t) alone, wherever it runs.

    With `n_jobs=-1`, work that would end before other processes could start stays in this one.
    """
    require_count("trials", trials)
    require_count("seed", seed, least=0)
    workers, results, pace = effective_n_jobs(n_jobs), list[Result](), np.inf
    with _progress_bar(trials, progress) as bar, one_thread():
        while len(results) < trials:
            # The first trial may pay for loading compiled code, so it counts once and the pace is the best seen.
            ahead = pace * (trials - len(results) if len(results) > 1 else 2)
            short = not results or ahead < 2 * WORKER_START_SECONDS
            if workers > 1 and not (n_jobs == -1 and short):
                break
            start = perf_counter()
            results.append(trial(np.random.default_rng([seed, len(results)])))
            pace = min(pace, perf_counter() - start)
            bar.update()
        if rest := range(len(results), trials):
            size = max(1, len(rest) // (8 * workers))
            batches = (delayed(_batch)(trial, seed, rest[start : start + size]) for start in range(0, len(rest), size))
            for batch in Parallel(n_jobs, return_as="generator")(batches):
                results += batch
                bar.update(len(batch))
    return results


def _batch(trial: Callable[[np.random.Generator], Result], seed: int, numbers: range) -> list[Result]:
    with one_thread():
        return [trial(np.random.default_rng([seed, number])) for number in numbers]


def _progress_bar(total: int, shown: bool) -> Any:
    from tqdm.auto import tqdm  # in a notebook this loads ipywidgets

    hidden = not shown or bool(os.environ.get("TQDM_DISABLE"))  # tqdm's notebook bar overlooks its own variable
    return tqdm(total=total, unit="trial", leave=False, delay=0.5, disable=hidden)


def mean_interval(values: pd.Series, overlap: float = 0) -> tuple[float, float, float]:
    """The mean of one figure a trial, and its 95% t interval. Pass differences for a paired interval.

    It covers the luck of the splits. To speak of new data too, give `overlap`, test rows over training rows, which
    allows for the trials sharing their rows (Nadeau and Bengio's correction).
    """
    half = stdtrit(values.count() - 1, 0.975) * values.sem() * np.sqrt(1 + overlap * values.count())
    return values.mean(), values.mean() - half, values.mean() + half
