from .data.datasets import load_dataset
from .data.ratings import Ratings
from .data.reading import read_ratings
from .interactions.verdict import find_interactions
