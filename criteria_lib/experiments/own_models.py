"""A user's own model in an experiment: any scikit-learn regressor, as a (name, estimator) pair."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from ..arrays import Array
from ..checks import listing, require_count, unknown

type Named = tuple[str, Any]


@dataclass(frozen=True)
class OwnModel:
    """`estimator` is never fitted. Each trial fits a copy."""

    name: str
    estimator: Any

    @classmethod
    def of(cls, pair: Any, taken: Collection[str], seed: int) -> OwnModel:
        """Any `random_state` that was left open is set to the `seed`, so that a run can be repeated."""
        match pair:
            case (str(name), estimator) if hasattr(estimator, "fit") and hasattr(estimator, "predict"):
                if name in taken or not name.strip():
                    raise ValueError(f"Your model needs a name of its own, and {name!r} is taken.")
            case _:
                raise ValueError(
                    f'Give a model of your own as a name and a scikit-learn regressor, such as ("forest", '
                    f"RandomForestRegressor()), not {pair!r}."
                )
        if isinstance(estimator, type):
            raise ValueError(f"{name!r} is a class. Give an instance: {estimator.__name__}().")
        require_count("seed", seed, least=0)
        settings = estimator.get_params() if hasattr(estimator, "get_params") else {}
        unset = [key for key, value in settings.items() if key.endswith("random_state") and value is None]
        return cls(name, clone(estimator).set_params(**dict.fromkeys(unset, seed % 2**32)) if unset else estimator)

    def fitted(self, X: pd.DataFrame, y: Any) -> OwnModel:
        copy = clone(self.estimator, safe=False)
        copy.fit(X, y)
        return OwnModel(self.name, copy)

    def predict(self, X: pd.DataFrame) -> Array:
        predictions = np.asarray(self.estimator.predict(X), dtype=float).ravel()
        if len(predictions) != len(X) or not np.isfinite(predictions).all():
            raise ValueError(f"{self.name!r} must predict one finite number for each row, also for an unseen id.")
        return predictions


def chosen_methods[Method](
    entries: Sequence[str | Named], known: Mapping[str, Method], adapt: Callable[[OwnModel], Method], seed: int
) -> dict[str, Method]:
    """By name: each entry's method among the `known`, or what `adapt` makes of a model of the user's own."""
    chosen: dict[str, Method] = {}
    for entry in [entries] if isinstance(entries, str) else entries:
        if not isinstance(entry, str):
            model = OwnModel.of(entry, [*known, *chosen], seed)
            chosen[model.name] = adapt(model)
        elif entry in known:
            chosen[entry] = known[entry]
        else:
            raise unknown("method", entry, known)
    if not chosen:
        raise ValueError(f"Name at least one method among {listing(known)}.")
    return chosen
