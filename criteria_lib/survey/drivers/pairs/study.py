"""What a pair's test allows for besides curves and groups: other pairs, careless rows, and a bent scale."""

from collections.abc import Collection, Hashable
from functools import cached_property
from itertools import compress

import numpy as np
from scipy.special import chdtrc

from ....arrays import Array
from .bends import BEND, bend_columns, keeps_order
from .careless import AT_RANDOM, SAME_ANSWER, at_random_columns, same_answer_columns
from .evidence import Evidence, Terms, places_of, score_and_information
from .fit import Fit, NoInteraction, fit
from .readings import Latent, Points
from .regression import Variances
from .rows import Rows
from .shapes import PRODUCT, SHARES, Shapes

HINT = 0.15  # a term with a smaller p-value is allowed for; a pair's is first adjusted, as in its own test
SHAPE_COLUMNS = 200  # with many pairs, only the likeliest offer more than their product


class Study:
    """One reading of the overall rating, fitted with the terms that the data hints at.

    A term is `SAME_ANSWER`, `AT_RANDOM`, `BEND`, or (pair, degree) for a pair's shapes of one degree.
    """

    def __init__(self, rows: Rows, shapes: dict[int, Shapes], in_points: Study | None = None) -> None:
        """Of the ratings as points. Given that study, of the latent score, with the groupings that it found."""
        if in_points is None:
            self.reading: Points | Latent = Points(rows.overall, rows.counts)
            variances = None
        else:
            self.reading = Latent(rows.level, rows.counts)
            differ = [own.differ.any() for own in in_points.variances]
            rows = rows.grouped_by(list(compress(rows.groupings, differ)))
            variances = list(compress(in_points.variances, differ))
        self.rows = rows
        self.shapes = shapes
        fitted = fit(rows, self.reading, rows.additive, Fit.flat(rows, self.reading, variances))
        model = NoInteraction(rows, fitted)
        held = self._select(model, self._likeliest(model) if in_points is None else in_points.rich)
        if fixed := [columns for name, columns in held.items() if name != BEND]:
            del model  # its arrays are large
            fitted = fit(rows, self.reading, np.hstack([rows.additive, *fixed]), fitted)
            model = NoInteraction(rows, fitted)
            if BEND in held:
                held[BEND] = bend_columns(model)
        self.terms = Terms(model, held)
        self.variances: list[Variances] = fitted.variances
        self.rich: set[int] = {name[0] for name in held if isinstance(name, tuple) and name[1] > PRODUCT}

    def evidence(self, pair: int, *without: Hashable, heard: Array | None = None) -> Evidence:
        """On a pair, beside all held terms except its own and those named. `heard` narrows the rows that judge."""
        left_out = [*without, *((pair, degree) for degree in SHARES)]
        given = [name for name in self.terms.places if name not in left_out]
        if BEND in given and not keeps_order(self.terms, given):
            given.remove(BEND)
        shapes = self.shapes[pair] if heard is None else self.shapes[pair].heard_in(heard, self.rows)
        return self.terms.evidence(shapes, given)

    @cached_property
    def curves(self) -> list[Array]:
        """What each level of each criterion adds to the score."""
        rows = self.rows
        weights = self.terms.curve_weights(list(self.terms.places))
        curves = []
        for j, (band, size) in enumerate(zip(rows.bands.T, rows.design.sizes, strict=True)):
            added = rows.additive @ (weights * (rows.owner == j))
            counts = np.bincount(band, rows.counts, size)
            curves.append(np.bincount(band, rows.counts * added, size) / np.maximum(counts, 1e-9))
        return curves

    def _select(self, model: NoInteraction, rich: Collection[int]) -> dict[Hashable, Array]:
        """Forward selection: take the term with the most evidence, and judge the rest beside it. A bend comes first."""
        candidates = self._candidates(model, rich)
        score, information = score_and_information(model, [*candidates.values()])
        waiting = places_of(candidates)

        def p_value(name: Hashable) -> tuple[float, float]:
            own = waiting[name]
            statistic = float(score[own] @ np.linalg.solve(information[own][:, own], score[own]))
            tries = len(self.shapes) / SHARES[name[1]] if isinstance(name, tuple) else 1
            return tries * chdtrc(len(own), statistic), -statistic  # which still ranks p-values that have run to 0

        while waiting:
            name = BEND if BEND in waiting else min(waiting, key=p_value)
            if name != BEND and p_value(name)[0] >= HINT:
                break
            own = waiting.pop(name)
            overlap = np.linalg.solve(information[own][:, own], information[own]).T
            score = score - overlap @ score[own]
            information = information - overlap @ information[own]
        held = set(candidates) - set(waiting)
        # A pair's shapes bring its simpler ones with them.
        held |= {(name[0], degree) for name in held if isinstance(name, tuple) for degree in range(PRODUCT, name[1])}
        return {name: columns for name, columns in candidates.items() if name in held}

    def _candidates(self, model: NoInteraction, rich: Collection[int]) -> dict[Hashable, Array]:
        """Only the `rich` pairs offer more than their product."""
        candidates: dict[Hashable, Array] = {}
        if (marks := same_answer_columns(self.rows)).size:
            candidates[SAME_ANSWER] = np.asfortranarray(marks, np.float32)
        if isinstance(self.reading, Latent):
            candidates[BEND] = bend_columns(model)
            candidates[AT_RANDOM] = at_random_columns(self.rows)
        for pair, shapes in self.shapes.items():
            for degree in np.unique(shapes.degrees).tolist():
                if degree == PRODUCT or pair in rich:
                    candidates[pair, degree] = np.asfortranarray(shapes.only(degree).columns(), np.float32)
        return candidates

    def _likeliest(self, model: NoInteraction) -> list[int]:
        """As many pairs as there is room for, by the pattern in their cells' residuals."""
        residual = model.residual * model.weight[:, 0]

        def rough_score(pair: int) -> float:
            shapes = self.shapes[pair]
            return float(np.linalg.norm(np.bincount(shapes.cell, residual, len(shapes.basis)) @ shapes.basis))

        ranked = sorted(self.shapes, key=rough_score, reverse=True)
        columns = np.cumsum([len(self.shapes[pair].degrees) for pair in ranked])
        return ranked[: np.searchsorted(columns, SHAPE_COLUMNS, side="right")]
