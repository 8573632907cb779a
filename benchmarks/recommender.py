"""The recommender against myfm and Surprise, on the same splits and the same visible ratings.

Give any of "folds", "million", "protocol" and "surveys" to run only those. Each peer's settings are its manual's, or
are chosen on a validation share of the visible ratings. That tuning is left out of the peers' times, while ours
includes its own. Every time is the processor's, for a fit and the predictions.
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from time import process_time

import numpy as np
import pandas as pd
import surprise

import criteria_lib as cl
from criteria_lib.arrays import Array, one_thread
from criteria_lib.experiments.part2.rankers import PEARSONS
from criteria_lib.experiments.part2.split import Sizes, Split
from criteria_lib.jrank.attributes import Attributes
from criteria_lib.jrank.rating_table import RatingTable

from .peers import Peer, from_myfm, surprise_peer
from .timing import interval, megabytes, show

SPLITS = 20
SEED = 2000  # the design was settled on random splits with seeds below 10
OURS = "KernelRecommender"
SWEEPS = (200, 512)  # myfm's own examples take 512
RANK = 16  # on 100K; a validation share picks 8, which then does worse on the test folds
GRIDS: dict[str, dict[str, Peer]] = {
    "SVD": {
        f"{factors} factors, penalty {penalty}": surprise_peer(
            surprise.SVD, n_factors=factors, n_epochs=50, lr_all=0.01, reg_all=penalty, random_state=0
        )
        for factors in (50, 150)
        for penalty in (0.07, 0.1, 0.13)
    },
    "KNNBaseline": {
        f"{k} {'users' if by_user else 'items'}": surprise_peer(
            surprise.KNNBaseline, k=k, sim_options={"name": "pearson_baseline", "user_based": by_user}, verbose=False
        )
        for k in (20, 40, 80)
        for by_user in (False, True)
    },
    "biases": {
        f"penalties {users}, {items}": surprise_peer(
            surprise.BaselineOnly, bsl_options={"reg_u": users, "reg_i": items}, verbose=False
        )
        for users in (5, 15, 40)
        for items in (3, 10, 30)
    },
}


def ours(table: RatingTable, train: Array, test: Array) -> tuple[Array, Array]:
    """The public estimator's scores, and their nearest levels."""
    scores = fit_ours(table, train).decision_function(pairs(table, test))
    return scores, table.nearest_level(scores)


def pairs(table: RatingTable, rows: Array) -> pd.DataFrame:
    return pd.DataFrame({"user": table.users[table.user[rows]], "item": table.items[table.item[rows]]})


def fit_ours(table: RatingTable, train: Array) -> cl.KernelRecommender:
    model = cl.KernelRecommender(
        levels=table.levels, user_attributes=table.user_attributes.frame, item_attributes=table.item_attributes.frame
    )
    return model.fit(pairs(table, train), table.rating[train])


def myfm(rank: int, *sweeps: int, svd_plus_plus: bool = True) -> dict[str, Peer]:
    return {f"myfm, rank {rank}, {count} sweeps": partial(from_myfm, rank, count, svd_plus_plus) for count in sweeps}


def rmse(table: RatingTable, scores: Array, rows: Array) -> float:
    return np.sqrt(np.mean((scores.clip(table.values[0], table.values[-1]) - table.rating[rows]) ** 2))


def tuned(name: str, table: RatingTable, visible: Array, new_items: bool = False) -> dict[str, Peer]:
    rng = np.random.default_rng(0)
    held = visible & ((rng.random(len(table.items))[table.item] if new_items else rng.random(len(visible))) < 0.15)
    errors = {text: rmse(table, peer(table, visible & ~held, held)[0], held) for text, peer in GRIDS[name].items()}
    best = min(errors, key=errors.__getitem__)
    return {f"{name}, {best}": GRIDS[name][best]}


