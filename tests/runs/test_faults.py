"""Each fault ends in recovery or one message, and then a resume gives the uninterrupted run."""

import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import pytest
import sqlalchemy as sa

from dsmopt.engine.engine import Engine
from dsmopt.engine.planning import Batch
from dsmopt.errors import DsmoptError
from dsmopt.runs import cluster_scorer, scorers, session
from dsmopt.runs.launch import launch
from dsmopt.runtime.cluster import LOOPBACK
from dsmopt.store import database
from dsmopt.store.deleting import delete_run
from dsmopt.store.runs import load_runs
from dsmopt.store.store import Store
from dsmopt.study.study import open_study
from tests.support.launching import after_writes, assert_same, edit, run_alone

# The command line, which prints its workers after its first write and then idles until it is stopped.
STALLING = """
import time, psutil
from dsmopt.cli import main
from dsmopt.store.store import Store
fill = Store.fill
def stall(store, entries):
    fill(store, entries)
    print(*(child.pid for child in psutil.Process().children()), flush=True)
    time.sleep(300)
Store.fill = stall
main()
"""


def our_workers():
    return [child for child in psutil.Process().children() if "--process-name" in child.cmdline()]


@pytest.mark.parametrize(("sign", "jobs"), [(signal.SIGINT, 2), (signal.SIGTERM, 1), (signal.SIGKILL, 2)])
def test_a_signal_leaves_no_process_and_loses_nothing(tiny, uninterrupted, sign, jobs):
    command = [sys.executable, "-c", STALLING, "run", tiny, "--jobs", str(jobs)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        children = [psutil.Process(int(pid)) for pid in process.stdout.readline().split()]
        running = load_runs(tiny)[0].running
        process.send_signal(sign)
        _, messages = process.communicate(timeout=60)  # the workers share this pipe, so it ends only when they do
    assert running
    assert len(children) > (jobs if jobs > 1 else 0)  # and the watchdog
    assert process.returncode == (-sign if sign == signal.SIGKILL else 128 + sign)
    assert "Traceback" not in messages
    assert not load_runs(tiny)[0].running
    assert_same(run_alone(tiny), uninterrupted)


def test_ctrl_c_ends_a_native_call_that_would_never_return():
    script = """
import itertools, signal
from dsmopt.cli.watchdog import watchdog
signal.signal(signal.SIGINT, signal.default_int_handler)
with watchdog():
    print(flush=True)
    sum(itertools.repeat(0))
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            time.sleep(0.3)
            process.send_signal(signal.SIGINT)
            _, messages = process.communicate(timeout=30)
        finally:
            process.kill()
    assert (process.returncode, messages) == (-signal.SIGKILL, b"Stopped. The same command continues from here.\n")


def test_workers_open_no_port_and_a_run_outlives_one_with_no_memory_to_spare(tiny, uninterrupted, monkeypatch):
    monkeypatch.setattr(scorers, "shared_free_memory", lambda: 0)
    monkeypatch.setattr(session, "BATCH_SECONDS", 0.01)

    def kill_one():
        assert not [link for worker in our_workers() for link in worker.net_connections()]
        our_workers()[0].kill()

    after_writes(monkeypatch, 1, kill_one)
    assert_same(run_alone(tiny, jobs=2), uninterrupted)
    assert not our_workers()


def test_workers_know_the_user_s_measure_and_its_formula_must_not_change(tiny):
    script = """
import sys, dsmopt
dsmopt.register_measure("Mine", sys.argv[1])
print(dsmopt.run("tiny.toml", search="grid", jobs=2, quiet=True).best["VecSim"])
"""
    Path("script.py").write_text(script)  # with no guard against being imported again
    edit(tiny, '["Cos", "L1", "Pears", "Lin"]', '"Mine"')
    edit(tiny, ', "SVD 5"', "")
    first, second = (
        subprocess.run([sys.executable, "script.py", formula], capture_output=True, text=True, timeout=300)
        for formula in ("shared(u*v)", "shared(u + v)")
    )
    assert (first.stdout, first.stderr) == ("Mine\n", "")
    assert "the definition of Mine" in second.stderr


def test_the_death_of_all_workers(tiny, uninterrupted, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(DsmoptError, match="workers have died"):
        patch.setattr(scorers.LocalScorer, "_submit", lambda scorer, *_: scorer._pool.submit(os._exit, 1))
        run_alone(tiny, jobs=2)
    assert_same(run_alone(tiny), uninterrupted)


def test_a_worker_that_joins_later_gets_the_data_which_is_freed_at_the_end(tiny, uninterrupted, monkeypatch, cluster):
    def replace_the_worker():
        cluster.scale(0)
        cluster.sync(cluster._correct_state)
        cluster.scale(1)

    after_writes(monkeypatch, 1, replace_the_worker)
    assert_same(run_alone(tiny, scheduler=cluster.scheduler_address), uninterrupted)
    assert not [name for name in cluster.scheduler.worker_plugins if name.startswith("dsmopt")]


def test_a_lost_scheduler(tiny, uninterrupted, monkeypatch, cluster):
    monkeypatch.setattr("dsmopt.runtime.cluster._CONNECT_SECONDS", 1)
    address = cluster.scheduler_address
    after_writes(monkeypatch, 1, cluster.close)
    with pytest.raises(DsmoptError, match="scheduler is lost"):
        run_alone(tiny, scheduler=address)
    assert_same(run_alone(tiny), uninterrupted)


@pytest.fixture
def deaf_port():
    """A port of ours that refuses connections."""
    with socket.socket() as reserved:
        reserved.bind((LOOPBACK, 0))
        yield reserved.getsockname()[1]


def test_a_scheduler_that_is_not_there(tiny, monkeypatch, deaf_port):
    monkeypatch.setattr("dsmopt.runtime.cluster._CONNECT_SECONDS", 0.3)
    with pytest.raises(DsmoptError, match="Cannot reach the Dask cluster"):
        run_alone(tiny, scheduler=f"tcp://{LOOPBACK}:{deaf_port}")


def test_four_launches_on_a_new_database_all_succeed(tiny, storage, uninterrupted):
    with ThreadPoolExecutor(4) as pool:
        for run in pool.map(run_alone, [tiny] * 4, [storage] * 4):
            assert_same(run, uninterrupted)


def test_a_second_launch_says_that_it_waits_and_deleting_is_refused(tiny, uninterrupted, monkeypatch, capsys):
    with ThreadPoolExecutor(1) as pool:
        second = []

        def launch_again():
            with pytest.raises(DsmoptError, match="is running"):
                delete_run(load_runs(tiny)[0])
            second.append(pool.submit(launch, tiny, jobs=1))
            while "Another launch is running" not in capsys.readouterr().err:
                assert not second[0].done()
                time.sleep(0.05)

        after_writes(monkeypatch, 1, launch_again)
        run_alone(tiny)
        assert_same(second[0].result(), uninterrupted)


def test_a_database_that_drops_its_connections(tiny, postgresql, uninterrupted, monkeypatch):
    def drop_connections():
        with Store(postgresql).database.reading() as connection:
            others = "datname = current_database() AND pid <> pg_backend_pid()"
            connection.exec_driver_sql(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")

    after_writes(monkeypatch, 1, drop_connections)
    assert_same(run_alone(tiny, postgresql), uninterrupted)


def test_ctrl_c_is_not_taken_for_a_fault_of_the_database(storage):
    with pytest.raises(KeyboardInterrupt), Store(storage).database.writing() as connection:
        try:
            raise KeyboardInterrupt
        finally:
            connection.exec_driver_sql("a statement that fails while cleaning up")


def test_too_little_disk_space_is_noticed_first(tiny, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=1_000_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(DsmoptError, match=r"needs about .* of disk space, and 1.0 MB is free"):
        run_alone(tiny)


def test_a_disk_that_fills_up(tiny, uninterrupted, monkeypatch):
    tune = database._tune_sqlite

    def with_little_room(connection, record):
        tune(connection, record)
        connection.execute("PRAGMA max_page_count=150")

    with monkeypatch.context() as patch:
        patch.setattr(database, "_tune_sqlite", with_little_room)
        with pytest.raises(DsmoptError, match=r"disk is full. Free some disk space"):
            run_alone(tiny)
    assert_same(run_alone(tiny), uninterrupted)


def test_a_folder_that_cannot_be_written(tiny):
    folder = Path("locked")
    if os.geteuid() == 0:  # root writes anywhere, but not below a file
        folder.touch()
    else:
        folder.mkdir(mode=0o555)
    with pytest.raises(DsmoptError, match=r"Cannot write to the store.*--storage"):
        run_alone(tiny, folder / "store.db")


def test_a_file_that_is_no_database_is_left_alone(tiny):
    before = Path("counts.tsv").read_bytes()
    for attempt in (run_alone, load_runs):
        with pytest.raises(DsmoptError, match=r"not a database. Name another file"):
            attempt(tiny, "sqlite:///counts.tsv")
    assert Path("counts.tsv").read_bytes() == before


def test_a_store_that_is_damaged_inside(tiny):
    run_alone(tiny, "whole.db")
    with closing(sqlite3.connect("whole.db")) as connection:
        connection.execute("VACUUM INTO 'damaged.db'")
        [[page]] = connection.execute("PRAGMA page_size")
    with closing(sqlite3.connect("damaged.db")) as connection:
        [[root]] = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = 'trial_values'")
    with Path("damaged.db").open("r+b") as file:
        file.seek((root - 1) * page)
        file.write(b"?" * page)
    with pytest.raises(DsmoptError, match="malformed"):
        load_runs(tiny, "damaged.db")[0].trials()


def test_an_unknown_schema_revision(tiny):
    Store("later.db").create()
    with closing(sqlite3.connect("later.db")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = 'v9.0.0.a'")
    with pytest.raises(DsmoptError, match=r"schema revision v9.0.0.a"):
        run_alone(tiny, "later.db")


def test_a_half_made_schema_is_completed(tiny, uninterrupted):
    Store("half.db").create()
    with closing(sqlite3.connect("half.db")) as connection:
        connection.executescript("DROP TABLE dsmopt_runs; DROP TABLE alembic_version; DROP TABLE trial_values")
    assert_same(run_alone(tiny, "half.db"), uninterrupted)


def test_a_damaged_counts_file(tiny):
    from dsmopt.data.counts.file import save_counts
    from dsmopt.data.sources.loading import load

    save_counts(load("counts.tsv"), Path("counts.npz"))
    whole = Path("counts.npz").read_bytes()
    tiny.write_text(tiny.read_text().replace("counts.tsv", "counts.npz"))
    winner = run_alone(tiny).winner
    Path("counts.npz").write_bytes(whole[: len(whole) // 2])
    with pytest.raises(DsmoptError, match=r"counts.npz"):
        run_alone(tiny)
    Path("counts.npz").write_bytes(whole)
    assert run_alone(tiny).winner == winner


def test_a_configuration_that_raises_is_named(tiny, uninterrupted, monkeypatch):
    scores = Engine.similarities

    def faulty(engine, benchmark, configs):
        if any(config.Weight == "Freq" for config in configs):
            raise ZeroDivisionError("a fault")
        return scores(engine, benchmark, configs)

    with monkeypatch.context() as patch:
        patch.setattr(Engine, "similarities", faulty)
        with pytest.raises(DsmoptError, match=r"Weight=Freq.* raised ZeroDivisionError: a fault"):
            run_alone(tiny)
    assert_same(run_alone(tiny), uninterrupted)


def test_small_jobs_start_no_workers(tiny, uninterrupted, monkeypatch):
    monkeypatch.delattr(scorers, "ProcessPool")
    assert_same(run_alone(tiny, jobs=None), uninterrupted)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@127.0.0.1:{port}/db",
        "postgres://me@127.0.0.1:{port}/db?password=hunter2",
        "postgresql://me:x@hunter2@127.0.0.1:{port}/db",
        "postgresql://me:x/hunter2@127.0.0.1:{port}/db",
        "postgresql://me:hunter2@127.0.0.1:no-port/db",
        "postgresql:/me:hunter2@127.0.0.1:{port}/db",
        "mysql://me:hunter2@127.0.0.1:{port}/db",
    ],
)
def test_no_error_shows_a_password(tiny, deaf_port, url):
    import traceback

    with pytest.raises(DsmoptError) as error:
        load_runs(tiny, url.format(port=deaf_port))
    assert "hunter2" not in "".join(traceback.format_exception(error.value))


def test_a_run_neither_prints_nor_stores_the_password(tiny, postgresql, capsys):
    if not (password := sa.make_url(postgresql).password):
        pytest.skip("DSMOPT_TEST_POSTGRESQL has no password")
    run = run_alone(tiny, postgresql, quiet=False)
    shown = f"{capsys.readouterr()} {run.storage} {run.store.records()}"
    assert sa.make_url(postgresql).database in shown
    assert password not in shown


@pytest.mark.parametrize(("free", "jobs", "count"), [(64e9, None, 16), (2e9, None, 3), (0, None, 1), (2e9, 6, 6)])
def test_no_more_workers_start_than_fit_in_memory(tiny, monkeypatch, free, jobs, count):
    monkeypatch.setattr(scorers, "available_cores", lambda: 16)
    monkeypatch.setattr(scorers, "shared_free_memory", lambda: free)
    with closing(scorers.LocalScorer(study := open_study(tiny), study.sources[0], jobs)) as pool:
        assert pool.count == count


def test_svds_that_do_not_fit_side_by_side_take_turns(tiny, monkeypatch):
    monkeypatch.setattr(scorers, "shared_free_memory", lambda: 4e9)
    small, large, other = Batch([0], 1), Batch([1], 1, 2e9), Batch([2], 1, 2e9)
    with closing(scorers.LocalScorer(study := open_study(tiny), study.sources[0], jobs=2)) as pool:
        assert pool._next([other, small], [large]) == 1
        assert pool._next([other], [large]) is None
        assert pool._next([other], [small]) == 0


def test_a_cluster_whose_workers_are_paused_is_one_message(tiny, uninterrupted, monkeypatch, cluster, capsys):
    monkeypatch.setattr(cluster_scorer, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(cluster_scorer, "_PAUSED_SECONDS", 1.5)
    [worker] = cluster.workers.values()

    def set_limit(share):
        worker.memory_manager.memory_pause_fraction = share
        while (worker.status.name == "paused") != (share < 1):
            time.sleep(0.05)

    set_limit(1e-6)
    with pytest.raises(DsmoptError, match=r"paused 1 of its 1 workers.*--memory-limit"):
        run_alone(tiny, scheduler=cluster.scheduler_address, quiet=False)
    assert "Dask has paused" in capsys.readouterr().err
    set_limit(100)
    assert_same(run_alone(tiny), uninterrupted)


def test_a_wait_for_another_writer_says_why(tiny, monkeypatch):
    monkeypatch.setattr(database, "_SILENT_ATTEMPTS", 1)
    store = Store("busy.db")
    store.create()
    with closing(sqlite3.connect("busy.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        said = []
        monkeypatch.setattr(database, "warn", lambda message: (said.append(message), other.execute("COMMIT")))
        store.delete_record("none", "none")
    assert "Another program is writing" in said[0]


def test_a_run_s_lock_ends_with_its_transaction_as_a_pooler_needs(postgresql):
    store = Store(postgresql)
    with store.database.lock("run"), store.database.reading() as connection:
        holders = "SELECT state, backend_xmin FROM pg_locks JOIN pg_stat_activity USING (pid)"
        ours = "WHERE locktype = 'advisory' AND datname = current_database()"
        assert connection.exec_driver_sql(f"{holders} {ours}").all() == [("idle in transaction", None)]
    assert not Store(postgresql).database.is_locked("run")


def test_a_run_on_an_old_sqlite(tiny, uninterrupted):
    if not (library := os.environ.get("DSMOPT_TEST_OLD_SQLITE")):
        pytest.skip("DSMOPT_TEST_OLD_SQLITE is unset")
    script = """
import os, sys
sys.setdlopenflags(os.RTLD_LAZY)  # Python may be built to use newer functions, which we do not call
import sqlite3, dsmopt.api.runs
assert sqlite3.sqlite_version_info < (3, 35)
print(dsmopt.run("tiny.toml", jobs=1, quiet=True).score)
dsmopt.run("tiny.toml", search="random", trials=2, jobs=1, quiet=True)
dsmopt.api.runs.delete("tiny.toml")
"""
    done = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"LD_PRELOAD": library}, capture_output=True, text=True
    )
    assert done.stdout == f"{uninterrupted.score}\n", done.stderr
