"""The methods that `compare_models` can run. A method enters by one line of `METHODS`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...interactions.design import LINEAR, Model
from ...pooled.posterior import fit_pooled
from .split import Split, Survey

Prediction = tuple[Array, str | None]  # for a split's test rows, on the 0-1 scale; and the name of the model chosen


@dataclass(frozen=True)
class Method:
    predict: Callable[[Survey, list[Split]], list[Prediction]]
    chooses: bool = False  # among all the models, so that every one of them has to be tuned


def separately(predict: Callable[[Split], Prediction], chooses: bool = False) -> Method:
    """A method that learns from each part's own rows alone."""
    return Method(lambda _, splits: [predict(split) for split in splits], chooses)


def prior_only(split: Split) -> Prediction:
    """The mean of the criteria."""
    return split.on_test_rows(split.part.selector.prior_prediction), None


def lower_bound(split: Split) -> Prediction:
    """Section 4.1's oracle: the mean overall rating of each combination of criteria, test rows included."""
    return split.on_test_rows(split.part.combination_means), None


def fitted(split: Split, model: Model) -> Prediction:
    return split.predict(model), model.name


def pooled(survey: Survey, splits: list[Split]) -> list[Prediction]:
    """One fit to the training rows of all parts, and to the rows of users who are too small to be split."""
    design, target, rater, blocks = survey.for_pooling
    tests = [split.part.rows[split.test] for split in splits]
    train = np.delete(np.arange(len(target)), np.concatenate(tests))
    posterior = fit_pooled(blocks, rater[train], design.combination[train], target[train], rater.max() + 1)
    features = blocks.matrix
    return [(posterior.predict(features[design.combination[test]], rater[test]), None) for test in tests]


METHODS = {
    "prior only": separately(prior_only),
    "lower bound": separately(lower_bound),
    "linear": separately(lambda split: fitted(split, LINEAR)),
    "nonlinear": separately(lambda split: fitted(split, split.tuning.best()), chooses=True),
    "guarded": separately(lambda split: fitted(split, split.tuning.guarded()), chooses=True),
    "pooled": Method(pooled),
}
PAPER_METHODS = ("prior only", "lower bound", "linear", "nonlinear")
YARDSTICKS = ("prior only", "lower bound")  # they learn nothing, or cheat
