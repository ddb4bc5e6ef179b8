"""Bringing one search of a study to its end."""

import math
import socket
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from dsmopt.errors import DsmoptError, warn
from dsmopt.runs.progress import Display
from dsmopt.runs.resuming import has_nothing_to_do, new_record, resumed
from dsmopt.runs.watching.views import has_views, restore_views
from dsmopt.search.choice import choose_winner
from dsmopt.search.searches import Search, chosen_search
from dsmopt.store.database import Storage
from dsmopt.store.record import run_label
from dsmopt.store.runs import Run, own_runs
from dsmopt.store.store import Store
from dsmopt.study import identity
from dsmopt.study.study import Study, StudyLike, open_study

if TYPE_CHECKING:
    from optuna.samplers import BaseSampler

    from dsmopt.runs.callbacks import Callback


def launch(
    study: StudyLike,
    *,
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
) -> Run:
    """Bring one search of a study to its end, from wherever it stands. `dsmopt.run` describes the arguments."""
    deadline = math.inf if timeout is None else time.monotonic() + timeout
    study = open_study(study)
    search, method = chosen_search(search, sampler, study.file.search)
    _check_options(trials, seed, jobs, timeout)
    if method.phase_one and not study.fingerprints("phase1"):
        raise DsmoptError(f"The {search} search needs a phase-one set: add phase1 to [benchmarks], or use split.")
    study.counting = {"jobs": jobs or 1, "scheduler": scheduler, "progress": not quiet}
    if trials is not None and method.trials is None:
        warn(f"The {search} search has no budget, so --trials is ignored. Its size follows from the study file.")
        trials = None
    seed = (seed or 0) if method.seeded else None
    label, store = run_label(search, seed), Store(storage)

    begun = {run.label: run for run in own_runs(store, study) if run.done()}
    if begun:  # all searches of a study score alike, so that they can be compared
        study = next(iter(begun.values())).study_for(study)
    if (run := begun.get(label)) and has_nothing_to_do(run, study, trials) and has_views(run):
        return run
    study.check()
    store.create()
    waiting = f"Another launch is running the {label} search of {study.name}. Waiting for it to end."
    with closing(Display(quiet)) as display, store.database.lock((study.name, label), lambda: display.say(waiting)):
        run = resumed(Run(store, new_record(study, store, search, seed, method)), study)
        if has_nothing_to_do(run, study, trials):
            run.save()  # its file has moved, or its source was touched but is the same
        else:
            run.record.budget = trials or run.budget or method.trials
            is_whole = _search(run, study, method, display, deadline, callbacks, jobs, scheduler)
            run.refresh()
            if is_whole or (method.trials and not run.ranking().empty):
                _finish(study, run, cut_short=not is_whole)
            if not is_whole:
                display.say(f"Stopped after {run.evaluations:,} trials. The same command continues from here.")
        restore_views(run)
    return run


def _check_options(trials: int | None, seed: int | None, jobs: int | None, timeout: float | None) -> None:
    for option, value, least in (("trials", trials, 1), ("seed", seed, 0), ("jobs", jobs, 1), ("timeout", timeout, 0)):
        if value is not None and not least <= value < 2**32:
            raise DsmoptError(f"--{option} must be from {least} to {2**32 - 1}, not {value}.")


def _search(
    run: Run,
    study: Study,
    method: Search,
    display: Display,
    deadline: float,
    callbacks: "Sequence[Callback] | None",
    jobs: int | None,
    scheduler: str | None,
) -> bool:
    """Whether the search came to its own end."""
    # These bring in the engine and Optuna, which a finished run has no use for.
    from dsmopt.runs.session import Session, StoppedError
    from dsmopt.runs.workers import Workers

    listeners = None
    if callbacks:
        from dsmopt.runs.callbacks import Callbacks

        listeners = Callbacks(run, callbacks)
    # The same key at a resume replaces the data that a killed launch has left on a cluster.
    key = f"dsmopt-{identity.digest((socket.gethostname(), str(run.store), run.prefix))}"
    with closing(Workers(study, key, display.say, jobs, scheduler)) as workers, suppress(StoppedError):
        method.function(Session(study, run, workers, display, deadline, listeners))
        return True
    return False


def _finish(study: Study, run: Run, *, cut_short: bool) -> None:
    if run.ranking().empty:
        reason = next(iter(run.trials("phase2")["reason"]), "")
        raise DsmoptError(f"No configuration of this study applies, so there is no winner. {reason}")
    run.record.outcome = choose_winner(study, run).model_copy(update={"cut_short": cut_short})
    if not cut_short:
        run.record.planned = {phase: done for phase, (done, _) in run.progress().items()}
    run.save()
