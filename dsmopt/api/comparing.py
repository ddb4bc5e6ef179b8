"""Configurations and searches side by side."""

from collections.abc import Sequence

import pandas as pd

from dsmopt.api.arguments import UnknownRule, as_list, loaded_sets, rule_for, source_name, unseen_parts
from dsmopt.api.models import as_study, configured, is_model, load_model, winner_of
from dsmopt.data.benchmarks.benchmark import distinct_names
from dsmopt.data.benchmarks.loading import BenchmarkLike
from dsmopt.data.sources.loading import SourceLike, load
from dsmopt.engine.configs import ConfigsLike, as_config, each_config, source_in
from dsmopt.engine.engine import Engine
from dsmopt.engine.model import Model
from dsmopt.errors import DsmoptError
from dsmopt.model.config import baseline_name
from dsmopt.scoring.paired import Contender, SideBySide
from dsmopt.store.database import Storage
from dsmopt.store.runs import best_run, load_runs
from dsmopt.study.formulas import check_alike
from dsmopt.study.study import Study, StudyLike


def compare(
    targets: "StudyLike | SourceLike | Sequence[StudyLike | SourceLike]",
    configs: "ConfigsLike | None" = None,
    benchmarks: "BenchmarkLike | Sequence[BenchmarkLike] | None" = None,
    *,
    storage: Storage = None,
    search: str | None = None,
    unknown: UnknownRule | None = None,
    lower_is_similar: bool = False,
) -> pd.DataFrame:
    """Scores with intervals, and paired tests against the first model. A lone model meets the conventional one.

    Parameters
    ----------
    targets : model, study, source, or a list of them
        As for `load_model`.
    configs : name, text, mapping, data frame, or a list of them, optional
        The models on each target. By default a study's finished searches, or a source's conventional configuration.
    benchmarks : benchmark or list of benchmarks, optional
        As for `load_benchmark`. By default the first study's test sets. Items that a study was tuned on are left out.
    storage : path or URL, optional
        The store that holds the studies' runs.
    search : str, optional
        Only this search. With `configs`, its winner comes first; "all" adds every search's.
    unknown : {"drop", "zero"}, optional
        "drop" uses only the items that every model knows. It is the default unless every study says "zero".
    lower_is_similar : bool
        Whether the ratings of `benchmarks` are distances or reaction times.

    Returns
    -------
    pandas.DataFrame
        A row for each benchmark, metric and model. `score`, `low` and `high` rest on `scored` of the `items`, of which
        the model knows `covered`. `difference` is the first model's lead, with its interval and p-values.
        `whole_score` is on all items, with similarity 0 for an unknown word.
    """
    targets, listed = as_list(targets), each_config(configs)
    opened = [as_study(target) for target in targets]
    check_alike(study.file for study in opened if study)
    given = loaded_sets(benchmarks, lower_is_similar)
    models: list[tuple[str, Model]] = []
    studies = []
    for target, study in zip(targets, opened, strict=True):
        if study and (search or not listed):
            winners, study = _winners(study, storage, search)
            models += [(model.name, model) for model in winners]
        studies += [study] if study else []
        if is_model(target) and not listed:
            model = load_model(target)
            models.append((model.name if model is target else source_name(target), model))
            continue
        if study and not listed:
            continue
        engine = study.sources[0].engine if study else Engine(load(target))
        prefix = f"{study.name if study else source_name(target)}: " if len(targets) > 1 else ""
        own = [
            configured(study.source_named(source_in(each)).engine if study else engine, each)
            for each in listed or [baseline_name(engine.source.kind)]
        ]
        models += [(prefix + model.name, model) for model in own]
    if not (tests := given or (studies[0].tests if studies else [])):
        raise DsmoptError("There is no test set to compare on. Name one with --benchmark.")
    engine = models[0][1].engine
    usual = as_config(None, engine.source)
    if len(models) == 1 and models[0][1].config != usual and not engine.why_not(usual):
        conventional = configured(engine, baseline_name(engine.source.kind))
        models.append((conventional.name, conventional))
    names = distinct_names(name for name, _ in models)
    contenders = [Contender(name, model.engine, model.config) for name, (_, model) in zip(names, models, strict=True)]
    tests, rule = unseen_parts(tests, studies), rule_for(unknown, [study for study in opened if study])
    scorer = SideBySide(contenders, tests)
    peers = [engine for study in studies if study.lists_sources for engine in study.engines]
    if not (rows := [row.model_dump() for test in tests for row in scorer.rows(test, rule, peers)]):
        raise DsmoptError("No item is left to compare on. Name another set with --benchmark.")
    return pd.DataFrame(rows)


def _winners(study: Study, storage: Storage, search: str | None) -> tuple[list[Model], Study]:
    """Those of the finished searches, the best first; and the study with the sets that they were tuned on."""
    runs = load_runs(study, storage, None if search == "all" else search)
    best = best_run(runs)
    study = best.study_for(study)
    return [winner_of(study, run) for run in (best, *(run for run in runs if run.finished and run is not best))], study
