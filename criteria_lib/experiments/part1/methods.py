"""The methods that `compare_models` can run. A method enters by one line of `METHODS`."""

from collections.abc import Callable

import numpy as np

from ...arrays import Array
from ...interactions.design import LINEAR, Model
from ...pooled.posterior import fit_pooled
from ..own_models import OwnModel
from .split import Experiment, Split

Prediction = tuple[Array, str | None]  # for a split's test rows, on the 0-1 scale; and the name of the model chosen
type Method = Callable[[Experiment, list[Split]], list[Prediction]]


def separately(predict: Callable[[Split], Prediction]) -> Method:
    """A method that learns from each part's own rows alone."""
    return lambda _, splits: [predict(split) for split in splits]


def prior_only(split: Split) -> Prediction:
    """The mean of the criteria."""
    return split.on_test_rows(split.part.selector.prior_prediction), None


def lower_bound(split: Split) -> Prediction:
    """Section 4.1's oracle: the mean overall rating of each combination of criteria, test rows included."""
    return split.on_test_rows(split.part.combination_means), None


def fitted(split: Split, model: Model) -> Prediction:
    return split.predict(model), model.name


def pooled(experiment: Experiment, splits: list[Split]) -> list[Prediction]:
    """One fit to the training rows of all parts, and to the rows of users who are too small to be split."""
    design, target, rater, blocks = experiment.for_pooling
    tests = [split.part.rows[split.test] for split in splits]
    train = np.delete(np.arange(len(target)), np.concatenate(tests))
    posterior = fit_pooled(blocks, rater[train], design.combination[train], target[train], rater.max() + 1)
    features = blocks.matrix
    return [(posterior.predict(features[design.combination[test]], rater[test]), None) for test in tests]


def own_method(model: OwnModel) -> Method:
    def method(experiment: Experiment, splits: list[Split]) -> list[Prediction]:
        ratings = experiment.ratings
        X = ratings.frame[ratings.criteria]
        y = ratings.frame["overall"]
        predictions: list[Prediction] = []
        for split in splits:
            train = split.part.rows[split.train]
            predicted = model.fitted(X.iloc[train], y.iloc[train]).predict(X.iloc[split.part.rows[split.test]])
            predictions.append((ratings.scales["overall"].rescale(predicted), None))
        return predictions

    return method


METHODS: dict[str, Method] = {
    "prior only": separately(prior_only),
    "lower bound": separately(lower_bound),
    "linear": separately(lambda split: fitted(split, LINEAR)),
    "nonlinear": separately(lambda split: fitted(split, split.tuning.best())),
    "guarded": separately(lambda split: fitted(split, split.tuning.guarded())),
    "pooled": pooled,
}
PAPER_METHODS = ("prior only", "lower bound", "linear", "nonlinear")
CHOOSERS = {"nonlinear", "guarded"}  # they need every model tuned, and the others only the linear one
BASELINES = ("prior only", "lower bound")  # they learn nothing, or cheat
