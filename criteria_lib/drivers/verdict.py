"""`find_interactions`: a test for each pair that curves, ceilings and differences between raters do not fool."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import one_thread
from ..interactions.design import LINEAR, design_and_target
from ..interactions.selection import TIE, Selector
from ..pooled.features import smooth_shapes
from ..pooled.raters import Raters
from ..ratings.ratings import Ratings
from ..ratings.source import with_source
from .evidence import Residuals, Scores, Shapes, size_interval
from .ordinal import Measurements, fit_ordinal

INTERACT = "interact"
NO_EVIDENCE = "no evidence"
TOO_LITTLE = "too little data"
MIN_ROWS = 30
MIN_VARYING = 3
OVERALL_BANDS = 13
ADMIT = 0.1  # a pair with an adjusted p-value below this is held fixed while the others are tested
MAX_ROUNDS = 6
PILE = 0.1  # this share of the ratings at one end of the scale hints at a bend
HINT = 0.15  # as does a p-value this low
WIGGLES = 28  # the most columns for raters' own curves
MIN_INFORMATION = 0.25  # below this, the standard error of a product is over twice the noise of one rating


def find_interactions(
    ratings: Ratings, user: Hashable | None = None, *, level: float = 0.05, min_effect: float = 0.01, seed: int = 0
) -> pd.DataFrame:
    """Test each pair of criteria, after allowing for curves, the ends of the scale, raters and the other pairs.

    Args:
        ratings: The data.
        user: Test only this user's rows, or None for all.
        level: The chance of any false alarm among the pairs.
        min_effect: The smallest effect that counts, as a share of the overall scale's range.
        seed: Draws the folds of the paper's rule, which only the notes use.

    Returns:
        One row a pair, named in `first` and `second`. The `verdict` is "interact", "no evidence" or "too little data".
        `p_value` is adjusted for the number of pairs. `effect` is the root mean square, over the rows, of what the pair
        adds to the expected overall rating, in points, with a 95% interval from `low` to `high`. `note` says what
        explains the verdict, and `source` names the data.

    Example:
        >>> import criteria_lib as cl
        >>> ratings = cl.simulate_ratings(criteria=["food", "service", "value"], interaction=0.5)
        >>> cl.find_interactions(ratings)[["first", "second", "verdict"]]
             first   second      verdict
        0     food  service     interact
        1     food    value  no evidence
        2  service    value  no evidence
    """
    if not (0 < level < 1 and 0 <= min_effect < 1):
        raise ValueError(f"level and min_effect are shares between 0 and 1, not {level!r} and {min_effect!r}.")
    ratings = ratings.of_user(user)
    if ratings.frame.empty:
        raise ValueError("These ratings have no rows.")
    with one_thread():
        study = _Study(ratings)
        rounds = study.test_pairs()
        rows = []
        fooled = study.papers_rule(seed) if study.shapes else set()
        for pair, names in enumerate(ratings.pairs):
            test = rounds[-1].get(pair)
            if test is None:
                note = study.untestable.get(pair, "it cannot be told apart from other pairs or from the raters")
                rows.append((*names, TOO_LITTLE, *[np.nan] * 4, note))
                continue
            effect = study.effect(pair, test)
            verdict = NO_EVIDENCE
            note = ""
            if test.p_value < level and effect[0] >= min_effect * ratings.scales["overall"].span:
                verdict = INTERACT
            elif test.p_value < level:
                note = "detectable, but too small to matter"
            elif pair in fooled:
                note = "the paper's rule sees one; " + study.explain(pair, rounds[0].get(pair, test), level)
            rows.append((*names, verdict, test.p_value, *effect, note))
    table = pd.DataFrame(rows, columns=["first", "second", "verdict", "p_value", "effect", "low", "high", "note"])
    return with_source(table, ratings.source)


@dataclass(frozen=True)
class _Test:
    p_value: float
    scores: Scores
    bends: range  # the columns that allow for a bent scale
    fit: Measurements


class _Study:
    """One table's rows, merged, with the columns of the model in which no pair interacts."""

    def __init__(self, ratings: Ratings) -> None:
        frame = ratings.frame
        (self.design, self.target) = design_and_target(ratings)
        level = np.unique(ratings.scales["overall"].band(frame["overall"], OVERALL_BANDS), return_inverse=True)[1]
        rater = ratings.rater_numbers()
        self.raters = Raters(rater, self.design.combination, level)
        self.raters.require_room(self.design.sizes.sum() + len(ratings.criteria) + WIGGLES)
        self.level = level[self.raters.rows]
        self.level_values = np.bincount(level, frame["overall"]) / np.bincount(level)
        combination = self.design.combination[self.raters.rows]
        counts = self.raters.counts

        self.piled = np.bincount(level)[[0, -1]].max() > PILE * len(level)

        bands = self.design.bands[combination]
        x = self.design.values[combination, 1:]
        self.lines = x = x - np.average(x, axis=0, weights=counts)
        bows = x**2 - np.average(x**2, axis=0, weights=counts)
        self.curves = [np.eye(size)[band] for size, band in zip(self.design.sizes, bands.T, strict=True)]
        # Within a band of levels a criterion still varies, and so does its effect.
        grouped = [ratings.scales[name].band_width() > 1 for name in ratings.criteria]
        self.shared = np.hstack([*self.curves, 3 * x[:, grouped], 3 * bows[:, grouped]])
        smooth = [smooth_shapes(size)[band, 1:] for size, band in zip(self.design.sizes, bands.T, strict=True)]
        wiggles = np.hstack([shapes[:, : WIGGLES // len(smooth)] for shapes in smooth])
        kinds = [np.ones((len(x), 1)), x, x.mean(axis=1, keepdims=True), wiggles]
        self.personal = np.hstack(kinds) if rater.any() else np.empty((len(x), 0))
        self.groups = np.repeat(np.eye(len(kinds)), [kind.shape[1] for kind in kinds], axis=0)[: self.personal.shape[1]]

        named = dict(zip([*ratings.criteria, "overall"], [*bands.T, self.level], strict=True))
        varying = {name: counts.sum() - np.bincount(band, counts).max() for name, band in named.items()}
        self.shapes = dict[int, Shapes]()
        self.untestable = dict[int, str]()
        for pair, names in enumerate(ratings.pairs):
            still = min([*names, "overall"], key=varying.__getitem__)
            shapes = Shapes.of(self.design, pair, combination, counts)
            if varying[still] < MIN_VARYING:
                self.untestable[pair] = f"{still} {'hardly ever' if varying[still] else 'never'} varies"
            elif len(frame) < (needed := max(MIN_ROWS, 5 * len(named))):
                self.untestable[pair] = f"{len(frame)} rows, and the test needs {needed}"
            elif not shapes.basis.size:
                self.untestable[pair] = "too few of its cells have ratings"
            else:
                self.shapes[pair] = shapes

    def test_pairs(self) -> list[dict[int, _Test]]:
        """Round by round, test every pair given those admitted so far, and admit the strongest of the rest."""
        admitted = list[int]()
        rounds = list[dict[int, _Test]]()
        fit = None
        while self.shapes and len(rounds) < MAX_ROUNDS:
            blocks = [self.shared, *(self.shapes[pair].columns for pair in admitted)]
            ends = np.cumsum([block.shape[1] for block in blocks])
            shared = np.hstack(blocks)
            places = {pair: slice(*ends[k : k + 2]) for k, pair in enumerate(admitted)}
            fit = fit_ordinal(self.raters, self.level, shared, self.personal, self.groups, fit)
            residuals = Residuals(self.raters, fit, shared, ends[0], self.personal, self.groups)
            tests = {pair: self._test(pair, residuals, places.get(pair, slice(0))) for pair in self.shapes}
            del residuals  # the next round needs the memory
            rounds.append(done := {pair: test for pair, test in tests.items() if test})
            if not (entering := self._next_pairs({k: test for k, test in done.items() if k not in admitted})):
                break
            admitted += entering
        return rounds or [{}]

    def _next_pairs(self, tests: dict[int, _Test]) -> list[int]:
        """The strongest pair, and others that are unlikely to be its echo. The rest wait for the next round."""
        entering = list[int]()
        taken = set[int]()
        least = 0.0
        for pair in sorted(tests, key=lambda pair: self._strength(pair, tests[pair])):
            # A pair leaks most into those that share a criterion with it.
            if tests[pair].p_value < ADMIT and taken.isdisjoint(self.design.pairs[pair]):
                # Among many pairs it has many faint echoes too, and each would cost columns.
                effect = self.effect(pair, tests[pair])[0] if len(self.shapes) > MAX_ROUNDS else 0
                if effect >= least:
                    least = max(least, effect / 2)
                    taken.update(self.design.pairs[pair])
                    entering.append(pair)
        return entering

    def _strength(self, pair: int, test: _Test) -> tuple[float, float]:
        """Smaller for a stronger pair, also where p-values have run down to zero."""
        return test.p_value, -self.effect(pair, test)[0] if test.p_value == 0 else 0

    def _test(self, pair: int, residuals: Residuals, without: slice = slice(0), bent: bool = True) -> _Test | None:
        shapes = self.shapes[pair]
        scores = residuals.scores(np.hstack([shapes.columns, residuals.bends]), without)
        own = shapes.basis.shape[1]
        if scores.information[0, 0] < MIN_INFORMATION:
            return None
        # With two criteria, a bent scale and their interaction are the same thing.
        bends = range(own, len(scores.score) if bent and len(self.shapes) > 1 else own)
        # Allowing for a bend costs power, so it is dropped where nothing at all hints at one.
        if bends and not (self.piled or np.any(residuals.fit.differ) or scores.p_value(bends[:1], range(own)) < HINT):
            bends = bends[:0]
        p_value = min(scores.p_value(range(size), bends) / share for size, share in shapes.sizes.items())
        return _Test(min(1.0, p_value * len(self.shapes)), scores, bends, residuals.fit)

    def effect(self, pair: int, test: _Test) -> tuple[float, float, float]:
        """The effect in points, and its interval. A simple shape is measured more sharply, and bounds it from below."""
        shapes = self.shapes[pair]
        sizes = []
        weights, covariance = test.scores.estimate(range(shapes.basis.shape[1]), test.bends)
        # An admitted pair is part of the fitted score, so the slope is read halfway back to the score without it.
        shift = -(shapes.basis @ weights)[shapes.cell] / 2 if test.p_value < ADMIT else np.zeros(len(shapes.cell))
        slope = test.fit.slope(self.level_values, shift)
        by_cell = np.bincount(shapes.cell, self.raters.counts * slope**2, len(shapes.basis)) / len(self.target)
        metric = (shapes.basis.T * by_cell) @ shapes.basis
        for size in shapes.sizes:
            weights, covariance = test.scores.estimate(range(size), test.bends)
            sizes.append(size_interval(weights, covariance, metric[:size, :size], 0.025))
        effect, low, high = np.max(sizes, axis=0)
        return effect, low, high

    def papers_rule(self, seed: int) -> set[int]:
        """The pairs whose model beats the linear one in the paper's cross-validation."""
        rows = np.random.default_rng(seed).permutation(len(self.target))
        pairs = [self.design.pair_model(pair) for pair in range(len(self.design.pairs))]
        tuning = Selector(self.design, self.target).tune(rows, [LINEAR, *pairs])
        linear_error, *pair_errors = tuning.fold_errors.mean(axis=1)
        return {pair for pair, error in enumerate(pair_errors) if error < linear_error - TIE}

    def explain(self, pair: int, alone: _Test, level: float) -> str:
        """Allow for one thing after another, and name the first that makes the pair's evidence vanish."""
        if alone.p_value < level:
            return "another pair explains it"
        straight, curved, ordinal = self._plainer_models
        plain = self._test(pair, curved, bent=False)
        if plain is None or plain.p_value >= level:
            curves = np.hstack([self.curves[k][:, 2:] for k in self.design.pairs[pair]])
            bent = curves.size and straight.scores(curves).p_value(range(curves.shape[1])) < level
            return "curved effects explain it" if bent else "chance explains it"
        scaled = self._test(pair, ordinal)
        if scaled is None or scaled.p_value >= level:
            return "the scale's ceiling, floor or uneven steps explain it"
        return "differences between raters explain it"

    @cached_property
    def _plainer_models(self) -> list[Residuals]:
        """Straight lines, then curves, then an ordinal scale, all blind to who rated."""
        counts = self.raters.counts
        y = self.level_values[self.level]
        nobody = (self.personal[:, :0], np.zeros((0, 0)))
        models = []
        root = np.sqrt(counts)
        for shared in np.column_stack([np.ones(len(y)), self.lines]), self.shared:
            miss = y - shared @ np.linalg.lstsq(shared * root[:, None], y * root)[0]
            noise = np.sqrt(np.average(miss**2, weights=counts)) + 1e-9
            one = np.ones(len(y))
            fit = Measurements(miss / noise, one, (miss / noise) ** 2, y - miss, one, y[:0], y[:0])
            models.append(Residuals(self.raters, fit, shared, shared.shape[1], *nobody))
        fit = fit_ordinal(self.raters, self.level, self.shared, *nobody)
        return [*models, Residuals(self.raters, fit, self.shared, self.shared.shape[1], *nobody)]
