"""A whole study from Python: the search, then the winner's test."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypedDict, Unpack, overload

from dsmopt.errors import DsmoptError
from dsmopt.runs.final import final_result, stored_result
from dsmopt.runs.launch import launch
from dsmopt.runs.progress import Display
from dsmopt.runs.result import Result
from dsmopt.runs.watching.views import tell_the_answer
from dsmopt.runs.winner import save_winners
from dsmopt.store.database import Storage
from dsmopt.study.study import StudyLike, open_study

if TYPE_CHECKING:
    from optuna.samplers import BaseSampler

    from dsmopt.engine.model import Model
    from dsmopt.runs.callbacks import Callback


class _Options(TypedDict, total=False):
    """The arguments of `run` under which it always has a result."""

    objective: "Callable[[Model], float] | None"
    storage: Storage
    search: str | None
    sampler: "str | BaseSampler | None"
    trials: int | None
    seed: int | None
    jobs: int | None
    scheduler: str | None
    quiet: bool


@overload
def run(study: StudyLike, *, timeout: None = None, callbacks: None = None, **options: Unpack[_Options]) -> Result: ...
@overload
def run(
    study: StudyLike,
    *,
    timeout: float | None = None,
    callbacks: "Sequence[Callback] | None" = None,
    **options: Unpack[_Options],
) -> Result | None: ...
def run(
    study: StudyLike,
    *,
    objective: "Callable[[Model], float] | None" = None,
    storage: Storage = None,
    search: str | None = None,
    sampler: "str | BaseSampler | None" = None,
    trials: int | None = None,
    seed: int | None = None,
    timeout: float | None = None,
    callbacks: "Sequence[Callback] | None" = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    quiet: bool = False,
) -> Result | None:
    """Search for the best model of a study, and test it. The same call resumes a run that was stopped.

    Parameters
    ----------
    study : path, str or mapping
        A study file, ``"demo"``, or a mapping with the file's keys, in which objects may stand in for files.
    objective : callable, optional
        A function of a `Model` to maximise, in place of the study's development sets. An exception or NaN fails that
        trial. It is called in this process, unless `jobs` or `scheduler` is given. Resuming needs the same one.
    storage : path or str, optional
        A SQLite file or a PostgreSQL URL. The default is the variable ``DSMOPT_STORAGE``, or ``storage/dsmopt.db``.
    search : str, optional
        ``"heuristic"``, ``"adaptive"``, ``"grid"``, ``"tpe"`` or ``"random"``. The default is the study's key `search`.
    sampler : str or optuna.samplers.BaseSampler, optional
        One of Optuna's samplers in place of `search`: a name such as ``"nsgaii"``, or an object. The run is named
        after its class and `seed`.
    trials : int, optional
        The budget in all, earlier trials included, of a search that has one. Several sources share it evenly.
    seed : int, default 0
        For searches that draw at random. Each seed is a run of its own.
    timeout : float, optional
        Seconds after which no new batch of trials is begun.
    callbacks : sequence of callable, optional
        Each is called as ``callback(study, trial)`` for every new trial, as in Optuna. ``study.stop()`` has the effect
        of a time limit.
    jobs : int, optional
        Worker processes. The default is one for each core, as far as they fit in memory.
    scheduler : str, optional
        The address of a Dask cluster to use instead.
    quiet : bool, default False
        Show neither the plan nor the progress.

    Returns
    -------
    Result or None
        The winner and its test scores. If `timeout` or a callback stops a search that has a budget, its best so far
        wins. If they stop the heuristic or a grid, there is no winner yet, and the result is None.
    """
    study = open_study(study) if objective is None else open_study(study).maximising(objective)
    launched = launch(
        study,
        storage=storage,
        search=search,
        sampler=sampler,
        trials=trials,
        seed=seed,
        timeout=timeout,
        callbacks=callbacks,
        jobs=jobs,
        scheduler=scheduler,
        quiet=quiet,
    )
    if not launched.concluded:
        return None
    study = launched.study_for(study)
    is_new = stored_result(study, launched) is None
    if is_new:
        Display(quiet).tell("Testing the winner against its rivals.")
    result = final_result(study, launched)
    save_winners(study, launched)
    if is_new:
        with suppress(DsmoptError):  # the store may be read-only
            tell_the_answer(launched)
    return result
