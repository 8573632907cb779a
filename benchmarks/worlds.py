"""Simulated surveys whose truth is known. They share no code with the library's own simulator."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import ndtr

import criteria_lib as cl
from criteria_lib.arrays import Array

NULL_WORLDS = ("straight", "curved", "ceiling", "mixed raters", "all together")
PLANTED: dict[str, Callable[[Array, Array], Array]] = {
    "product": lambda a, b: 0.25 * (a - 0.5) * (b - 0.5),
    "veto": lambda a, b: 0.4 * (np.minimum(a, b) - (a + b) / 2),
    "checkerboard": lambda a, b: 0.06 * (-1) ** np.round(4 * (a + b)),
}
CURVES: list[Callable[[Array], Array]] = [np.sqrt, np.square, lambda x: 1.0 * (x > 0.4), lambda x: np.sin(2.5 * x)]


def five_levels(rescaled: Array) -> Array:
    return np.clip(np.round(4 * rescaled), 0, 4) + 1


def as_ratings(x: Array, overall: Array, rater: Array | None) -> cl.Ratings:
    frame = pd.DataFrame(five_levels(x), columns=list("abcd")).assign(overall=five_levels(overall), user=rater)
    user = None if rater is None else "user"
    return cl.read_ratings(frame, overall="overall", criteria=list("abcd"), user=user, scale=(1, 5))


def criteria(rng: np.random.Generator, rows: int, correlation: float, bell: bool, shift: Array | float = 0) -> Array:
    """Four correlated criteria, with their five levels used evenly or in a bell shape."""
    hidden = np.sqrt(correlation) * rng.normal(size=(rows, 1)) + np.sqrt(1 - correlation) * rng.normal(size=(rows, 4))
    if bell:
        return np.clip(np.round(2 + 1.3 * (hidden + shift)), 0, 4) / 4
    return np.minimum(np.floor(5 * ndtr(hidden + shift)), 4) / 4


def null_world(kind: str, rows: int, rng: np.random.Generator) -> cl.Ratings:
    """No pair interacts. Each data set draws its own correlation, noise, curves, kind of ceiling and kind of raters."""
    curved, ceiling, mixed = (kind in (name, "all together") for name in NULL_WORLDS[1:4])
    raters = int(rng.choice([8, 20, 60, rows // 10, rows * 2 // 3]))
    rater = rng.integers(raters, size=rows)
    roof = rng.integers(3)
    tails = rng.integers(3)
    camps = rng.integers(2)
    habits = np.zeros((raters, 4))
    weights = np.tile(rng.uniform(0.06, 0.2, 4), (raters, 1))
    bias = np.zeros(raters)
    noise = np.full(raters, rng.uniform(0.08, 0.2))
    if mixed:
        habits = 0.5 * rng.normal(size=habits.shape)
        weights = weights * rng.lognormal(-0.2, 0.6, weights.shape)
        bias = 0.1 * rng.normal(size=raters)
        noise = noise * rng.lognormal(0, 0.25, raters)
        # Two camps whose weights go with their habits. With under ten rows a rater that *is* an interaction.
        if camps and rows >= 10 * raters:
            camp = rng.choice([-1, 1], raters)
            habits[:, 0] += 0.7 * camp
            weights[:, 1] += 0.12 * camp
    x = criteria(rng, rows, rng.uniform(0.1, 0.6), rng.random() < 0.5, habits[rater] + rng.uniform(0, 0.6))
    effects = np.column_stack([CURVES[rng.integers(4)](column) for column in x.T]) if curved else x
    score = 0.5 + bias[rater] + (weights[rater] * (effects - effects.mean(axis=0))).sum(axis=1)
    if ceiling:
        score = 0.5 + rng.uniform(1.2, 2) * (score - 0.5) + rng.uniform(0.2, 0.45)
        score = [score, np.minimum(score, 1), 1 - 0.15 * np.logaddexp(0, (1 - score) / 0.15)][roof]
    errors = [rng.normal(size=rows), rng.logistic(size=rows) / 1.81, rng.standard_t(4, rows) / 1.41][tails]
    return as_ratings(x, score + noise[rater] * errors, rater if mixed or rng.random() < 0.5 else None)


def planted_world(shape: str, rows: int, rng: np.random.Generator) -> tuple[cl.Ratings, float]:
    """Straight lines and one interaction, of a with b; and its true effect in points."""
    x = criteria(rng, rows, rng.uniform(0.2, 0.5), bell=True)
    term = PLANTED[shape](x[:, 0], x[:, 1])
    score = 0.25 + 0.125 * x.sum(axis=1) + term
    dummies = np.hstack([np.eye(5)[(4 * column).astype(int)] for column in x.T[:2]])
    pure = term - dummies @ np.linalg.lstsq(dummies, term)[0]
    with_pair, without = (ndtr((s[:, None] - np.arange(0.125, 1, 0.25)) / 0.15).sum(1) for s in (score, score - pure))
    ratings = as_ratings(
        x, score + 0.15 * rng.normal(size=rows), rng.integers(rng.choice([1, 20, rows // 10, rows]), size=rows)
    )
    return ratings, float(np.sqrt(np.mean((with_pair - without) ** 2)))
