"""Smoothed rows, which have a value for every feature but are never stored that way.

Features with equal statistics form a class. A row holds its own cells, and one cell for the rest of each class.
"""

from functools import cached_property

import numpy as np

from dsmopt.model.sparse.alignment import ABSENT, Alignment, merge
from dsmopt.model.sparse.layout import Layout
from dsmopt.model.sparse.rows import Rows
from dsmopt.runtime.jit import kernel


class FeatureClasses:
    """The kept features, grouped by equal values of some per-feature statistics."""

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
        self.sizes = np.diff(self.member_starts).astype(np.float64)

    def __len__(self) -> int:
        return len(self.sizes)


class FilledLayout(Layout):
    """A row's own cells in column order, then its class cells, whose column is one example of the class."""

    multiplicity: np.ndarray
    is_empty: np.ndarray | None = None  # the cells whose smoothed count is 0, if there are any

    def __init__(self, sparse: Layout, classes: FeatureClasses) -> None:
        starts, columns, self.multiplicity = _fill(
            sparse.starts, sparse.columns, classes.class_of, classes.examples, classes.sizes
        )
        super().__init__(sparse.frame, starts, columns)
        self.classes = classes
        self.own_ends = starts[:-1] + sparse.lengths

    @cached_property
    def shared(self) -> Alignment:
        first, second, classes = self.frame.first, self.frame.second, self.classes
        own = merge(self.starts[:-1], self.own_ends, self.columns, first, second)
        return Alignment(
            *_align(*own, self.starts, self.own_ends, self.columns, classes.class_of, classes.sizes, first, second)
        )

    @property
    def _union(self) -> Alignment:
        return self.shared


def fill(rows: Rows, classes: FeatureClasses) -> Rows:
    """The same vectors with a cell for every feature."""
    layout = FilledLayout(rows.layout, classes)
    return Rows(layout, _spread(rows.layout.starts, rows.values, layout.starts))


def expand_largest(rows: Rows, thresholds: np.ndarray, ties: np.ndarray, room: int) -> Rows:
    """Sparse rows of the features above each row's threshold, and the first `ties` of those equal to it."""
    layout = rows.layout
    assert isinstance(layout, FilledLayout)
    classes = layout.classes
    cells = layout.starts, layout.own_ends, layout.columns, rows.values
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
def _fill(
    starts: np.ndarray, columns: np.ndarray, class_of: np.ndarray, examples: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    room = len(columns) + (len(starts) - 1) * len(sizes) + 1
    new_starts, new_columns, multiplicity = np.zeros_like(starts), np.empty(room, np.int32), np.empty(room)
    size = np.uint64(0)
    for row in range(len(starts) - 1):
        left = sizes.copy()
        for cell in range(starts[row], starts[row + 1]):
            new_columns[size], multiplicity[size] = columns[cell], 1.0
            left[class_of[columns[cell]]] -= 1
            size += np.uint64(1)
        for group in range(len(sizes)):
            new_columns[size], multiplicity[size] = examples[group], left[group]
            size += np.uint64(left[group] > 0)
        new_starts[row + 1] = size
    return new_starts, new_columns[:size], multiplicity[:size]


@kernel
def _spread(starts: np.ndarray, values: np.ndarray, new_starts: np.ndarray) -> np.ndarray:
    out = np.zeros(new_starts[-1])
    for row in range(len(starts) - 1):
        for offset in range(starts[row + 1] - starts[row]):
            out[new_starts[row] + offset] = values[starts[row] + offset]
    return out


@kernel
def _align(
    own_starts: np.ndarray,
    own_first: np.ndarray,
    own_second: np.ndarray,
    starts: np.ndarray,
    own_ends: np.ndarray,
    columns: np.ndarray,
    class_of: np.ndarray,
    sizes: np.ndarray,
    first_rows: np.ndarray,
    second_rows: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    class_cell = np.empty((len(own_ends), len(sizes)), np.uint32)
    for row in range(len(own_ends)):
        for cell in range(np.uint64(own_ends[row]), np.uint64(starts[row + 1])):
            class_cell[row, np.uint32(class_of[np.uint32(columns[cell])])] = cell
    room = len(own_first) + len(first_rows) * len(sizes) + 1
    pair_starts = np.zeros_like(own_starts)
    first, second, multiplicity = np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(room)
    size = np.uint64(0)
    for pair in range(len(first_rows)):
        first_cells, second_cells, left = class_cell[first_rows[pair]], class_cell[second_rows[pair]], sizes.copy()
        for entry in range(own_starts[pair], own_starts[pair + 1]):
            i, j = own_first[entry], own_second[entry]
            group = class_of[columns[min(i, j)]]
            first[size] = first_cells[group] if i == ABSENT else i
            second[size] = second_cells[group] if j == ABSENT else j
            multiplicity[size] = 1.0
            left[group] -= 1
            size += np.uint64(1)
        for group in range(len(sizes)):
            first[size], second[size], multiplicity[size] = first_cells[group], second_cells[group], left[group]
            size += np.uint64(left[group] > 0)
        pair_starts[pair + 1] = size
    return pair_starts, first[:size], second[:size], multiplicity[:size]


@kernel
def _expand(
    starts: np.ndarray,
    own_ends: np.ndarray,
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
    is_candidate, value_of = np.zeros(len(class_of) // 8 * 8 + 8, np.uint8), np.empty(len(class_of))
    eights = is_candidate.view(np.uint64)  # to skip runs of features that are out of the question
    size = 0
    for row in range(len(own_ends)):
        threshold, ties_left = thresholds[row], int(ties[row])
        for cell in range(own_ends[row], starts[row + 1]):
            if values[cell] >= threshold and values[cell] != 0:
                group = class_of[columns[cell]]
                begin, end = member_starts[group], member_starts[group + 1]
                if values[cell] == threshold:  # only its first members can win the tie
                    end = min(end, begin + ties_left + own_ends[row] - starts[row])
                for feature in members[begin:end]:
                    is_candidate[feature], value_of[feature] = 1, values[cell]
        for cell in range(starts[row], own_ends[row]):
            is_candidate[columns[cell]] = values[cell] >= threshold and values[cell] != 0
            value_of[columns[cell]] = values[cell]
        for eight in range(len(eights)):
            if eights[eight]:
                for feature in range(8 * eight, 8 * eight + 8):
                    if is_candidate[feature] and (value_of[feature] > threshold or ties_left > 0):
                        ties_left -= value_of[feature] == threshold
                        new_columns[size], new_values[size] = feature, value_of[feature]
                        size += 1
                eights[eight] = 0
        new_starts[row + 1] = size
    return new_starts, new_columns[:size], new_values[:size]
