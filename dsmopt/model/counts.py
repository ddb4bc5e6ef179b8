"""Counts after the filters and any Freq transform, with the statistics that follow from them."""

from collections.abc import Callable, Collection
from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dsmopt.model.filters import CountFilters
from dsmopt.model.sparse.layout import NO_PAIRS, Frame, Layout
from dsmopt.model.sparse.rows import Rows
from dsmopt.model.table import Table, row_groups
from dsmopt.model.transforms import transform
from dsmopt.runtime.jit import kernel

_EVERY_CELL = np.empty(0, np.uint8)


class CountRows(NamedTuple):
    """Some words' kept cells."""

    words: np.ndarray  # their rows in the table
    rows: Rows
    totals: np.ndarray  # R, by word and block: the kept cells, plus the removed ones at their raw value


class KeptCounts:
    """A table as the weighting schemes see it, before smoothing. Rows are made on demand."""

    def __init__(self, table: Table, filters: CountFilters, function: str, stop_words: Collection[str]) -> None:
        self.table, self.function = table, function
        self.kept = table.feature_frequency > filters.min_feature_frequency
        if filters.stop_words == "true":
            self.kept &= ~table.space.is_stop_word(stop_words)
        self.dimension = int(self.kept.sum())
        self._least = filters.min_cell_frequency

    def with_table(self, table: Table) -> "KeptCounts":
        """Return the same filters and transform on another table with these columns."""
        counts = copy(self)
        counts.table = table
        return counts

    def take(self, words: np.ndarray, first: np.ndarray = NO_PAIRS, second: np.ndarray = NO_PAIRS) -> CountRows:
        return self._take(words, Frame(self.table.width, self.dimension, first, second), np.zeros(self.table.width))

    def _take(self, words: np.ndarray, frame: Frame, removed_by_feature: np.ndarray) -> CountRows:
        table, matrix = self.table, self.table.matrix
        totals = np.zeros((len(words), table.blocks))
        if table.space.unlisted_by_word is not None:
            totals[:, 0] = table.space.unlisted_by_word[words]
        frequent = table.frequent_cells(self._least) if self._least > 0 else _EVERY_CELL
        starts, columns, counts = _take_kept(
            *(matrix.indptr, matrix.indices, matrix.data, words.astype(np.int64)),
            *(self.kept, frequent, table.block_of, totals, removed_by_feature),
        )
        rows = transform(Rows(Layout(frame, starts, columns), counts), self.function)
        _add_by_block(starts, columns, rows.values, table.block_of, totals)
        return CountRows(words, rows, totals)

    def _over_all_cells(self, visit: Callable[[Rows], None]) -> np.ndarray:
        """Show `visit` every kept cell of the table. Returns each column's removed counts."""
        frame, removed = Frame(self.table.width, self.dimension, NO_PAIRS, NO_PAIRS), np.zeros(self.table.width)
        if self.table.space.unlisted_by_feature is not None:
            removed += self.table.space.unlisted_by_feature
        for group in row_groups(self.table.lengths, 200_000):
            visit(self._take(np.arange(group.start, group.stop), frame, removed).rows)
        return removed

    def column_sums(self, term: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
        """For each feature, the sum of term(counts, columns) over its kept cells."""
        return self._column_sums(term)[0]

    def _column_sums(self, term: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        sums = np.zeros(self.table.width)
        removed = self._over_all_cells(
            lambda rows: _add_by_column(rows.layout.columns, term(rows.values, rows.layout.columns), sums)
        )
        return sums, removed

    @cached_property
    def _kept_and_removed(self) -> tuple[np.ndarray, np.ndarray]:
        return self._column_sums(lambda counts, _: counts)

    @cached_property
    def feature_totals(self) -> np.ndarray:
        """Each feature's total, C in the formulas."""
        return np.add(*self._kept_and_removed) if self.function else self.table.feature_totals

    @cached_property
    def block_totals(self) -> np.ndarray:
        """Each block's grand total, N in the formulas."""
        return self.table.block_sums(self.feature_totals)

    @cached_property
    def mean_length(self) -> float:
        """The mean over the words of the sum of their kept cells, Lavg in the formulas."""
        return self._kept_and_removed[0].sum() / np.float64(self.table.word_types)

    @cached_property
    def entropy(self) -> np.ndarray:
        """The entropy of each feature's column, H in the formulas."""
        totals = self.feature_totals

        def term(counts: np.ndarray, columns: np.ndarray) -> np.ndarray:
            shares = counts / totals[columns]
            return -shares * np.log2(shares)

        return self.column_sums(term)

    @cached_property
    def largest(self) -> np.ndarray:
        """Each block's largest kept cell, M in the formulas."""
        peaks = np.zeros(self.table.blocks)
        self._over_all_cells(lambda rows: np.maximum.at(peaks, self.table.block_of[rows.layout.columns], rows.values))
        return peaks

    @cached_property
    def column_length(self) -> np.ndarray:
        """The length of each column of 0.5 + 0.5·a/M, K in the formulas.

        An empty cell adds 0.5², so only the difference from that needs the cells.
        """
        peaks = self.largest[self.table.block_of]
        beyond = self.column_sums(lambda counts, columns: (0.5 + 0.5 * counts / peaks[columns]) ** 2 - 0.25)
        return np.sqrt(0.25 * self.table.block_words[self.table.block_of] + beyond)


@kernel
def _take_kept(
    starts: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    words: np.ndarray,
    kept: np.ndarray,
    frequent: np.ndarray,
    block_of: np.ndarray,
    removed_by_block: np.ndarray,
    removed_by_feature: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    room = 0
    for word in words:
        room += starts[word + 1] - starts[word]
    new_starts, new_columns, values = np.zeros(len(words) + 1, np.int64), np.empty(room, np.int32), np.empty(room)
    size = np.uint64(0)
    for row, word in enumerate(words):
        for cell in range(np.uint64(starts[word]), np.uint64(starts[word + 1])):
            column = np.uint32(columns[cell])
            byte, bit = cell >> np.uint64(3), cell & np.uint64(7)
            if kept[column] and (len(frequent) == 0 or (frequent[byte] >> bit) & 1):
                new_columns[size], values[size] = column, counts[cell]
                size += np.uint64(1)
            else:
                removed_by_block[row, block_of[column]] += counts[cell]
                removed_by_feature[column] += counts[cell]
        new_starts[row + 1] = size
    return new_starts, new_columns[:size], values[:size]


@kernel
def _add_by_block(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, block_of: np.ndarray, totals: np.ndarray
) -> None:
    for row in range(len(starts) - 1):
        if totals.shape[1] == 1:
            totals[row, 0] += values[starts[row] : starts[row + 1]].sum()
        else:
            for cell in range(starts[row], starts[row + 1]):
                totals[row, block_of[columns[cell]]] += values[cell]


@kernel
def _add_by_column(columns: np.ndarray, values: np.ndarray, sums: np.ndarray) -> None:
    for cell in range(len(columns)):
        sums[np.uint32(columns[cell])] += values[cell]
