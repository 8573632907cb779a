"""Other libraries' recommenders, each as a function from a table's training rows to scores and levels for test rows."""

import contextlib
import io
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import myfm
import numpy as np
import pandas as pd
import surprise
from scipy import sparse
from sklearn.preprocessing import normalize

from criteria_lib.arrays import Array
from criteria_lib.jrank.rating_table import RatingTable

Peer = Callable[[RatingTable, Array, Array], tuple[Array, Array]]


def from_surprise(make: Callable[[], Any], table: RatingTable, train: Array, test: Array) -> tuple[Array, Array]:
    rows = pd.DataFrame({"user": table.user, "item": table.item, "rating": table.rating})[train]
    model = make().fit(surprise.Dataset.load_from_df(rows, surprise.Reader()).build_full_trainset())
    pairs = zip(table.user[test], table.item[test], strict=True)
    scores = np.array([model.predict(user, item, clip=False).est for user, item in pairs])
    return scores, table.nearest_level(scores)


def surprise_peer(kind: Any, **settings: Any) -> Peer:
    return partial(from_surprise, partial(kind, **settings))


def from_myfm(
    rank: int, sweeps: int, svd_plus_plus: bool, table: RatingTable, train: Array, test: Array
) -> tuple[Array, Array]:
    """Ordered probit, scored by its expected rating and predicting its median.

    As in myfm's own examples, each side is a relation block: ids, any attributes, and the SVD++ features, which are
    the items that a user rated and the users who rated an item.
    """
    shape = len(table.users), len(table.items)
    rated = sparse.csr_array((np.ones(train.sum()), (table.user[train], table.item[train])), shape)
    sides = []
    for choices, attributes in (rated, table.user_attributes), (rated.T, table.item_attributes):
        groups = [
            sparse.eye_array(choices.shape[0]),
            normalize(choices) if svd_plus_plus else None,
            attributes.features,
        ]
        sides.append([group for group in groups if group is not None])
    group_shapes = [group.shape[1] for side in sides for group in side]
    users, items = (sparse.csr_matrix(sparse.hstack(side)) for side in sides)
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):

        def blocks(rows: Array) -> list[Any]:
            return [myfm.RelationBlock(table.user[rows], users), myfm.RelationBlock(table.item[rows], items)]

        model = myfm.MyFMOrderedProbit(rank, random_seed=0)
        model.fit(
            None,
            table.level[train],
            blocks(train),
            n_iter=sweeps,
            n_kept_samples=sweeps - 10,
            group_shapes=group_shapes,
        )
        chances = model.predict_proba(None, blocks(test))
    return chances @ table.values, (chances.cumsum(axis=1) < 0.5).sum(axis=1)
