"""Simulated stand-ins with the shapes of the real data sets.

The numbers here are what is planted, on the 0-1 scale. `data/README.md` says it in words.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..ratings.ratings import Ratings
from ..ratings.scale import Scale
from .simulate import NOISE, simulate_ratings, simulated, to_levels

FILM_NOISE = 0.2
GENRES = ["Action", "Comedy", "Drama", "Horror", "Romance", "Sci-Fi"]


def stand_in(name: str) -> Ratings:
    makers = {"yow": _news, "opentable": _restaurants, "itm": _topics, "ml-100k": _films, "ml-1m": _many_films}
    return makers[name]()


def _news() -> Ratings:
    rng = np.random.default_rng(0)
    criteria = ["authority", "novelty", "readability", "relevance"]
    frame = simulate_ratings(9000, criteria=criteria).frame
    frame[["authority", "readability"]] = (frame[["authority", "readability"]] > 1).astype(float)
    x = (frame[criteria].to_numpy() - [0, 1, 0, 1]) / [1, 4, 1, 4] - 0.5
    _, novelty, _, relevance = x.T

    sizes = np.geomspace(12, 1, 24)
    sizes[-2:] *= [0.15, 0.02]  # as in Yow-now, some users have hardly any rows
    sizes = np.round(sizes / sizes.sum() * 9100).astype(int)
    user = np.repeat(np.arange(24), sizes)[-len(frame) :]

    weights = np.array([0.08, 0.25, 0.08, 0.35]) * (1 + 0.4 * rng.normal(size=(24, 4)))
    interaction = np.r_[-0.7, 0.5, np.full(6, -0.4), np.zeros(16)]
    bias = 0.06 * rng.normal(size=24)
    score = 0.5 + (weights[user] * x).sum(axis=1) + interaction[user] * novelty * relevance + bias[user]
    frame["overall"] = to_levels(score + NOISE * rng.normal(size=len(x)))
    frame["user"] = user + 1
    frame.insert(1, "item", rng.integers(6000, size=len(frame)))
    ratings = simulated(frame, "news ratings")
    yes_or_no = Scale((0.0, 1.0), stepped=True)
    return replace(ratings, scales=ratings.scales | {"authority": yes_or_no, "readability": yes_or_no})


def _restaurants() -> Ratings:
    frame = simulate_ratings(6000, raters=1300, ceiling=1, rater_differences=0.3, interaction=0.4, seed=1).frame
    frame.insert(1, "item", np.random.default_rng(1).integers(90, size=len(frame)))
    return simulated(frame, "restaurant reviews")


def _topics() -> Ratings:
    rng = np.random.default_rng(2)
    user = rng.integers(450, size=5000)
    item = rng.integers(70, size=5000)
    tastes = rng.normal(size=(450, 2))
    traits = rng.normal(size=(70, 2))
    liking = 0.1 * (tastes[user] * traits[item]).sum(axis=1, keepdims=True)
    generosity = rng.normal(size=(450, 1))
    quality = rng.normal(size=(70, 3))
    x = 0.6 + liking + 0.12 * (generosity[user] + quality[item])
    x += 0.2 * rng.normal(size=x.shape)
    bias = 0.07 * rng.normal(size=450)
    overall = x @ [0.5, 0.3, 0.2] + bias[user] + NOISE * rng.normal(size=len(x))
    columns = dict(zip(["app", "data", "ease", "overall"], to_levels(np.c_[x, overall]).T, strict=True))
    return simulated(pd.DataFrame({"user": user + 1, "item": item + 1} | columns), "topic ratings")


def _films(users: int = 800, items: int = 1200, density: float = 0.035, seed: int = 3) -> Ratings:
    rng = np.random.default_rng(seed)
    genres = rng.random((items, len(GENRES))) < 0.25
    age = rng.integers(4, size=users)
    tastes = rng.normal(size=(4, len(GENRES)))[age] * 0.3 + rng.normal(size=(users, len(GENRES)))
    by_genre = tastes @ (genres - 0.25).T
    hidden_traits = rng.normal(size=(2, items))
    by_hidden_taste = rng.normal(size=(users, 2)) @ hidden_traits
    liking = 0.05 * by_genre + 0.065 * by_hidden_taste
    drama = genres[:, GENRES.index("Drama")]
    horror = genres[:, GENRES.index("Horror")]
    quality = 0.03 * rng.normal(size=items) + 0.09 * hidden_traits[0] + 0.05 * drama - 0.07 * horror
    bias = 0.1 * rng.normal(size=(users, 1))
    score = 0.58 + liking + quality + bias + FILM_NOISE * rng.normal(size=(users, items))

    # People mostly watch what they expect to like, so their choices say something of their tastes.
    activity = rng.lognormal(sigma=0.6, size=(users, 1))
    popularity = rng.lognormal(sigma=1.1, size=items)
    chance = density * activity * popularity * np.exp(5 * liking)
    user, item = np.nonzero(rng.random(score.shape) < chance)
    frame = pd.DataFrame({"user": user + 1, "item": item + 1, "overall": to_levels(score[user, item])})
    films = pd.DataFrame(genres, np.arange(1, items + 1), GENRES)
    kinds = [" ".join(np.array(GENRES)[row]) or "General" for row in genres]
    people = {"age": np.array(["teen", "young", "middle", "senior"])[age], "region": rng.choice(list("NESW"), users)}
    return replace(
        simulated(frame, "film ratings"),
        user_attributes=pd.DataFrame(people, np.arange(1, users + 1)),
        item_attributes=films,
        titles=pd.Series([f"{kind} film {number}" for number, kind in enumerate(kinds, 1)], films.index),
    )


def _many_films() -> Ratings:
    ratings = _films(users=5200, items=1700, density=0.035, seed=4)
    return replace(ratings, name="film ratings by 5,200 users", item_attributes=None, titles=None)
