"""Part II's trials to means with intervals."""

import pandas as pd

from ...checks import unknown
from ...jrank.measures import HIGHER_IS_BETTER
from ...ratings.source import source_of
from ..results import half_width
from .labels import KERNELS, ONE_SPLIT, SETTINGS, among, checked_trials, model_labels, varies_within


def summarize_rankers(trials: pd.DataFrame, against: str | None = None) -> pd.DataFrame:
    """Each model's mean on each measure, with 95% intervals over the trials.

    Args:
        trials: From `compare_rankers`, `compare_lists`, `ablations`, `improvements` or `cold_start`. It may have been
            filtered, joined with other runs, or saved and read again.
        against: A method, or a model's label in this summary or in a figure, such as "JRank (all kernels)". The
            figures are then differences from it on the same split, and with the same settings if it was run with
            several, as PRank is in Tables 1 and 2.

    Returns:
        One row a model, indexed by `method` and, where the trials have them, `user_kernels`, `item_kernels` and `size`.
        Models that differ in anything else stay apart, with the difference in the method's label. Each measure has its
        mean, and under "mae ±" and so on, half of its interval. `dataset` and `source` name the data.

    Example:
        >>> import criteria_lib as cl
        >>> films = cl.load_dataset("ml-100k", or_simulated=True)
        >>> trials = cl.compare_rankers(films, trials=2, rankers=[cl.Ranker(epochs=1), cl.Ranker(epochs=10)])
        >>> cl.summarize_rankers(trials).index.get_level_values("method").tolist()
        ['JRank (epochs=1)', 'JRank (epochs=10)']
        >>> len(cl.summarize_rankers(trials, against="JRank (epochs=1)"))
        1
    """
    trials = checked_trials(trials)
    trials["label"] = model_labels(trials)
    if against is not None:
        trials = _differences(trials, against)
    measures = among(trials, [*HIGHER_IS_BETTER])
    keys = among(trials, ["method", *KERNELS, "size"])
    groups = trials.assign(method=trials["label"]).groupby(keys, sort=False, dropna=False)
    means = groups[measures].mean()
    halves = half_width(groups[measures].sem(), groups[measures].count())
    columns = {}
    for name in measures:
        columns[name] = means[name]
        columns[f"{name} ±"] = halves[name]
    for name in among(trials, ["dataset", "source"]):
        columns[name] = groups[name].first()
    table = pd.DataFrame(columns)
    table.attrs["source"] = source_of(trials)  # see `with_source`
    return table


def _differences(trials: pd.DataFrame, against: str) -> pd.DataFrame:
    full_labels = model_labels(trials, with_kernels=True)
    is_base = (full_labels == against) | (trials["label"] == against) | (trials["method"] == against)
    base = trials[is_base]
    others = trials[~is_base]
    if base.empty:
        raise unknown("method", against, full_labels.unique())
    split = among(trials, ONE_SPLIT)
    settings = [name for name in among(trials, [*KERNELS, *SETTINGS]) if varies_within(base, name, split).any()]
    partners = others[split + settings].merge(base, "left", split + settings)
    if partners["method"].isna().all():
        raise ValueError(
            f"No other model shares a split and its settings with {against!r}. Run them with the same seed and sizes, "
            f"and name one of {'; '.join(map(repr, full_labels.unique()[:8]))}."
        )
    measures = among(trials, [*HIGHER_IS_BETTER])
    others[measures] -= partners[measures].to_numpy()
    return others
