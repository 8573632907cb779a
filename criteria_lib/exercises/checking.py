"""Runs a student's function on a few cases, and says what is wrong with it."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

Function = Callable[..., Any]


@dataclass(frozen=True)
class Exercise:
    right: Function
    cases: Sequence[Mapping[str, Any]]  # the arguments, by name; the simplest case first
    slips: Mapping[str, Any]  # what to say to someone whose function behaves like this one

    def verdict(self, attempt: Function) -> str:
        name = self.right.__name__
        try:
            answers = [attempt(*deepcopy(case).values()) for case in self.cases]
        except Exception as error:
            return f"{name} stopped with {type(error).__name__}: {error}\nTry it on {_listed(self.cases[0])}."
        if all(answer is None or answer is Ellipsis for answer in answers):
            return f"{name} returns nothing yet. Write it, end it with `return`, and run this cell again."
        wrong = [k for k, case in enumerate(self.cases) if not _same(answers[k], self.right(*case.values()))]
        if not wrong:
            return f"{name} is right on all {len(self.cases)} cases."

        case = self.cases[wrong[0]]
        expected = self.right(*case.values())
        lines = [f"Not yet. With {_listed(case)},", f"{name} gives {_shown(answers[wrong[0]])}"]
        lines.append(f"and should give {_shown(expected)}")
        for hint, slip in self.slips.items():
            if all(_same(answer, slip(*own.values())) for answer, own in zip(answers, self.cases, strict=True)):
                lines.append(hint)
        return "\n".join(lines)


def _same(a: Any, b: Any) -> bool:
    try:
        numbers = np.asarray(a, dtype=float)
    except (TypeError, ValueError):
        return False
    return numbers.shape == np.shape(b) and np.allclose(numbers, b, atol=1e-4, equal_nan=True)


def _shown(value: Any) -> str:
    if callable(value):
        return value.__name__
    try:
        return "None" if value is None else str((np.round(value, 3) + 0).tolist())
    except (TypeError, ValueError, AttributeError):
        return repr(value)


def _listed(case: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={_shown(value)}" for name, value in case.items())
