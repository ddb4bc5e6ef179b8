"""Keeping freed memory at hand. A grid frees and asks for the same few large arrays thousands of times a second."""

import ctypes
import platform
from functools import cache

# The options of mallopt(3).
_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD = -1, -2, -3


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def keep_freed_memory() -> None:
    """Stop glibc from returning each array to the system, whose fresh pages cost more than the arithmetic on them."""
    if library := _glibc():
        for option, megabytes in ((_MMAP_THRESHOLD, 32), (_TOP_PAD, 32), (_TRIM_THRESHOLD, 160)):
            library.mallopt(option, megabytes << 20)


def release_freed_memory() -> None:
    """Make room for other processes, or for arrays that are too large to reuse it."""
    if library := _glibc():
        library.malloc_trim(0)
