"""What one rating teaches: the paper's Algorithm 1, and the margin rule that its experiments use.

Levels count from 0, and `thresholds` (levels − 1,) has θₛ between the levels s and s + 1. Each rule moves the
thresholds in place, and returns the change to that rating's α.
"""

from ..arrays import Array
from ..compiling import inlined
from .levels import TIE


@inlined
def algorithm_1(score: float, level: int, thresholds: Array) -> float:
    """Lines 6 to 13 of Algorithm 1: learn from a mistake, by its size."""
    predicted = 0
    while predicted < len(thresholds) and score >= thresholds[predicted] - TIE:  # Equation 1
        predicted += 1
    if predicted > level:
        for s in range(level, predicted):
            thresholds[s] += 1
    elif predicted < level:
        for s in range(predicted, level):
            thresholds[s] -= 1
    return float(level - predicted)


@inlined
def margin_rule(score: float, level: int, thresholds: Array, margin: float) -> float:
    """Learn from each threshold that the score does not clear by the margin γ.

    Section 3.2 says only when to update: if the score is within γ of a threshold of its level, or beyond it. The step
    is our reading, and is Algorithm 1's, taken one threshold at a time.

    With yₛ = +1 if the rating lies above θₛ, and −1 if not:  where yₛ(F − θₛ) < γ,  α += yₛ  and  θₛ −= yₛ
    """
    change = 0.0
    for s in range(len(thresholds)):
        side = 1.0 if level > s else -1.0
        too_close = side * (score - thresholds[s]) < margin - TIE
        step = side if too_close else 0.0
        change += step
        thresholds[s] -= step
    return change
