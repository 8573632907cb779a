"""The recommender against Surprise and myfm, on the same splits and the same visible ratings.

Each peer's settings are chosen on a split of its own, by a validation share of the visible ratings. That tuning is left
out of the peers' times, while ours includes its own.
"""

import contextlib
import io
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import surprise
from joblib import Parallel, delayed
from scipy import sparse

import criteria_lib as cl
from criteria_lib.arrays import Array
from criteria_lib.experiments.part2.rankers import ALL, Ranker
from criteria_lib.experiments.part2.split import Sizes, Split
from criteria_lib.experiments.trials import run_trials
from criteria_lib.jrank.rating_table import RatingTable
from criteria_lib.jrank.training import Training

from .timing import interval, seconds, show

SPLITS = 20
SEED = 2000  # the design was settled on lower seeds
Peer = Callable[[RatingTable, Array, Array], tuple[Array, Array]]


def from_surprise(make: Callable[[], Any], table: RatingTable, train: Array, test: Array) -> tuple[Array, Array]:
    rows = pd.DataFrame({"user": table.user, "item": table.item, "rating": table.values[table.level]})[train]
    model = make().fit(surprise.Dataset.load_from_df(rows, surprise.Reader()).build_full_trainset())
    pairs = zip(table.user[test], table.item[test], strict=True)
    scores = np.array([model.predict(user, item, clip=False).est for user, item in pairs])
    return scores, table.nearest_level(scores)


def from_myfm(
    rank: int, sweeps: int, attributes: bool, table: RatingTable, train: Array, test: Array
) -> tuple[Array, Array]:
    """Ordered probit, scored by its expected rating and predicting its median."""
    sides = [(sparse.eye_array(len(table.users)), table.user), (sparse.eye_array(len(table.items)), table.item)]
    if attributes:
        sides += [(table.user_attributes.features, table.user), (table.item_attributes.features, table.item)]
    X = sparse.csr_matrix(sparse.hstack([sparse.csr_array(features)[ids] for features, ids in sides]))
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):
        import myfm

        groups = [features.shape[1] for features, _ in sides]
        model = myfm.MyFMOrderedProbit(rank, random_seed=0)
        chances = model.fit(
            X[train], table.level[train], n_iter=sweeps, n_kept_samples=sweeps - 10, group_shapes=groups
        ).predict_proba(X[test])
    return chances @ table.values, (chances.cumsum(axis=1) < 0.5).sum(axis=1)


def surprise_peer(kind: Any, **settings: Any) -> Peer:
    return partial(from_surprise, partial(kind, **settings))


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
    "myfm": {
        f"rank {rank}, {sweeps} sweeps{', attributes' if attributes else ''}": partial(
            from_myfm, rank, sweeps, attributes
        )
        for rank, sweeps in ((5, 200), (10, 100), (10, 200))
        for attributes in (False, True)
    },
    "biases": {
        f"penalties {users}, {items}": surprise_peer(
            surprise.BaselineOnly, bsl_options={"reg_u": users, "reg_i": items}, verbose=False
        )
        for users in (5, 15, 40)
        for items in (3, 10, 30)
    },
}


def rmse(table: RatingTable, scores: Array, rows: Array) -> float:
    return np.sqrt(np.mean((scores.clip(table.values[0], table.values[-1]) - table.values[table.level[rows]]) ** 2))


def tuned(name: str, table: RatingTable, visible: Array, new_items: bool = False) -> tuple[str, Peer]:
    rng = np.random.default_rng(0)
    held = visible & ((rng.random(len(table.items))[table.item] if new_items else rng.random(len(visible))) < 0.15)
    fits = Parallel(2)(delayed(peer)(table, visible & ~held, held) for peer in GRIDS[name].values())
    return list(GRIDS[name].items())[int(np.argmin([rmse(table, scores, held) for scores, _ in fits]))]


def fit_ours(table: RatingTable, visible: Array) -> cl.KernelRecommender:
    return cl.KernelRecommender()._learn(Training.whole(table.keeping(visible)))


def one_split(table: RatingTable, sizes: Sizes, peers: dict[str, Peer], rng: np.random.Generator) -> pd.DataFrame:
    split = Split(table, sizes, int(rng.integers(2**62)))
    ours = fit_ours(table, split.visible)
    given = np.zeros((len(table.users), len(table.levels)))
    np.add.at(given, (table.user[split.train], table.level[split.train]), 1)
    predictions = {"KernelRecommender": split.ask(ours)}
    for name, peer in peers.items():
        scores, _ = predictions[name] = peer(table, split.visible, split.test)
        predictions[f"{name}, our read-out"] = scores, ours.ridge_.readout.levels(scores, given[split.held_out.user])
    predictions["Pearson"] = split.predict(Ranker("Pearson"))
    predictions["averaged JRank, quality"] = split.predict(Ranker(item_kernels=f"{ALL}+quality", average=True))
    return pd.DataFrame({name: split.score(*predicted) for name, predicted in predictions.items()}).T


def protocol(table: RatingTable, new_items: bool) -> None:
    sizes = replace(Sizes.for_table(table), new_items=new_items)
    split = Split(table, sizes, 0)
    chosen = {name: tuned(name, table, split.visible, new_items) for name in ("SVD", "KNNBaseline", "myfm")}
    ours = seconds(lambda: split.ask(fit_ours(table, split.visible)), 2)
    speed = {
        name: (text, seconds(partial(peer, table, split.visible, split.test)) / ours)
        for name, (text, peer) in chosen.items()
    }
    show(
        f"{'New' if new_items else 'Known'} items. Ours takes {ours:.2f} s",
        pd.DataFrame(speed, ["settings", "time / ours"]).T,
    )
    results = run_trials(
        partial(one_split, table, sizes, {name: peer for name, (_, peer) in chosen.items()}), SPLITS, SEED, 2, False
    )
    show("Means", sum(results) / SPLITS)
    for base in "KernelRecommender", "Pearson":
        gaps = pd.concat([result - result.loc[base] for result in results])
        show(f"Paired differences from {base}", gaps.groupby(level=0, sort=False).agg(interval).drop(base))


def five_folds(name: str, peers: list[str], repeats: int) -> None:
    table = RatingTable.from_ratings(cl.load_dataset(name))
    rows = []
    for repeat in range(repeats):
        folds = np.random.default_rng([SEED, repeat]).permutation(len(table.user)) % 5
        chosen = {peer: tuned(peer, table, folds != 0)[1] for peer in peers}
        for train in (folds != fold for fold in range(5)):
            scores = {peer: fit(table, train, ~train)[0] for peer, fit in chosen.items()}
            scores["KernelRecommender"] = fit_ours(table, train)._predict(table.user[~train], table.item[~train])[0]
            rows.append({model: rmse(table, score, ~train) for model, score in scores.items()})
    errors = pd.DataFrame(rows)
    show(
        f"Five folds of {name}",
        {"RMSE": errors.mean(), "less ours": errors.sub(errors["KernelRecommender"], axis=0).apply(interval)},
    )


if __name__ == "__main__":
    movielens = RatingTable.from_ratings(cl.load_dataset("ml-100k"))
    protocol(movielens, new_items=False)
    protocol(movielens, new_items=True)
    five_folds("ml-100k", ["SVD", "KNNBaseline"], 1)
    five_folds("itm", ["biases"], 4)
    five_folds("opentable", ["biases"], 4)
