"""Our top ten against irspack's EASE, iALS and RP3beta, on the splits of `compare_lists`.

Each peer is tuned anew on every split by its own tuner, with its usual 20 trials, on a fifth of the training ratings.
The tuner also chooses its input: all rated items, or only the liked ones. Times are the processor's, on one thread.
Nobody gets any attributes. Name data sets to run only those.
"""

import logging
import os
import sys
from dataclasses import replace
from functools import partial
from time import process_time
from typing import Any

import irspack
import numpy as np
import optuna
import pandas as pd
from scipy import sparse

import criteria_lib as cl
from criteria_lib.arrays import one_thread
from criteria_lib.experiments.part2.lists import METHODS, ListSplit, Order
from criteria_lib.jrank.rating_table import RatingTable

from .timing import interval, seconds, show

SPLITS = {"itm": 10, "opentable": 10, "ml-100k": 3, "ml-1m": 1}
SEED = 3000  # the design was settled on other splits
OURS = "choice and liking"
PEERS = {
    "irspack EASE": irspack.DenseSLIMRecommender,
    "irspack iALS": irspack.IALSRecommender,
    "irspack RP3beta": irspack.RP3betaRecommender,
}


def inputs(split: ListSplit) -> dict[str, sparse.csr_matrix]:
    return {"rated": sparse.csr_matrix(split.train.chosen()), "liked": sparse.csr_matrix(split.liked)}


def tuned(peer: Any, split: ListSplit) -> Order:
    validation = ListSplit(split.train, split.seed)
    given = inputs(validation)
    evaluator = irspack.Evaluator(sparse.csr_matrix(validation.hits), masked_interactions=given["rated"])
    best, _ = peer.tune(
        None,
        evaluator,
        data_suggest_function=lambda trial: given[trial.suggest_categorical("input", list(given))],
        tuning_random_seed=split.seed,
        logger=logging.getLogger(__name__),
    )
    return peer(inputs(split)[best.pop("input")], **best).learn().get_score


def compare(name: str) -> None:
    table = RatingTable.from_ratings(replace(cl.load_dataset(name), user_attributes=None, item_attributes=None))
    results = []
    times = []
    for seed in range(SEED, SEED + SPLITS[name]):
        split = ListSplit(table, seed)
        for method in [OURS, "highest score", "most liked", "EASE", *PEERS]:
            start = process_time()
            order = tuned(PEERS[method], split) if method in PEERS else METHODS[method](split)
            if method == OURS:
                model = split.recommender
            times.append((method, process_time() - start))
            results.append(split.each_user(order).assign(method=method, user=split.users, split=seed))
    by_user, by_split = (pd.concat(results).pivot_table("ndcg", unit, "method") for unit in ("user", "split"))
    time = pd.DataFrame(times, columns=["method", "seconds"]).groupby("method")["seconds"].mean()
    columns = {
        "NDCG@10": by_user.mean(),
        "ours less it, over users": by_user.rsub(by_user[OURS], axis=0).apply(interval),
        "the same, over splits": by_split.rsub(by_split[OURS], axis=0).apply(interval),
        "ours over it": by_user[OURS].mean() / by_user.mean(),
        "seconds": time,
        "its time over ours": time / time[OURS],
    }
    show(f"{name}, {SPLITS[name]} splits", columns)
    users = np.random.default_rng(0).choice(table.users, 20)
    print(f"A list takes {1000 * np.median([seconds(partial(model.recommend, u), 0.05) for u in users]):.1f} ms.")


if __name__ == "__main__":
    os.environ["IRSPACK_NUM_THREADS_DEFAULT"] = "1"
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with one_thread():
        for name in sys.argv[1:] or SPLITS:
            compare(name)
