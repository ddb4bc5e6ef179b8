import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from dsmopt.data.counts.source import Counts
from dsmopt.model.parameters import CATALOGUES
from dsmopt.runtime.cluster import LOOPBACK

pytest_plugins = ["tests.support.browser", "tests.support.prose", "tests.support.studies", "tests.support.world"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_folders(tmp_path_factory):
    """No test downloads anything or touches the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DSMOPT_DATA", os.environ.get("DSMOPT_TEST_DATA") or str(tmp_path_factory.mktemp("no-data")))
        patch.delenv("DSMOPT_STORAGE", raising=False)
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def real_data():
    """The folder of real corpora, vectors and ratings, which are not ours to ship."""
    if not os.environ.get("DSMOPT_TEST_DATA"):
        pytest.skip("DSMOPT_TEST_DATA is unset")
    return Path(os.environ["DSMOPT_TEST_DATA"])


@pytest.fixture
def own_catalogues():
    """Forget, after the test, the measures and schemes that it registers."""
    yield
    for catalogue in CATALOGUES.values():
        catalogue.registered.clear()


@pytest.fixture(scope="session")
def topic_counts():
    """Thirty words in three topics, which are each other's contexts."""
    words, topics = [f"w{number}" for number in range(30)], np.arange(30) // 10
    return Counts(np.random.default_rng(0).poisson(1 + 5 * (topics[:, None] == topics)), words, words)


@pytest.fixture
def gensim():
    return pytest.importorskip("gensim")


@pytest.fixture
def cluster():
    """A cluster such as users run themselves."""
    from distributed import LocalCluster

    address = f"{LOOPBACK}:0"
    options = {
        "host": LOOPBACK,
        "protocol": "tcp://",
        "dashboard_address": address,
        "worker_dashboard_address": address,
    }
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options) as cluster:
        yield cluster
