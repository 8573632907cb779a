"""Finds the exercise that a function is an attempt at."""

from .checks import unknown
from .exercises import part1, part2
from .exercises.checking import Function
from .survey import exercises as surveys

EXERCISES = {exercise.right.__name__: exercise for part in (part1, part2, surveys) for exercise in part.EXERCISES}


def check(attempt: Function) -> None:
    """Try your answer to a notebook's coding exercise, and print what is wrong with it, if anything.

    Args:
        attempt: Your function, with the name that the exercise gave it.

    Example:
        >>> from criteria_lib import explorers
        >>> def rescale(values, low, high):
        ...     return (values - low) / high
        >>> explorers.check(rescale)
        Not yet. With values=[1, 3, 5], low=1, high=5,
        rescale gives [0.0, 0.4, 0.8]
        and should give [0.0, 0.5, 1.0]
        Divide by the length of the scale, not by its top.
    """
    if not callable(attempt):
        raise ValueError("Give check the function itself, with no brackets after its name.")
    if attempt.__name__ not in EXERCISES:
        raise unknown("exercise", attempt.__name__, EXERCISES)
    print(EXERCISES[attempt.__name__].verdict(attempt))
