"""Time and peak memory of Part II's estimators near their limits, on simulated ratings, each in its own process."""

import resource
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from time import process_time
from typing import Any

import numpy as np
import pandas as pd

import criteria_lib as cl
from criteria_lib.arrays import one_thread

from .timing import seconds, show

KINDS = 20  # of users, and of items. Users choose their own kind more often, and like it better.
RUNS = [
    (cl.KernelRecommender, 1_000_000, 7000, 10_000),
    (cl.KernelRecommender, 10_000_000, 70_000, 10_000),
    (cl.JRank, 200_000, 9800, 1000),
    (cl.JRank, 200_000, 6900, 6900),
    (cl.JRank, 1_000_000, 1500, 1500),
]


def simulated(ratings: int, users: int, items: int) -> tuple[pd.DataFrame, pd.Series]:
    rng = np.random.default_rng(0)
    activity, popularity = (rng.lognormal(0, 1, count) for count in (users, items))
    user = rng.choice(users, 2 * ratings, p=activity / activity.sum())
    item = rng.choice(items, 2 * ratings, p=popularity / popularity.sum())
    item += (user % KINDS - item % KINDS) * (rng.random(len(item)) < 0.3)
    user, item = np.divmod(pd.unique(user * items + item)[:ratings], items)
    taste = rng.normal(0, 0.5, (KINDS, KINDS)) + np.eye(KINDS)
    score = rng.normal(3.2, 0.4, users)[user] + rng.normal(0, 0.4, items)[item] + taste[user % KINDS, item % KINDS]
    return pd.DataFrame({"user": user, "item": item}), pd.Series(rng.normal(score, 0.7).round().clip(1, 5))


def cost(kind: Any, *sizes: int) -> dict[str, float]:
    X, y = simulated(*sizes)
    start = process_time()
    with one_thread():
        model = kind().fit(X, y)
    figures = {"fit, s": process_time() - start}
    if kind is cl.KernelRecommender:
        figures["a list, ms"] = 1000 * np.median([seconds(partial(model.recommend, u), 0.05) for u in range(20)])
    return figures | {"peak, GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6}


if __name__ == "__main__":
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        table = {(kind.__name__, *sizes): fresh.submit(cost, kind, *sizes).result() for kind, *sizes in RUNS}
    show("By ratings, users and items", pd.DataFrame(table).T)
