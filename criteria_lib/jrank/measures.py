"""The paper's three measures, and those of a list of recommendations."""

from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array

HIGHER_IS_BETTER = {"mae": False, "zero_one": False, "rank_utility": True, "rmse": False, "ndcg": True, "recall": True}
MEASURES = ["mae", "zero_one", "rank_utility"]  # the paper's
LIST_MEASURES = ["ndcg", "recall"]
LISTED = 10
TIE = 1e-9  # scores this near each other are equal but for rounding
HALF_LIFE = 4  # our reading: the chance that a user reads on halves every this many places


def rank_utility(users: Any, ratings: Any, scores: Any, neutral: float) -> float:
    """How well scores put each user's best items first: the paper's expected rank utility.

        Σ max(rating − neutral, 0) × 2^(−(rank − 1) / 4) down each user's list, over the best possible total

    Items with equal scores share their places equally, so the order of the rows never matters.

    Args:
        users: Each row's user.
        ratings: Each row's true rating, as a number.
        scores: Each row's score. A user's highest is ranked first.
        neutral: Only the part of a rating above this counts. The experiments use the middle of the scale.

    Returns:
        A share from 0 to 1, or NaN if no rating is above neutral.

    Example:
        >>> import criteria_lib as cl
        >>> round(cl.rank_utility(["Ann"] * 3, ratings=[4, 2, 5], scores=[0.9, 0.5, 0.1], neutral=3), 2)
        0.85
    """
    user, _ = pd.factorize(np.asarray(users))
    gain = np.maximum(np.asarray(ratings, dtype=float) - neutral, 0)
    scores = np.asarray(scores, dtype=float)
    if not len(user) == len(gain) == len(scores):
        raise ValueError(f"There are {len(user)} users, {len(gain)} ratings and {len(scores)} scores: one each a row.")
    if not gain.any():
        return np.nan

    user = user.astype(np.min_scalar_type(len(user)))  # a stable sort orders small whole numbers in linear time
    listed_user = np.sort(user, kind="stable")
    places_above = np.arange(len(user)) - np.searchsorted(listed_user, listed_user)
    discount = 2.0 ** (-places_above / HALF_LIFE)
    new_user = np.diff(listed_user) != 0

    def utility(key: Array) -> float:
        best_first = np.argsort(-key)
        listed = best_first[np.argsort(user[best_first], kind="stable")]
        lower_key = np.diff(key[listed]) < -TIE
        tie_group = np.r_[0, np.cumsum(new_user | lower_key)]
        shared_discount = np.bincount(tie_group, discount) / np.bincount(tie_group)
        return float(np.bincount(tie_group, gain[listed]) @ shared_discount)

    return utility(scores) / utility(gain)


def measures(users: Array, ratings: Array, predicted: Array, scores: Array, neutral: float) -> dict[str, float]:
    """The errors of the `predicted` ratings, and the rank utility of the `scores`. Every array is (pairs,)."""
    error = np.abs(predicted - ratings)
    return {
        "mae": error.mean(),
        "zero_one": np.mean(error > 0),
        "rank_utility": rank_utility(users, ratings, scores, neutral),
        "rmse": np.sqrt(np.mean(error**2)),
    }


def list_measures(scores: Array, hits: Array) -> dict[str, Array]:
    """For each user, NDCG and recall of their ten highest `scores`, or 0 with no `hits`. Both are (users, items).

    DCG = Σ hit / log₂(rank + 1),    NDCG = DCG / the DCG with all hits first,    recall = hits listed / hits

    Ties go to the earlier item.
    """
    scores = np.array(scores, dtype=float)
    users = np.arange(len(scores))
    found = np.zeros((len(scores), LISTED))
    for rank in range(LISTED):
        best = scores.argmax(axis=1)
        found[:, rank] = hits[users, best] & (scores[users, best] > -np.inf)
        scores[users, best] = -np.inf
    discount = 1 / np.log2(np.arange(LISTED) + 2)
    counts = np.maximum(hits.sum(axis=1), 1)
    return {
        "ndcg": found @ discount / discount.cumsum()[counts.clip(max=LISTED) - 1],
        "recall": found.sum(axis=1) / counts,
    }
