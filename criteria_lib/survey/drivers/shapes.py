"""The name of a criterion's curve: steady, a must-have, a delighter, a deal-breaker, or another."""

import numpy as np

from .curves import CurveModel, hats
from .estimates import Estimate
from .veto import vetoes

STEADY = "steady"
MUST_HAVE = "must-have"
DELIGHTER = "delighter"
DEAL_BREAKER = "deal-breaker"
MIDDLE = "best in the middle"
REVERSED = "reversed"
UNCLEAR = "unclear"

FEWEST = 8  # ratings at a level, for it to count in a shape
LEAST = 0.025  # of the overall scale's range: a smaller rise or fall does not matter
LOPSIDED = 2  # a must-have's penalty over its reward, in points
BEYOND_A_CEILING = 1.5  # the same on the latent score; a gradual ceiling alone can reach about this


def shapes_of(model: CurveModel) -> list[str]:
    return [_Curve(model.judging(criterion), criterion).shape() for criterion in range(len(model.knots))]


class _Curve:
    """One criterion, between the lowest and the highest of its levels that have enough ratings."""

    def __init__(self, model: CurveModel, criterion: int) -> None:
        responses = model.responses
        self.model = model
        self.criterion = criterion
        self.knots = model.knots[criterion]
        self.points = model.curves[criterion]
        self.latent = model.effects(criterion)
        self.places = hats(responses.x[:, criterion], self.knots)
        counts = responses.weights @ self.places
        self.counts = np.where(counts >= FEWEST, counts, 0)
        self.rated = np.flatnonzero(self.counts)
        self.middle = (self.knots[0] + self.knots[-1]) / 2
        self.tests = len(model.knots)
        self.least = LEAST * responses.overall.span

    def shape(self) -> str:
        if len(self.rated) < 2 or self.model.responses.set_aside[self.criterion]:
            return UNCLEAR
        if self._turns(1):
            return MIDDLE
        trend = self._trend()
        if self._turns(-1) or not trend.sign(self.tests, self.least / 100):
            return UNCLEAR
        if trend.value < 0:
            return REVERSED if -trend.value > self.least else UNCLEAR
        must_have = self._is_lopsided(self.points, LOPSIDED, 1, self.least)
        if (must_have or len(self.knots) == 2) and self._breaks_the_deal():
            return DEAL_BREAKER
        if must_have and self._is_lopsided(self.latent, BEYOND_A_CEILING, 1):
            return MUST_HAVE
        delights = self._is_lopsided(self.points, 1, LOPSIDED, self.least, -1)
        return DELIGHTER if delights and self._is_lopsided(self.latent, 1, BEYOND_A_CEILING, sign=-1) else STEADY

    def _trend(self) -> Estimate:
        """The rise of the curve's best line over the whole scale."""
        offsets = self.knots - np.average(self.knots, weights=self.counts)
        weights = self.counts * offsets * np.ptp(self.knots) / (self.counts @ offsets**2)
        return self.points(lambda curve: curve @ weights)

    def _turns(self, sign: int) -> bool:
        """Whether some level is clearly above both ends; or with a `sign` of −1, below them."""
        lowest, *inner, highest = self.rated
        over_ends = self.points(lambda curve: curve[:, inner, None] - curve[:, None, [lowest, highest]])
        return bool((over_ends.sign(self.tests * max(len(inner), 1), self.least) == sign).all(axis=1).any())

    def _is_lopsided(self, curve: Estimate, rewards: float, penalties: float, least: float = 0, sign: int = 1) -> bool:
        """Whether penalties × penalty − rewards × reward clearly has this `sign`.

        Where an end of the scale has too few ratings, the fall or rise so far is carried on to it.
        """
        lowest, highest = self.knots[self.rated[[0, -1]]]
        if not lowest < self.middle < highest:
            return False
        low, middle, high = hats(np.array([lowest, self.middle, highest]), self.knots)
        half = np.ptp(self.knots) / 2
        penalty = (middle - low) * half / (self.middle - lowest)
        reward = (high - middle) * half / (highest - self.middle)
        contrast = curve(lambda heights: heights @ (penalties * penalty - rewards * reward))
        return bool(contrast.sign(self.tests, least) == sign)

    def _breaks_the_deal(self) -> bool:
        """Whether it vetoes the other criteria, taken together as poor or good."""
        model = self.model
        responses = model.responses
        rest = model.score - model.effect(self.criterion, model.table[:, self.criterion])
        places = self.places[:, self.rated]
        # Criteria go together, so at a poor level few rows have a rest that is good by everyone's standard.
        usual = rest @ places / places.sum(axis=0)
        good = rest[:, None] > usual
        halves = np.stack([places * ~good, places * good]).transpose(2, 0, 1).reshape(-1, len(rest))
        means = responses.means([responses.overall.rescale(responses.y)] * len(halves), halves)
        # The good half is taken at the top of its interval, so that a few rows cannot make a deal-breaker by luck.
        ratings = np.column_stack([means.value[::2], means.high[1::2].clip(max=1)])
        return vetoes(self.points.value[self.rated], ratings, (halves @ responses.weights + 1e-9).reshape(-1, 2))
