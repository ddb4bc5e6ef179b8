"""Smoothed rows, which have a value for every feature but are never stored that way.

Features with equal statistics form a class. A row holds its own cells, and one cell for the rest of each class.
"""

from functools import cached_property

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from dsmopt.model.sparse.alignment import ABSENT, Alignment
from dsmopt.model.sparse.layout import Layout
from dsmopt.model.sparse.rows import Rows
from dsmopt.runtime.jit import compiled, kernel


class FeatureClasses:
    """The kept features, grouped by equal values of some per-feature statistics. The last one orders the classes."""

    def __init__(self, kept: np.ndarray, statistics: list[np.ndarray]) -> None:
        features = np.flatnonzero(kept)
        keys = np.array([statistic[features] for statistic in statistics], dtype=np.float64)
        order = np.lexsort(keys)
        opens = np.ones(len(features), dtype=bool)
        opens[1:] = (np.diff(keys[:, order]) != 0).any(axis=0)
        self.class_of = np.full(len(kept), -1, np.int32)  # -1 for a feature that was filtered out
        self.class_of[features[order]] = np.cumsum(opens) - 1
        self.members = features[order].astype(np.int32)  # class by class, each in feature order
        self.member_starts = np.append(np.flatnonzero(opens), len(features))
        self.examples = self.members[opens]
        self.sizes = np.diff(self.member_starts).astype(np.int32)

    def __len__(self) -> int:
        return len(self.sizes)


class FilledLayout(Layout):
    """A row's own cells in column order, then a cell for each class, whose column is one example of the class.

    Where a row owns a whole class, that cell stands for no feature, but still holds what such a feature would get.
    """

    multiplicity: np.ndarray
    is_empty: np.ndarray | None = None  # the cells whose smoothed count is 0, if there are any

    def __init__(self, own: Layout, classes: FeatureClasses) -> None:
        self.frame, self.own, self.classes = own.frame, own, classes
        self.starts = own.starts + len(classes) * np.arange(len(own) + 1)
        self.own_ends = self.starts[:-1] + own.lengths
        self.multiplicity = np.empty(self.starts[-1], np.int32)
        _count_features(own.starts, own.columns, classes.class_of, classes.sizes, self.multiplicity)

    @cached_property
    def columns(self) -> np.ndarray:
        own = np.split(self.own.columns, self.own.starts[1:-1])
        return np.concatenate([part for row in own for part in (row, self.classes.examples)])

    @cached_property
    def paired(self) -> Alignment:
        """For each pair, the features that either row owns."""
        union, frame = self.own.union(), self.frame
        places = self._paired_classes, self.starts[:-1] - self.own.starts[:-1], self.own_ends
        first = _own_or_class(union.starts, union.first, frame.first, *places)
        return Alignment(union.starts, first, _own_or_class(union.starts, union.second, frame.second, *places))

    @cached_property
    def unowned(self) -> np.ndarray:
        """By pair and class, how many features neither row owns."""
        return _count_unowned(self.paired.starts, self._paired_classes, self.classes.sizes)

    @cached_property
    def _paired_classes(self) -> np.ndarray:
        union = self.own.union()
        return _classes_of_entries(union.first, union.second, self.own.columns, self.classes.class_of)

    @cached_property
    def shared(self) -> Alignment:
        paired, class_starts = self.paired, (self.own_ends[self.frame.first], self.own_ends[self.frame.second])
        return Alignment(*_align(paired.starts, paired.first, paired.second, *class_starts, self.unowned))

    @property
    def _union(self) -> Alignment:
        return self.shared


def expand_largest(rows: Rows, thresholds: np.ndarray, ties: np.ndarray, room: int) -> Rows:
    """Sparse rows of the features above each row's threshold, and the first `ties` of those equal to it."""
    layout = rows.layout
    assert isinstance(layout, FilledLayout)
    classes = layout.classes
    cells = layout.starts, layout.own_ends, layout.own.starts, layout.own.columns, rows.values
    membership = classes.class_of, classes.member_starts, classes.members
    starts, columns, values = _expand(*cells, *membership, thresholds, ties, room)
    return Rows(Layout(layout.frame, starts, columns), values)


def written_out(rows: Rows) -> Rows:
    """The same vectors with a cell for each non-zero feature, in column order. Take few smoothed rows at a time."""
    if not isinstance(rows.layout, FilledLayout):
        return rows
    count = len(rows.layout)
    return expand_largest(rows, np.full(count, -np.inf), np.zeros(count), int(rows.totals.size.sum()))


@kernel
def _count_features(
    starts: np.ndarray, columns: np.ndarray, class_of: np.ndarray, sizes: np.ndarray, multiplicity: np.ndarray
) -> None:
    for row in range(len(starts) - 1):
        cells = multiplicity[starts[row] + row * len(sizes) :]
        owned = starts[row + 1] - starts[row]
        left = cells[owned:]
        for group in range(len(sizes)):
            left[group] = sizes[group]
        for cell in range(owned):
            cells[cell] = 1
            left[class_of[columns[starts[row] + cell]]] -= 1


