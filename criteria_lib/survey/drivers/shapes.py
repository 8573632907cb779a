"""The name of a criterion's curve: steady, a must-have, a delighter, a deal-breaker, or another."""

import numpy as np

from .curves import CurveModel, hats
from .estimates import Estimate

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
BEYOND_A_CEILING = 1.5  # the same on the liking; a gradual ceiling alone can reach about this
LOW = 0.35  # of the overall scale's range: a deal-breaker holds the rating below this
WORTHLESS = 0.4  # and the other criteria keep under this share of their worth


def shapes_of(model: CurveModel) -> list[str]:
    return [_Curve(model, criterion).shape() for criterion in range(len(model.knots))]


class _Curve:
    """One criterion, between the lowest and the highest of its levels that have enough ratings."""

    def __init__(self, model: CurveModel, criterion: int) -> None:
        responses = model.responses
        self.model = model
        self.criterion = criterion
        self.knots = model.knots[criterion]
        self.points = model.curves[criterion]
        self.liking = model.effects[criterion]
        answered = responses.answered[:, criterion]
        self.counts = responses.weights[answered] @ hats(responses.x[answered, criterion], self.knots)
        self.rated = np.flatnonzero(self.counts >= FEWEST)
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
        if must_have and self._is_lopsided(self.liking, BEYOND_A_CEILING, 1):
            return MUST_HAVE
        delights = self._is_lopsided(self.points, 1, LOPSIDED, self.least, -1)
        return DELIGHTER if delights and self._is_lopsided(self.liking, 1, BEYOND_A_CEILING, sign=-1) else STEADY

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
        """Whether those who rate it low rate the whole low, even where they like the rest."""
        responses = self.model.responses
        overall = responses.overall.rescale(responses.y)
        places = np.nan_to_num(hats(responses.x[:, self.criterion], self.knots))
        sunk = ((responses.weights * overall) @ places < LOW * self.counts) & (self.knots < self.middle)
        if not sunk[self.rated[0]]:
            return False
        low = places @ np.logical_and.accumulate(sunk | (self.counts < FEWEST) & (self.knots < self.middle)) > 0.5
        likings = self.model.first_likings
        rest = (likings.total - likings.parts[self.criterion])[:, 0]
        rest_good = rest >= np.median(rest)
        if responses.weights[low & rest_good].sum() < 2 * FEWEST:  # criteria go together, so such rows are rare
            rest_good = rest >= np.median(rest[low])
        halves = [low & rest_good, low & ~rest_good]
        if responses.weights[halves[0]].sum() < FEWEST:
            return False
        as_given = responses.means([overall] * 2, halves)
        at_the_top = likings.expected(likings.moved(self.criterion, self.knots[self.rated[-1]]))[:, 0]
        otherwise = responses.means([responses.overall.rescale(at_the_top)] * 2, halves).value
        held_down = as_given.value[0] + as_given[0].margin(self.tests) < LOW < otherwise[0]
        worth_left, worth = (good - poor for good, poor in (as_given.value, otherwise))
        return bool(held_down and not worth_left > max(WORTHLESS * worth, 2 * LEAST))
