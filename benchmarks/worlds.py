"""Simulated surveys whose truth is known. They share no code with the library's own simulator.

Each world draws its constants afresh for each data set. It gives the answers, and each row's expected overall rating
had it been given with care, from which the true effects follow.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

import criteria_lib as cl
from criteria_lib.arrays import Array

Rng = np.random.Generator
CURVES: list[Callable[[Array], Array]] = [np.sqrt, np.square, lambda x: 1.0 * (x > 0.4), lambda x: np.sin(2.5 * x)]
CUTS = np.arange(0.125, 1, 0.25)  # between five levels, on the 0-1 scale


@dataclass(frozen=True)
class Survey:
    """`x` has the criteria on 0 to 1. `expected` is NaN in a row that was given with no care."""

    x: Array
    overall: Array
    expected: Array
    ids: dict[str, Any]
    top: int = 5

    @property
    def ratings(self) -> cl.Ratings:
        names = list("abcdefgh"[: self.x.shape[1]])
        frame = pd.DataFrame(five_levels(self.x), columns=names).assign(overall=self.overall, **self.ids)
        scales = dict.fromkeys(names, (1, 5)) | {"overall": (1, self.top)}
        named: dict[str, Any] = {name: name for name in self.ids}
        return cl.read_ratings(frame, overall="overall", criteria=names, scale=scales, **named)

    def true_effects(self) -> Array:
        """For each pair, the root mean square of its pure term, when all pairs are fitted to the expected ratings.

        Within each group with 5 rows or more, the criteria's own lines are taken out first.
        """
        careful = ~np.isnan(self.expected)
        x = self.x[careful]
        level = (4 * x).round().astype(int)
        curves = [np.eye(5)[column] for column in level.T]
        shapes = []
        for a, b in combinations(range(x.shape[1]), 2):
            own = np.hstack([curves[a], curves[b]])
            cells = np.eye(25)[5 * level[:, a] + level[:, b]]
            shapes.append(cells - own @ np.linalg.pinv(own.T @ own, 1e-9) @ (own.T @ cells))
        columns = np.column_stack([self.expected[careful], *shapes, *curves])
        for ids in self.ids.values():
            for rows in pd.Series(ids[careful]).groupby(ids[careful]).indices.values():
                if len(rows) >= 5:
                    lines = np.column_stack([np.ones(len(rows)), x[rows]])
                    columns[rows] -= lines @ (np.linalg.pinv(lines) @ columns[rows])
        gram = columns.T @ columns
        weights = np.linalg.solve(gram[1:, 1:] + 1e-6 * np.eye(len(gram) - 1), gram[0, 1:])
        squares = np.array([np.var(shape @ weights[25 * k : 25 * k + 25]) for k, shape in enumerate(shapes)])
        # What no pair describes still lends each one's 16 shapes a little, by the luck of the sample.
        luck = 16 * np.var(columns[:, 0] - columns[:, 1:] @ weights) / len(x)
        return np.sqrt(np.maximum(squares - luck, 0))


def five_levels(rescaled: Array) -> Array:
    return np.clip(np.round(4 * rescaled), 0, 4) + 1


def rated(rng: Rng, x: Array, score: Array, noise: Any = None, **ids: Array) -> Survey:
    """A score on about 0 to 1, with normal noise, rounded to five levels."""
    noise = np.broadcast_to(rng.uniform(0.1, 0.18) if noise is None else noise, len(x))
    expected = 1 + ndtr((score[:, None] - CUTS) / noise[:, None]).sum(axis=1)
    return Survey(x, five_levels(score + noise * rng.normal(size=len(x))), expected, ids)


def criteria(rng: Rng, rows: int, count: Any = 4, shift: Any = 0, bell: bool = True, tie: Any = (0.2, 0.6)) -> Array:
    """Criteria whose correlation is drawn from `tie`, with their five levels used in a bell shape or evenly."""
    correlation = rng.uniform(*tie)
    mood = np.sqrt(correlation) * rng.normal(size=(rows, 1))
    hidden = mood + np.sqrt(1 - correlation) * rng.normal(size=(rows, count)) + shift
    if bell:
        return np.clip(np.round(2 + 1.3 * hidden), 0, 4) / 4
    return np.minimum(np.floor(5 * ndtr(hidden)), 4) / 4


def lines(rng: Rng, x: Array) -> Array:
    """An additive score, which seldom reaches an end of the scale."""
    weights = rng.uniform(0.5, 1.5, x.shape[1])
    return rng.uniform(0.45, 0.6) + (x - 0.5) @ (weights / np.sum(weights)) * rng.uniform(0.4, 0.75)


def plain(rng: Rng, rows: int, count: int = 4) -> Survey:
    x = criteria(rng, rows, count, rng.uniform(0, 0.5))
    return rated(rng, x, lines(rng, x))


def impostors(rng: Rng, rows: int, curved: bool = False, ceiling: bool = False, mixed: bool = False) -> Survey:
    """Curves, a hard or soft ceiling, and raters who differ. Two in three have noise with heavy tails."""
    raters = int(rng.choice([8, 20, 60, rows // 10, rows * 2 // 3]))
    rater = rng.integers(raters, size=rows)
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
        if rng.integers(2) and rows >= 10 * raters:
            camp = rng.choice([-1, 1], raters)
            habits[:, 0] += 0.7 * camp
            weights[:, 1] += 0.12 * camp
    x = criteria(rng, rows, 4, habits[rater] + rng.uniform(0, 0.6), rng.random() < 0.5, (0.1, 0.6))
    effects = np.column_stack([CURVES[rng.integers(4)](column) for column in x.T]) if curved else x
    score = 0.5 + bias[rater] + (weights[rater] * (effects - effects.mean(axis=0))).sum(axis=1)
    if ceiling:
        score = 0.5 + rng.uniform(1.2, 2) * (score - 0.5) + rng.uniform(0.2, 0.45)
        score = [score, np.minimum(score, 1), 1 - 0.15 * np.logaddexp(0, (1 - score) / 0.15)][rng.integers(3)]
    errors = [rng.normal(size=rows), rng.logistic(size=rows) / 1.81, rng.standard_t(4, rows) / 1.41][rng.integers(3)]
    below = np.searchsorted(np.sort(errors), (CUTS - score[:, None]) / noise[rater, None])
    expected = 5 - np.sum(below, axis=1) / rows
    ids = {"user": rater} if mixed or rng.random() < 0.5 else {}
    return Survey(x, five_levels(score + noise[rater] * errors), expected, ids)


def items(rng: Rng, rows: int) -> Survey:
    count = rng.choice([5, 10, 10, 40])
    item = rng.integers(count, size=rows)
    x = criteria(rng, rows, shift=rng.normal(0, rng.uniform(0.3, 0.7), (count, 4))[item])
    score = lines(rng, x) + rng.normal(0, rng.uniform(0.07, 0.13), count)[item]
    users = {"user": rng.integers(rows // rng.choice([1, 10]), size=rows)} if rng.integers(2) else {}
    return rated(rng, x, score, item=item, **users)


def segments(rng: Rng, rows: int) -> Survey:
    segment = (rng.random(rows) < rng.uniform(0.3, 0.7)).astype(int)
    x = criteria(rng, rows, shift=np.outer(segment - 0.5, [rng.uniform(0.8, 2), 0, 0, 0]))
    score = lines(rng, x) + rng.uniform(0.1, 0.5) * (segment - 0.5) * (x[:, 1] - 0.5)
    users = {"user": segment * rows + rng.integers(rows // 20, size=rows)} if rng.integers(2) else {}
    return rated(rng, x, score, segment=segment, **users)


def careless(survey: Survey, who: Array, x: Array, overall: Array) -> Survey:
    return replace(
        survey,
        x=np.where(who[:, None], x, survey.x),
        overall=np.where(who, overall, survey.overall),
        expected=np.where(who, np.nan, survey.expected),
    )


def one_answer(rng: Rng, rows: int, count: int) -> Survey:
    answer = rng.choice(5, rows, p=rng.dirichlet([2, 2, 4, 4, 6]))
    return careless(
        plain(rng, rows, count), rng.random(rows) < rng.uniform(0.05, 0.15), answer[:, None] / 4, answer + 1
    )


def random_answers(rng: Rng, rows: int) -> Survey:
    x = criteria(rng, rows, rng.choice([2, 3, 4, 4]), rng.uniform(0, 0.7), tie=(0.3, 0.7))
    survey = rated(rng, x, lines(rng, x) + rng.uniform(0, 0.15))
    who = rng.random(rows) < rng.uniform(0.03, 0.07)
    return careless(survey, who, rng.integers(5, size=survey.x.shape) / 4, rng.integers(1, 6, rows))


def sent_twice(rng: Rng, rows: int) -> Survey:
    """All rows or half of them, by users with one row or several."""
    survey = plain(rng, rows // 2)
    ids = {"user": np.arange(rows // 2) // rng.choice([1, 1, 3, 6, 10, 25])}
    if rng.integers(2):
        ids["item"] = rng.integers(30, size=rows // 2)
    twice = np.repeat(np.arange(rows // 2), 1 + (rng.random(rows // 2) < rng.choice([0.5, 1, 1])))
    ids = {name: column[twice] for name, column in ids.items()}
    return Survey(survey.x[twice], survey.overall[twice], survey.expected[twice], ids)


def bent(rng: Rng, rows: int) -> Survey:
    """An additive liking, bent one way or the other before the noise."""
    x = criteria(rng, rows, rng.choice([2, 3, 4]))
    curve = rng.choice([-1, 1]) * rng.uniform(1, 3)
    liking = x @ rng.dirichlet(np.full(x.shape[1], 8))
    return rated(rng, x, 0.15 + 0.7 * np.expm1(curve * liking) / np.expm1(curve))


def planted(rng: Rng, rows: int, term: Callable[[Array, Array], Array]) -> Survey:
    x = criteria(rng, rows, tie=(0.2, 0.5))
    user = rng.integers(rng.choice([1, 20, rows // 10, rows]), size=rows)
    return rated(rng, x, 0.25 + 0.125 * x.sum(axis=1) + term(x[:, 0], x[:, 1]), 0.15, user=user)


def veto(rng: Rng, rows: int, cap: float = 0) -> Survey:
    """Where a is 1 or 2, the overall rating is at most `cap`. Elsewhere it is the mean of the others."""
    x = criteria(rng, rows, shift=rng.uniform(0, 0.5))
    survey = rated(rng, x, x[:, 1:].mean(axis=1))
    capped = 1 + (cap > 0) * ndtr((x[:, 1:].mean(axis=1) - CUTS[0]) / 0.14)
    vetoed = x[:, 0] < 0.3
    overall = np.where(vetoed, np.minimum(survey.overall, 1 + 4 * cap), survey.overall)
    return replace(survey, overall=overall, expected=np.where(vetoed, capped, survey.expected))


def product_of_three(rng: Rng, rows: int) -> Survey:
    x = criteria(rng, rows, rng.choice([3, 4]), rng.uniform(0, 0.6))
    return rated(rng, x, np.prod(0.2 + 0.8 * x[:, :3], axis=1))


def product_of_two(rng: Rng, rows: int) -> Survey:
    """With or without a correlated criterion that has no effect."""
    x = criteria(rng, rows, rng.choice([2, 3]))
    return rated(rng, x, rng.uniform(0.05, 0.3) + rng.uniform(0.6, 0.8) * x[:, 0] * x[:, 1])


def least_of_three(rng: Rng, rows: int) -> Survey:
    x = criteria(rng, rows, rng.choice([3, 4]), rng.uniform(0, 0.6))
    return rated(rng, x, x[:, :3].min(axis=1), 1e-6)


def strong_product(rng: Rng, rows: int) -> Survey:
    x = criteria(rng, rows)
    return rated(rng, x, lines(rng, x) - 0.05 + rng.uniform(0.6, 1) * (x[:, 0] - 0.5) * (x[:, 1] - 0.5))


def product_under_a_ceiling(rng: Rng, rows: int) -> Survey:
    x = criteria(rng, rows, shift=rng.uniform(0, 0.5))
    score = lines(rng, x) + rng.uniform(0.1, 0.25) - rng.uniform(0.5, 0.8) * (x[:, 0] - 0.5) * (x[:, 1] - 0.5)
    return rated(rng, x, 1 - 0.15 * np.logaddexp(0, (1 - score) / 0.15))


def yes_or_no(rng: Rng, rows: int) -> Survey:
    x = criteria(rng, rows, 3)
    score = 5 * (lines(rng, x) - 0.55) + rng.uniform(4, 12) * (x[:, 0] - 0.5) * (x[:, 1] - 0.5)
    return Survey(x, 1 + (score > rng.normal(size=rows)), 1 + ndtr(score), {}, top=2)


World = Callable[[Rng, int], Survey]
IMPOSTORS: dict[str, World] = {
    "straight": impostors,
    "curved": partial(impostors, curved=True),
    "ceiling": partial(impostors, ceiling=True),
    "mixed raters": partial(impostors, mixed=True),
    "all together": partial(impostors, curved=True, ceiling=True, mixed=True),
}
ORDINARY: dict[str, World] = {
    "items": items,
    "segments": segments,
    **{f"one answer, {count} criteria": partial(one_answer, count=count) for count in (2, 3, 4)},
    "random answers": random_answers,
    "sent twice": sent_twice,
    "a bent scale": bent,
}
PLANTED: dict[str, World] = {
    "weak product": partial(planted, term=lambda a, b: 0.25 * (a - 0.5) * (b - 0.5)),
    "weak minimum": partial(planted, term=lambda a, b: 0.4 * (np.minimum(a, b) - (a + b) / 2)),
    "checkerboard": partial(planted, term=lambda a, b: 0.06 * (-1) ** np.round(4 * (a + b))),
}
STRONG: dict[str, World] = {
    "veto": veto,
    "veto, capped at 2": partial(veto, cap=0.25),
    "product of three": product_of_three,
    "product of two": product_of_two,
    "least of three": least_of_three,
    "strong product": strong_product,
    "product under a ceiling": product_under_a_ceiling,
    "yes or no": yes_or_no,
}
