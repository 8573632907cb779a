"""Part II's explorers. Those that take `Ratings` need users and items in them."""

from collections.abc import Hashable
from functools import cache
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.cluster.hierarchy import leaves_list, linkage

from .. import plots
from ..experiments.part2.rankers import Ranker
from ..experiments.part2.split import Sizes, Split
from ..jrank.estimators import JRank
from ..jrank.kernels import KERNELS, PAPER_KERNELS, kernel
from ..jrank.rating_table import RatingTable
from ..plots.style import html_table
from ..ratings.ratings import Ratings
from ..ratings.source import with_source
from ..recommender.estimator import KernelRecommender
from .display import Explorer, choice, notice, slider

LISTED_ITEMS = 300
PICTURED_ITEMS = 60
SPLITS = 4


def _titles(ratings: Ratings) -> pd.Series:
    """Every rated item's name, the most rated first."""
    ratings.require("user", "item")
    items = ratings.frame["item"].value_counts().index
    return pd.Series(items.astype(str), items) if ratings.titles is None else ratings.titles[items]


def explore_steps(model: JRank, frame: pd.DataFrame, epochs: int = 4) -> Explorer:
    """JRank learning a small table, one rating at a time.

    Args:
        model: A `JRank` with the levels 1, 2, 3 and so on. Only its settings are used.
        frame: A few rows of user, item and overall.
        epochs: The number of passes over them.

    Returns:
        An `Explorer`. Make it the last line of a notebook's cell to show it.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import explorers
        >>> import pandas as pd
        >>> frame = pd.DataFrame({"user": ["Ann", "Bo"], "item": ["Duel", "Duel"], "overall": [1, 3]})
        >>> explorer = explorers.explore_steps(cl.JRank("identity", "identity", levels=[1, 2, 3]), frame)
    """
    pairs = frame[["user", "item"]]
    truth = frame["overall"].to_numpy()
    names = [f"{user}, {item}" for user, item in pairs.to_numpy()]
    table = frame.pivot(index="user", columns="item", values="overall")

    @cache
    def history(margin: float | None) -> list[tuple[pd.DataFrame, Any, Any]]:
        learner = JRank(**model.get_params() | {"margin": margin, "kernel_ratings": frame})
        states = [(table.fillna(0) * 0, np.zeros(len(model.levels or ()) - 1), np.zeros(len(frame)))]
        for row in np.tile(np.arange(len(frame)), epochs):
            learner.partial_fit(pairs.iloc[[row]], truth[[row]])
            states.append(
                (
                    learner.alpha_.loc[table.index, table.columns].copy(),
                    learner.thresholds_,
                    learner.decision_function(pairs),
                )
            )
        return states

    def draw(step: int, rule: str) -> Axes:
        states = history(1.0 if rule == "margin 1" else None)
        row = (step - 1) % len(frame)
        (alpha, cuts, scores) = states[step]
        (earlier, _, before) = states[max(step - 1, 0)]
        user, item = pairs.iloc[row]
        change = alpha.loc[user, item] - earlier.loc[user, item]
        event = f"Step {step}: {user} gives {item} a {truth[row]:g}\n" + (
            f"α changes by {change:+g}" if change else "no update"
        )
        move = f"Its score goes from {before[row]:.1f} to {scores[row]:.1f}\nthresholds: " + ", ".join(
            f"{cut:g}" for cut in cuts
        )
        left, right = plots.panels(2, left=0.09, gap=0.2)
        plots.alphas(alpha, table, event if step else "Before learning,\nevery α is 0", left)
        return plots.thresholds(
            cuts,
            scores,
            truth,
            move if step else "Every score and\nthreshold is 0",
            row if step else None,
            right,
            names,
        )

    return Explorer(draw, step=slider(range(epochs * len(frame) + 1), 1), rule=choice(["Algorithm 1", "margin 1"]))


def explore_kernels(ratings: Ratings) -> Explorer:
    """Each item kernel as a picture, and as one item's nearest neighbours.

    Args:
        ratings: The data, with users and items.

    Returns:
        An `Explorer`. Make it the last line of a notebook's cell to show it.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import explorers
        >>> explorer = explorers.explore_kernels(cl.load_dataset("itm", or_simulated=True))
    """
    titles = _titles(ratings)[:LISTED_ITEMS]
    table = RatingTable.from_ratings(ratings)
    listed = table.items.get_indexer(titles.index)
    order = np.r_[listed, np.setdiff1d(np.arange(len(table.items)), listed)]
    seen = table.matrix(np.arange(len(table.users)), order).T
    features = table.item_attributes.features
    features = None if features is None else features[order]
    grams = {name: kernel(name, seen, features, slice(len(listed))) for name in KERNELS}
    # One order for every picture, with items that correlate side by side.
    pictured = leaves_list(linkage(grams["correlation"][:PICTURED_ITEMS], "ward")) if len(listed) > 1 else [0]

    def draw(kernel: str, item: int) -> Axes:
        left, right = plots.panels(2, left=0.03, gap=1.0)
        plots.kernel_matrix(
            grams[kernel][np.ix_(pictured, pictured)], f"The {kernel} kernel", ratings.source, left, "most rated items"
        )
        likeness = pd.Series(np.delete(grams[kernel][item], item), np.delete(titles.to_numpy(), item))
        return plots.neighbours(likeness, titles.iloc[item], ratings.source, right)

    return Explorer(
        draw,
        kernel=choice(KERNELS, "correlation"),
        item=choice(sorted(zip(titles, range(len(titles)), strict=True)), 0),
    )


