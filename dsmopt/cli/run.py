"""`dsmopt run`: launch or resume a search."""

from dsmopt.cli.launching import (
    JobsOption,
    SamplerOption,
    SchedulerOption,
    SearchToRunOption,
    SeedOption,
    TimeoutOption,
    TrialsOption,
    stoppable,
)
from dsmopt.cli.options import StorageOption, StudyArgument
from dsmopt.cli.output import JsonOption, print_json


def command(
    study: StudyArgument,
    storage: StorageOption = None,
    search: SearchToRunOption = None,
    sampler: SamplerOption = None,
    trials: TrialsOption = None,
    seed: SeedOption = None,
    timeout: TimeoutOption = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Search for the best model and test it. The same command resumes an interrupted run."""
    with stoppable():
        from dsmopt.api.reporting import account_of, write_report
        from dsmopt.api.running import run
        from dsmopt.api.runs import status
        from dsmopt.cli.summary import print_account, print_commands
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
        print_commands("Use the winner", commands)
