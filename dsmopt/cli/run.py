"""`dsmopt run`: launch or resume a search."""

import os
import signal
from typing import Annotated

import typer

from dsmopt.cli.options import StorageOption, StudyArgument
from dsmopt.cli.output import JsonOption, print_json, say


def command(
    study: StudyArgument,
    storage: StorageOption = None,
    search: Annotated[str, typer.Option(help="heuristic, grid, tpe, random or adaptive.")] = "heuristic",
    trials: Annotated[int | None, typer.Option(help="The budget in all, trials done before included.")] = None,
    seed: Annotated[int | None, typer.Option(help="For searches that draw at random. [default: 0]")] = None,
    jobs: Annotated[int | None, typer.Option(help="Worker processes. [default: one per core]")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Use this Dask cluster instead.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Search for the best model and test it. The same command resumes an interrupted run."""
    received = signal.SIGINT

    def stop(number: int, _: object) -> None:
        nonlocal received
        received = signal.Signals(number)
        raise KeyboardInterrupt

    handlers = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        from dsmopt.cli.summary import print_result
        from dsmopt.report.page import write_report
        from dsmopt.report.result import final_result
        from dsmopt.search.launch import launch
        from dsmopt.search.study import open_study

        opened = open_study(study)
        run = launch(opened, storage=storage, search=search, trials=trials, seed=seed, jobs=jobs, scheduler=scheduler)
        result = final_result(opened, run)
        if not as_json:
            print_result(result)
        report = write_report(opened, storage)
    except KeyboardInterrupt:
        say("Stopped. The same command continues from here.")
        os._exit(128 + received)  # a normal exit would wait for the batch that is being scored
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    print_json({**result.as_json(), "report": str(report)}) if as_json else print(f"\nReport: {report}")
