"""Dask workers: processes of our own on loopback, or a cluster that the user runs."""

import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import psutil

from dsmopt.errors import DsmoptError

if TYPE_CHECKING:
    from distributed import Client, Security

LOOPBACK = "127.0.0.1"
_CONNECT_SECONDS = 10
_START_SECONDS = 120
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"], "1")
_NO_WEB_PAGES = {"distributed.scheduler.http.routes": (), "distributed.worker.http.routes": ()}


def available_cores() -> int:
    """The cores that this process may use, within a container's limits."""
    from dask.system import CPU_COUNT

    return CPU_COUNT


def available_memory() -> int:
    """The bytes that new processes may take, within a container's limits."""
    from distributed.system import MEMORY_LIMIT

    return min(psutil.virtual_memory().available, MEMORY_LIMIT - psutil.Process().memory_info().rss)


@contextmanager
def open_cluster(jobs: int | None = None, scheduler: str | None = None) -> Iterator["Client"]:
    """A client of the cluster at `scheduler`, or of `jobs` new single-threaded processes (default: one per core)."""
    import dask
    from distributed import Client, Security

    with ExitStack() as stack:
        # Dask logs tracebacks for faults that we recover from, or report in one message.
        for logger in map(logging.getLogger, ("distributed", "distributed.client")):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        stack.enter_context(dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}))
        jobs = jobs or available_cores()
        # Dask runs whatever it is sent, and a machine's other users reach loopback too. So ours asks for a key.
        keys = None if scheduler else Security.temporary()
        address = scheduler or stack.enter_context(_local_cluster(jobs, keys))
        try:
            client = stack.enter_context(Client(address, security=keys, timeout=_CONNECT_SECONDS, set_as_default=False))
            if not scheduler:
                client.wait_for_workers(jobs, timeout=_START_SECONDS)
        except (OSError, TypeError, ValueError) as error:  # TypeError: a TLS address, but no keys
            remedy = "Check that `dask scheduler` runs there." if scheduler else "Try --jobs 1."
            raise DsmoptError(f"Cannot reach the Dask cluster at {address} ({error}). {remedy}") from None
        yield client


@contextmanager
def _local_cluster(jobs: int, keys: "Security | None") -> Iterator[str]:
    """Plain subprocesses, unlike Dask's own, do not import the user's script again, and can be ended at once."""
    import dask
    from distributed import LocalCluster

    environment = {**os.environ, **_ONE_THREAD, "PYTHONPATH": os.pathsep.join(sys.path)}
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(_NO_WEB_PAGES))
        cluster = stack.enter_context(
            LocalCluster(
                n_workers=0,
                host=LOOPBACK,
                protocol="tls://",
                security=keys,
                dashboard_address=f"{LOOPBACK}:0",
                scheduler_kwargs={"dashboard": False},
                silence_logs=logging.CRITICAL,
            )
        )
        for _ in range(jobs):
            command = [sys.executable, "-P", "-m", __name__, cluster.scheduler_address]
            worker = subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, start_new_session=True)
            stack.enter_context(worker)
            stack.callback(worker.kill)
            assert worker.stdin is not None
            pickle.dump(keys, worker.stdin)  # arguments are public
            worker.stdin.flush()
        yield cluster.scheduler_address


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the parent ends, however it ends
    os._exit(0)


def _serve(scheduler: str) -> None:
    import asyncio

    import dask
    from distributed import Worker

    try:
        keys = pickle.load(sys.stdin.buffer)
    except EOFError:  # the parent has ended
        return
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    dask.config.set(_NO_WEB_PAGES)

    async def work() -> None:
        addresses: dict[str, Any] = {"host": LOOPBACK, "dashboard_address": f"{LOOPBACK}:0", "dashboard": False}
        async with Worker(scheduler, security=keys, nthreads=1, memory_limit=0, **addresses) as worker:
            await worker.finished()

    logging.disable(logging.CRITICAL)
    asyncio.run(work())


if __name__ == "__main__":
    _serve(sys.argv[1])
