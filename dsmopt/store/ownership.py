"""Whose run it is. The store knows a run by its study's name, which two study files may share."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from dsmopt.errors import DsmoptError
from dsmopt.runtime.caches import digest
from dsmopt.store.record import Origin, Record
from dsmopt.store.store import Store
from dsmopt.study import identity
from dsmopt.study.sources import DEMO
from dsmopt.study.study import Study
from dsmopt.study.study_file import read_study


def origin_of(study: Study, store: Store) -> Origin:
    if study.path is None or study.label == DEMO:  # the demo's file moves with the installation
        return Origin()
    path = study.path.resolve()
    origin = Origin(file=str(path), text=digest(path.read_bytes()))
    if store.database.file:
        with suppress(ValueError):  # on another drive
            origin.from_store = os.path.relpath(path, store.database.file.parent)
    return origin


def check_owner(study: Study, store: Store, records: Sequence[Record]) -> None:
    """Raise unless the runs with these records, which bear the study's name, are its own."""
    here, origins = origin_of(study, store), [record.origin for record in records if record.origin]
    if not records or any(_is_same_place(origin, here, store) for origin in origins):
        return
    other = next((origin.file for origin in origins if _is_still_there(origin, study.name)), None)
    if other is None and any(_has_same_data(study, record, here) for record in records):
        return
    whose = f"belong to another study file, {other}" if other else "were made on other data"
    raise DsmoptError(
        f"The runs named {study.name!r} in {store} are not those of {study.label}: they {whose}. To keep both, put "
        f'name = "ANOTHER-NAME" at the top of {study.label}, or give it another --storage. '
        f"`status`, `results` and `delete` also take the name {study.name} in place of a file."
    )


def _is_same_place(origin: Origin, here: Origin, store: Store) -> bool:
    """Also where the file and the store have been moved or copied together."""
    if origin.file is None or here.file is None:
        return origin.file == here.file
    places = [Path(origin.file)]
    if store.database.file and origin.from_store:
        places.append(store.database.file.parent / origin.from_store)
    return any(os.path.exists(place) and place.samefile(here.file) for place in places)  # noqa: PTH110 (never raises)


def _is_still_there(origin: Origin, name: str) -> bool:
    if origin.file is None or not os.path.isfile(origin.file):  # noqa: PTH113
        return False
    try:
        return read_study(Path(origin.file)).name == name
    except (DsmoptError, OSError):  # it may be in the middle of an edit
        return True


def _has_same_data(study: Study, record: Record, here: Origin) -> bool:
    """Whether this is the run's file in a new place, or the file of a run that names none."""
    origin = record.origin
    try:
        changes = set(record.changes(study))
    except DsmoptError:  # the file has moved without its data
        return origin is None or origin.text == here.text
    if origin is None and study.file.corpus:  # a later version may read the same text differently
        changes.discard(identity.SOURCE)
    return not changes & {identity.SOURCE, *identity.SETS.values()}
