"""One whole model selection (8 models, 38 penalties) against scikit-learn and himalaya.

The peers get their feature matrices ready-made. Ours is the estimator from a DataFrame, with its checks, refinement and
refit; "arrays" is the same from encoded rows, as each trial of `compare_models` runs it.
"""

import numpy as np
from himalaya.ridge import RidgeCV as HimalayaCV
from sklearn.linear_model import RidgeCV

import criteria_lib as cl
from criteria_lib.interactions.design import design_and_target
from criteria_lib.interactions.selection import PENALTIES, Selector

from .timing import megabytes, seconds, show


def compare(ratings: cl.Ratings) -> dict[str, float]:
    (design, target) = design_and_target(ratings)
    frame = ratings.frame
    cells = [np.eye(size)[design.cells(pair)] for pair, size in enumerate(np.diff(design.starts))]
    models = [np.hstack([design.values, *(cells[pair] for pair in model.pairs)]) for model in design.models]
    matrices = [model[design.combination][:, model.any(axis=0)] for model in models]
    y = target - design.predict(design.prior)[design.combination]
    X = frame[ratings.criteria]

    def arrays() -> None:
        selector = Selector(design, target)
        rows = np.random.default_rng(0).permutation(len(y))
        tuning = selector.tune(rows)
        selector.fit(rows, best := tuning.best(), tuning.penalty(best))

    peers = {
        "leave-one-out": RidgeCV(PENALTIES, fit_intercept=False),
        "ten-fold": RidgeCV(PENALTIES, fit_intercept=False, cv=10),
        "himalaya": HimalayaCV(PENALTIES, cv=10, solver_params={"warn": False}),
    }
    times = {name: seconds(lambda p=peer: [p.fit(x, y) for x in matrices]) for name, peer in peers.items()}  # type: ignore[misc]
    arrays()
    ours = seconds(lambda: cl.InteractionModel(ratings.scales).fit(X, frame["overall"]))
    bare = seconds(arrays)
    ratios = {f"{name} / ours": time / ours for name, time in times.items()}
    return {"rows": len(y), "ours, ms": 1000 * ours, **ratios, "fastest / arrays": min(times.values()) / bare}


if __name__ == "__main__":
    yow = cl.load_dataset("yow")
    inputs = {f"user {user}": yow.of_user(user) for user in (88, 67, 83)}
    inputs |= {"Yow-now": yow, "OpenTable": cl.load_dataset("opentable")}
    show("One selection", {name: compare(ratings) for name, ratings in inputs.items()})
    million = cl.simulate_ratings(1_000_000)
    peak = megabytes(lambda: cl.compare_models(million, trials=3, n_jobs=1))
    print(
        f"\nA million simulated rows: {peak:.0f} MB, {peak * 1e6 / million.frame.memory_usage().sum():.1f} × the table"
    )
