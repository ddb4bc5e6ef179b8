"""Configurations and searches side by side."""

from collections.abc import Sequence

import pandas as pd

from dsmopt.api.arguments import UnknownRule, as_list, loaded_sets, rule_for, source_name, unseen_parts
from dsmopt.api.models import as_study, configured, is_model, load_model
from dsmopt.data.benchmarks.benchmark import Benchmark, distinct_names
from dsmopt.data.benchmarks.loading import BenchmarkLike
from dsmopt.data.sources.loading import SourceLike, load
from dsmopt.engine.configs import ConfigLike, ConfigsLike, as_config, each_config, source_in
from dsmopt.engine.engine import Engine
from dsmopt.errors import DsmoptError
from dsmopt.model.config import baseline_name
from dsmopt.runs.winner import computed_winner
from dsmopt.scoring.names import TF_IDF
from dsmopt.scoring.paired import Contender, SideBySide
from dsmopt.scoring.tasks import warn_of_idle_settings
from dsmopt.store.database import Storage
from dsmopt.store.runs import best_run, load_runs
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

    On texts, TF-IDF comes last.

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
    opened = list(map(as_study, targets))
    studies, contenders = list[Study](), list[Contender]()
    for target, study in zip(targets, opened, strict=True):
        prefix = f"{study.name if study else source_name(target)}: " * (len(targets) > 1)
        if study is None:
            contenders += _on_source(target, listed, prefix)
            continue
        if search or not listed:
            winners, study = _winners(study, storage, search)
            contenders += winners
        contenders += _on_study(study, listed, prefix)
        studies.append(study)
    tests = loaded_sets(benchmarks, lower_is_similar) or [test for study in studies[:1] for test in study.tests]
    if not tests:
        raise DsmoptError("There is no test set to compare on. Name one with --benchmark.")
    warn_of_idle_settings(filter(None, (each.config for each in contenders if listed)), tests)
    contenders = _with_rivals(contenders, tests)
    tests, rule = unseen_parts(tests, studies), rule_for(unknown, list(filter(None, opened)))
    scorer = SideBySide(contenders, tests)
    peers = [engine for study in studies if study.lists_sources for engine in study.engines]
    if not (rows := [row.model_dump() for test in tests for row in scorer.rows(test, rule, peers)]):
        raise DsmoptError("No item is left to compare on. Name another set with --benchmark.")
    return pd.DataFrame(rows)


def _winners(study: Study, storage: Storage, search: str | None) -> tuple[list[Contender], Study]:
    """Return those of the finished searches, the best first; and the study with the sets that they were tuned on."""
    runs = load_runs(study, storage, None if search == "all" else search)
    best = best_run(runs)
    study = best.study_for(study)
    ordered = [best, *(run for run in runs if run.finished and run is not best)]
    return [Contender.of(computed_winner(study, run)) for run in ordered], study


def _on_study(study: Study, configs: Sequence[ConfigLike], prefix: str) -> list[Contender]:
    """Return each configuration on the source that it names, or else on the first."""
    with study.own_names():
        models = [configured(study.source_named(source_in(each)).engine, each) for each in configs]
    return [Contender(prefix + model.name, model.engine, model.config, sample=study.sample) for model in models]


def _on_source(target: SourceLike, configs: Sequence[ConfigLike], prefix: str) -> list[Contender]:
    """Return each configuration. Without any, a model stands as it is, and a source as the conventional model."""
    if is_model(target) and not configs:
        return [Contender.of(load_model(target), getattr(target, "name", "") or source_name(target))]
    engine = Engine(load(target))
    models = [configured(engine, each) for each in configs or [baseline_name(engine.source.kind)]]
    return [Contender.of(model, prefix + model.name) for model in models]


def _with_rivals(contenders: list[Contender], tests: Sequence[Benchmark]) -> list[Contender]:
    """Return them under distinct names, with the conventional model beside a lone one, and TF-IDF on texts."""
    engine, rivals = contenders[0].engine, []
    conventional = as_config(None, engine.source)
    if len(contenders) == 1 and contenders[0].config != conventional and not engine.why_not(conventional):
        rivals.append(Contender(baseline_name(engine.source.kind), engine, conventional))
    if any(test.holds_texts for test in tests):
        rivals.append(Contender(TF_IDF, engine, None))
    names = distinct_names(each.name for each in contenders + rivals)
    return [each._replace(name=name) for each, name in zip(contenders + rivals, names, strict=True)]
