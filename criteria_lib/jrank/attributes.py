"""From a table of attributes to the features behind the attribute kernel."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import OneHotEncoder


def attribute_features(attributes: pd.DataFrame) -> sparse.csr_array:
    """Flags as they are, numbers standardised, free text as tf-idf, anything else one-hot. Missing adds nothing."""
    blocks = [sparse.csr_array((len(attributes), 1))]
    for _, column in attributes.items():
        given = column.dropna().infer_objects()
        if given.empty:
            continue
        if pd.api.types.is_numeric_dtype(given):
            numbers = given.to_numpy(float)[:, None]
            if not np.isfinite(numbers).all():
                raise ValueError(f"The attribute {column.name!r} holds an infinite value.")
            block = numbers if np.isin(numbers, (0, 1)).all() else (numbers - numbers.mean()) / (numbers.std() or 1)
        elif _is_free_text(given):
            block = TfidfVectorizer(token_pattern=r"\w+").fit_transform(given.astype(str))
        else:
            block = OneHotEncoder().fit_transform(given.astype(str).to_frame("value"))
        placing = sparse.eye_array(len(column), format="csc")[:, column.notna().to_numpy()]
        blocks.append(sparse.csr_array(placing @ block))
    return sparse.hstack(blocks, format="csr")


def _is_free_text(given: pd.Series) -> bool:
    """Categories repeat and are short; free text has several words and seldom repeats."""
    words = given.astype(str).str.count(r"\w+").mean()
    return given.dtype != "category" and (words > 4 or (words > 1.5 and given.nunique() > len(given) / 2))
