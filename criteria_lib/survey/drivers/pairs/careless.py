"""Rows that may have been answered without care. They are picked by their criteria alone, which biases no test."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from ....arrays import Array
from ....interactions.design import combine
from ....ratings.account import GRID, at_one_place, largest_grid
from ....ratings.ratings import Ratings
from .rows import Rows

SAME_ANSWER = "same answer"
AT_RANDOM = "at random"
RANDOM_SHARE = 0.05  # a first guess, which only shapes the columns; their weights are fitted
CHANCE = 3  # a user may give one set of criteria this many times more often than others do


def without_resubmissions(ratings: Ratings) -> Ratings:
    """Less the repeats. With no items to tell them by, a user's equal criteria count as often as chance allows."""
    frame = ratings.frame
    if "user" not in frame or "item" in frame:
        return replace(ratings, frame=frame[~ratings.repeats()])
    user = ratings.rater_numbers()
    criteria, _ = combine([frame[name].to_numpy() for name in ratings.criteria])
    answer, different = combine([user, criteria])
    by_chance = np.bincount(user)[user] * np.bincount(criteria[different])[criteria] / len(different)
    earlier = pd.Series(answer).groupby(answer).cumcount().to_numpy()
    return replace(ratings, frame=frame[earlier < CHANCE * by_chance]) if user.any() else ratings


def same_answer_columns(rows: Rows) -> Array:
    """One for each level, marking the rows that give it throughout the largest grid, or to all criteria.

    A question that was worded in reverse and then recoded turns (5, 5, 5) into (5, 1, 5). So the commonest such
    mirror image gets columns too.
    """
    grid = largest_grid(rows.scales)
    first = grid.argmax()
    places = rows.design.values[rows.combination, 1:] - 0.5
    same = at_one_place(places, rows.scales)
    mirrored = at_one_place(np.abs(places), rows.scales) & ~same
    mirrored &= grid.sum() >= GRID and rows.design.sizes[grid].min() > 2
    if mirrored.any():
        signs, which = np.unique(grid * np.sign(places * places[:, [first]])[mirrored], axis=0, return_inverse=True)
        mirrored = at_one_place(places * signs[np.bincount(which, rows.counts[mirrored]).argmax()], rows.scales) & ~same
    level = np.eye(rows.design.sizes[first])[rows.bands[:, first]]
    marks = np.hstack([level * same[:, None], level * mirrored[:, None]])
    # A lazy row ignores the other criteria too, and at some levels more rows are lazy than at others.
    marked = marks.sum(axis=1, keepdims=True) * 2 * rows.lines[:, ~grid]
    marks = np.hstack([marks, *(marked * (2 * places[:, [first]]) ** power for power in range(3))])
    return marks[:, marks.any(axis=0)]


def at_random_columns(rows: Rows) -> Array:
    """π and π × the criteria's mean, where π is the chance that a row with these criteria was answered at random.

    Random answers are spread evenly over the levels, and careful ones are taken to be normal. Such rows pull the
    expected rating toward the middle, most of all where the criteria disagree.
    """
    steps = 1 / (rows.design.sizes - 1)
    covariance = np.cov(rows.lines.T, aweights=rows.counts) + np.diag(steps**2 / 12)
    distances = np.einsum("ij,ij->i", rows.lines @ np.linalg.inv(covariance), rows.lines)
    log_careful = -(distances + np.linalg.slogdet(2 * np.pi * covariance)[1]) / 2
    log_random = -np.log1p(steps).sum()
    chance = expit(logit(RANDOM_SHARE) + log_random - log_careful)
    return np.column_stack([chance, 4 * chance * rows.lines.mean(axis=1)])
