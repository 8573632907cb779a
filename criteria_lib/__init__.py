"""Two ideas about ratings: criteria that interact (Part I), and a joint kernel over users and items (Part II)."""

# Each name is imported on first use, so that a worker process starts sooner.
lazy from .data.datasets import load_dataset, published
lazy from .data.download import download
lazy from .data.simulate import simulate_ratings
lazy from .experiments.part1.cells import cell_counts, interaction_surface
lazy from .experiments.part1.protocol import compare_models
lazy from .experiments.part1.summary import summarize
lazy from .experiments.part2.ablations import ablations, at_paper_size
lazy from .experiments.part2.claims import check_claims
lazy from .experiments.part2.lists import compare_lists
lazy from .experiments.part2.protocol import compare_rankers
lazy from .experiments.part2.rankers import Ranker
lazy from .experiments.part2.recommender import cold_start, improvements
lazy from .experiments.part2.summary import summarize_rankers
lazy from .interactions.estimator import InteractionModel
lazy from .jrank.baselines import Pearson, UserMean
lazy from .jrank.estimators import JRank, PRank
lazy from .jrank.measures import rank_utility
lazy from .pooled.estimator import PooledModel
lazy from .ratings.ratings import Ratings
lazy from .recommender.estimator import KernelRecommender
lazy from .survey.drivers.importance import importance
lazy from .survey.drivers.pairs.verdict import find_interactions
lazy from .survey.drivers.priorities import curves, priorities
lazy from .survey.drivers.segments import compare_segments
lazy from .survey.reading.reader import read_ratings
lazy from .survey.report.report import make_report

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
    "compare_lists",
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
