"""What the notebooks show: explorers, and `show` for a figure or a table. Only this folder imports ipywidgets."""

from ..report.beside_paper import beside_paper, rankers_beside_paper
from .display import Explorer, download_button, notice, open_data, show
from .interactions import explore_gains, explore_penalty, explore_rescaling, explore_surfaces, explore_worlds
from .rankers import explore_kernels, explore_rankers, explore_recommendations, explore_steps
from .survey import SurveyForm

__all__ = [
    "Explorer",
    "SurveyForm",
    "beside_paper",
    "download_button",
    "explore_gains",
    "explore_kernels",
    "explore_penalty",
    "explore_rankers",
    "explore_recommendations",
    "explore_rescaling",
    "explore_steps",
    "explore_surfaces",
    "explore_worlds",
    "notice",
    "open_data",
    "rankers_beside_paper",
    "show",
]
