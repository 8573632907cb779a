from dataclasses import replace
from functools import cache

import pytest

import criteria_lib as cl
from criteria_lib.data.download import is_downloaded
from criteria_lib.data.stand_ins import stand_in


@pytest.fixture(scope="session")
def real():
    """Loads a real data set, or skips the test."""

    @cache
    def load(name):
        if not is_downloaded(name):
            pytest.skip(f"needs the real data: criteria download {name}")
        return cl.load_dataset(name)

    return load


@pytest.fixture(scope="session")
def films():
    whole = stand_in("ml-100k")
    return replace(whole, frame=whole.frame.query("user <= 200 and item <= 300").reset_index(drop=True))
