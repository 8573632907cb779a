"""The part of the recommender that couples users: biases, and what attributes say of them and of tastes."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.linear_model import RidgeCV
from sklearn.utils.extmath import randomized_svd

from ..arrays import Array
from ..jrank.rating_table import Table

ATTRIBUTE_DIRECTIONS = 40
PENALTIES = np.logspace(-1, 5, 13)
SWEEPS = 8


@dataclass(frozen=True)
class Shared:
    """What to expect of a user before seeing their ratings. The last row of each array serves an unknown id."""

    user_prior: Array
    item_bias: Array
    user_tastes: Array
    item_traits: Array
    popularity: Array
    residuals: Array  # of the training ratings, with each user's own bias taken out too

    def expect(self, user: int | Array, item: Array) -> Array:
        taste = np.einsum("...k,...k->...", self.user_tastes[user], self.item_traits[item])
        return self.user_prior[user] + self.item_bias[item] + taste


def directions(features: sparse.csr_array | None, size: int) -> Array:
    """The attributes' main directions, dense, with a last row of zeros."""
    if features is None:
        return np.zeros((size + 1, 0))
    left, strength, _ = randomized_svd(features, min(ATTRIBUTE_DIRECTIONS, *features.shape), random_state=0)
    return np.vstack([left * strength, np.zeros(len(strength))])


def fit_shared(table: Table, rows: Array, user_traits: Array, item_traits: Array) -> Shared:
    """Ridge on the kernel (1 + user attributes) × (1 + item attributes), plus a bias for each user and item."""
    user, item, y = table.user[rows], table.item[rows], table.values[table.level[rows]]
    by_user, by_item = np.bincount(user, minlength=len(user_traits)), np.bincount(item, minlength=len(item_traits))
    popularity = np.log(np.maximum(by_item, 1))
    popularity = np.where(by_item, popularity - popularity[item].mean(), 0)
    sides = [(item, by_item, np.column_stack([item_traits, 3 * popularity])), (user, by_user, user_traits)]
    priors, biases = [[np.zeros(len(counts)) for _, counts, _ in sides] for _ in range(2)]
    variances, noise, left = [0.2 * y.var() + 1e-9] * 2, y.var() + 1e-9, y - y.mean()
    for sweep in range(SWEEPS):
        for side, (who, counts, traits) in enumerate(sides):
            left = left + biases[side][who]
            means = np.bincount(who, left, len(counts)) / np.maximum(counts, 1)
            trust = counts / (counts + noise / variances[side])
            if sweep == 2:
                priors[side] = _regress(traits, means, trust)
            own = trust * (means - priors[side])
            variances[side] = (own @ own + 0.2 * noise) / (trust.sum() + 1)
            biases[side] = priors[side] + own
            left = left - biases[side][who]
        noise = left @ left / len(y) + 0.01 * y.var() + 1e-9

    # The items that go on to be rated are mostly popular ones, so those weigh more in the guess for an unrated item.
    guess = _regress(item_traits, biases[0], np.sqrt(by_item))
    item_bias = np.where(by_item, biases[0], guess + (biases[0] - guess)[item].mean())

    # In whitened item traits, a user's taste is just the mean of residual × trait.
    centred = item_traits - by_item @ item_traits / len(y)
    spread, turn = np.linalg.eigh((centred.T * by_item) @ centred / len(y))
    white = centred @ turn / np.sqrt(spread.clip(0) + 0.1 * spread.max(initial=0) + 1e-9)
    tastes = sparse.csr_array((left, (user, item)), (len(by_user), len(by_item))) @ white
    tastes = _regress(user_traits, tastes / np.maximum(by_user, 1)[:, None], by_user / (by_user + 50))
    white[-1] = 0
    return Shared(y.mean() + priors[1], item_bias, tastes, white, popularity, left)


def _regress(traits: Array, targets: Array, weights: Array) -> Array:
    """Every member's prediction from a ridge regression whose penalty is set by leaving one member out."""
    seen = weights > 0
    if not (traits.size and targets.size and seen.sum() > 5):
        return np.zeros(targets.shape)
    ridge = RidgeCV(PENALTIES).fit(traits[seen], targets[seen], sample_weight=weights[seen])
    return ridge.predict(traits).reshape(targets.shape)
