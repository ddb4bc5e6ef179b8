"""Bringing one search of a study to its end."""

import socket
from contextlib import closing

from dsmopt.errors import DsmoptError, warn
from dsmopt.runs.overview import write_overview
from dsmopt.runs.progress import Display
from dsmopt.runs.resuming import has_nothing_to_do, new_record, resumed
from dsmopt.search.choice import choose_winner
from dsmopt.search.searches import Search, search_named
from dsmopt.store.database import Storage
from dsmopt.store.record import run_label
from dsmopt.store.runs import Run, own_runs
from dsmopt.store.store import Store
from dsmopt.study import identity
from dsmopt.study.study import Study, StudyLike, open_study


def launch(
    study: StudyLike,
    *,
    storage: Storage = None,
    search: str | None = None,
    trials: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    quiet: bool = False,
) -> Run:
    """Bring one search of a study to its end, from wherever it stands."""
    study = open_study(study)
    search = (search or study.file.search).lower()
    method = search_named(search)
    _check_options(study, search, trials, seed, jobs)
    study.counting = {"jobs": jobs or 1, "scheduler": scheduler, "progress": not quiet}
    if trials is not None and method.trials is None:
        warn(f"The {search} search has no budget, so --trials is ignored. Its size follows from the study file.")
        trials = None
    seed = (seed or 0) if method.seeded else None
    label, store = run_label(search, seed), Store(storage)

    def if_finished() -> Run | None:
        runs = (run for run in own_runs(store, study) if run.label == label)
        return next((run for run in runs if has_nothing_to_do(run, study, trials)), None)

    if run := if_finished():
        return run
    begun = (run for run in own_runs(store, study) if run.label == label and run.done())
    study = next((run.study_for(study) for run in begun), study)
    study.check()
    store.create()
    waiting = f"Another launch is running the {label} search of {study.name}. Waiting for it to end."
    with closing(Display(quiet)) as display, store.database.lock((study.name, label), lambda: display.say(waiting)):
        if run := if_finished():
            return run
        run = resumed(Run(store, new_record(study, store, search, seed, method)), study)
        if has_nothing_to_do(run, study, trials):
            run.save()  # the source was touched but is the same
            return run
        run.record.budget = trials or run.budget or method.trials
        _search(run, study, method, display, jobs, scheduler)
        _finish(study, run)
    return run


def _check_options(study: Study, search: str, trials: int | None, seed: int | None, jobs: int | None) -> None:
    method = search_named(search)
    for option, value, least in (("trials", trials, 1), ("seed", seed, 0), ("jobs", jobs, 1)):
        if value is not None and not least <= value < 2**32:
            raise DsmoptError(f"--{option} must be from {least} to {2**32 - 1}, not {value}.")
    if method.phase_one and not study.sets("phase1"):
        raise DsmoptError(f"The {search} search needs a phase-one set: add phase1 to [benchmarks], or use split.")


def _search(run: Run, study: Study, method: Search, display: Display, jobs: int | None, scheduler: str | None) -> None:
    from dsmopt.runs.session import Session  # brings in the engine, which a finished run has no use for
    from dsmopt.runs.workers import Workers

    # The same key at a resume replaces the data that a killed launch has left on a cluster.
    key = f"dsmopt-{identity.digest((socket.gethostname(), str(run.store), run.prefix))}"
    with closing(Workers(study, key, display.say, jobs, scheduler)) as workers:
        method.function(Session(study, run, workers, display))


def _finish(study: Study, run: Run) -> None:
    run.refresh()
    ranking = run.ranking()
    if ranking.empty:
        reason = next(iter(run.trials("phase2")["reason"]), "")
        raise DsmoptError(f"No configuration of this study applies, so there is no winner. {reason}")
    write_overview(run, ranking)
    run.record.outcome = choose_winner(study, run)
    run.record.planned = {phase: done for phase, (done, _) in run.progress().items()}
    run.save()
