"""Dask workers: processes of our own on loopback, or a cluster that the user runs."""

import logging
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, TYPE_CHECKING, Any

from dsmopt.errors import DsmoptError
from dsmopt.runtime.processes import exit_with
from dsmopt.runtime.shared_memory import mapped

if TYPE_CHECKING:
    from distributed import Client, Security

LOOPBACK = "127.0.0.1"
_CONNECT_SECONDS = 10
_START_SECONDS = 120
_KEYS = "DSMOPT_WORKER_KEYS"  # other users can read a process's arguments, but not its environment
# VECLIB is Apple's Accelerate, which threadpoolctl cannot limit.
_THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
# No web pages, and none of the measuring that feeds them, which takes several percent of each core.
_UNWATCHED = {
    "distributed.scheduler.http.routes": (),
    "distributed.worker.http.routes": (),
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "10s",
}


def available_cores() -> int:
    """The cores that this process may use, within a container's limits."""
    from dask.system import CPU_COUNT

    return CPU_COUNT


@contextmanager
def open_cluster(
    jobs: int | None = None, scheduler: str | None = None, plugin: IO[bytes] | None = None
) -> Iterator["Client"]:
    """A client of the cluster at `scheduler`, or of `jobs` new single-threaded processes (default: one per core).

    New processes start with the `WorkerPlugin` in `plugin`, a file of `shared_file`.
    """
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
        address = scheduler or stack.enter_context(_local_cluster(jobs, keys, plugin))
        try:
            client = stack.enter_context(Client(address, security=keys, timeout=_CONNECT_SECONDS, set_as_default=False))
        except (OSError, TypeError, ValueError) as error:  # TypeError: a TLS address, but no keys
            remedy = "Check that `dask scheduler` runs there." if scheduler else "Try --jobs 1."
            raise DsmoptError(f"Cannot reach the Dask cluster at {address} ({error}). {remedy}") from None
        yield client


@contextmanager
def _local_cluster(jobs: int, keys: "Security | None", plugin: IO[bytes] | None) -> Iterator[str]:
    """Dask's own workers would import the user's script again, and its SubprocessCluster takes no keys."""
    import dask
    from distributed import LocalCluster

    environment = os.environ | dict.fromkeys(_THREAD_LIMITS, "1")
    environment |= {"PYTHONPATH": os.pathsep.join(sys.path), _KEYS: pickle.dumps(keys).hex()}
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(_UNWATCHED))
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
        command = [sys.executable, "-P", "-m", __name__, cluster.scheduler_address, str(os.getpid())]
        workers = []
        for _ in range(jobs):  # standard input is the one file that a child inherits on every system
            worker = subprocess.Popen(
                command, env=environment, stdin=plugin or subprocess.DEVNULL, start_new_session=True
            )
            workers.append(stack.enter_context(worker))
            stack.callback(worker.kill)
        end = time.monotonic() + _START_SECONDS
        while len(cluster.scheduler.workers) < jobs:
            if time.monotonic() > end or any(worker.poll() is not None for worker in workers):
                raise DsmoptError("The worker processes did not start, perhaps for lack of memory. Try --jobs 1.")
            time.sleep(0.02)
        yield cluster.scheduler_address


def _serve(scheduler: str, parent: int) -> None:
    exit_with(parent)
    import asyncio

    import dask
    from distributed import Worker

    options: dict[str, Any] = {"host": LOOPBACK, "dashboard_address": f"{LOOPBACK}:0", "dashboard": False}
    options["security"] = pickle.loads(bytes.fromhex(os.environ.pop(_KEYS)))
    options["plugins"] = (mapped(os.dup(0)),) if os.fstat(0).st_size else ()
    dask.config.set(_UNWATCHED)

    async def work() -> None:
        async with Worker(scheduler, nthreads=1, memory_limit=0, **options) as worker:
            await worker.finished()

    logging.disable(logging.CRITICAL)
    asyncio.run(work())


if __name__ == "__main__":
    _serve(sys.argv[1], int(sys.argv[2]))
