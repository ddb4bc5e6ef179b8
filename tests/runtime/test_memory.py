import subprocess
import sys

import pytest

from dsmopt.errors import DsmoptError
from dsmopt.runtime import memory


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def test_a_limit_on_the_job_above_the_process_s_own_group_counts(tmp_path):
    files = {
        "proc/cgroup": "0::/slurm/job_7/step_0\n",
        "proc/mountinfo": f"30 1 0:26 / {tmp_path}/groups rw shared:4 - cgroup2 cgroup2 rw\n",
        "groups/slurm/job_7/memory.max": "1000\n",
        "groups/slurm/job_7/memory.current": "900\n",
        "groups/slurm/job_7/memory.stat": "anon 600\nactive_file 100\ninactive_file 200\n",
        "groups/slurm/job_7/step_0/memory.max": "max\n",
    }
    write(tmp_path, files)
    assert list(memory._room_in_control_groups(tmp_path / "proc")) == [400]


def test_a_container_s_limit_counts_in_the_first_version_of_control_groups(tmp_path):
    files = {
        "proc/cgroup": "5:cpu,cpuacct:/elsewhere\n4:memory:/docker/abc\n",
        "proc/mountinfo": f"40 36 0:36 /docker/abc {tmp_path}/memory ro - cgroup cgroup rw,memory\n",
        "memory/memory.limit_in_bytes": "1000\n",
        "memory/memory.usage_in_bytes": "300\n",
        "memory/memory.stat": "total_inactive_file 50\n",
    }
    write(tmp_path, files)
    assert list(memory._room_in_control_groups(tmp_path / "proc")) == [750]
    assert not list(memory._room_in_control_groups(tmp_path / "no proc"))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_ulimit_counts_for_this_process_alone():
    program = "from dsmopt.runtime.memory import *; print(free_memory(), shared_free_memory())"
    line = f"ulimit -v 200000; '{sys.executable}' -c '{program}'"
    own, shared = map(int, subprocess.run(line, shell=True, capture_output=True, check=True).stdout.split())
    assert 100e6 < own < 205e6 < shared


def test_a_step_that_needs_more_is_refused_with_both_sizes(monkeypatch):
    monkeypatch.setattr(memory, "free_memory", lambda: 300e6)
    memory.require_memory(300e6, "Counting", "Count less.")
    with pytest.raises(DsmoptError, match=r"Counting needs about 2\.5 GB more memory, and 300 MB is free\. Count less"):
        memory.require_memory(2.5e9, "Counting", "Count less.")


def test_running_out_of_memory_ends_a_command_with_one_message(monkeypatch, cli):
    monkeypatch.setattr("dsmopt.data.sources.loading.load", lambda _: bytearray(1 << 60))
    with pytest.raises(SystemExit, match="Error: Out of memory"):
        cli("similarity", "vectors.txt", "cat", "dog")
