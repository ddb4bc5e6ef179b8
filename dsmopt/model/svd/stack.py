"""Many words' rows, stored by column."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from dsmopt.model.sparse.filled import FilledLayout
from dsmopt.model.sparse.rows import Rows
from dsmopt.model.svd.background import Background
from dsmopt.runtime.jit import kernel

_WAITING_ROWS = 96  # smoothed rows whose class cells are compressed together
_LARGEST_BACKGROUND = 10.0  # only a class cell that stands for no feature can exceed 1; own cells must cancel it


class Stack(NamedTuple):
    """A word's value of feature f is sparse[word, f], plus, if it is smoothed, background[word, class of f]."""

    sparse: sp.csc_array
    background: Background | None = None

    @classmethod
    def of(cls, pieces: Iterable[Rows], count: int, room: int, sample: Iterable[Rows] = ()) -> "Stack":
        """From `count` rows of length 1, with at most `room` cells of their own. Unused room takes no memory.

        A `sample` of the rows is read only if they are smoothed, to find a compact way of storing them.
        """
        starts, columns, values = np.zeros(count + 1, np.int32), np.empty(room + 1, np.int32), np.empty(room + 1)
        splitter, done = None, 0
        for rows in pieces:
            if isinstance(rows.layout, FilledLayout):
                splitter = splitter or _Splitter(Background(rows.layout.classes, _class_cells(sample)))
                rows = splitter.own_part(rows.layout, rows.values)
            _append_non_zero(rows.layout.starts, rows.layout.columns, rows.values, starts[done:], columns, values)
            done += len(rows.layout)
        background = splitter.finish() if splitter else None
        by_row = sp.csr_array((count, rows.layout.frame.width))  # given the arrays, SciPy would copy their used parts
        by_row.data, by_row.indices, by_row.indptr = values[: starts[-1]], columns[: starts[-1]], starts
        return cls(by_row.tocsc(), background)

    def digest(self) -> str:
        """Equal for equal rows, whichever settings made them."""
        arrays = [np.array(self.sparse.shape), self.sparse.indptr, self.sparse.indices, self.sparse.data]
        if self.background is not None:
            arrays.append(self.background.classes.class_of)
            for strip in self.background:
                arrays += [
                    strip.classes,
                    strip.amounts,
                    *([] if strip.patterns is None else strip.patterns),
                ]
        digest = hashlib.sha256()
        for array in arrays:
            digest.update(array.data)
        return digest.hexdigest()


def arrays_of(matrix: sp.csc_array | sp.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A sparse matrix as kernels take it."""
    return matrix.indptr.astype(np.int64, copy=False), matrix.indices.astype(np.int32, copy=False), matrix.data


def _class_cells(pieces: Iterable[Rows]) -> Iterator[np.ndarray]:
    for rows in pieces:
        assert isinstance(rows.layout, FilledLayout)
        for begin, end in zip(rows.layout.own_ends, rows.layout.starts[1:], strict=True):
            yield rows.values[begin:end]


class _Splitter:
    """Moves smoothed rows' class cells into a background."""

    def __init__(self, background: Background) -> None:
        self._background = background
        self._class_cells, self._waiting = np.empty((_WAITING_ROWS, len(background.classes))), 0

    def own_part(self, layout: FilledLayout, values: np.ndarray) -> Rows:
        """What the rows' own cells add to the background."""
        own, added = layout.own, np.empty(len(layout.own.columns))
        for row, own_end in enumerate(layout.own_ends):
            begin, end = layout.starts[row : row + 2]
            if self._waiting == _WAITING_ROWS:
                self._background.append(self._class_cells)
                self._waiting = 0
            class_cells = self._class_cells[self._waiting]
            values[own_end:end].clip(-_LARGEST_BACKGROUND, _LARGEST_BACKGROUND, out=class_cells)
            cells = slice(own.starts[row], own.starts[row + 1])
            added[cells] = values[begin:own_end] - class_cells[layout.classes.class_of[own.columns[cells]]]
            self._waiting += 1
        return Rows(own, added)

    def finish(self) -> Background:
        self._background.append(self._class_cells[: self._waiting])
        del self._class_cells
        return self._background


@kernel
def _append_non_zero(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    all_starts: np.ndarray,
    all_columns: np.ndarray,
    all_values: np.ndarray,
) -> None:
    size = np.uint64(all_starts[0])
    for row in range(len(starts) - 1):
        for cell in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            all_columns[size], all_values[size] = columns[cell], values[cell]
            size += np.uint64(values[cell] != 0)
        all_starts[row + 1] = size
