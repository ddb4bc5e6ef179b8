"""Words' weighted contexts, as the randomized SVD takes them."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
import scipy.sparse as sp

from dsmopt.data.words.vocabulary import UNKNOWN
from dsmopt.data.words.word_list import commonest_rows
from dsmopt.engine.prepared import Prepared
from dsmopt.model.config import Config
from dsmopt.model.svd.bands import BAND
from dsmopt.model.table import row_groups
from dsmopt.runtime.jit import kernel, summing_kernel
from dsmopt.runtime.threads import thread_map

MOST_FEATURES = 50_000  # of each kind of context; the directions have a row for each
_STRIP_CELLS = 2_000_000
_CELLS_AT_ONCE = 150_000

Outcome = TypeVar("Outcome")


class Contexts:
    """One kind of context in one space: its commonest features, which are the SVD's columns."""

    def __init__(self, prepared: Prepared) -> None:
        self._space, kept = prepared.table.space, np.flatnonzero(prepared.counts.kept)
        self.features = np.sort(kept[commonest_rows(prepared.table.feature_totals[kept], MOST_FEATURES)])
        self.column_of_feature = np.full(prepared.table.width, UNKNOWN, np.int32)
        self.column_of_feature[self.features] = np.arange(len(self.features))

    def columns_of(self, rows: np.ndarray) -> np.ndarray:
        """Return the column in which each of these rows' words is a context, or UNKNOWN."""
        words = self._space.vocabulary.words
        return np.array([self._column_of_word.get(words[row], UNKNOWN) for row in rows.tolist()], dtype=np.intp)

    @cached_property
    def _column_of_word(self) -> dict[str, int]:
        return {self._space.features[feature]: column for column, feature in enumerate(self.features.tolist())}


class Block(NamedTuple):
    """The columns of one kind of context. Each word's weights in them are scaled to `length`."""

    prepared: Prepared
    contexts: Contexts
    length: float


def map_strips(
    function: Callable[[slice, sp.csr_array], Outcome], blocks: Sequence[Block], config: Config, words: np.ndarray
) -> list[Outcome]:
    """Return, in threads, `function` of the places and the weights of some of the words at a time."""
    cells = np.sum([block.prepared.lengths[words] for block in blocks], axis=0)
    side_by_side(blocks, config, words[-1:])  # the corpus's statistics are computed before the threads share them
    strips = row_groups(np.maximum(cells, _STRIP_CELLS // BAND + 1), _STRIP_CELLS)
    return thread_map(lambda strip: function(strip, side_by_side(blocks, config, words[strip])), strips)


def side_by_side(blocks: Sequence[Block], config: Config, words: np.ndarray) -> sp.csr_array:
    """Return the words' weights in all the blocks, in single precision."""
    starts = np.zeros(len(words) + 1, np.int32)
    np.cumsum(np.sum([block.prepared.lengths[words] for block in blocks], axis=0), out=starts[1:])
    values, columns = np.empty(starts[-1], np.float32), np.empty(starts[-1], np.int32)
    ends, first_column = starts[:-1].copy(), 0
    for prepared, contexts, length in blocks:
        for group in row_groups(prepared.lengths[words], _CELLS_AT_ONCE):
            rows = prepared.weights(words[group], config)
            cells = rows.layout.starts, rows.layout.columns, rows.values
            _append_rows(*cells, contexts.column_of_feature, first_column, length, ends[group], columns, values)
        first_column += len(contexts.features)
    _close_gaps(starts, ends, columns, values)
    return sp.csr_array((values[: starts[-1]], columns[: starts[-1]], starts), (len(words), first_column))


@summing_kernel
def _append_rows(
    starts: np.ndarray,
    features: np.ndarray,
    weights: np.ndarray,
    column_of_feature: np.ndarray,
    first_column: int,
    length: float,
    ends: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
) -> None:
    """Add each row's weights that have a column and are not 0, scaled to `length`, after its `ends`."""
    kept = np.empty(len(column_of_feature))
    for row in range(len(ends)):
        size, largest, own_columns = np.uint64(0), 0.0, columns[ends[row] :]
        for cell in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            column = column_of_feature[np.uint32(features[cell])]
            kept[size], own_columns[size] = weights[cell], first_column + column
            size += np.uint64((column >= 0) & (weights[cell] != 0))  # without a branch
        for weight in kept[:size]:
            largest = max(largest, abs(weight))
        squares, own_values = 0.0, values[ends[row] :]
        for place in range(size):
            kept[place] /= largest  # or the squares of likelihoods would leave the range of floats
            squares += kept[place] ** 2
        factor = length / np.sqrt(squares)
        for place in range(size):
            own_values[place] = kept[place] * factor
        ends[row] += size


@kernel
def _close_gaps(starts: np.ndarray, ends: np.ndarray, columns: np.ndarray, values: np.ndarray) -> None:
    place = np.uint64(0)
    for row in range(len(ends)):
        begin, starts[row] = starts[row], place
        for cell in range(np.uint64(begin), np.uint64(ends[row])):
            columns[place], values[place] = columns[cell], values[cell]
            place += np.uint64(1)
    starts[-1] = place
