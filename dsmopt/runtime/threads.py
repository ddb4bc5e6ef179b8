"""Spreading work over this process's cores, in pieces that do not depend on how many there are."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from dsmopt.runtime.memory import require_memory, room_under_ulimit
from dsmopt.runtime.processes import available_cores

Piece = TypeVar("Piece")
Outcome = TypeVar("Outcome")

_MOST_THREADS = 16  # each holds a piece's temporary arrays
_BYTES_PER_THREAD = 500 << 20  # of address space: those, its stack, its heap and BLAS's buffer
_BLAS_BYTES = 160 << 20
_limit: int | None = None
_cores = cache(available_cores)
_is_inside = ContextVar("is_inside", default=False)


def use_threads(count: int | None) -> None:
    """Let `thread_map` use so many threads in this process; None for one on each core. A worker of many takes 1."""
    global _limit
    _limit = count


@contextmanager
def at_most_threads(count: int | None) -> Iterator[None]:
    """Do the same for a while. None changes nothing."""
    before = _limit
    use_threads(count or before)
    try:
        yield
    finally:
        use_threads(before)


def thread_count() -> int:
    """Return how many threads `thread_map` uses."""
    affordable = [max(1, room // _BYTES_PER_THREAD) for room in room_under_ulimit()]
    return 1 if _is_inside.get() else min([_limit or min(_cores(), _MOST_THREADS), *affordable])


def blocks(length: int, size: int) -> list[slice]:
    """Return consecutive slices of `size` that cover `length`."""
    return [slice(begin, min(begin + size, length)) for begin in range(0, length, size)]


def thread_map(function: Callable[[Piece], Outcome], pieces: Iterable[Piece]) -> list[Outcome]:
    """Return `function` of each piece, in order. It should release the GIL, as kernels and NumPy do."""
    pieces = list(pieces)
    if _is_inside.get():
        return [function(piece) for piece in pieces]
    threads, context = min(thread_count(), len(pieces)), copy_context()  # NumPy keeps its `errstate` there
    context.run(_is_inside.set, True)
    with one_blas_thread():
        if threads <= 1:
            return [context.run(function, piece) for piece in pieces]
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(lambda piece: context.copy().run(function, piece), pieces))


def by_blocks(function: Callable[[slice], np.ndarray], out: np.ndarray, size: int = 256) -> np.ndarray:
    """Return `out`, with each block of rows set to `function` of it. Small temporary arrays stay in the cache."""

    def fill(rows: slice) -> None:
        out[rows] = function(rows).reshape(out[rows].shape)

    thread_map(fill, blocks(len(out), size))
    return out


def in_background(function: Callable[[], Outcome]) -> Callable[[], Outcome]:
    """Return a function that waits for this one's outcome. With a core to spare, the work begins now."""
    if thread_count() == 1:
        return cache(function)
    pool = ThreadPoolExecutor(1)
    outcome = pool.submit(copy_context().run, function)
    pool.shutdown(wait=False)
    return outcome.result


def one_blas_thread() -> AbstractContextManager:
    """Return a context in which BLAS has one thread, so that the last digits do not depend on the number of cores."""
    return _blas().limit(limits=1, user_api="blas")


@cache
def _blas() -> ThreadpoolController:
    from scipy.linalg import blas  # it brings a library of its own, and only loaded ones are found

    # OpenBLAS takes its buffer at the first product. If there is no room then, it tries for ever, deaf to Ctrl-C.
    require_memory(_BLAS_BYTES, "Linear algebra", "Allow more memory, as with `ulimit -v`.")
    controller, square = ThreadpoolController(), np.ones((200, 200))
    with controller.limit(limits=1, user_api="blas"):
        blas.dgemm(1.0, square, square @ square)
    return controller
