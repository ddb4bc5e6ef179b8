"""Where the cells of a few rows sit, apart from their values. Stages change the values and share the layout."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dsmopt.model.sparse.alignment import ABSENT, Alignment, intersect, merge
from dsmopt.runtime.jit import kernel

NO_PAIRS = np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class Frame:
    """What stays the same through all stages but SVD: the space that the rows live in, and the pairs to compare."""

    width: int  # columns are numbered below this
    dimension: int  # n: the columns that the filters kept
    first: np.ndarray  # for each pair, its rows
    second: np.ndarray
    dense: bool = False  # a zero is a coordinate like any other
    among: np.ndarray | None = None  # in a patch, the pairs' places among all the pairs


class Layout:
    """Row r owns cells starts[r] to starts[r + 1], in ascending column order. A cell may hold a zero."""

    multiplicity: np.ndarray | None = None  # how many features a cell stands for; None for one each

    def __init__(self, frame: Frame, starts: np.ndarray, columns: np.ndarray) -> None:
        self.frame = frame
        self.starts = starts.astype(np.int64, copy=False)
        self._columns = columns.astype(np.int32, copy=False)

    @classmethod
    def of_dense(cls, rows: int, width: int, first: np.ndarray = NO_PAIRS, second: np.ndarray = NO_PAIRS) -> "Layout":
        columns = np.tile(np.arange(width, dtype=np.int32), rows)
        return cls(Frame(width, width, first, second, dense=True), np.arange(rows + 1) * width, columns)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def columns(self) -> np.ndarray:
        return self._columns

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    @cached_property
    def shared(self) -> Alignment:
        """For each pair, the features where both rows have a cell."""
        frame = self.frame
        return Alignment(*intersect(self.starts, self.columns, frame.width, frame.first, frame.second))

    @property
    def paired(self) -> Alignment:
        """The shared features, apart from those that lie side by side in all rows."""
        return self.shared

    @cached_property
    def _union(self) -> Alignment:
        return Alignment(*merge(self.starts[:-1], self.starts[1:], self.columns, self.frame.first, self.frame.second))

    def union(self, pairs: np.ndarray | None = None) -> Alignment:
        """For these pairs or all, the features where either row has a cell."""
        return self._union if pairs is None else self._union.select(pairs)

    def per_cell(self, row_values: np.ndarray) -> np.ndarray:
        return np.repeat(row_values, self.lengths)

    def without_zeros(self, values: np.ndarray) -> tuple["Layout", np.ndarray]:
        starts, kept, new_cell = _drop_zeros(self.starts, values)
        return _Part(self, starts, new_cell), kept


class _Part(Layout):
    """Some of another layout's cells. Filtering its alignments is much cheaper than finding them again."""

    def __init__(self, whole: Layout, starts: np.ndarray, new_cell: np.ndarray) -> None:
        self.frame, self.starts = whole.frame, starts
        self._whole, self._new_cell = whole, new_cell
        if whole.multiplicity is not None:
            self.multiplicity = _kept(whole.multiplicity, new_cell, starts[-1])

    @cached_property
    def columns(self) -> np.ndarray:
        return _kept(self._whole.columns, self._new_cell, self.starts[-1])

    @cached_property
    def shared(self) -> Alignment:
        return self._whole.shared.renumbered(self._new_cell, needs_both=True)

    def union(self, pairs: np.ndarray | None = None) -> Alignment:
        return self._whole.union(pairs).renumbered(self._new_cell, needs_both=False)


@kernel
def _drop_zeros(starts: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    new_starts = np.zeros_like(starts)
    kept = np.empty(len(values) + 1)
    new_cell = np.empty(len(values) + 1, np.uint32)
    size = np.uint32(0)
    for row in range(len(starts) - 1):
        for cell in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            is_kept = np.uint32(values[cell] != 0)
            kept[size] = values[cell]
            new_cell[cell] = size | np.uint32(is_kept - np.uint32(1))  # ABSENT for a zero, without a branch
            size = np.uint32(size + is_kept)
        new_starts[row + 1] = size
    new_cell[-1] = ABSENT
    return new_starts, kept[:size], new_cell


@kernel
def _kept(per_cell: np.ndarray, new_cell: np.ndarray, size: int) -> np.ndarray:
    out = np.empty(size + 1, per_cell.dtype)
    for cell in range(len(per_cell)):
        out[min(new_cell[cell], np.uint32(size))] = per_cell[cell]  # the dropped ones all land past the end
    return out[:size]
