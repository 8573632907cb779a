"""Functions from results to a figure. Each takes an optional `ax` and returns it."""

from .interactions import (
    cv_gains,
    effects,
    importance_shares,
    penalty_path,
    rating_counts,
    selected_models,
    trends,
    trial_errors,
    trial_gains,
    user_gains,
    weights,
)
from .rankers import alphas, kernel_matrix, kernel_sums, learning_curve, neighbours, ranker_errors, thresholds
from .style import finish, panels
from .surfaces import surface, surfaces

__all__ = [
    "alphas",
    "cv_gains",
    "effects",
    "finish",
    "importance_shares",
    "kernel_matrix",
    "kernel_sums",
    "learning_curve",
    "neighbours",
    "panels",
    "penalty_path",
    "ranker_errors",
    "rating_counts",
    "selected_models",
    "surface",
    "surfaces",
    "thresholds",
    "trends",
    "trial_errors",
    "trial_gains",
    "user_gains",
    "weights",
]
