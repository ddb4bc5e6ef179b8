"""Dask workers: processes of our own on loopback, or a cluster that the user runs."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from dsmopt.errors import DsmoptError

if TYPE_CHECKING:
    from distributed import Client

LOOPBACK = "127.0.0.1"
_CONNECT_SECONDS = 10
_START_SECONDS = 120
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"], "1")


def available_cores() -> int:
    """The cores that this process may use, within a container's limits."""
    from dask.system import CPU_COUNT

    return CPU_COUNT


@contextmanager
def open_cluster(jobs: int | None = None, scheduler: str | None = None) -> Iterator["Client"]:
    """A client of the cluster at `scheduler`, or of `jobs` new single-threaded processes (default: one per core)."""
    import dask
    from distributed import Client

    with ExitStack() as stack:
        # Dask logs tracebacks for faults that we recover from, or report in one message.
        for logger in map(logging.getLogger, ("distributed", "distributed.client")):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        stack.enter_context(dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}))
        jobs = jobs or available_cores()
        address = scheduler or stack.enter_context(_local_cluster(jobs))
        try:
            client = stack.enter_context(Client(address, timeout=_CONNECT_SECONDS, set_as_default=False))
            if not scheduler:
                client.wait_for_workers(jobs, timeout=_START_SECONDS)
        except (OSError, ValueError) as error:
            remedy = "Check that `dask scheduler` runs there." if scheduler else "Try --jobs 1."
            raise DsmoptError(f"Cannot reach the Dask cluster at {address} ({error}). {remedy}") from None
        yield client


@contextmanager
def _local_cluster(jobs: int) -> Iterator[str]:
    """Plain subprocesses, unlike Dask's own, do not import the user's script again, and can be ended at once."""
    from distributed import LocalCluster

    environment = {**os.environ, **_ONE_THREAD, "PYTHONPATH": os.pathsep.join(sys.path)}
    with ExitStack() as stack:
        cluster = stack.enter_context(
            LocalCluster(
                n_workers=0,
                host=LOOPBACK,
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
        yield cluster.scheduler_address


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the parent ends, however it ends
    os._exit(0)


def _serve(scheduler: str) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    import asyncio

    from distributed import Worker

    async def work() -> None:
        async with Worker(
            scheduler, host=LOOPBACK, nthreads=1, memory_limit=0, dashboard_address=f"{LOOPBACK}:0", dashboard=False
        ) as worker:
            await worker.finished()

    logging.disable(logging.CRITICAL)
    asyncio.run(work())


if __name__ == "__main__":
    _serve(sys.argv[1])
