"""JRank, one step at a time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .. import plots
from ..arrays import Array
from ..checks import require_count
from ..jrank.estimators import JRank
from ..plots.reused_axes import ReusedAxes
from ..plots.style import label
from .controls import choice, slider
from .display import BLUE, notice
from .explorer import Explorer
lazy from ..jrank.perceptron import cut

RULES = {"Algorithm 1": None, "margin 1": 1.0}
MOST_EPOCHS = 40  # ratings that no thresholds can separate would keep a rule going for ever


@dataclass(frozen=True)
class State:
    """The learner after a step."""

    alpha: pd.DataFrame
    thresholds: Array
    scores: Array  # of the table's rows

    def differs_from(self, other: State) -> bool:
        return not (np.array_equal(self.alpha, other.alpha) and np.array_equal(self.thresholds, other.thresholds))


class Run:
    """One rule's way through a table: for `epochs` passes, or until a whole pass changes nothing."""

    def __init__(self, model: JRank, frame: pd.DataFrame, margin: float | None, epochs: int | None) -> None:
        pairs = frame[["user", "item"]]
        table = frame.pivot(index="user", columns="item", values="overall")
        learner = JRank(**model.get_params() | {"margin": margin, "kernel_ratings": frame, "average": False})
        nothing = pd.DataFrame(0.0, table.index, table.columns)
        self.states = [State(nothing, np.zeros(len(model.levels or ()) - 1), np.zeros(len(frame)))]
        self.last_update = 0
        self.stopped = False
        for step in range(1, 1 + len(frame) * (epochs or MOST_EPOCHS)):
            row = [(step - 1) % len(frame)]
            learner.partial_fit(pairs.iloc[row], frame["overall"].iloc[row])
            alpha = learner.alpha_.loc[table.index, table.columns]
            self.states.append(State(alpha, learner.thresholds_, learner.decision_function(pairs)))
            if self.states[-1].differs_from(self.states[-2]):
                self.last_update = step
            self.stopped = step - self.last_update >= len(frame)
            if self.stopped:
                break

    def after(self, step: int) -> State:
        return self.states[min(step, len(self.states) - 1)]

    def progress(self, step: int) -> str:
        if step < self.last_update:
            return "has more updates to come"
        if self.stopped:
            return f"has stopped: its last update was at step {self.last_update}"
        return f"has not settled by step {len(self.states) - 1}"


def explore_steps(model: JRank, frame: pd.DataFrame, epochs: int | None = None) -> Explorer:
    """JRank learning a small table, one rating at a time.

    Args:
        model: A `JRank` with the levels 1, 2, 3 and so on. Only its settings are used.
        frame: A few rows of user, item and overall.
        epochs: The number of passes over them. By default, until both update rules have stopped, or 40.

    Returns:
        An `Explorer`. Make it the last line of a notebook's cell to show it.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import explorers
        >>> import pandas as pd
        >>> frame = pd.DataFrame({"user": ["Ann", "Bo"], "item": ["Duel", "Duel"], "overall": [1, 3]})
        >>> explorer = explorers.explore_steps(cl.JRank("identity", "identity", levels=[1, 2, 3]), frame)
    """
    if model.levels is None or list(model.levels) != list(range(1, len(model.levels) + 1)):
        raise ValueError("This takes a JRank whose levels are 1, 2, 3 and so on.")
    if epochs is not None:
        require_count("epochs", epochs)
    truth = frame["overall"].to_numpy()
    names = [f"{user}, {item}" for user, item in frame[["user", "item"]].to_numpy()]
    table = frame.pivot(index="user", columns="item", values="overall")
    runs = {rule: Run(model, frame, margin, epochs) for rule, margin in RULES.items()}
    reused_axes = ReusedAxes(lambda: plots.panels(2, left=0.09, gap=0.2))

    def draw(step: int, rule: str) -> tuple[Axes, str]:
        now = runs[rule].after(step)
        row = None
        event = "Before learning,\nevery α is 0"
        move = "Every score and\nthreshold is 0"
        if step > 0:
            before = runs[rule].after(step - 1)
            row = (step - 1) % len(frame)
            user, item = frame[["user", "item"]].iloc[row]
            predicted = 1 + cut(before.scores, before.thresholds)[row]
            change = now.alpha.loc[user, item] - before.alpha.loc[user, item]
            update = f"α changes by {change:+g}" if change else "α stays"
            event = f"Step {step}: {label(user, 10)} gives {label(item, 12)} a {truth[row]:g}.\n"
            event += f"It predicted {predicted}, and {update}"
            old, new = (f"{state.scores[row]:z.1f}" for state in (before, now))
            move = f"The score stays at {old}.\n" if old == new else f"The score goes from {old} to {new}.\n"
            move += "The thresholds are now " + ", ".join(f"{threshold:zg}" for threshold in now.thresholds)
        left, right = reused_axes()
        plots.alphas(now.alpha, table, event, left)
        plots.thresholds(now.thresholds, now.scores, truth, move, row, right, names)
        return left, notice(" ".join(f"{name.capitalize()} {run.progress(step)}." for name, run in runs.items()), BLUE)

    steps = epochs * len(frame) if epochs else max(len(run.states) - 1 for run in runs.values())
    return Explorer(draw, step=slider(range(steps + 1), 1), rule=choice(RULES))
