"""Which simple rule one person's overall ratings of two criteria come nearest to."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from ..arrays import Array

RULES: dict[str, Callable[[Array, Array], Array]] = {
    "the average": lambda a, b: (a + b) / 2,
    "the weakest link": np.minimum,
    "the best feature": np.maximum,
    "the first alone": lambda a, b: a,
    "the second alone": lambda a, b: b,
}
FEWEST = 6  # a line has two numbers to fit, and with fewer ratings several rules fit by luck
CLEAR_LEAD = 4  # twice the log likelihood ratio: one rule is then about seven times as likely as the next
LEAST_ERROR = 0.2  # in points: whole ratings cannot show a closer fit than rounding allows
LEAST_EXPLAINED = 0.5  # of the variance; a rule that explains less does not describe the rater


def rule_errors(a: Array, b: Array, overall: Array) -> pd.Series:
    """Each rule's root mean squared miss, in points, lowest first. All three arrays are (ratings,).

    People differ in how generous they are and how much of the scale they use, so each rule is fitted as
    overall = offset + slope × rule(a, b), with a slope that is not negative.
    """
    errors = {}
    centred = overall - overall.mean()
    for name, rule in RULES.items():
        x = rule(a, b) - rule(a, b).mean()
        slope = max(float(x @ centred / (x @ x)), 0) if x.any() else 0
        errors[name] = np.sqrt(np.mean((centred - slope * x) ** 2))
    return pd.Series(errors).sort_values(kind="stable")


def nearest_rules(errors: pd.Series, overall: Array) -> list[str]:
    """The nearest rule and any that the ratings cannot tell from it, or none if no rule describes them."""
    if errors.min() ** 2 >= (1 - LEAST_EXPLAINED) * overall.var():
        return []
    squares = np.maximum(errors, LEAST_ERROR) ** 2
    behind = len(overall) * np.log(squares / squares.min())
    return errors.index[behind < CLEAR_LEAD].tolist()
