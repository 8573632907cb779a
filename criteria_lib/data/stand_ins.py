"""Simulated stand-ins with the shapes of the real data sets.

The numbers here are what is planted, on the 0-1 scale. `data/README.md` says it in words.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..ratings.ratings import Ratings
from .simulate import NOISE, simulate_ratings, simulated, to_levels
from .tables import from_table

FILM_NOISE = 0.2
GENRES = ["Action", "Comedy", "Drama", "Horror", "Romance", "Sci-Fi"]


def stand_in(name: str) -> Ratings:
    makers = {"yow": _news, "opentable": _restaurants, "itm": _topics, "ml-100k": _films, "ml-1m": _many_films}
    return makers[name]()


def _news() -> Ratings:
    rng = np.random.default_rng(0)
    criteria = ["authority", "novelty", "readability", "relevance"]
    sizes = np.round(np.geomspace(950, 130, 24)).astype(int)
    sizes[-3:] = [55, 20, 2]  # as in Yow-now, some users have hardly any rows
    user = np.repeat(np.arange(24), sizes)
    frame = simulate_ratings(len(user), criteria=criteria).frame.assign(user=user + 1)
    frame[["authority", "readability"]] = (frame[["authority", "readability"]] > 1).astype(float)
    # The second user seldom tells relevance from novelty, and never by much.
    copied = (frame["novelty"] + rng.choice([-1, 0, 1], len(user), p=[0.05, 0.9, 0.05])).clip(1, 5)
    frame["relevance"] = frame["relevance"].mask(user == 1, copied)
    x = (frame[criteria].to_numpy() - [0, 1, 0, 1]) / [1, 4, 1, 4] - 0.5
    _, novelty, readability, relevance = x.T

    weights = np.array([0.15, 0.25, 0.15, 0.35]) * (1 + 0.45 * rng.normal(size=(24, 4)))
    either_suffices = np.r_[0.9, 0, np.full(5, 0.4), np.zeros(17)]
    interactions = (0.15 * readability - either_suffices[user] * novelty) * relevance
    bias = 0.08 * rng.normal(size=24)
    score = 0.46 + (weights[user] * x).sum(axis=1) + interactions + bias[user]
    frame["overall"] = to_levels(score + NOISE * rng.normal(size=len(x)))
    frame["item"] = rng.integers(6000, size=len(frame))
    for name, skipped in zip(criteria, [0.06, 0.005, 0.01, 0.005], strict=True):
        frame.loc[rng.random(len(frame)) < skipped, name] = np.nan
    ratings = from_table(frame[["user", "item", *criteria, "overall"]])
    return replace(ratings, name="news ratings", simulated=True)


def _restaurants() -> Ratings:
    rng = np.random.default_rng(1)
    criteria = ["food", "service", "ambience", "value"]
    user = rng.integers(1300, size=6000)
    mood = rng.normal(size=(6000, 1))
    x = 0.97 + 0.3 * mood + 0.17 * rng.normal(size=(6000, 4))
    frame = pd.DataFrame(to_levels(x), columns=criteria)
    bent = ((frame.to_numpy() - 1) / 4) ** 1.4
    frame["overall"] = to_levels(0.02 + bent @ [0.42, 0.3, 0.12, 0.2] + 0.09 * rng.normal(size=6000))
    frame.insert(0, "user", user + 1)
    frame.insert(1, "item", rng.integers(90, size=6000))
    return simulated(frame, "restaurant reviews")


def _topics() -> Ratings:
    rng = np.random.default_rng(2)
    user = rng.integers(450, size=5000)
    item = rng.integers(70, size=5000)
    tastes = rng.normal(size=(450, 2))
    traits = rng.normal(size=(70, 2))
    preference = 0.1 * (tastes[user] * traits[item]).sum(axis=1, keepdims=True)
    generosity = rng.normal(size=(450, 1))
    quality = rng.normal(size=(70, 3))
    x = 0.6 + preference + 0.12 * (generosity[user] + quality[item])
    x += 0.2 * rng.normal(size=x.shape)
    bias = 0.07 * rng.normal(size=450)
    overall = x @ [0.5, 0.3, 0.2] + bias[user] + NOISE * rng.normal(size=len(x))
    columns = dict(zip(["app", "data", "ease", "overall"], to_levels(np.c_[x, overall]).T, strict=True))
    return simulated(pd.DataFrame({"user": user + 1, "item": item + 1} | columns), "topic ratings")


def _films(users: int = 800, items: int = 1200, seed: int = 3) -> Ratings:
    rng = np.random.default_rng(seed)
    genres = rng.random((items, len(GENRES))) < 0.25
    age = rng.integers(4, size=users)
    tastes = rng.normal(size=(4, len(GENRES)))[age] * 0.3 + rng.normal(size=(users, len(GENRES)))
    by_genre = tastes @ (genres - 0.25).T
    hidden_traits = rng.normal(size=(2, items))
    by_hidden_taste = rng.normal(size=(users, 2)) @ hidden_traits
    preference = 0.05 * by_genre + 0.065 * by_hidden_taste
    drama = genres[:, GENRES.index("Drama")]
    horror = genres[:, GENRES.index("Horror")]
    quality = 0.03 * rng.normal(size=items) + 0.09 * hidden_traits[0] + 0.05 * drama - 0.07 * horror
    bias = 0.1 * rng.normal(size=(users, 1))
    score = 0.58 + preference + quality + bias + FILM_NOISE * rng.normal(size=(users, items))

    # People mostly watch what they expect to like, so their choices say something of their tastes.
    activity = rng.lognormal(sigma=0.6, size=(users, 1))
    popularity = rng.lognormal(sigma=1.1, size=items)
    chance = 0.035 * activity * popularity * np.exp(5 * preference)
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
    ratings = _films(users=5200, items=1700, seed=4)
    return replace(ratings, name="film ratings by 5,200 users", item_attributes=None, titles=None)
