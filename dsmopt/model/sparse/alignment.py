"""Which cells of two rows hold the same feature. Found once per set of pairs, and used by every measure."""

from typing import NamedTuple

import numpy as np

from dsmopt.runtime.jit import kernel

ABSENT = np.uint32(0xFFFFFFFF)  # in place of a cell, where a row lacks the feature


class Alignment(NamedTuple):
    """For pair p, entries starts[p] to starts[p + 1] each name a cell of the first row and one of the second."""

    starts: np.ndarray
    first: np.ndarray
    second: np.ndarray
    multiplicity: np.ndarray | None = None  # how many features an entry stands for; None for one each

    def select(self, pairs: np.ndarray) -> "Alignment":
        """The entries of some pairs."""
        starts, entries = ranges(self.starts[pairs], self.starts[pairs + 1])
        multiplicity = None if self.multiplicity is None else self.multiplicity[entries]
        return Alignment(starts, self.first[entries], self.second[entries], multiplicity)

    def renumbered(self, new_cell: np.ndarray, *, needs_both: bool) -> "Alignment":
        """The entries that remain when some cells are dropped, for which `new_cell` is ABSENT."""
        return Alignment(*_renumber(*self, new_cell, needs_both))


@kernel
def ranges(begins: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The given ranges one after another, and where each starts."""
    starts = np.zeros(len(begins) + 1, np.int64)
    for i in range(len(begins)):
        starts[i + 1] = starts[i] + ends[i] - begins[i]
    out = np.empty(starts[-1], np.int64)
    for i in range(len(begins)):
        piece = out[starts[i] : starts[i + 1]]
        for j in range(len(piece)):
            piece[j] = begins[i] + j
    return starts, out


@kernel
def gather(values: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """values[cells], with 0 for ABSENT."""
    out = np.zeros(len(cells))
    if len(values):
        for i in range(len(cells)):
            value = values[min(cells[i], np.uint32(len(values) - 1))]
            out[i] = value if cells[i] != ABSENT else 0.0
    return out


@kernel
def _renumber(
    starts: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    multiplicity: np.ndarray | None,
    new_cell: np.ndarray,
    needs_both: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray | None]:
    new_starts = np.zeros_like(starts)
    new_first, new_second = np.empty(len(first) + 1, np.uint32), np.empty(len(first) + 1, np.uint32)
    new_multiplicity = np.empty(0 if multiplicity is None else len(first) + 1, np.int32)
    last = np.uint32(len(new_cell) - 1)  # holds ABSENT
    size = np.uint64(0)
    for pair in range(len(starts) - 1):
        for entry in range(np.uint64(starts[pair]), np.uint64(starts[pair + 1])):
            i, j = new_cell[min(first[entry], last)], new_cell[min(second[entry], last)]
            new_first[size], new_second[size] = i, j
            if multiplicity is not None:
                new_multiplicity[size] = multiplicity[entry]
            size += np.uint64((max(i, j) if needs_both else min(i, j)) != ABSENT)
        new_starts[pair + 1] = size
    return new_starts, new_first[:size], new_second[:size], None if multiplicity is None else new_multiplicity[:size]


@kernel
def intersect(
    starts: np.ndarray, columns: np.ndarray, width: int, first_rows: np.ndarray, second_rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The features that both rows of each pair have. Quickest when equal first rows follow each other."""
    room = 1
    for pair in range(len(first_rows)):
        row, other = first_rows[pair], second_rows[pair]
        room += min(starts[row + 1] - starts[row], starts[other + 1] - starts[other])
    pair_starts = np.zeros(len(first_rows) + 1, np.int64)
    first, second = np.empty(room, np.uint32), np.empty(room, np.uint32)
    cell_of = np.full(width, ABSENT)
    marked, size = -1, np.uint64(0)
    for pair in range(len(first_rows)):
        row, other = first_rows[pair], second_rows[pair]
        if row != marked:
            if marked >= 0:
                for cell in range(starts[marked], starts[marked + 1]):
                    cell_of[columns[cell]] = ABSENT
            for cell in range(starts[row], starts[row + 1]):
                cell_of[columns[cell]] = cell
            marked = row
        for cell in range(np.uint64(starts[other]), np.uint64(starts[other + 1])):
            first[size], second[size] = cell_of[np.uint32(columns[cell])], cell
            size += np.uint64(first[size] != ABSENT)
        pair_starts[pair + 1] = size
    return pair_starts, first[:size], second[:size]


@kernel
def merge(
    begins: np.ndarray, ends: np.ndarray, columns: np.ndarray, first_rows: np.ndarray, second_rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The features that either row of each pair has."""
    room = 0
    for pair in range(len(first_rows)):
        room += ends[first_rows[pair]] - begins[first_rows[pair]] + ends[second_rows[pair]] - begins[second_rows[pair]]
    pair_starts = np.zeros(len(first_rows) + 1, np.int64)
    first, second = np.empty(room, np.uint32), np.empty(room, np.uint32)
    size = 0
    for pair in range(len(first_rows)):
        i, i_end = begins[first_rows[pair]], ends[first_rows[pair]]
        j, j_end = begins[second_rows[pair]], ends[second_rows[pair]]
        while i < i_end or j < j_end:
            left = columns[i] if i < i_end else np.iinfo(np.int32).max
            right = columns[j] if j < j_end else np.iinfo(np.int32).max
            first[size] = i if left <= right else ABSENT
            second[size] = j if right <= left else ABSENT
            i += left <= right
            j += right <= left
            size += 1
        pair_starts[pair + 1] = size
    return pair_starts, first[:size], second[:size]
