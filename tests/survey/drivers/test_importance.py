from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import criteria_lib as cl


@pytest.mark.parametrize("change", [{}, {"e": 3}, {"e": lambda frame: frame["a"]}], ids=["plain", "constant", "twin"])
def test_it_is_the_average_over_all_orderings(change):
    ratings = cl.simulate_ratings(200, criteria="abcde", rater_differences=1)
    frame = ratings.frame.assign(**change)

    def r2(names):
        X = np.column_stack([np.ones(len(frame)), frame[list(names)]])
        return 1 - np.var(frame["overall"] - X @ np.linalg.lstsq(X, frame["overall"])[0]) / np.var(frame["overall"])

    gains = pd.DataFrame(
        {name: r2(order[: k + 1]) - r2(order[:k]) for k, name in enumerate(order)} for order in permutations("abcde")
    )
    table = cl.importance(replace(ratings, frame=frame))
    assert table["r2"].to_dict() == pytest.approx(gains.mean().to_dict(), abs=1e-10)
    assert table["share"].sum() == pytest.approx(1)


def test_repeating_each_raters_rows_narrows_no_interval():
    ratings = cl.simulate_ratings(600, raters=40)
    pd.testing.assert_frame_equal(
        cl.importance(replace(ratings, frame=pd.concat([ratings.frame] * 9))), cl.importance(ratings)
    )


def test_intervals_cover_equal_shares_when_raters_differ():
    tables = [
        cl.importance(cl.simulate_ratings(1000, raters=50, rater_differences=0.7, seed=seed)) for seed in range(60)
    ]
    assert 0.88 < pd.concat(tables).eval("low <= 0.25 <= high").mean() < 0.99
