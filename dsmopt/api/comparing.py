"""Configurations and searches side by side."""

from dataclasses import replace
from typing import Any

import pandas as pd

from dsmopt.api.arguments import as_list, source_name, unseen_parts
from dsmopt.api.models import as_study, best_run, configured, winner_of
from dsmopt.data.benchmarks.benchmark import distinct_names
from dsmopt.data.sources.loading import load
from dsmopt.engine.engine import Engine
from dsmopt.errors import DsmoptError
from dsmopt.model.config import baseline_name, resolve
from dsmopt.scoring.paired import paired_scores
from dsmopt.scoring.score_row import ScoreRow
from dsmopt.store.database import Storage
from dsmopt.store.runs import load_runs


def compared_rows(
    targets: Any, configs: Any = None, benchmarks: Any = None, *, storage: Storage = None, search: str | None = None
) -> list[ScoreRow]:
    """The rows of `compare`."""
    targets, configs = as_list(targets), as_list(configs)
    studies = [as_study(target) for target in targets]
    known = [study for study in studies if study]
    if not (tests := as_list(benchmarks) or (known[0].tests if known else [])):
        raise DsmoptError("There is no test set to compare on. Name one with --benchmark.")
    models = []
    for target, study in zip(targets, studies, strict=True):
        if study and (search or not configs):
            runs = load_runs(study, storage, None if search == "all" else search)
            best = best_run(runs)
            others = [run for run in runs if run.finished and run is not best]
            models += [winner_of(study, run) for run in (best, *others)]
        engine = study.engine if study else Engine(load(target))
        prefix = f"{study.name if study else source_name(target)}: " * (len(targets) > 1)
        own = [
            configured(engine, config) for config in configs or ([] if study else [baseline_name(engine.source.kind)])
        ]
        models += [replace(model, name=prefix + model.name) for model in own]
    if len(models) == 1 and models[0].config != resolve(baseline_name(kind := engine.source.kind), kind):
        models.append(configured(engine, baseline_name(kind)))
    names = distinct_names(model.name for model in models)
    models = [replace(model, name=name) for model, name in zip(models, names, strict=True)]
    if not (rows := [row for own in paired_scores(models, unseen_parts(tests, known)) for row in own]):
        raise DsmoptError("No item is left to compare on. Name another set with --benchmark.")
    return rows


def compare(
    targets: Any, configs: Any = None, benchmarks: Any = None, *, storage: Storage = None, search: str | None = None
) -> pd.DataFrame:
    """Scores with intervals, and paired tests against the first model. A row for each benchmark, metric and model.

    `targets` are studies or sources. The models are `configs` on each of them; without `configs`, each study's
    finished searches. With both `configs` and `search` (a name, or "all"), the searches come first. A lone model is set
    against the conventional one. `benchmarks` are by default the first study's test sets.
    """
    rows = compared_rows(targets, configs, benchmarks, storage=storage, search=search)
    return pd.DataFrame([row.model_dump() for row in rows])
