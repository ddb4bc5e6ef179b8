"""What the commands that launch searches share: their options, and stopping at once on a signal."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from dsmopt.cli.output import say
from dsmopt.cli.watchdog import STOPPED, watchdog
from dsmopt.search.searches import SAMPLERS, SEARCHES, short_name

_SEARCHES = f"One of {', '.join(SEARCHES)}."
MethodOption = Annotated[str, typer.Option(help=_SEARCHES)]
SearchToRunOption = Annotated[str | None, typer.Option(help=f"{_SEARCHES} [default: the study's key `search`]")]
SamplerOption = Annotated[
    str | None,
    typer.Option(help=f"One of Optuna's samplers as the search: tpe, random, {', '.join(map(short_name, SAMPLERS))}."),
]
TimeoutOption = Annotated[float | None, typer.Option(metavar="SECONDS", help="Stop then. The same command resumes.")]
TrialsOption = Annotated[int | None, typer.Option(help="The budget in all, trials done before included.")]
SeedOption = Annotated[int | None, typer.Option(help="For searches that draw at random. [default: 0]")]
JobsOption = Annotated[int | None, typer.Option(help="Worker processes. [default: one per core]")]
SchedulerOption = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Use this Dask cluster instead.")]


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
        say(STOPPED)
        os._exit(128 + received)  # a normal exit would wait for the batch that is being scored
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
