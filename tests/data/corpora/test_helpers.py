"""The processes that help to count."""

import os
import subprocess
import sys

import psutil
import pytest

from dsmopt import DsmoptError
from dsmopt.data.corpora.workers import open_workers

COUNT = "import dsmopt; print(dsmopt.count('corpus.txt', language='en', jobs=2).corpus_tokens)"
IN_A_POOL = f"""
import multiprocessing
if __name__ == "__main__":
    with multiprocessing.Pool(1) as pool:
        pool.apply(exec, [{COUNT!r}])
        pool.close()
        pool.join()
"""
UNTIL_KILLED = """
import operator, os
from dsmopt.data.corpora.workers import open_workers
with open_workers(2, None) as workers:
    print(*workers.map(operator.call, [os.getpid]), flush=True)
    input()
"""


@pytest.mark.parametrize("script", [COUNT, IN_A_POOL], ids=["without a guard", "in a pool"])
def test_a_users_script_counts_once_and_quietly(tmp_path, script):
    (tmp_path / "corpus.txt").write_text("Cats chase mice.\n" * 10)
    (tmp_path / "script.py").write_text(script)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("30\n", "")


def test_a_dead_helper_gets_a_message():
    with pytest.raises(DsmoptError, match="Try --jobs 1"), open_workers(2, None) as workers:
        list(workers.map(os._exit, [1]))


def test_helpers_end_with_a_killed_parent():
    with subprocess.Popen(
        [sys.executable, "-c", UNTIL_KILLED], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as parent:
        helper = psutil.Process(int(parent.stdout.readline()))
        assert helper.pid != parent.pid
        parent.kill()
        assert parent.stdout.read() == b""  # it ends once no process holds it open
