"""Winners and configurations carried over to other sources."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from dsmopt.api.arguments import as_list, source_name, unseen_parts
from dsmopt.api.models import best_run, configured, winner_of
from dsmopt.data.benchmarks.benchmark import Benchmark, distinct_names
from dsmopt.data.sources.loading import load
from dsmopt.engine.engine import Engine
from dsmopt.engine.model import Model
from dsmopt.errors import DsmoptError, NotApplicableError
from dsmopt.model.config import Config, resolve
from dsmopt.model.parameters import VECTOR_PARAMETERS
from dsmopt.scoring.paired import paired_scores
from dsmopt.store.database import Storage
from dsmopt.store.runs import load_runs
from dsmopt.study.study import open_study


def carried_over(config: Config, origin: str, kind: str) -> Config:
    """As in the thesis: vectors take the four parameters that they have, and counts the rest from BestCvbmDcBnc2."""
    if origin == kind:
        return config
    return resolve({name: getattr(config, name) for name in VECTOR_PARAMETERS}, kind, base="BestCvbmDcBnc2")


def transfer(
    studies: Any = None,
    configs: Any = None,
    sources: Any = None,
    benchmarks: Any = None,
    *,
    storage: Storage = None,
    search: str | None = None,
) -> pd.DataFrame:
    """Each study's winner and each of `configs`, on each study's source and each of `sources`.

    A study's source is scored on its own test sets unless `benchmarks` are given. A row for each source, benchmark
    and configuration; one that does not apply to a source has a `reason` and no scores.
    """
    opened = [open_study(study) for study in as_list(studies)]
    configs, sources, benchmarks = map(as_list, (configs, sources, benchmarks))
    if not (opened or (configs and sources)):
        raise DsmoptError("Name some studies, or else a source with --source and a configuration with --config.")
    if not benchmarks and (sources or not any(study.tests for study in opened)):
        raise DsmoptError("Name the benchmarks to score on with --benchmark.")
    winners = [winner_of(study, best_run(load_runs(study, storage, search))) for study in opened]
    engines = [*(study.engine for study in opened), *(Engine(load(source)) for source in sources)]
    names = distinct_names([*(study.name for study in opened), *map(source_name, sources)])
    given = unseen_parts(benchmarks, opened)
    tests = [given or unseen_parts(study.tests, opened) for study in opened] + [given] * len(sources)
    rows = [
        {"source": name, "benchmark": test.name, **_transferred(entrant, engine, test)}
        for name, engine, own in zip(names, engines, tests, strict=True)
        for test in own
        for entrant in (*winners, *configs)
    ]
    table = pd.DataFrame(rows)
    last = [name for name in ("items", "covered", "signature", "reason") if name in table]
    table = table[[*table.columns.drop(last), *last]]
    return table.astype({name: "Int64" for name in last if name in ("items", "covered")})


def _transferred(entrant: Model | str | Mapping[str, Any], engine: Engine, test: Benchmark) -> dict[str, Any]:
    name = entrant.name if isinstance(entrant, Model) else str(entrant)
    try:
        if isinstance(entrant, Model):
            model = Model(engine, carried_over(entrant.config, entrant.engine.source.kind, engine.source.kind))
        else:
            model = configured(engine, entrant)
    except NotApplicableError as error:
        return {"configuration": name, "reason": str(error)}
    if not (rows := paired_scores([model], [test])[0]):
        return {"configuration": name, "reason": f"No item of {test.name} is left to score."}
    facts = rows[0].model_dump(include={"items", "covered", "signature"})
    return {"configuration": name, **{row.metric: row.score for row in rows}, **facts, "reason": ""}
