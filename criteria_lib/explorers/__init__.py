"""What the notebooks show: explorers, and `show` for a figure or a table. Only this folder imports ipywidgets."""

from ..experiments.beside_paper import beside_paper, rankers_beside_paper
from .data import download_button, open_data
from .display import notice, say, show
from .explorer import Explorer
from .interactions import explore_gains, explore_penalty, explore_rescaling
from .kernels import explore_kernels
from .rankers import explore_rankers
from .rater import be_the_rater
from .recommendations import explore_recommendations
from .steps import explore_steps
from .surfaces import explore_atlas, explore_surfaces
lazy from ..exercise_check import check
lazy from ..survey.explorers.form import SurveyForm
lazy from ..survey.explorers.what_if import explore_what_if
lazy from ..survey.explorers.worlds import explore_worlds

__all__ = [
    "Explorer",
    "SurveyForm",
    "be_the_rater",
    "beside_paper",
    "check",
    "download_button",
    "explore_atlas",
    "explore_gains",
    "explore_kernels",
    "explore_penalty",
    "explore_rankers",
    "explore_recommendations",
    "explore_rescaling",
    "explore_steps",
    "explore_surfaces",
    "explore_what_if",
    "explore_worlds",
    "notice",
    "open_data",
    "rankers_beside_paper",
    "say",
    "show",
]