def explore_rankers(ratings: Ratings) -> Explorer:
    """JRank refitted on four splits at every change, beside two baselines on the same splits.

    Args:
        ratings: The data, with users and items.

    Returns:
        An `Explorer`. Make it the last line of a notebook's cell to show it.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import explorers
        >>> explorer = explorers.explore_rankers(cl.load_dataset("itm", or_simulated=True))
    """
    table = RatingTable.from_ratings(ratings)
    splits = [Split(table, Sizes.for_table(table), seed) for seed in range(SPLITS)]
    baselines = [
        split.result(Ranker(method)) | {"trial": split.seed} for split in splits for method in ("Pearson", "user mean")
    ]

    def draw(epochs: int, margin: float, **ticked: bool) -> Axes:
        users, items = ([name for name in PAPER_KERNELS if ticked[f"{side}_{name}"]] for side in ("user", "item"))
        ranker = Ranker("JRank", users, items, epochs, margin or None)
        rows = [split.result(ranker) | {"trial": split.seed} for split in splits]
        trials = with_source(pd.DataFrame(rows + baselines), ratings.source)
        axes = plots.panels(3, 3.2, left=0.1, gap=0.12)
        axes[0].get_gridspec().update(bottom=0.3)
        return plots.ranker_errors(trials, axes)

    boxes = {
        f"{side}_{name}": widgets.Checkbox(True, indent=False, layout={"width": "21%"})
        for side in ("user", "item")
        for name in PAPER_KERNELS
    }
    margins = [("none", 0), *((f"{margin:g}", margin) for margin in (0.5, 1, 2, 5, 10))]
    return Explorer(draw, **boxes, epochs=slider(range(1, 11), 5), margin=slider(margins, 1))


def explore_recommendations(ratings: Ratings, model: KernelRecommender | None = None) -> Explorer:
    """Search, rate, and see a new user's recommendations with their reasons.

    Args:
        ratings: The data, with users and items.
        model: A `KernelRecommender` fitted to it. By default one is fitted here.

    Returns:
        An `Explorer`. Make it the last line of a notebook's cell to show it.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import explorers
        >>> explorer = explorers.explore_recommendations(cl.load_dataset("itm", or_simulated=True))
    """
    titles = _titles(ratings)
    frame = ratings.frame
    scale = ratings.scales["overall"]
    if model is None:
        model = KernelRecommender(levels=scale.levels, item_attributes=ratings.item_attributes)
        model.fit(frame, scale.snap(frame["overall"]))
    newest = max(model.table_.users)
    me = f"{newest} and you" if isinstance(newest, str) else newest + 1
    mine = dict[Hashable, float]({titles.index[0]: scale.high})
    search = widgets.Text(placeholder="part of a title")
    item = choice(list(zip(titles, titles.index, strict=True))[:50])
    rating = choice(
        [("not rated", np.inf), *zip(scale.band_names(len(scale.levels)), scale.levels, strict=True)], scale.high
    )

    def find(_: Any) -> None:
        found = titles[titles.str.contains(search.value.strip(), case=False, regex=False)][:50]
        item.options = list(zip(found, found.index, strict=True))
        item.index, rating.disabled = (0, False) if len(found) else (None, True)

    def recall(_: Any) -> None:
        rating.value = mine.get(item.value, np.inf)

    def record(_: Any) -> None:
        if rating.value == np.inf:
            mine.pop(item.value, None)
        else:
            mine[item.value] = rating.value

    def draw(**_: Any) -> str:
        yours = (
            model.with_ratings(pd.DataFrame({"user": me, "item": list(mine)}), list(mine.values())) if mine else model
        )
        best = yours.recommend(me, 8)
        reasons = ["; ".join(f"{titles[own]}: {mine[own]:g}" for own in items[:2]) for items in best["because"]]
        strangers = model.decision_function(pd.DataFrame({"user": me, "item": best["item"]}))
        columns = {"item": best["item"].map(titles), "for you": best["score"], "for a stranger": strangers}
        table = pd.DataFrame(columns | {"raised most by your ratings of": reasons}).dropna()
        table = with_source(table, ratings.source)
        rated = "; ".join(f"{titles[own]}: {value:g}" for own, value in mine.items()) or "nothing yet"
        return notice(
            "No title holds that text. " * (item.value is None) + f"You rated {rated}.", "#0173b2"
        ) + html_table(table, 2)

    search.observe(find, "value")
    item.observe(recall, "value")
    rating.observe(record, "value")
    return Explorer(draw, search=search, item=item, your_rating=rating)
