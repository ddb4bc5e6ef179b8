"""The pool of worker processes on this machine, for counting and for searches. They end when we do."""

import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from typing import Any

import psutil

from dsmopt.runtime.shared_memory import SharedObject

# VECLIB is Apple's Accelerate, which can be limited in no other way.
_THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
_shared: Any = None


def available_cores() -> int:
    """Return how many cores this process may use, within a container's limits."""
    from loky import cpu_count

    return cpu_count()


def may_start_processes() -> bool:
    """Return False in a worker of the user's own `multiprocessing` pool, which may have no children."""
    return not multiprocessing.current_process().daemon


class ProcessPool(ProcessPoolExecutor):
    """Single-threaded processes, in which `shared_object` gives the object that all of them share."""

    def __init__(self, size: int, shared: SharedObject | None = None) -> None:
        from loky.backend import get_context  # Python's own ways of starting would run the user's script again

        super().__init__(size, get_context("loky"), initializer=_serve, initargs=(os.getpid(), shared))

    def kill(self) -> None:
        """End the workers now, whatever they are doing."""
        for process in list((self._processes or {}).values()):
            with suppress(psutil.Error):
                psutil.Process(process.pid).kill()
        self.shutdown(cancel_futures=True)


def shared_object() -> Any:
    """Return, in a worker, the object that its pool was given."""
    return _shared


def _serve(parent: int, shared: SharedObject | None) -> None:
    global _shared
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to answer
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, "1"))
    threading.Thread(target=_exit_with, args=[parent], daemon=True).start()
    _shared = shared and shared.mapped()


def _exit_with(parent: int) -> None:
    """Polls, because on Windows a thread that waits on a pipe can block the import of SciPy."""
    with suppress(psutil.Error):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os._exit(0)
