"""Arrays kept in the user's cache folder. Losing them only costs time."""

from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from dsmopt.runtime.caches import mark_used, trim
from dsmopt.runtime.writing import replacing

_DISK_BYTES = 1 << 30  # in each folder


def load(path: Path, *names: str) -> list[np.ndarray] | None:
    try:
        with np.load(path) as arrays:
            found = [arrays[name] for name in names]
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):  # missing or damaged: fit it again
        return None
    mark_used(path)
    return found


def save(path: Path, most_bytes: int = _DISK_BYTES, /, **arrays: Any) -> None:
    with suppress(OSError):  # a full or read-only disk only costs time
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as partial, partial.open("xb") as file:
            np.savez(file, **arrays)
        trim(path.parent, most_bytes)


def mapped(stem: Path, *names: str) -> list[np.ndarray] | None:
    """What `save_apart` kept. Only the parts that are used get read."""
    paths = [_part(stem, name) for name in names]
    try:
        found = [np.asarray(np.load(path, mmap_mode="c")) for path in paths]
    except (OSError, ValueError, EOFError):
        return None
    for path in paths:
        mark_used(path)
    return found


def save_apart(stem: Path, /, **arrays: np.ndarray) -> None:
    """A file for each array, in this order. So if the last is new, all are."""
    with suppress(OSError):
        stem.parent.mkdir(parents=True, exist_ok=True)
        for name, array in arrays.items():
            with replacing(_part(stem, name)) as partial, partial.open("xb") as file:
                np.save(file, array)
        trim(stem.parent, _DISK_BYTES)


def _part(stem: Path, name: str) -> Path:
    return stem.with_name(f"{stem.name}.{name}.npy")
