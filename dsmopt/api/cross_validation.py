"""Cross-validating a whole search: what its winners score on ratings that it never saw."""

import sys
from collections.abc import Iterator
from statistics import fmean, stdev

import numpy as np
from pydantic import BaseModel, computed_field

from dsmopt.data.benchmarks import splits
from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.errors import DsmoptError
from dsmopt.model.config import baseline_name
from dsmopt.runs.launch import launch
from dsmopt.scoring.batch_scores import batch_scores
from dsmopt.scoring.names import CORRELATIONS
from dsmopt.store.database import Storage
from dsmopt.study.study import PHASES, Study, StudyLike, open_study
from dsmopt.study.study_file import Benchmarks

FEWEST_PAIRS = 5  # in a fold; a correlation over fewer says next to nothing


class Fold(BaseModel):
    """One search's winner, with its score on the phase-two set and on the items that were held out."""

    study: str
    items: int
    best: dict[str, str]
    development: float
    held_out: float
    baseline: float  # the conventional configuration on the held-out items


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

    The ratings are the study's `split` set, or else its phase-two sets. The other options are those of `run`. Each
    fold is a study of its own in the store, so the same call resumes.
    """
    study = open_study(study)
    done: list[Fold] = []
    study.counting = {"jobs": jobs or 1, "scheduler": scheduler, "progress": not quiet}
    for fold in fold_studies(study, folds):
        if not quiet:
            print(f"Fold {len(done) + 1} of {folds}", file=sys.stderr)
        run = launch(
            fold, storage=storage, search=search, trials=trials, seed=seed, jobs=jobs, scheduler=scheduler, quiet=quiet
        )
        assert run.winner is not None and run.score is not None
        scores = np.mean([batch_scores(fold.engine, test, [run.winner, fold.baseline]) for test in fold.tests], axis=0)
        held_out, baseline = scores[:, CORRELATIONS.index(run.objective)]
        items, best = sum(map(len, fold.tests)), run.winner.settings(run.kind)
        done.append(
            Fold(study=fold.name, items=items, best=best, development=run.score, held_out=held_out, baseline=baseline)
        )
    return CrossValidation(
        search=run.search,
        metric="accuracy" if all(part.is_questions for part in fold.tests) else run.objective,
        baseline_name=baseline_name(run.kind),
        folds=done,
        **{name: fmean(getattr(each, name) for each in done) for name in ("development", "held_out", "baseline")},
    )


def fold_studies(study: Study, folds: int) -> Iterator[Study]:
    """For each fold, a study that tests on it and develops on the other ratings."""
    table = study.file.benchmarks
    wholes = (_with_sets(study, study.name, phase2=dict(table.split)) if table.split else study).sets("phase2")
    for whole in wholes:
        most = len(whole) // (1 if whole.is_questions else FEWEST_PAIRS)
        if not 2 <= folds <= most:
            allowed = f"2 to {most} folds, not {folds}" if most >= 2 else "no cross-validation"
            raise DsmoptError(f"{whole.name} has {len(whole)} items, which allow {allowed}.")
    parts = [splits.split(whole, folds, seed=table.seed, disjoint_words=table.disjoint_words) for whole in wholes]
    for number, tests in enumerate(zip(*parts, strict=True), 1):
        if table.split:
            # From the other parts, not from the whole: that has the items which share words with this fold.
            rest = _joined([part for part in parts[0] if part is not tests[0]], wholes[0].name)
            development = [[half] for half in splits.split(rest, 2, seed=table.seed)]
        else:
            development = [[splits.held_out(each, tests) for each in study.sets(phase)] for phase in PHASES]
        name = f"{study.name}-fold{number}of{folds}"
        yield _with_sets(study, name, phase1=development[0], phase2=development[1], test=tests)


def _with_sets(study: Study, name: str, **sets: object) -> Study:
    changed = Study(
        study.file.model_copy(update={"name": name, "benchmarks": Benchmarks.model_validate(sets)}), study.path, name
    )
    changed.source = study.source  # read once
    return changed


def _joined(parts: list[Benchmark], name: str) -> Benchmark:
    ratings = None if parts[0].is_questions else tuple(rating for part in parts for rating in part.ratings or ())
    return Benchmark(name, tuple(item for part in parts for item in part.items), ratings)
