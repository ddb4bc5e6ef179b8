"""Looking at the runs in a store, and deleting them."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel

from dsmopt.errors import DsmoptError
from dsmopt.runs.progress import Display
from dsmopt.search.searches import stored_search
from dsmopt.store.database import Storage
from dsmopt.store.deleting import delete_run
from dsmopt.store.runs import NoRunError, Run, load_runs
from dsmopt.store.store import Store
from dsmopt.study.study import StudyLike

if TYPE_CHECKING:
    from dsmopt.runs.watching.dashboard import Dashboard


class PhaseStatus(BaseModel):
    """A phase's trials: how many are `done`, and how many are `planned` in all."""

    done: int
    planned: int


class Status(BaseModel):
    """How far one run is. `best` and `score` are the winner's, or those of the best of phase two so far."""

    study: str
    run: str
    search: str
    seed: int | None
    state: Literal["finished", "running", "stopped"]
    phases: dict[str, PhaseStatus]
    evaluations: int
    best: dict[str, str] | None
    score: float | None
    file: str | None  # the study file that the run came from
    model: str | None = None  # the saved winner


def status(study: StudyLike | None = None, *, storage: Storage = None, search: str | None = None) -> list[Status]:
    """The progress and best result of a study's runs, also while they are running.

    Parameters
    ----------
    study : path, str or mapping, optional
        The study as for `run`, or its name. The default is every study in the store.
    storage : path or str, optional
        The store, as for `run`.
    search : str, optional
        Only this search, or one seed of it such as ``"tpe-3"``.

    Returns
    -------
    list of Status
        One for each run, with the keys of ``dsmopt status --json`` as attributes.
    """
    return [_status(run) for run in load_runs(study, storage, search)]


def _status(run: Run) -> Status:
    winner, is_over = run.winner, run.finished and not run.cut_short
    return Status(
        study=run.name,
        run=run.label,
        search=run.search,
        seed=run.seed,
        state="finished" if is_over else "running" if run.running else "stopped",
        phases={phase: PhaseStatus(done=done, planned=planned) for phase, (done, planned) in run.progress().items()},
        evaluations=run.evaluations,
        best=winner.settings(run.kind) if winner else None,
        score=run.score,
        file=run.record.origin.file if run.record.origin else None,
        model=str(run.winner_file) if run.winner_file else None,
    )


def delete(
    study: StudyLike,
    *,
    storage: Storage = None,
    search: str | None = None,
    phase_two: bool = False,
    confirm: Callable[[dict[str, int]], bool] | None = None,
) -> dict[str, int]:
    """Delete a study's trials, with the winners and counts that its runs saved. Exports and reports stay.

    Parameters
    ----------
    study : path, str or mapping
        The study as for `run`, or its name.
    storage : path or str, optional
        The store, as for `run`.
    search : str, optional
        Only this search, or one seed of it such as ``"tpe-3"``.
    phase_two : bool, default False
        Keep the heuristic's phase one, to select from it anew.
    confirm : callable, optional
        Is given what would be deleted, in the form of the result. Nothing is deleted unless it returns True.

    Returns
    -------
    dict
        For each run, how many trials were deleted.
    """
    runs = load_runs(study, storage, search)
    if phase_two and not search and not (runs := [run for run in runs if stored_search(run.search).screens]):
        raise DsmoptError("There is no heuristic run, whose phase two could be deleted alone.")
    trials = {run.label: run.done("phase2" if phase_two else None) for run in runs}
    if confirm and not confirm(trials):
        return {}
    for run in runs:
        delete_run(run, phase_two_only=phase_two)
    runs[0].store.database.compact()
    return trials


def dashboard(
    study: StudyLike | None = None,
    *,
    storage: Storage = None,
    port: int | None = None,
    blocks: bool = False,
    wait: float = 60,
) -> "Dashboard":
    """A read-only optuna-dashboard on this machine, which answers only those who have its address.

    Parameters
    ----------
    study : path, str or mapping, optional
        Show only this study, given as for `run` or by its name.
    storage : path or str, optional
        The store, as for `run`.
    port : int, optional
        The default is 8080, or any free port if that is taken.
    blocks : bool, default False
        Also list the Optuna studies that hold all the trials, up to 2000 in each.
    wait : float, default 60
        How many seconds to wait for a run that is just starting.

    Returns
    -------
    Dashboard
        A context manager. Open its `address` in a browser, and call `serve()`.
    """
    runs = _runs_when_there(study, storage, wait)
    from dsmopt.runs.watching.dashboard import Dashboard  # Optuna is slow to import
    from dsmopt.runs.watching.views import has_views, restore_views, tell_the_answer

    for run in runs:
        with suppress(DsmoptError):  # a running launch writes its own, and a read-only store is shown as it is
            if not has_views(run):
                with run.exclusively():
                    restore_views(run)
    for run in {run.name: run for run in runs}.values():
        with suppress(DsmoptError):
            tell_the_answer(run)
    return Dashboard(Store(storage), port, None if study is None else runs[0].name, blocks=blocks)


def _runs_when_there(study: StudyLike | None, storage: Storage, wait: float) -> list[Run]:
    end, has_said = time.monotonic() + wait, False
    while True:
        try:
            return load_runs(study, storage)
        except NoRunError as error:
            if time.monotonic() >= end:
                raise
            if not has_said:
                Display().tell(f"{error} Waiting up to {wait:.0f} s for one that is starting.")
            has_said = True
            time.sleep(0.25)
