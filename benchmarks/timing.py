"""Clocks and tables for the benchmarks. All timing is on one thread."""

import tracemalloc
from collections.abc import Callable
from time import perf_counter
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from criteria_lib.experiments.results import mean_interval


def seconds(work: Callable[[], Any], budget: float = 1.0) -> float:
    """The best of as many runs as fit in `budget` seconds, and of at least one."""
    times: list[float] = []
    with threadpool_limits(1):
        while not times or sum(times) < budget:
            start = perf_counter()
            work()
            times.append(perf_counter() - start)
    return min(times)


def megabytes(work: Callable[[], Any]) -> float:
    """The peak of what Python and NumPy allocate during `work`."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def interval(differences: pd.Series) -> str:
    mean, _, high = mean_interval(differences)
    return f"{mean:+.4f} ± {high - mean:.4f}"


def show(title: str, table: Any) -> None:
    print(f"\n{title}\n{pd.DataFrame(table).to_string(float_format='{:.4g}'.format)}", flush=True)
