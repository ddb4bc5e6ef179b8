"""Whether a launch starts a run, continues a stored one, has nothing to do, or must be refused."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from dsmopt.engine.recommended import recommended
from dsmopt.errors import DsmoptError, listed
from dsmopt.scoring.names import FUNCTION
from dsmopt.search.searches import Search, stored_search
from dsmopt.store import kept_files
from dsmopt.store.ownership import origin_of
from dsmopt.store.record import FunctionRecord, Record
from dsmopt.store.runs import Run, own_runs
from dsmopt.store.store import Store
from dsmopt.study import identity
from dsmopt.study.sources import StudySource
from dsmopt.study.study import PHASES, Study

_RESCORED = 3  # stored trials, from the best to the worst


def _written(study: Study) -> dict[str, Any]:
    return study.file.model_dump(include={"space", "basic", "select"})


def has_nothing_to_do(run: Run, study: Study, trials: int | None) -> bool:
    """Answers without loading the source, unless its file was touched."""
    return (
        run.finished
        and not run.cut_short
        and run.record.origin == origin_of(study, run.store)
        and (trials or 0) <= (run.budget or 0)
        and run.record.written == _written(study)
        and run.record.source_stamp == identity.source_stamp(study)
        and not run.record.changes(study)
    )


def new_record(
    study: Study, source: StudySource, store: Store, search: str, seed: int | None, method: Search
) -> Record:
    space, basic = study.space(source), study.basic(source)
    function = _function_record(study)
    return Record(
        name=study.name,
        origin=origin_of(study, store),
        search=search,
        seed=seed,
        kind=source.kind,
        objective=FUNCTION if function else study.file.objective,
        function=function,
        sets={phase: [function.name] if function else [part.name for part in study.sets(phase)] for phase in PHASES},
        identity=identity.identity(study, source, source.kind, [space, basic], phase_one=method.phase_one),
        source_stamp=identity.source_stamp(study),
        source_files=identity.source_files(study),
        counts_files={},
        written=_written(study),
        defaults={
            "unknown": study.file.unknown,
            "split_by": study.file.benchmarks.split_by,
            "mixture": study.mixture in study.searched,
        },
        recommended=recommended(source.data)._asdict(),
        space=space,
        basic=basic,
    )


def resumed(new: Run, study: Study) -> Run:
    """The stored run that `new` continues, or else `new`. All searches of one name must be on the same study."""
    stored = own_runs(new.store, study)
    if new.label not in {run.label for run in stored} and (
        new.store.names(new.prefix + "phase") or new.store.names(new.overview_name)
    ):
        raise DsmoptError(f"The store has Optuna studies under {new.prefix} that are not ours. Use another study name.")
    found = new
    for run in filter(Run.done, stored):
        if changes := run.record.changes(study) + _changed_lists(run, new):
            raise run.refusal(study, changes)
        if run.label == new.label:
            found = run
    if found is not new:
        _take_over(found, new.record, study)
    return found


def _changed_lists(run: Run, new: Run) -> list[str]:
    """Return how [space] and [basic] differ. Only rewritten lists count: others may have grown with the catalogue."""
    if run.source != new.source:
        return []
    old, fresh, changes = run.record, new.record, []
    both_phases = all(identity.SETS["phase1"] in record.identity for record in (old, fresh))
    for table in ("space", "basic") if both_phases else ("space",):
        for name in old.written[table] | fresh.written[table]:
            before, after = getattr(old, table).get(name, []), getattr(fresh, table).get(name, [])
            moved = {"gained": [s for s in after if s not in before], "lost": [s for s in before if s not in after]}
            if old.written[table].get(name) != fresh.written[table].get(name) and any(moved.values()):
                how = "; ".join(f"{verb} {listed(settings)}" for verb, settings in moved.items() if settings)
                changes.append(f"[{table}] {name} ({how})")
    return changes


def _take_over(run: Run, fresh: Record, study: Study) -> None:
    """Bring a stored run's record up to date with its study's file. A new [select] is in time until phase two."""
    old = run.record
    before, after = (json.dumps(each.written["select"], sort_keys=True).lower() for each in (old, fresh))
    if stored_search(run.search).screens and before != after:
        if run.done("phase2"):
            raise run.refusal(study, ["[select]"], phase_two_only=True)
        old.selection, old.phase_one = None, {}
    old.written, old.origin = fresh.written, fresh.origin
    old.source_stamp, old.source_files = fresh.source_stamp, fresh.source_files


def keep_counts(run: Run, study: Study) -> None:
    """Keep the counts of the study's corpora beside the store, so that the run outlives the text and the cache."""
    counted = {source.name or "": source for source in study.sources if source.table.corpus}
    try:
        run.record.counts_files = (run.record.counts_files or {}) | {
            name: kept_files.keep_counts(run.store, study.name, source.path, source.fingerprint)
            for name, source in counted.items()
            if source.path
        }
    except OSError as error:
        raise DsmoptError(f"Cannot keep the counts in {kept_files.folder_of(run.store)}: {error.strerror}.") from None


def _function_record(study: Study) -> FunctionRecord | None:
    if not study.function:
        return None
    from dsmopt.scoring.function import function_digests  # brings in the engine

    code, data = function_digests(study.function)
    name = getattr(study.function, "__name__", "")
    title = f"the function {name}" if name.isidentifier() else "your function"
    return FunctionRecord(name=title, code=code, data=[data])


def check_function(study: Study, begun: Sequence[Run]) -> None:
    """Raise unless the study's stored runs have its objective: the same function, or none.

    What a function refers to may change harmlessly, as a count of its calls does. It must then repeat some scores.
    """
    new = _function_record(study)
    for run in begun:
        old = run.record.function
        if bool(old) != bool(new):
            was, now = old.name if old else "the study's sets", new.name if new else "no function"
            raise run.refusal(study, [f"the objective (was {was}, is {now})"])
        if old and new and old.code != new.code:
            raise run.refusal(study, ["the objective function's code"])
    if not new or any(new.data[0] in run.record.function.data for run in begun if run.record.function):
        return
    for run in begun:
        run.verify(study)
        stored = run.ranked_scores()
        ranked = list(stored)
        some = [ranked[at] for at in np.linspace(0, len(ranked) - 1, min(_RESCORED, len(ranked))).astype(int)]
        scores = study.objective("phase2").scores(study.source_named(run.source).engine, some)[:, 0]
        if not np.allclose(scores, [stored[config] for config in some], rtol=1e-9, atol=0):
            raise run.refusal(study, ["the data that the objective function uses, so that it gives other scores"])


def note_function(run: Run, study: Study) -> None:
    """Remember the state that a launch has left its function in, so that the next one need not call it to be sure."""
    if (now := _function_record(study)) and run.record.function and run.done():
        run.record.function.data = list(dict.fromkeys([*run.record.function.data[:1], *now.data]))
        run.save()
