"""Two ideas about ratings: criteria that interact (Part I), and a joint kernel over users and items (Part II)."""

from .data.datasets import load_dataset, published
from .data.download import download
from .data.ratings import Ratings
from .data.reading import read_ratings
from .data.simulate import simulate_ratings
from .interactions.experiments import compare_models
from .interactions.importance import importance
from .interactions.models import InteractionModel, PooledModel
from .interactions.summary import summarize
from .interactions.surfaces import cell_counts, interaction_surface
from .interactions.verdict import find_interactions
from .jrank.claims import check_claims, summarize_rankers
from .jrank.estimators import JRank, Pearson, PRank, UserMean
from .jrank.experiments import ablations, cold_start, compare_rankers, improvements
from .jrank.metrics import rank_utility
from .jrank.protocol import Ranker
from .jrank.recommender import KernelRecommender
from .report.analysis import make_report

__all__ = [
    "InteractionModel",
    "JRank",
    "KernelRecommender",
    "PRank",
    "Pearson",
    "PooledModel",
    "Ranker",
    "Ratings",
    "UserMean",
    "ablations",
    "cell_counts",
    "check_claims",
    "cold_start",
    "compare_models",
    "compare_rankers",
    "download",
    "find_interactions",
    "importance",
    "improvements",
    "interaction_surface",
    "load_dataset",
    "make_report",
    "published",
    "rank_utility",
    "read_ratings",
    "simulate_ratings",
    "summarize",
    "summarize_rankers",
]