def race(title: str, table: RatingTable, tests: list[Array], peers: dict[str, Peer]) -> None:
    errors: dict[str, list[float]] = {}
    times: dict[str, float] = {}
    for test in tests:
        for name, model in ({OURS: ours} | peers).items():
            start = process_time()
            scores, _ = model(table, ~test, test)
            times[name] = times.get(name, 0) + (process_time() - start) / len(tests)
            errors.setdefault(name, []).append(rmse(table, scores, test))
    by_fold = pd.DataFrame(errors)
    columns = {"RMSE": by_fold.mean(), "on the first": by_fold.iloc[0], "seconds": pd.Series(times)}
    columns["time / ours"] = columns["seconds"] / times[OURS]
    if len(tests) > 1:
        columns["less ours"] = by_fold.sub(by_fold[OURS], axis=0).apply(interval)
    show(title, columns)


def folds() -> None:
    """Standard fold k tests on the k-th 20,000 lines of u.data."""
    table = RatingTable.from_ratings(cl.load_dataset("ml-100k"))
    tests = [np.arange(len(table.user)) // 20_000 == fold for fold in range(5)]
    peers = myfm(RANK, *SWEEPS)
    peers |= tuned("SVD", table, ~tests[0]) | tuned("KNNBaseline", table, ~tests[0])
    race("The five standard folds of MovieLens 100K, with attributes", table, tests, peers)


def million() -> None:
    table = RatingTable.from_ratings(cl.load_dataset("ml-1m"))
    table = replace(table, user_attributes=Attributes(None, table.users))
    test = np.random.default_rng(SEED).permutation(len(table.user)) % 10 == 0
    peers = {"SVD, defaults": surprise_peer(surprise.SVD, random_state=0)}
    peers |= myfm(32, *SWEEPS)
    race("MovieLens 1M with a tenth held out, without attributes", table, [test], peers)
    print(f"Ours peaks at {megabytes(lambda: ours(table, ~test, test)):.0f} MB")


def one_split(split: Split, peers: dict[str, Peer]) -> pd.DataFrame:
    table = split.table
    model = fit_ours(table, split.visible)
    asked = pairs(table, split.test)
    predictions = {OURS: (model.decision_function(asked), table.levels.get_indexer(model.predict(asked)))}
    given = np.zeros((len(table.users), len(table.levels)))
    np.add.at(given, (table.user[split.train], table.level[split.train]), 1)
    for name, peer in peers.items():
        scores, _ = predictions[name] = peer(table, split.visible, split.test)
        predictions[f"{name}, our read-out"] = scores, model.ridge_.readout.levels(scores, given[split.held_out.user])
    predictions |= {ranker.method: split.predict(ranker) for ranker in PEARSONS}
    return pd.DataFrame({name: split.score(*predicted) for name, predicted in predictions.items()}).T


def protocol() -> None:
    table = RatingTable.from_ratings(cl.load_dataset("ml-100k"))
    seeds = [int(np.random.default_rng([SEED, trial]).integers(2**62)) for trial in range(SPLITS)]
    for new_items in False, True:
        sizes = replace(Sizes.for_table(table), new_items=new_items)
        visible = Split(table, sizes, 0).visible
        # A new item has no raters, and myfm does far worse on it with features made of them.
        peers = myfm(RANK, SWEEPS[0], svd_plus_plus=not new_items) | tuned("SVD", table, visible, new_items)
        results = [one_split(Split(table, sizes, seed), peers) for seed in seeds]
        show(f"The paper's protocol, {'new' if new_items else 'known'} items", sum(results) / SPLITS)
        gaps = pd.concat([result - result.loc[OURS] for result in results])
        show("Paired differences from ours", gaps.groupby(level=0, sort=False).agg(interval).drop(OURS))


def surveys() -> None:
    for name in "itm", "opentable":
        table = RatingTable.from_ratings(cl.load_dataset(name))
        deals = [np.random.default_rng([SEED, repeat]).permutation(len(table.user)) % 5 for repeat in range(4)]
        tests = [deal == fold for deal in deals for fold in range(5)]
        race(f"Five folds of {name}, four times over", table, tests, tuned("biases", table, ~tests[0]))


if __name__ == "__main__":
    parts: dict[str, Callable[[], None]] = {part.__name__: part for part in (folds, million, protocol, surveys)}
    with one_thread():
        for name in sys.argv[1:] or parts:
            parts[name]()
