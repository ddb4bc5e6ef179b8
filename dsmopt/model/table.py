"""The statistics of one space's raw counts, which no setting changes."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from cachetools import LRUCache

from dsmopt.data.counts.spaces import Space
from dsmopt.runtime.jit import kernel

TILE_CELLS = 3_000_000  # rows are processed in groups of about this many cells, which bounds memory


def row_groups(lengths: np.ndarray, cells: int = TILE_CELLS) -> Iterator[slice]:
    """Consecutive rows with about `cells` cells in all."""
    ends = np.cumsum(lengths)
    begin = 0
    while begin < len(lengths):
        limit = ends[begin] - lengths[begin] + cells
        end = max(begin + 1, int(np.searchsorted(ends, limit, side="right")))  # at least one row, however long
        yield slice(begin, end)
        begin = end


class Table:
    """A space with its totals. A block is the part of it with one relation."""

    def __init__(self, space: Space, corpus_tokens: float | None = None) -> None:
        self.space, self.matrix = space, space.matrix
        self.width = self.matrix.shape[1]
        self.lengths = np.diff(self.matrix.indptr).astype(np.int64)
        self.word_totals, self.feature_totals, self.feature_words = _totals(
            self.matrix.indptr, self.matrix.indices, self.matrix.data, self.width
        )
        if space.unlisted_by_word is not None:  # cells that counting dropped still count, as filtered ones do
            self.word_totals += space.unlisted_by_word
        if space.unlisted_by_feature is not None:
            self.feature_totals += space.unlisted_by_feature
        self.word_types = float(np.count_nonzero(self.lengths))
        self.corpus_tokens = float(corpus_tokens or self.word_totals.sum())
        self.block_of = np.zeros(self.width, np.int32) if space.relations is None else space.relations.astype(np.int32)
        self.blocks = int(self.block_of.max(initial=0)) + 1
        self._frequent: LRUCache[float, np.ndarray] = LRUCache(8)

    @property
    def feature_frequency(self) -> np.ndarray:
        return self.feature_totals if self.space.feature_frequency is None else self.space.feature_frequency

    @property
    def word_frequency(self) -> np.ndarray:
        return self.word_totals if self.space.word_frequency is None else self.space.word_frequency

    def frequent_cells(self, least: float) -> np.ndarray:
        """A bit for each cell, the lowest first: whether it has more than `least` plain occurrences."""
        if least not in self._frequent:
            self._frequent[least] = np.packbits(self.space.plain_occurrences() > least, bitorder="little")
        return self._frequent[least]

    def block_sums(self, per_feature: np.ndarray) -> np.ndarray:
        return np.bincount(self.block_of, per_feature, self.blocks)

    @cached_property
    def block_words(self) -> np.ndarray:
        """For each block, the number of words that have a count in it."""
        return _block_words(self.matrix.indptr, self.matrix.indices, self.block_of, self.blocks)

    @cached_property
    def bands(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Cells below 2, below 3 and from 3, per word and per feature; then the cells equal to 0, 1, … 4."""
        return _bands(self.matrix.indptr, self.matrix.indices, self.matrix.data, self.width)


@kernel
def _totals(
    starts: np.ndarray, columns: np.ndarray, counts: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    words, features = np.zeros(len(starts) - 1), np.zeros((width, 2))
    for row in range(len(words)):
        total = 0.0
        for cell in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            total += counts[cell]
            features[np.uint32(columns[cell]), 0] += counts[cell]
            features[np.uint32(columns[cell]), 1] += 1
        words[row] = total
    return words, features[:, 0].copy(), features[:, 1].copy()


@kernel
def _block_words(starts: np.ndarray, columns: np.ndarray, block_of: np.ndarray, blocks: int) -> np.ndarray:
    words, last_word = np.zeros(blocks), np.full(blocks, -1)
    for row in range(len(starts) - 1):
        for cell in range(starts[row], starts[row + 1]):
            block = block_of[columns[cell]]
            words[block] += last_word[block] != row
            last_word[block] = row
    return words


@kernel
def _bands(
    starts: np.ndarray, columns: np.ndarray, counts: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    words, features, equal = np.zeros((len(starts) - 1, 3)), np.zeros((width, 3)), np.zeros(5)
    for row in range(len(starts) - 1):
        for cell in range(starts[row], starts[row + 1]):
            count = np.float64(counts[cell])
            band = int(count >= 2) + int(count >= 3)
            words[row, band] += 1
            features[columns[cell], band] += 1
            whole = int(min(count, 4.0))
            equal[whole] += count == whole
    return words, features, equal
