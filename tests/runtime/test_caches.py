import os

import numpy as np
from numba.core.caching import _CacheLocator

from dsmopt.runtime import array_cache, jit
from dsmopt.runtime.caches import mark_used, trim


def test_the_files_used_longest_ago_go_first_and_the_latest_always_stays(tmp_path):
    for time, name in enumerate(["a", "b", "c", ".being written"]):
        (tmp_path / name).write_bytes(bytes(10))
        os.utime(tmp_path / name, (time, time))
    mark_used(tmp_path / "a")
    for most_bytes, expected in [(20, {"a", "c"}), (5, {"a"})]:
        trim(tmp_path, most_bytes)
        assert {file.name for file in tmp_path.iterdir()} == expected | {".being written"}


def test_the_array_cache_stays_within_its_bound(tmp_path):
    for number in range(5):
        array_cache.save(tmp_path / f"{number}.npz", 20_000, values=np.zeros(1000))
    assert len(list(tmp_path.iterdir())) == 2


def test_a_cache_that_cannot_be_written_only_costs_time(tmp_path):
    (tmp_path / "home").touch()
    array_cache.save(tmp_path / "home/cache/a.npz", values=np.zeros(1))
    assert array_cache.load(tmp_path / "home/cache/a.npz", "values") is None


def test_kernels_run_where_no_folder_can_keep_them(monkeypatch):
    def read_only(_):
        raise PermissionError

    monkeypatch.setattr(_CacheLocator, "ensure_cache_path", read_only)  # root could write to any real folder
    assert jit.kernel(lambda number: number + 1)(1) == 2
    assert "NUMBA_CACHE_DIR" in jit.first_run_notice()


def test_no_kernel_asks_for_a_cache_by_itself(request):
    files = (request.config.rootpath / "dsmopt").rglob("*.py")
    assert [file.name for file in files if "cache=True" in file.read_text(encoding="utf-8")] == ["jit.py"]
