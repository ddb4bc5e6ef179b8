"""Whether a launch starts a run, continues a stored one, has nothing to do, or must be refused."""

from typing import Any

from dsmopt.engine.recommended import recommended
from dsmopt.errors import DsmoptError
from dsmopt.search.searches import Search, stored_search
from dsmopt.store import kept_files
from dsmopt.store.ownership import origin_of
from dsmopt.store.record import Record
from dsmopt.store.runs import Run, own_runs
from dsmopt.store.store import Store
from dsmopt.study import identity
from dsmopt.study.sources import StudySource
from dsmopt.study.study import PHASES, Study


def _written(study: Study) -> dict[str, Any]:
    return study.file.model_dump(include={"space", "basic", "select"})


def has_nothing_to_do(run: Run, study: Study, trials: int | None) -> bool:
    """Answers without loading the source, unless its file was touched."""
    return (
        run.finished
        and not (run.record.outcome and run.record.outcome.cut_short)
        and run.record.origin == origin_of(study, run.store)
        and (trials or 0) <= (run.budget or 0)
        and run.record.written == _written(study)
        and run.record.source_stamp == identity.source_stamp(study)
        and not run.changes(study)
    )


def new_record(
    study: Study, source: StudySource, store: Store, search: str, seed: int | None, method: Search
) -> Record:
    space, basic = study.space(source), study.basic(source)
    return Record(
        name=study.name,
        origin=origin_of(study, store),
        search=search,
        seed=seed,
        kind=source.kind,
        objective=study.file.objective,
        sets={phase: [part.name for part in study.sets(phase)] for phase in PHASES},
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
        old, fresh = run.record, new.record
        changes = run.changes(study)
        both_phases = all(identity.SETS["phase1"] in record.identity for record in (old, fresh))
        tables = ("space", "basic") if both_phases else ("space",)
        for table in tables if run.source == new.source else ():
            before, after = old.written[table], fresh.written[table]
            rewritten = [name for name in {**before, **after} if before.get(name) != after.get(name)]
            changes += identity.changed_lists(table, getattr(old, table), getattr(fresh, table), rewritten)
        if changes:
            raise run.refusal(study, changes)
        if run.label == new.label:
            if stored_search(run.search).screens and identity.differs(old.written["select"], fresh.written["select"]):
                if run.done("phase2"):
                    raise run.refusal(study, ["[select]"], phase_two_only=True)
                old.selection, old.phase_one = None, {}
            old.written, old.source_stamp, found = fresh.written, fresh.source_stamp, run
            old.origin, old.source_files = fresh.origin, fresh.source_files
    return found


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
