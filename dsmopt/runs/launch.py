"""Bringing one search of a study to its end."""

import copy
import math
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from dsmopt.errors import DsmoptError, warn
from dsmopt.runs.progress import Display
from dsmopt.runs.resuming import check_function, has_nothing_to_do, keep_counts, new_record, note_function, resumed
from dsmopt.runs.watching.views import has_views, restore_joint_view, restore_views
from dsmopt.search.choice import choose_winner
from dsmopt.search.searches import Search, chosen_search
from dsmopt.store.database import Storage
from dsmopt.store.runs import JointRun, Run, own_runs
from dsmopt.store.store import Store
from dsmopt.study.sources import StudySource
from dsmopt.study.study import Study, StudyLike, open_study

if TYPE_CHECKING:
    from optuna.samplers import BaseSampler

    from dsmopt.runs.callbacks import Callback


@dataclass(frozen=True)
class _Launch:
    """What a launch is to do with one source."""

    store: Store
    search: str
    method: Search
    seed: int | None
    trials: int | None
    deadline: float
    callbacks: "Sequence[Callback] | None"
    jobs: int | None
    scheduler: str | None
    quiet: bool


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
    """Bring one search of a study to its end, from wherever it stands. `dsmopt.run` describes the arguments.

    Each of several sources and their mixture gets a run of its own, and the best of those comes back.
    """
    deadline = math.inf if timeout is None else time.monotonic() + timeout
    study = open_study(study)
    search, method = chosen_search(search, sampler, study.file.search)
    _check_options(trials, seed, jobs, timeout)
    if method.phase_one and study.can_score("phase2") and not study.can_score("phase1"):
        raise DsmoptError(f"The {search} search needs a phase-one set: add phase1 to [benchmarks], or use split.")
    study.count_with(jobs=jobs, scheduler=scheduler, progress=not quiet)
    if trials is not None and method.trials is None:
        warn(f"The {search} search has no budget, so --trials is ignored. Its size follows from the study file.")
        trials = None
    if seed is not None and not method.seeded:
        warn(f"The {search} search draws nothing at random, so --seed is ignored.")
    if jobs and scheduler:
        warn("The cluster's workers do the work, so --jobs is ignored.")
    seed = (seed or 0) if method.seeded else None
    todo = _Launch(Store(storage), search, method, seed, trials, deadline, callbacks, jobs, scheduler, quiet)
    begun = list(filter(Run.done, own_runs(todo.store, study)))
    # All searches of a study score alike, so that they can be compared.
    study = study.assuming(begun[0].record.defaults) if begun else study.mixed_if_possible()
    check_function(study, begun)
    with study.own_names():
        return _launch_each(study, todo, sampler) if study.lists_sources else _launch_one(study, study.sources[0], todo)


def _launch_each(study: Study, todo: _Launch, sampler: "str | BaseSampler | None") -> Run:
    """The sources share a budget evenly. So they do the time, if the search can answer with its best so far."""
    count, runs = len(study.searched), []
    if todo.trials is not None and todo.trials < count:
        raise DsmoptError(f"--trials must be at least {count}, one for each source and any mixture.")
    for place, source in enumerate(study.searched):
        own = replace(todo, trials=todo.trials and len(range(place, todo.trials, count)))
        if todo.method.trials:
            own = replace(own, deadline=time.monotonic() + (todo.deadline - time.monotonic()) / (count - place))
        if sampler is not None and not isinstance(sampler, str):  # it may remember the space that it has seen
            own = replace(own, method=chosen_search(None, copy.deepcopy(sampler), todo.search)[1])
        runs.append(_launch_one(study, source, own))
        joint = JointRun(runs)
        if len(runs) == count or study.is_checked:
            with suppress(DsmoptError):  # a finished search may be read from a read-only store
                restore_joint_view(runs)
        if not (runs[-1].finished or todo.method.trials):
            break
    return joint.best


def _launch_one(study: Study, source: StudySource, todo: _Launch) -> Run:
    store, method, trials = todo.store, todo.method, todo.trials
    for run in own_runs(store, study):
        is_this = (run.search, run.seed, run.source) == (todo.search, todo.seed, source.name)
        if is_this and has_nothing_to_do(run, study, trials) and has_views(run):
            return run
    study.check()
    store.create()
    run = Run(store, new_record(study, source, store, todo.search, todo.seed, method))
    run.formulas = study.formulas
    waiting = f"Another launch is running the {run.label} search of {study.name}. Waiting for it to end."
    with closing(Display(todo.quiet)) as display, store.database.lock(run.lock_key, lambda: display.tell(waiting)):
        run = resumed(run, study)
        if has_nothing_to_do(run, study, trials):
            keep_counts(run, study)
            run.save()  # its file has moved, or its source was touched but is the same
        else:
            run.record.budget = trials or run.budget or method.trials
            try:
                is_whole = _search(run, study, todo, display)
                run.refresh()
                if is_whole or (method.trials and not run.ranking().empty):
                    _finish(study, run, cut_short=not is_whole)
            finally:
                note_function(run, study)
            if not is_whole:
                display.tell(f"Stopped after {run.evaluations:,} trials. The same command continues from here.")
        restore_views(run)
    return run


def _check_options(trials: int | None, seed: int | None, jobs: int | None, timeout: float | None) -> None:
    for option, value, least in (("trials", trials, 1), ("seed", seed, 0), ("jobs", jobs, 1), ("timeout", timeout, 0)):
        if value is not None and not least <= value < 2**32:
            raise DsmoptError(f"--{option} must be from {least} to {2**32 - 1}, not {value}.")


def _search(run: Run, study: Study, todo: _Launch, display: Display) -> bool:
    """Whether the search came to its own end."""
    # These bring in the engine and Optuna, which a finished run has no use for.
    from dsmopt.runs.callbacks import Callbacks
    from dsmopt.runs.cluster_scorer import ClusterScorer
    from dsmopt.runs.function_session import FunctionSession
    from dsmopt.runs.scorers import LocalScorer, Scorer
    from dsmopt.runs.session import Session, StoppedError

    listeners = Callbacks(run, todo.callbacks) if todo.callbacks else None
    source = study.source_named(run.source)
    if todo.scheduler:
        scorer: Scorer = ClusterScorer(study, source, todo.scheduler, run, display.tell)
    elif study.function and (todo.jobs or 1) == 1:
        scorer = Scorer(study, source)
    else:
        scorer = LocalScorer(study, source, todo.jobs)
    with closing(scorer), suppress(StoppedError):
        session = FunctionSession if study.function else Session
        todo.method.function(session(study, run, scorer, display, todo.deadline, listeners))
        return True
    return False


def _finish(study: Study, run: Run, *, cut_short: bool) -> None:
    if run.ranking().empty:
        reason = next(iter(run.trials("phase2")["reason"]), "")
        raise DsmoptError(f"No configuration of this study applies, so there is no winner. {reason}")
    run.record.outcome = choose_winner(study, run, cut_short=cut_short)
    if not cut_short:
        run.record.planned = {phase: done for phase, (done, _) in run.progress().items()}
    run.save()
