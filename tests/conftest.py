from functools import cache

import pytest

import criteria_lib as cl
from criteria_lib.data.download import is_downloaded


@pytest.fixture(scope="session")
def real():
    """Loads a real data set, or skips the test."""

    @cache
    def load(name):
        if not is_downloaded(name):
            pytest.skip(f"needs the real data: criteria download {name}")
        return cl.load_dataset(name)

    return load
