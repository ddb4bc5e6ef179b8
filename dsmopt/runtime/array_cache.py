"""Arrays kept in the user's cache folder. Losing them only costs time."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from dsmopt.runtime.writing import replacing

_DISK_BYTES = 500 << 20


def load(path: Path, *names: str) -> list[np.ndarray] | None:
    try:
        with np.load(path) as arrays:
            found = [arrays[name] for name in names]
        os.utime(path)
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):  # missing or damaged: fit it again
        return None
    return found


def save(path: Path, **arrays: Any) -> None:
    with suppress(OSError):  # a full or read-only disk only costs time
        path.parent.mkdir(parents=True, exist_ok=True)
        room = _DISK_BYTES
        for older in sorted(path.parent.iterdir(), key=lambda each: -each.stat().st_mtime):
            room -= older.stat().st_size
            if room < 0:
                older.unlink()
        with replacing(path) as partial, partial.open("xb") as file:
            np.savez(file, **arrays)