@kernel
def _classes_of_entries(first: np.ndarray, second: np.ndarray, columns: np.ndarray, class_of: np.ndarray) -> np.ndarray:
    classes = np.empty(len(first), np.int32)
    for entry in range(len(first)):
        present = min(first[entry], second[entry])  # ABSENT is the largest number
        classes[entry] = class_of[np.uint32(columns[present])]
    return classes


@kernel
def _own_or_class(
    starts: np.ndarray,
    own_cells: np.ndarray,
    rows: np.ndarray,
    classes: np.ndarray,
    shifts: np.ndarray,
    own_ends: np.ndarray,
) -> np.ndarray:
    """For each entry, the cell that holds its feature in the pair's row."""
    cells = np.empty_like(own_cells)
    for pair, row in enumerate(rows):
        for entry in range(np.uint64(starts[pair]), np.uint64(starts[pair + 1])):
            is_own = own_cells[entry] != ABSENT
            cells[entry] = own_cells[entry] + shifts[row] if is_own else own_ends[row] + classes[entry]
    return cells


@kernel
def _count_unowned(starts: np.ndarray, owned_classes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    unowned = np.empty((len(starts) - 1, len(sizes)), np.int32)
    for pair in range(len(unowned)):
        for group in range(len(sizes)):
            unowned[pair, group] = sizes[group]
        for group in owned_classes[starts[pair] : starts[pair + 1]]:
            unowned[pair, group] -= 1
    return unowned


@kernel
def _align(
    paired_starts: np.ndarray,
    paired_first: np.ndarray,
    paired_second: np.ndarray,
    first_class_starts: np.ndarray,
    second_class_starts: np.ndarray,
    unowned: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    room = len(paired_first) + unowned.size + 1
    starts = np.zeros_like(paired_starts)
    first, second, multiplicity = np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(room, np.int32)
    size = np.uint64(0)
    for pair in range(len(unowned)):
        for entry in range(paired_starts[pair], paired_starts[pair + 1]):
            first[size], second[size], multiplicity[size] = paired_first[entry], paired_second[entry], 1
            size += np.uint64(1)
        i, j = first_class_starts[pair], second_class_starts[pair]
        for group in range(unowned.shape[1]):
            first[size], second[size], multiplicity[size] = i + group, j + group, unowned[pair, group]
            size += np.uint64(unowned[pair, group] > 0)
        starts[pair + 1] = size
    return starts, first[:size], second[:size], multiplicity[:size]


@kernel
def _expand(
    starts: np.ndarray,
    own_ends: np.ndarray,
    own_starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    class_of: np.ndarray,
    member_starts: np.ndarray,
    members: np.ndarray,
    thresholds: np.ndarray,
    ties: np.ndarray,
    room: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    new_starts, new_columns, new_values = np.zeros_like(starts), np.empty(room, np.int32), np.empty(room)
    candidates = np.zeros(len(class_of) // 64 + 1, np.uint64)  # a bit for each feature
    size = 0
    for row in range(len(own_ends)):
        threshold, ties_left = thresholds[row], int(ties[row])
        class_values = values[own_ends[row] : starts[row + 1]]
        for group in range(np.uint64(len(class_values))):
            if class_values[group] >= threshold and class_values[group] != 0:
                begin, end = member_starts[group], member_starts[group + np.uint64(1)]
                if class_values[group] == threshold:  # only its first members can win the tie
                    end = min(end, begin + ties_left + own_ends[row] - starts[row])
                for member in range(np.uint64(begin), np.uint64(end)):
                    candidates[members[member] >> 6] |= _bit(members[member])
        own, own_columns = starts[row], columns[own_starts[row] : own_starts[row + 1]]
        for feature in own_columns:
            candidates[feature >> 6] |= _bit(feature)
        for index in range(len(candidates)):
            bits, candidates[index] = candidates[index], 0
            while bits:
                feature = 64 * index + np.int64(trailing_zeros(bits))  # type: ignore[call-arg]
                bits &= bits - np.uint64(1)
                if own < own_ends[row] and own_columns[own - starts[row]] == feature:
                    value, own = values[own], own + 1
                else:
                    value = class_values[class_of[feature]]
                if value != 0 and (value > threshold or (value == threshold and ties_left > 0)):
                    ties_left -= value == threshold
                    new_columns[size], new_values[size] = feature, value
                    size += 1
        new_starts[row + 1] = size
    return new_starts, new_columns[:size], new_values[:size]


@compiled(inline="always")
def _bit(feature: int) -> np.uint64:
    return np.uint64(1) << np.uint64(feature & 63)
