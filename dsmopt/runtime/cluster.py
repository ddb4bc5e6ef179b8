"""Connecting to a Dask cluster that the user runs."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from dsmopt.errors import DsmoptError

if TYPE_CHECKING:
    from distributed import Client

LOOPBACK = "127.0.0.1"
_CONNECT_SECONDS = 10


@contextmanager
def open_cluster(scheduler: str) -> Iterator["Client"]:
    """Yield a client of the cluster at this address."""
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise DsmoptError("--scheduler needs Dask: pip install 'dsmopt[cluster]'") from None

    with ExitStack() as stack:
        # Dask logs tracebacks for faults that we recover from, or report in one message.
        for logger in map(logging.getLogger, ("distributed", "distributed.client")):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        stack.enter_context(dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}))
        try:
            client = stack.enter_context(Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False))
        except (OSError, TypeError, ValueError) as error:  # TypeError: a TLS address, but no keys
            remedy = "Check that `dask scheduler` runs there."
            raise DsmoptError(f"Cannot reach the Dask cluster at {scheduler} ({error}). {remedy}") from None
        yield client
