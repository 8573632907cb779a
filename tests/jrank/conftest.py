from dataclasses import replace

import pytest

from criteria_lib.data.stand_ins import stand_in


@pytest.fixture(scope="session")
def films():
    whole = stand_in("ml-100k")
    return replace(whole, frame=whole.frame.query("user <= 200 and item <= 300").reset_index(drop=True))
