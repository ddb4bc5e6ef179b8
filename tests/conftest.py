import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real corpora, vectors and ratings, which are not ours to ship."""
    if not os.environ.get("DSMOPT_TEST_DATA"):
        pytest.skip("DSMOPT_TEST_DATA is unset")
    return Path(os.environ["DSMOPT_TEST_DATA"])
