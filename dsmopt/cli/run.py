"""`dsmopt run`: launch or resume a search."""

from typing import Annotated

from typer import Option

from dsmopt.cli import options
from dsmopt.cli.output import print_json
from dsmopt.cli.stopping import stoppable
from dsmopt.search.searches import SAMPLERS, short_name

_SAMPLERS = ", ".join(["tpe", "random", *map(short_name, SAMPLERS)])


def command(
    study: options.Study,
    storage: options.Storage = None,
    search: Annotated[str | None, Option(help=f"{options.SEARCH_NAMES} [default: the study's key `search`]")] = None,
    sampler: Annotated[str | None, Option(help=f"One of Optuna's samplers as the search: {_SAMPLERS}.")] = None,
    trials: options.Trials = None,
    seed: options.Seed = None,
    timeout: Annotated[float | None, Option(metavar="SECONDS", help="Stop then. The same command resumes.")] = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    as_json: options.Json = False,
) -> None:
    """Search for the best model and test it. The same command resumes an interrupted run."""
    with stoppable():
        from dsmopt.api.reporting import account_of, write_report
        from dsmopt.api.running import run
        from dsmopt.api.runs import status
        from dsmopt.cli.summary import print_account
        from dsmopt.study.study import open_study

        opened = open_study(study)
        result = run(
            opened,
            storage=storage,
            search=search,
            sampler=sampler,
            trials=trials,
            seed=seed,
            timeout=timeout,
            jobs=jobs,
            scheduler=scheduler,
        )
        if result is None:  # stopped before there was a winner
            if as_json:
                print_json(status(opened, storage=storage, search=search or opened.file.search)[0].model_dump())
            return
        if as_json:
            print_json({**result.as_json(), "report": str(write_report(opened, storage))})
            return
        account, commands = account_of(opened, storage, result)
        print_account(account)
        print(f"\nReport: {write_report(opened, storage)}")
        if commands:
            print("\nUse the winner:", *commands, sep="\n  ")
