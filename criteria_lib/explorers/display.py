"""Pictures, tables and controls on a notebook page."""

from base64 import b64encode
from collections.abc import Callable
from html import escape
from typing import Any, TypeAlias

import ipywidgets as widgets
import pandas as pd
from IPython.display import display
from matplotlib.axes import Axes

from ..arrays import one_thread
from ..data.datasets import load_dataset
from ..data.download import ORIGINS, download
from ..plots.style import alt_text, html_table, render
from ..ratings.ratings import Ratings

Shown: TypeAlias = Axes | pd.DataFrame | pd.Series | str
_NONE = object()


def notice(text: str, colour: str = "#de8f05") -> str:
    """Plain text in a box that reads in the light and the dark theme.

    Args:
        text: What to say. It is never read as HTML or as mathematics.
        colour: The box's, as #rrggbb.

    Returns:
        HTML, for `show`.

    Example:
        >>> from criteria_lib import explorers
        >>> "1 &lt; 2" in explorers.notice("1 < 2")
        True
    """
    style = f"border-left: 4px solid {colour}; background: {colour}22; padding: 0.5em 0.8em; white-space: pre-wrap"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{escape(text)}</div>'


def explain(error: Exception) -> str:
    """An error as a notice. In the browser, an exception in a callback would otherwise show nothing at all."""
    expected = isinstance(error, ValueError | OSError)
    return notice(str(error) if expected else f"Something went wrong: {type(error).__name__}: {error}", "#d55e00")


def output_of(shown: Shown, digits: int = 3) -> dict[str, Any]:
    """A figure, a table or HTML as an ordinary output, which unlike a widget survives in a saved notebook."""
    if isinstance(shown, Axes):
        figure: Any = shown.figure
        alt = alt_text(figure)
        return {
            "data": {"image/png": b64encode(render(figure)).decode(), "text/plain": alt},
            "metadata": {"image/png": {"alt": alt}},
        }
    html = (
        shown
        if isinstance(shown, str)
        else html_table(shown.to_frame() if isinstance(shown, pd.Series) else shown, digits)
    )
    return {"data": {"text/html": html}, "metadata": {}}


def show(shown: Shown, digits: int = 3) -> None:
    """Show a figure with its alt text, or a table with its data named, in a notebook.

    Args:
        shown: The axes of a figure, a DataFrame, a Series, or HTML.
        digits: The decimals of a table's numbers.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import explorers
        >>> explorers.show(cl.importance(cl.simulate_ratings()), digits=2)  # doctest: +ELLIPSIS
        {...Data: made-up survey (simulated)...}
    """
    output = output_of(shown, digits)
    display(output["data"], metadata=output["metadata"], raw=True)


def show_controls(box: widgets.Widget, about: str) -> None:
    """Show widgets, with a sentence that stands in for them where there is no kernel."""
    display(box._repr_mimebundle_() | {"text/plain": f"[Run the notebook to {about}.]"}, raw=True)


class Explorer:
    """Controls above a picture that follows them.

    Args:
        draw: Gets each control's value by name, and gives what `show` takes. A `ValueError` is shown as the reason.
        controls: The widgets, by name.

    Example:
        >>> import criteria_lib as cl
        >>> from criteria_lib import explorers
        >>> import ipywidgets
        >>> from criteria_lib import plots
        >>> ratings = cl.simulate_ratings()
        >>> columns = ipywidgets.Dropdown(options=ratings.criteria)
        >>> explorer = explorers.Explorer(lambda column: plots.rating_counts(ratings, column), column=columns)
    """

    def __init__(self, draw: Callable[..., Shown], **controls: widgets.Widget) -> None:
        self.draw = draw
        self.controls = controls
        self.status = widgets.Label(layout={"width": "6em"})
        self.handle: Any = None
        for name, control in controls.items():
            control.description = control.description or name.replace("_", " ")
            control.style.description_width = "initial"
            control.layout.margin = "2px 18px 2px 0"
            control.observe(self.redraw, "value")
        self.box = widgets.HBox([*controls.values(), self.status], layout={"flex_flow": "row wrap"})
        self.redraw()

    def redraw(self, _: Any = None) -> None:
        self.status.value = "Working…"
        try:
            values = {
                name: None if control.value is _NONE else control.value for name, control in self.controls.items()
            }
            with one_thread():
                self.output = output_of(self.draw(**values))
        except Exception as error:
            self.output = output_of(explain(error))
        finally:
            self.status.value = ""
        if self.handle:
            self.handle.update(self.output["data"], metadata=self.output["metadata"], raw=True)

    def _ipython_display_(self) -> None:
        show_controls(
            self.box, "use the controls: " + ", ".join(control.description for control in self.controls.values())
        )
        identity = self.handle.display_id if self.handle else True
        self.handle = display(self.output["data"], metadata=self.output["metadata"], raw=True, display_id=identity)


def choice(options: Any, value: Any = ...) -> widgets.Dropdown:
    """A dropdown over values or (label, value) pairs, at the first unless `value` is given."""
    pairs = [option if isinstance(option, tuple) else (option, option) for option in options]
    index = 0 if value is ... else [entry for _, entry in pairs].index(value)
    # A dropdown reads None as "nothing chosen", so a stand-in holds its place.
    pairs = [(text, _NONE if entry is None else entry) for text, entry in pairs]
    return widgets.Dropdown(options=pairs, index=index, layout={"width": "auto", "max_width": "28em"})


def slider(options: Any, value: Any) -> widgets.SelectionSlider:
    """A slider over fixed values. It reports on release, so that redraws never queue up."""
    return widgets.SelectionSlider(options=options, value=value, continuous_update=False)


def open_data(name: str) -> Ratings:
    """The real data set if it is downloaded. If not, its simulated stand-in, under a banner that says so.

    Args:
        name: "yow", "opentable", "itm" or "ml-100k".

    Returns:
        `Ratings`, whose `simulated` says which it is.

    Example:
        >>> from criteria_lib import explorers
        >>> print("Opening"); topics = explorers.open_data("itm")  # doctest: +ELLIPSIS
        Opening...
        >>> topics.criteria
        ['app', 'data', 'ease']
    """
    ratings = load_dataset(name, or_simulated=True)
    if ratings.simulated:
        show(
            notice(
                f"Simulated data. {ORIGINS[name].title} is not downloaded, so this notebook uses made-up "
                f"{ratings.name} with planted effects, and shows no comparison with the paper. To get the real data, "
                "use the button in notebook 00, then run this notebook again."
            )
        )
    return ratings


def download_button() -> None:
    """Show the data sets' terms, and a button that fetches them.


    Example:
        >>> from criteria_lib import explorers
        >>> explorers.download_button()  # doctest: +ELLIPSIS
        {...credit and terms...}
    """
    button = widgets.Button(description="Download the data", button_style="primary")
    log = widgets.Output()

    def fetch(_: Any) -> None:
        log.clear_output()
        with log:
            try:
                download()
                show(notice("Done. Run the notebook again to use the real data.", "#029e73"))
            except Exception as error:
                show(explain(error))

    button.on_click(fetch)
    show(
        pd.DataFrame(
            [(origin.title, origin.terms) for origin in ORIGINS.values()], columns=["data", "credit and terms"]
        )
    )
    show_controls(widgets.VBox([button, log]), "get a button that downloads them")
