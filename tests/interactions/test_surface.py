from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

import criteria_lib as cl
from criteria_lib.interactions.surface import like_shapes_together
from criteria_lib.pooled.one_rater import smooth_surface
from criteria_lib.ratings.scale import Scale

PAIR = ("food", "service")


def pooled(ratings):
    return cl.PooledModel(ratings.scales).fit(ratings.frame.drop(columns="overall"), ratings.frame["overall"])


def test_a_linear_reader_has_a_tilted_raw_surface_a_flat_pure_one_and_their_own_ratings():
    frame = pd.DataFrame(20 * list(product(range(1, 6), repeat=2)), columns=PAIR).assign(y=lambda rows: rows["food"])
    ratings = cl.read_ratings(frame, overall="y", criteria=PAIR, scale=(1, 5))
    raw = cl.interaction_surface(ratings, PAIR, trials=5)
    assert raw.size > 0.1 and raw.pure().size < 0.001 and not raw.pure().stands_out
    assert raw.expected().values.to_numpy() == pytest.approx(np.outer(range(1, 6), np.ones(5)), abs=0.01)
    assert raw.sd.to_numpy().min() > 0.05  # even a perfect fit is only as sure as rounding allows


@pytest.mark.parametrize("pair", [PAIR, ("value", "service")])
def test_the_pooled_expected_rating_is_the_mean_prediction_with_the_pair_set(pair):
    ratings = cl.simulate_ratings(1500, interaction=0.4, rater_differences=0.3, curvature=0.5, raters=4)
    model, own = pooled(ratings), ratings.of_user(2).frame
    expected = model.surface(pair, 2).expected().values
    for a, b in product(range(2, 5), repeat=2):
        mean = model.predict(own.assign(**dict(zip(pair, (a, b), strict=True)))).mean()
        assert expected.loc[str(a), str(b)] == pytest.approx(mean)
    papers = cl.interaction_surface(ratings, pair, 2, trials=20).expected().values
    assert np.nanmean(np.abs(papers - expected)) < 0.2


def test_thin_data_has_doubt_in_every_view():
    ratings = cl.simulate_ratings(1002, rater_differences=0.5)
    ratings = replace(ratings, frame=ratings.frame.assign(user=[*ratings.frame["user"][:1000], 99, 99]))
    newcomer = pooled(ratings).surface(PAIR, 99)
    few = cl.interaction_surface(replace(ratings, frame=ratings.frame[:14]), PAIR, trials=5)
    for surface, least in (newcomer, 0.01), (few, 0.1):
        for view in surface, surface.pure(), surface.expected():
            assert np.nanmin(view.sd) > least


def test_a_shape_stands_out_when_it_is_planted_and_seldom_otherwise():
    def share(interaction):
        surveys = (cl.simulate_ratings(500, interaction=interaction, seed=seed) for seed in range(40))
        return np.mean([cl.interaction_surface(one, PAIR, trials=3).pure().stands_out for one in surveys])

    assert share(0) <= 0.05 and share(0.8) >= 0.95


def test_like_shapes_lie_together():
    signs = [1, -1, 0, -1, 1, 0, 1, -1]
    surveys = [cl.simulate_ratings(1000, interaction=0.8 * sign, seed=seed) for seed, sign in enumerate(signs)]
    order = like_shapes_together([cl.interaction_surface(one, PAIR, trials=2).pure() for one in surveys])
    assert np.array(signs)[order].tolist() in (sorted(signs), sorted(signs, reverse=True))


def test_one_raters_surface_goes_through_their_ratings_and_is_unsure_elsewhere():
    grid, scale = pd.DataFrame(np.full((5, 5), np.nan)), Scale((1, 2, 3, 4, 5))
    assert smooth_surface(grid, scale).sd.to_numpy() == pytest.approx(1.2)
    grid.iat[0, 0] = 5
    surface = smooth_surface(grid, scale)
    # One rating against a prior: the weights are 1.2² and 0.4².
    assert surface.values.iat[0, 0] == pytest.approx(3 + 2 * 1.44 / 1.6)
    assert surface.sd.iat[0, 0] == pytest.approx(np.sqrt(1.44 * 0.16 / 1.6)) and surface.sd.iat[4, 4] > 1.19
