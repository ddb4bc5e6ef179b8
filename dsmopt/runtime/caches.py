"""The user's cache folder. Each kind of thing in it is bounded, and losing it only costs time."""

import hashlib
import math
import os
import time
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path


def digest(value: object) -> str:
    """Return a short text that stands for a value with a steady `repr`. Stored runs hold these, so it cannot change."""
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def cache_folder(kind: str) -> Path:
    """Where things of one kind are kept. It may not exist yet, and may be impossible to make."""
    return user_cache_path("dsmopt") / kind


def mark_used(path: Path) -> None:
    """Put a file last in the order in which `trim` removes them."""
    with suppress(OSError):  # a read-only cache is still worth reading
        os.utime(path, ns=(time.time_ns(), path.stat().st_mtime_ns))  # a run watches when its source changed


def trim(folder: Path, most_bytes: float, most_files: float = math.inf, pattern: str = "*") -> None:
    """Remove the files that were used longest ago, with their namesakes, until the rest fit. The latest stays."""
    with suppress(OSError):  # another process may be trimming too
        whole = [file for file in folder.glob(pattern) if not file.name.startswith(".")]  # the rest are being written
        kept_bytes = 0
        for place, file in enumerate(sorted(whole, key=lambda file: file.stat().st_atime_ns, reverse=True)):
            kept_bytes += file.stat().st_size
            if place and (kept_bytes > most_bytes or place >= most_files):
                for namesake in {file, *folder.glob(f"{file.stem}.*")}:
                    namesake.unlink()
