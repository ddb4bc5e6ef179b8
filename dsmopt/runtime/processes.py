"""Helper processes on this machine, which end when we do."""

import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress

import psutil


def process_pool(size: int) -> Executor:
    """It starts ten times as fast as a Dask cluster. Python's own way of starting would run the user's script again."""
    if multiprocessing.current_process().daemon:  # a worker of the user's own pool may have no children
        return ThreadPoolExecutor(size)
    from loky.backend import get_context

    return ProcessPoolExecutor(size, get_context("loky"), initializer=_serve, initargs=(os.getpid(),))


def _serve(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to answer
    exit_with(parent)


def exit_with(parent: int) -> None:
    """Polls, because on Windows a thread that waits on a pipe can block the import of SciPy."""

    def watch() -> None:
        with suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
