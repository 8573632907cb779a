"""A result goes by its columns' names. Where they have other labels, it carries those too, for showing."""

import pandas as pd

from ..ratings.ratings import Ratings

LABEL_OF = {"criterion": "label", "first": "first_label", "second": "second_label"}


def with_labels(table: pd.DataFrame, ratings: Ratings) -> pd.DataFrame:
    """A label beside each column or index of criteria, if any criterion has one."""
    shown = dict(zip(ratings.criteria, ratings.labelled().criteria, strict=True))
    if all(name == label for name, label in shown.items()):
        return table
    named = table.reset_index()
    return table.assign(**{LABEL_OF[key]: named[key].map(shown).to_numpy() for key in LABEL_OF if key in named})


def as_shown(table: pd.DataFrame) -> pd.DataFrame:
    """With the labels in place of the names."""
    for key, label in LABEL_OF.items():
        if label in table and key in table:
            table = table.assign(**{key: table[label]}).drop(columns=label)
        elif label in table:
            table = table.set_index(label).rename_axis(key)
    return table
