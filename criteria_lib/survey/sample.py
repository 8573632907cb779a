"""A random part of a table that is too large for some job."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..ratings.ratings import Ratings


def sample_raters(ratings: Ratings, most: int, seed: int) -> Ratings:
    """At most `most` rows, keeping raters whole unless they are so few that some of each must do."""
    if len(ratings.frame) <= most:
        return ratings
    rng = np.random.default_rng(seed)
    frame = ratings.frame.iloc[rng.permutation(len(ratings.frame))]
    if "user" in frame:
        rater = pd.factorize(frame["user"])[0]
        few = frame.groupby(rater).cumcount().to_numpy() < max(most // (rater.max() + 1), most // 100)
        frame = frame[few].iloc[rng.permutation(rater.max() + 1)[rater[few]].argsort(kind="stable")]
    return replace(ratings, frame=frame[:most])
