"""A bent scale: the latent score is h(additive score) for some rising h, as when it flattens toward a ceiling."""

from collections.abc import Collection, Hashable

import numpy as np
import pandas as pd

from ....arrays import Array
from .evidence import Terms
from .fit import NoInteraction

BEND = "bend"
KINKS = (-1, 0, 1)  # in standard deviations of the score
KINK_SCORES = 25  # on fewer different scores, kinks could mimic any interaction
MOST_FALL = 0.25  # of its range: an h that falls further does not bend the scale, but reverses it


def bend_columns(model: NoInteraction) -> Array:
    """s² and |s − kink| for the additive score s. A bend distorts that score, so the two are refitted in turn."""
    counts = model.rows.counts
    straightened = model.y
    for _ in range(3):
        score = model.rows.additive @ model.curve_weights(straightened)
        score = score - np.average(score, weights=counts)
        score /= np.sqrt(np.average(score**2, weights=counts)) + 1e-9
        kinks = KINKS if len(pd.unique(score.round(6))) >= KINK_SCORES else ()
        bends = np.column_stack([score**2, *(np.abs(score - kink) for kink in kinks)])
        bends -= np.outer(score, np.average(score[:, None] * bends, axis=0, weights=counts))
        terms = Terms(model, {BEND: bends})
        straightened = model.y - terms.columns @ np.linalg.solve(
            terms.information + np.eye(bends.shape[1]), terms.score
        )
    return bends


def keeps_order(terms: Terms, given: Collection[Hashable]) -> bool:
    """Whether h, fitted beside the terms `given`, rises from each tenth of the rows to the next, or nearly."""
    rows = terms.model.rows
    bend = terms.places[BEND]
    score = rows.additive @ terms.curve_weights(given)
    bent = score + terms.columns[:, bend] @ terms.weights(given)[bend] / terms.model.weight[:, 0]
    edges = np.quantile(score, np.linspace(0.1, 0.9, 9), weights=rows.counts, method="inverted_cdf")
    _, tenth = np.unique(np.searchsorted(edges, score), return_inverse=True)
    heights = np.bincount(tenth, rows.counts * bent) / np.bincount(tenth, rows.counts)
    return bool((np.maximum.accumulate(heights) - heights).max() <= MOST_FALL * np.ptp(heights))
