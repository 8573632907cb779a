import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from criteria_lib.plots.canvas import QuickCanvas


def ink(kind, text, dpi, **style):
    """The amount of ink in each colour, and its centre."""
    figure = Figure((3, 3), dpi)
    figure.text(0.4, 0.45, text, **style)
    canvas = kind(figure)
    canvas.draw()
    dark = 255.0 - np.asarray(canvas.buffer_rgba())[:, :, :3]
    return dark.sum(axis=(0, 1)), [np.average(place, weights=dark.sum(axis=2)) for place in np.indices(dark.shape[:2])]


@pytest.mark.parametrize("rotation", [0, 90, 30])
@pytest.mark.parametrize("text", ["Égypt, jq", "n=12\n+0.25", r"\$5", "$x^2$"])
def test_kept_text_has_the_ink_and_the_place_of_matplotlibs_own(text, rotation):
    for dpi, style in (100, {"color": "0.35"}), (200, {"color": "#0173b2", "weight": "bold", "alpha": 0.6}):
        amount, centre = ink(QuickCanvas, text, dpi, rotation=rotation, **style)
        plain_amount, plain_centre = ink(FigureCanvasAgg, text, dpi, rotation=rotation, **style)
        np.testing.assert_allclose(amount, plain_amount, rtol=0.03)
        np.testing.assert_allclose(centre, plain_centre, atol=0.8)
