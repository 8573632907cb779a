"""Functions from results to a figure. Each takes an optional `ax` and returns it."""

from .ideas import folds, hidden_liking, shrinkage
from .kernels import kernel_matrix, neighbours
from .learning import alphas, thresholds
from .models import cv_gains, penalty_path, weights
from .rankers import kernel_sums, learning_curve, ranker_errors
from .ratings import rating_counts, trends
from .style import finish, panels
from .surfaces import surface, surfaces
from .trials import selected_models, trial_errors, trial_gains, user_gains
lazy from ..survey.plots.answers import curve, priorities
lazy from ..survey.plots.drivers import effects, importance_shares

__all__ = [
    "alphas",
    "curve",
    "cv_gains",
    "effects",
    "finish",
    "folds",
    "hidden_liking",
    "importance_shares",
    "kernel_matrix",
    "kernel_sums",
    "learning_curve",
    "neighbours",
    "panels",
    "penalty_path",
    "priorities",
    "ranker_errors",
    "rating_counts",
    "selected_models",
    "shrinkage",
    "surface",
    "surfaces",
    "thresholds",
    "trends",
    "trial_errors",
    "trial_gains",
    "user_gains",
    "weights",
]
