import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsmopt.runtime import threads


@pytest.fixture(autouse=True)
def usual_threads(monkeypatch):
    monkeypatch.setattr(threads, "_limit", None)


@given(st.integers(0, 700), st.integers(1, 300), st.integers(1, 4))
def test_blocks_cover_every_row_once_in_any_number_of_threads(rows, size, count):
    threads.use_threads(count)
    values = np.arange(rows)
    assert threads.by_blocks(lambda some: 2 * values[some], values, size).tolist() == list(range(0, 2 * rows, 2))


def test_a_map_inside_a_map_starts_no_threads_and_keeps_numpy_s_error_state():
    threads.use_threads(3)
    with np.errstate(divide="ignore"):
        seen = threads.thread_map(lambda _: (threads.thread_count(), np.geterr()["divide"]), range(5))
    assert seen == [(1, "ignore")] * 5


LITTLE_ROOM = """
import resource, psutil, scipy.linalg, numpy as np
from dsmopt.runtime.threads import thread_map
resource.setrlimit(resource.RLIMIT_AS, [psutil.Process().memory_info().vms + (20 << 20)] * 2)
thread_map(np.linalg.eigh, [np.ones((300, 300))] * 2)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces ulimit -v")
def test_linear_algebra_without_room_is_refused_and_does_not_hang():
    done = subprocess.run([sys.executable, "-c", LITTLE_ROOM], capture_output=True, text=True, timeout=60, check=False)
    assert "DsmoptError: Linear algebra needs about" in done.stderr
