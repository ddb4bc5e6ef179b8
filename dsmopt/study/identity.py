"""What a run's scores depend on, so that changed data or settings never mix with old trials."""

from collections.abc import Iterable, Mapping
from typing import Any

from dsmopt.errors import listed
from dsmopt.model.parameters import CATALOGUES, Choices
from dsmopt.runtime.caches import digest
from dsmopt.study.sources import StudySource
from dsmopt.study.study import Study

SOURCE = "the source"
SEARCHED = "the searched source"  # of a study that lists its sources
SOURCES = "the list of sources"
SETS = {"phase1": "the phase-one set", "phase2": "the phase-two set"}


def source_stamp(study: Study) -> str | None:
    """Changes whenever a file that a source is made from is touched, or another takes its place. Reads none."""
    if not study.lists_sources:
        return _stamp(study.sources[0])
    stamps = {source.name: _stamp(source) for source in study.sources}
    return digest(sorted(stamps.items())) if all(stamps.values()) else None


def _stamp(source: StudySource) -> str | None:
    if not (stats := {str(file.resolve()): file.stat() for file in source.files if file.is_file()}):
        return None
    times = [(file, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for file, stat in stats.items()]
    return digest((source.study_file.language, source.counting_recipe or source.table.kind, times))


def source_files(study: Study) -> dict[str, list[int]]:
    """Return the size and time of each file that the sources are made from, by its path from the study's folder."""
    folder = study.folder.absolute()
    stats = {file.absolute(): file.stat() for source in study.sources for file in source.files if file.is_file()}
    return {
        str(file.relative_to(folder) if file.is_relative_to(folder) else file): [stat.st_size, stat.st_mtime_ns]
        for file, stat in stats.items()
    }


def changed_files(old: Mapping[str, list[int]], new: Mapping[str, list[int]]) -> list[str]:
    """Return phrases such as "added b.txt". Times count only where nothing else differs, since a copy has new ones."""
    common = [name for name in new if name in old]
    found = {
        "added": [name for name in new if name not in old],
        "removed": [name for name in old if name not in new],
        "changed": [name for name in common if old[name][0] != new[name][0]],
    }
    if not any(found.values()):
        found["changed"] = [name for name in common if old[name] != new[name]]
    return [f"{verb} {listed(names)}" for verb, names in found.items() if names]


def identity(
    study: Study, source: StudySource, kind: str, lists: Iterable[Choices], *, phase_one: bool, known: str | None = None
) -> dict[str, Any]:
    """Keyed by the words that a message uses for each part. `known` is the sources' fingerprint, if known."""
    basis = source.basis(kind)
    settings = {setting for choices in lists for each in choices.values() for setting in each}

    with study.own_names():
        formulas = [own for catalogue in CATALOGUES.values() for own in catalogue.own()]

    def words(given: Iterable[str] | None) -> str | None:
        return None if given is None else digest(sorted(set(given)))

    return {
        SOURCE: known or fingerprint(study),
        **({SOURCES: sorted(str(each.name) for each in study.sources), SEARCHED: source.name} if source.name else {}),
        **({SETS["phase1"]: study.fingerprints("phase1")} if phase_one else {}),
        SETS["phase2"]: study.fingerprints("phase2"),
        "the stop words": words(source.stop_words),
        "svd_words": basis if isinstance(basis, int) else words(basis),
        **{key: getattr(study.file, key) for key in ("language", "objective", "unknown", "wide", "dense")},
        **{f"the definition of {own}": digest(own.entry) for own in formulas if own in settings},
    }


def fingerprint(study: Study, known: Mapping[str | None, str] = {}) -> str:
    """Return that of all sources, since each has a say in which items count. Those of some may be `known`."""
    each = sorted((source.name, known.get(source.name) or source.fingerprint) for source in study.sources)
    return digest(each) if study.lists_sources else each[0][1]


def changed_data(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    return [
        key if key.startswith("the ") else f"{key} (was {str(old[key]).lower()}, is {str(new[key]).lower()})"
        for key in new
        if key in old and key != SEARCHED and old[key] != new[key]
    ]
