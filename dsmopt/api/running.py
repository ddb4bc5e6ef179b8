"""A whole study from Python: the search, then the winner's test."""

from dsmopt.runs.launch import launch
from dsmopt.runs.result import Result, final_result
from dsmopt.store.database import Storage
from dsmopt.study.study import StudyLike, open_study


def run(
    study: StudyLike,
    *,
    storage: Storage = None,
    search: str | None = None,
    trials: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    quiet: bool = False,
) -> Result:
    """Launch or resume a search, and test its winner. The options are those of `dsmopt run`.

    `study` is a TOML file, `"demo"`, or a mapping with the file's keys, in which objects may stand in for files.
    """
    study = open_study(study)
    finished = launch(
        study, storage=storage, search=search, trials=trials, seed=seed, jobs=jobs, scheduler=scheduler, quiet=quiet
    )
    return final_result(study, finished)
