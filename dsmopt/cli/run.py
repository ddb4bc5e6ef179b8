"""`dsmopt run`: launch or resume a search."""

from dsmopt.cli.launching import JobsOption, SchedulerOption, SearchToRunOption, SeedOption, TrialsOption, stoppable
from dsmopt.cli.options import StorageOption, StudyArgument
from dsmopt.cli.output import JsonOption, print_json, say


def command(
    study: StudyArgument,
    storage: StorageOption = None,
    search: SearchToRunOption = None,
    trials: TrialsOption = None,
    seed: SeedOption = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Search for the best model and test it. The same command resumes an interrupted run."""
    with stoppable():
        from dsmopt.api.reporting import write_report
        from dsmopt.cli.summary import print_result
        from dsmopt.runs.launch import launch
        from dsmopt.runs.result import final_result, stored_result
        from dsmopt.study.study import open_study

        opened = open_study(study)
        run = launch(opened, storage=storage, search=search, trials=trials, seed=seed, jobs=jobs, scheduler=scheduler)
        if stored_result(opened, run) is None:
            say("Testing the winner against its rivals, and writing the report.")
        result = final_result(opened, run)
        if not as_json:
            print_result(result)
        report = write_report(opened, storage)
    print_json({**result.as_json(), "report": str(report)}) if as_json else print(f"\nReport: {report}")
