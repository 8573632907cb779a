"""The paper's three measures."""

import numpy as np
import pandas as pd

from ..arrays import Array

MEASURES = ("mae", "zero_one", "rank_utility")
HALF_LIFE = 4  # the chance that a user reads on halves every this many places


def rank_utility(users: Array, ratings: Array, scores: Array, neutral: float) -> float:
    """Σ max(rating − neutral, 0) × 2^(−(rank − 1)/4) down each user's list, over the best possible total.

    Items with equal scores share their places equally, so the order of the rows never matters.
    """
    user, gain = pd.factorize(np.asarray(users))[0], np.maximum(np.asarray(ratings, dtype=float) - neutral, 0)

    # Users are small whole numbers, which a stable sort orders in linear time.
    user = user.astype(np.min_scalar_type(len(user)))
    who = np.sort(user, kind="stable")
    discount = 2.0 ** (-(np.arange(len(who)) - np.searchsorted(who, who)) / HALF_LIFE)

    def total(key: Array) -> float:
        order = np.argsort(-key)
        order = order[np.argsort(user[order], kind="stable")]
        tie = np.cumsum(np.r_[False, (np.diff(who) != 0) | (np.diff(key[order]) < -1e-9)])
        return float(np.bincount(tie, gain[order]) @ (np.bincount(tie, discount) / np.bincount(tie)))

    return total(np.asarray(scores, dtype=float)) / total(gain) if gain.any() else np.nan


def measures(users: Array, ratings: Array, predicted: Array, scores: Array, neutral: float) -> dict[str, float]:
    """Mean absolute error and zero-one error of the predicted levels, and rank utility of the scores."""
    miss = np.abs(np.asarray(predicted) - np.asarray(ratings))
    return dict(
        zip(MEASURES, (miss.mean(), np.mean(miss > 0), rank_utility(users, ratings, scores, neutral)), strict=True)
    )
