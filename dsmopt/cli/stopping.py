"""Stopping a search at once on a signal."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager

from dsmopt.cli.output import tell
from dsmopt.cli.watchdog import STOPPED, watchdog


@contextmanager
def stoppable() -> Iterator[None]:
    """On Ctrl-C or SIGTERM, unwind the block and exit with the signal's code."""
    received = signal.SIGINT

    def stop(number: int, _: object) -> None:
        nonlocal received
        received = signal.Signals(number)
        raise KeyboardInterrupt

    handlers = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        with watchdog():
            yield
    except KeyboardInterrupt:
        tell(STOPPED)
        os._exit(128 + received)  # a normal exit would wait for the batch that is being scored
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
