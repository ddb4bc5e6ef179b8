"""Cross-validating a whole search: what its winners score on ratings that it never saw."""

import sys
from collections.abc import Iterator, Sequence
from statistics import fmean, stdev

from pydantic import BaseModel, computed_field

from dsmopt.data.benchmarks import splits
from dsmopt.data.words.vocabulary import Vocabulary
from dsmopt.errors import DsmoptError
from dsmopt.model.config import Config, baseline_name
from dsmopt.runs.launch import launch
from dsmopt.scoring.known import counted_items
from dsmopt.scoring.objective import Objective
from dsmopt.scoring.tasks import task_of
from dsmopt.store.database import Storage
from dsmopt.store.runs import stored_runs
from dsmopt.store.store import Store
from dsmopt.study.sources import StudySource
from dsmopt.study.study import PHASES, Study, StudyLike, open_study
from dsmopt.study.study_file import Benchmarks

FEWEST_PAIRS = 5  # in a fold; a correlation over fewer says next to nothing


class Fold(BaseModel):
    """One search's winner, with its score on the phase-two set and on the items that were held out."""

    study: str
    items: int
    scored: int  # of those items, the ones that count under the rule for unknown words
    best: dict[str, str]
    development: float
    held_out: float
    baseline: float  # the conventional configuration on the held-out items
    whole: float  # the winner on all of them, with similarity 0 for an unknown word


class CrossValidation(BaseModel):
    """The folds, and the means over them."""

    search: str
    metric: str
    baseline_name: str
    folds: list[Fold]
    development: float
    held_out: float
    baseline: float

    @computed_field  # type: ignore[prop-decorator]
    @property
    def lead_deviation(self) -> float:
        """The standard deviation, over the folds, of the winner's lead over the baseline."""
        return stdev(fold.held_out - fold.baseline for fold in self.folds)


def cross_validate(
    study: StudyLike,
    *,
    folds: int = 5,
    storage: Storage = None,
    search: str = "adaptive",
    trials: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    quiet: bool = False,
) -> CrossValidation:
    """Run a search once for each fold of the ratings, and score each winner on the fold that was left out.

    Each fold is a study of its own in the store, so the same call resumes.

    Parameters
    ----------
    study : path, "demo" or mapping
        As for `run`. The ratings are its `split` set, or else its phase-two sets.
    folds : int
        How many parts to divide them into.
    storage, search, trials, seed, jobs, scheduler, quiet
        As for `run`.

    Returns
    -------
    CrossValidation
        `folds` has each winner with its scores. `development`, `held_out` and `baseline` are the means over them.
    """
    study = open_study(study)
    done: list[Fold] = []
    study.count_with(jobs=jobs, scheduler=scheduler, progress=not quiet)
    for fold in _checked_folds(study, folds, storage):
        if not quiet:
            print(f"Fold {len(done) + 1} of {folds}", file=sys.stderr)
        run = launch(
            fold, storage=storage, search=search, trials=trials, seed=seed, jobs=jobs, scheduler=scheduler, quiet=quiet
        )
        assert run.winner is not None and run.score is not None
        done.append(_tested(fold, fold.source_named(run.source), run.winner, run.score))
    return CrossValidation(
        search=run.search,
        metric=Objective(fold.tests, run.objective).metric,
        baseline_name=baseline_name(run.kind),
        folds=done,
        **{name: fmean(getattr(each, name) for each in done) for name in ("development", "held_out", "baseline")},
    )


def _tested(fold: Study, source: StudySource, winner: Config, development: float) -> Fold:
    known = [counted_items(test, fold.engines, fold.file.unknown) for test in fold.tests]
    on_known, on_all = (Objective(sets, fold.file.objective, fold.sample) for sets in (known, fold.tests))
    held_out, baseline = on_known.scores(source.engine, [winner, source.baseline])[:, 0]
    return Fold(
        study=fold.name,
        items=sum(map(len, fold.tests)),
        scored=sum(map(len, known)),
        best=winner.settings(source.kind),
        development=development,
        held_out=held_out,
        baseline=baseline,
        whole=on_all.scores(source.engine, [winner])[0, 0],
    )


def _checked_folds(study: Study, folds: int, storage: Storage) -> list[Study]:
    """The folds, under the defaults of the first one's stored run if it has any. All are checked before any search."""
    for run in stored_runs(Store(storage), _fold_name(study, 1, folds))[:1]:
        study = run.study_for(study)
    made = list(fold_studies(study, folds, study.benchmarks.splitting_vocabularies()))
    for fold in made:
        for test in fold.tests:
            if reason := task_of(counted_items(test, study.engines, fold.file.unknown)).why_useless():
                raise DsmoptError(
                    f"The known items of {test.name} cannot score a winner, as {reason}. Use fewer folds."
                )
    return made


def fold_studies(study: Study, folds: int, vocabularies: Sequence[Vocabulary]) -> Iterator[Study]:
    """For each fold, a study that tests on it and develops on the other ratings. Words that share a row are one."""
    table = study.file.benchmarks
    wholes = study.sets("phase2") if (undivided := study.benchmarks.undivided) is None else [undivided]
    if not wholes:
        raise DsmoptError("Cross-validation divides a study's `split` or `phase2` sets, and this one has neither.")
    for whole in wholes:
        most = len(whole) // (1 if whole.ratings is None else FEWEST_PAIRS)
        if not 2 <= folds <= most:
            allowed = f"2 to {most} folds, not {folds}" if most >= 2 else "no cross-validation"
            raise DsmoptError(f"{whole.name} has {len(whole)} items, which allow {allowed}.")
    parts = [
        splits.divide(whole, folds, vocabularies, seed=table.seed, disjoint_words=table.disjoint_words)
        for whole in wholes
    ]
    for number, tests in enumerate(zip(*parts, strict=True), 1):
        if table.split:
            # From the other parts, not from the whole: that has the items which share words with this fold.
            rest = splits.joined([part for part in parts[0] if part is not tests[0]], wholes[0].name)
            development = [[half] for half in splits.divide(rest, 2, vocabularies, seed=table.seed)]
        else:
            development = [
                [splits.held_out(each, tests, vocabularies) for each in study.sets(phase)] for phase in PHASES
            ]
        sets = {"phase1": development[0], "phase2": development[1], "test": tests, "split_by": table.split_by}
        yield study.changed(name=_fold_name(study, number, folds), benchmarks=Benchmarks.model_validate(sets))


def _fold_name(study: Study, number: int, folds: int) -> str:
    return f"{study.name}-fold{number}of{folds}"
