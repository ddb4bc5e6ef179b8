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
        with replacing(path) as partial, partial.open("xb") as file:
            np.savez(file, **arrays)
        trim(path.parent, most_bytes)
