"""Winners and configurations carried over to other sources."""

from collections.abc import Sequence

import pandas as pd

from dsmopt.api.arguments import UnknownRule, as_list, loaded_sets, rule_for, source_name, unseen_parts
from dsmopt.api.models import configured
from dsmopt.data.benchmarks.benchmark import Benchmark, distinct_names
from dsmopt.data.benchmarks.loading import BenchmarkLike
from dsmopt.data.sources.loading import SourceLike, load
from dsmopt.data.sources.source import variants_of
from dsmopt.engine.computed import model_of
from dsmopt.engine.configs import ConfigLike, ConfigsLike, each_config
from dsmopt.engine.engine import Engine
from dsmopt.engine.model import Model
from dsmopt.errors import DsmoptError, NotApplicableError
from dsmopt.model.config import resolve
from dsmopt.model.parameters import OFF, VECTOR_PARAMETERS
from dsmopt.model.text_parameters import TEXT_PARAMETERS
from dsmopt.runs.winner import computed_winner
from dsmopt.scoring.known import are_enough
from dsmopt.scoring.paired import Contender, SideBySide
from dsmopt.scoring.tasks import task_of
from dsmopt.store.database import Storage
from dsmopt.store.runs import Run, best_run, load_runs
from dsmopt.study.study import Study, StudyLike, open_study

_SIZES = ["items", "covered", "scored"]


def transfer(
    studies: "StudyLike | Sequence[StudyLike] | None" = None,
    configs: "ConfigsLike | None" = None,
    sources: "SourceLike | Sequence[SourceLike] | None" = None,
    benchmarks: "BenchmarkLike | Sequence[BenchmarkLike] | None" = None,
    *,
    storage: Storage = None,
    search: str | None = None,
    unknown: UnknownRule | None = None,
    lower_is_similar: bool = False,
) -> pd.DataFrame:
    """Score each study's winner and each of `configs`, on each study's source and each of `sources`.

    Parameters
    ----------
    studies : study or list of studies, optional
        As for `run`. Each brings its winner, its source and its test sets.
    configs : name, text, mapping, data frame, or a list of them, optional
        More configurations.
    sources : source or list of sources, optional
        More counts or vectors, as for `load`.
    benchmarks : benchmark or list of benchmarks, optional
        As for `load_benchmark`. By default a study's source is scored on its own test sets.
    storage : path or URL, optional
        The store that holds the studies' runs.
    search : str, optional
        Take this search's winners. By default, those of the search with the best phase-two score.
    unknown : {"drop", "zero"}, optional
        "drop" uses only the items that every source scored on a set knows. It is the default unless every study says
        "zero".
    lower_is_similar : bool
        Whether the ratings of `benchmarks` are distances or reaction times.

    Returns
    -------
    pandas.DataFrame
        A row for each source, benchmark and configuration. The scores rest on `scored` of the `items`, of which the
        source knows `covered`. Columns such as `whole_h` are on all items, with similarity 0 for an unknown word.
        A configuration that does not apply has a `reason` and no scores.
    """
    opened = [open_study(study) for study in as_list(studies)]
    listed, others, given = each_config(configs), as_list(sources), loaded_sets(benchmarks, lower_is_similar)
    if not (opened or (listed and others)):
        raise DsmoptError("Name some studies, or else a source with --source and a configuration with --config.")
    if not given and (others or not any(study.tests for study in opened)):
        raise DsmoptError("Name the benchmarks to score on with --benchmark.")
    rule, runs = rule_for(unknown, opened), [best_run(load_runs(study, storage, search)) for study in opened]
    opened = [run.study_for(study) for study, run in zip(opened, runs, strict=True)]
    entrants = [*map(computed_winner, opened, runs), *listed]
    cases, rows = _cases(opened, runs, others, unseen_parts(given, opened)), []
    for name, engine, test in cases:
        # A source in another language must not leave the others with nothing to be scored on.
        scored_on_it = [other for _, other, its in cases if its == test]
        peers = [other for other in scored_on_it if are_enough(task_of(test).covered(other).sum(), test)]
        for entrant in entrants:
            rows.append({"source": name, "benchmark": test.name, **_transferred(entrant, engine, test, peers, rule)})
    return _sizes_last(pd.DataFrame(rows))


def _cases(
    studies: list[Study], runs: list[Run], others: list[SourceLike], given: list[Benchmark]
) -> list[tuple[str, Engine, Benchmark]]:
    """Return each source's name and engine, with each of the given sets or else of its study's test sets."""
    names = distinct_names([*(study.name for study in studies), *map(source_name, others)])
    engines = [study.source_named(run.source).engine for study, run in zip(studies, runs, strict=True)]
    engines += [Engine(load(source)) for source in others]
    tests = [given or unseen_parts(study.tests, studies) for study in studies] + [given] * len(others)
    return [(name, engine, test) for name, engine, own in zip(names, engines, tests, strict=True) for test in own]


def _sizes_last(table: pd.DataFrame) -> pd.DataFrame:
    last = [name for name in (*_SIZES, "signature", "reason") if name in table]
    return table[[*table.columns.drop(last), *last]].astype({name: "Int64" for name in _SIZES if name in table})


def _transferred(
    entrant: "Model | ConfigLike", engine: Engine, test: Benchmark, peers: list[Engine], unknown: str
) -> dict[str, object]:
    try:
        model = _carried_over(entrant, engine) if isinstance(entrant, Model) else configured(engine, entrant)
    except NotApplicableError as error:
        return {"configuration": entrant.name if isinstance(entrant, Model) else str(entrant), "reason": str(error)}
    can_score = unknown == "zero" or engine in peers
    rows = SideBySide([Contender.of(model)], [test]).rows(test, unknown, peers) if can_score else []
    if not rows:
        return {"configuration": model.name, "reason": f"Too few known items of {test.name} are left to score."}
    return {
        "configuration": model.name,
        **{row.metric: row.score for row in rows},
        **{f"whole_{row.metric}": row.whole_score for row in rows},
        **rows[0].model_dump(include={*_SIZES, "signature"}),
        "reason": "",
    }


def _carried_over(winner: Model, engine: Engine) -> Model:
    """As in the thesis: vectors take the four parameters that they have, and counts the rest from BestCvbmDcBnc2."""
    config, kind = winner.config, engine.source.kind
    if winner.kind != kind:
        names = [*VECTOR_PARAMETERS, *(each.name for each in TEXT_PARAMETERS)]
        config = resolve({name: getattr(config, name) for name in names}, kind, base="BestCvbmDcBnc2")
    if config.Source not in variants_of(engine.source):
        config = config._replace(Source=OFF["Source"])
    return model_of(engine, config, winner.name, Contender.of(winner).sample)
