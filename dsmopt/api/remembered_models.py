"""Answering a command from the vectors that an earlier one left in the cache, with no store, study or source opened."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np

from dsmopt import __version__
from dsmopt.api.models import as_study, load_model, load_models
from dsmopt.engine.model import Model
from dsmopt.engine.snapshot import Snapshot, snapshot_of
from dsmopt.runtime import array_cache
from dsmopt.runtime.caches import cache_folder

Stamps = dict[str, list[int]]


def model_for(
    words: Iterable[str], target: str, config: str | None, *, settings: str, storage: str | None, search: str | None
) -> Model:
    """What `load_model` gives, as far as these words' similarities and their usual candidate neighbours go."""
    path = _cache_path(target, config, settings, storage, search)
    is_current, snapshot = _read(path)
    model = None
    if not is_current:
        stamps = _stamps(_files_behind(target, config, storage, search))  # first, so that no later change is missed
        model = load_model(target, config, settings=settings, storage=storage, search=search)
        if stamps:
            _write(path, stamps, snapshot := snapshot_of(model))
    if snapshot and set(words).issubset(snapshot.words):
        return snapshot.model()
    return model or load_model(target, config, settings=settings, storage=storage, search=search)


def models_for(
    words: Iterable[str], target: str, config: str | None, *, settings: str, storage: str | None, search: str | None
) -> dict[str, Model]:
    """Likewise what `load_models` gives for one target: several models for a study of several sources."""
    is_remembered = _described(_cache_path(target, config, settings, storage, search))
    if not is_remembered and (study := as_study(target)) and study.lists_sources:
        return load_models([study], config, settings=settings, storage=storage, search=search)
    return {Path(target).name: model_for(words, target, config, settings=settings, storage=storage, search=search)}


def _cache_path(*request: str | None) -> Path:
    described = repr((__version__, Path.cwd(), *request)).encode(errors="replace")
    return cache_folder("models") / hashlib.sha256(described).hexdigest()[:32]


def _described(path: Path) -> dict | None:
    """What the cache says of a model, unless any file behind it has changed."""
    about = json.loads(stored[0].tobytes()) if (stored := array_cache.mapped(path, "about")) else None
    return about if about and about["stamps"] == _stamps(about["stamps"]) else None


def _files_behind(target: str, config: str | None, storage: str | None, search: str | None) -> list[Path]:
    """The files that decide the model; none if it could change while they stay as they are."""
    from dsmopt.data.sources.loading import source_files

    if (study := as_study(target)) is None:
        return source_files(Path(target)) if Path(target).is_file() else []
    assert study.path is not None
    files = [study.path, *_named_files(study.file.model_dump(), study.path.parent)]
    if study.file.sources or (study.file.source and study.file.source.transformer):
        return []
    if not study.file.corpus:
        if not study.sources[0].files:
            return []
        files += study.sources[0].files
    if config is not None:
        return [] if study.file.corpus else files  # a corpus may gain files, whereas a finished run's model stays
    from dsmopt.store.runs import best_run, load_runs

    run = best_run(load_runs(study, storage, search))
    database = run.store.database.file
    return [*files, database, Path(f"{database}-wal")] if database and run.finished else []


def _named_files(value: object, folder: Path) -> Iterator[Path]:
    if isinstance(value, str | os.PathLike):
        if os.path.isfile(file := folder / os.path.expanduser(value)):  # noqa: PTH111, PTH113 - these take any text
            yield file
    elif isinstance(value, Mapping | list | tuple):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _named_files(each, folder)


def _stamps(files: Iterable[str | Path]) -> Stamps:
    def stamp(file: Path) -> list[int]:
        if not (file.is_file() and (state := file.stat()).st_size):  # reading SQLite makes an empty log, for a while
            return []
        return [state.st_size, state.st_mtime_ns, state.st_ctime_ns, state.st_ino]

    return {str(file): stamp(Path(file)) for file in files}


def _write(path: Path, stamps: Stamps, snapshot: Snapshot | None) -> None:
    """That there can be no snapshot is worth remembering too."""
    about, arrays = snapshot.taken_apart() if snapshot else ({}, {})
    about |= {"stamps": stamps, "arrays": list(arrays)}
    array_cache.save_apart(path, **arrays, about=np.frombuffer(json.dumps(about).encode(), np.uint8))


def _read(path: Path) -> tuple[bool, Snapshot | None]:
    """Whether the cache knows the model as it is now, and its snapshot if it has one."""
    if not (about := _described(path)) or (arrays := array_cache.mapped(path, *about["arrays"])) is None:
        return False, None
    return True, Snapshot.put_together(about, dict(zip(about["arrays"], arrays, strict=True))) if arrays else None
