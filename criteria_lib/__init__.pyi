# The public names. `__init__.py` reads them from here, and so do type checkers.

from .data.datasets import load_dataset, published
from .data.download import download
from .data.simulate import simulate_ratings
from .drivers.importance import importance
from .drivers.pairs.verdict import find_interactions
from .drivers.priorities import curves, priorities
from .drivers.segments import compare_segments
from .experiments.part1.cells import cell_counts, interaction_surface
from .experiments.part1.protocol import compare_models
from .experiments.part1.summary import summarize
from .experiments.part2.ablations import ablations, at_paper_size
from .experiments.part2.claims import check_claims
from .experiments.part2.protocol import compare_rankers
from .experiments.part2.rankers import Ranker
from .experiments.part2.recommender import cold_start, improvements
from .experiments.part2.summary import summarize_rankers
from .interactions.estimator import InteractionModel
from .jrank.baselines import Pearson, UserMean
from .jrank.estimators import JRank, PRank
from .jrank.measures import rank_utility
from .pooled.estimator import PooledModel
from .ratings.ratings import Ratings
from .reading.reader import read_ratings
from .recommender.estimator import KernelRecommender
from .report.report import make_report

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
    "at_paper_size",
    "cell_counts",
    "check_claims",
    "cold_start",
    "compare_models",
    "compare_rankers",
    "compare_segments",
    "curves",
    "download",
    "find_interactions",
    "importance",
    "improvements",
    "interaction_surface",
    "load_dataset",
    "make_report",
    "priorities",
    "published",
    "rank_utility",
    "read_ratings",
    "simulate_ratings",
    "summarize",
    "summarize_rankers",
]
