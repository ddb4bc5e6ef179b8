"""Arrays that may be larger than the memory, in files that the system removes with them."""

import math
import tempfile
from contextlib import suppress
from typing import IO

import numpy as np
from numpy.typing import DTypeLike

from dsmopt.runtime.caches import cache_folder

IN_MEMORY_BYTES = 1 << 29


def large_array(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """An empty array: in memory if it is small, and else on disk."""
    is_small = math.prod(shape) * np.dtype(dtype).itemsize <= IN_MEMORY_BYTES
    return np.empty(shape, dtype) if is_small else _on_disk(shape, dtype)


def spilled(array: np.ndarray) -> np.ndarray:
    """A copy on disk."""
    copy = _on_disk(array.shape, array.dtype) if array.size else np.empty_like(array)
    copy[...] = array
    return copy


def spill_file() -> IO[bytes]:
    """Return a new file with no name, on a disk."""
    folder = cache_folder("spilled")  # not the folder for temporary files, which is often memory itself
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return tempfile.TemporaryFile(dir=folder if folder.is_dir() else None)


def _on_disk(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    with spill_file() as file:
        return np.asarray(np.memmap(file, dtype, "w+", shape=shape))
