"""Keeping the rows of a matrix that are dear to compute and often wanted."""

from collections.abc import Callable

import numpy as np

from dsmopt.runtime.threads import blocks, thread_map

_NOT_KEPT = -1
_ROWS_AT_ONCE = 1024

Deliver = Callable[[slice, np.ndarray], None]  # takes a part of the rows that were asked for, and their vectors


class KeptRows:
    """Keeps each of `worth_keeping`, among `height` rows, once it has been computed. Unused room takes no memory."""

    def __init__(self, worth_keeping: np.ndarray, height: int, width: int) -> None:
        self._slot_of_row = np.full(height, _NOT_KEPT, np.int32)
        self._slot_of_row[worth_keeping] = np.arange(len(worth_keeping))
        self._is_filled = np.zeros(len(worth_keeping) + 1, bool)  # the last stands for _NOT_KEPT
        self._matrix = np.empty((len(worth_keeping), width), np.float32)

    def take(
        self,
        rows: np.ndarray,
        compute: Callable[[np.ndarray, Deliver], object],
        finish: Callable[[np.ndarray], np.ndarray] = np.asarray,
    ) -> np.ndarray:
        """Return `finish` of these rows. `compute` is asked for those that are not kept, and delivers them in parts."""
        slots = self._slot_of_row[rows]
        kept, new = np.flatnonzero(self._is_filled[slots]), np.flatnonzero(~self._is_filled[slots])
        out = np.empty((len(rows), finish(self._matrix[:0]).shape[1]), np.float32)

        def copy(some: slice) -> None:
            out[kept[some]] = finish(self._matrix[slots[kept[some]]])

        def deliver(some: slice, vectors: np.ndarray) -> None:
            out[new[some]], own = finish(vectors), slots[new[some]]
            self._matrix[own[own != _NOT_KEPT]] = vectors[own != _NOT_KEPT]
            self._is_filled[own[own != _NOT_KEPT]] = True

        thread_map(copy, blocks(len(kept), _ROWS_AT_ONCE))
        if len(new):
            compute(rows[new], deliver)
        return out


def in_blocks(vectors: np.ndarray, deliver: Deliver) -> None:
    """Deliver vectors that were computed all at once."""
    thread_map(lambda some: deliver(some, vectors[some]), blocks(len(vectors), _ROWS_AT_ONCE))
