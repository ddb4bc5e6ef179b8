"""The word pairs that a benchmark asks for, and cutting them into tiles that fit in memory."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.data.words.vocabulary import UNKNOWN, Vocabulary
from dsmopt.model.table import TILE_CELLS
from dsmopt.runtime.jit import kernel

_WALK_CELLS = 4 * TILE_CELLS  # a few measures hold both rows of every pair at once


class Comparisons:
    """Each item's first word against each of its other words."""

    def __init__(self, words: Sequence[str], members: np.ndarray, item_starts: np.ndarray) -> None:
        """Item i is words[members[item_starts[i]:item_starts[i + 1]]]."""
        self.words, self.members, self.item_starts = words, members, item_starts
        self.item_of = np.repeat(np.arange(len(item_starts) - 1), np.diff(item_starts) - 1)
        self.first = members[item_starts[self.item_of]]
        self.second = np.delete(members, item_starts[:-1])
        self._rows: dict[int, np.ndarray] = {}

    @classmethod
    def of(cls, benchmark: Benchmark) -> "Comparisons":
        number = {word: index for index, word in enumerate(benchmark.words)}
        members = np.array([number[word] for item in benchmark.items for word in item], dtype=np.int64)
        return cls(benchmark.words, members, np.cumsum([0, *map(len, benchmark.items)]))

    @classmethod
    def alone(cls, words: Sequence[str]) -> "Comparisons":
        """Items of one word each."""
        return cls(words, np.arange(len(words)), np.arange(len(words) + 1))

    def __len__(self) -> int:
        return len(self.first)

    def rows(self, space: int, vocabulary: Vocabulary) -> np.ndarray:
        """Each word's row in one of the source's spaces, or UNKNOWN."""
        if space not in self._rows:
            self._rows[space] = np.fromiter(map(vocabulary.row, self.words), np.int64, len(self.words))
        return self._rows[space]

    def per_item(self, combine: np.ufunc, per_word: np.ndarray) -> np.ndarray:
        return combine.reduceat(per_word[self.members], self.item_starts[:-1])


class Tile(NamedTuple):
    """Some comparisons, with the rows that they use."""

    positions: np.ndarray  # among all comparisons
    words: np.ndarray  # rows of the space
    first: np.ndarray  # for each comparison, indices into `words`
    second: np.ndarray


def tiles(comparisons: Comparisons, rows: np.ndarray, wanted: np.ndarray, lengths: np.ndarray) -> list[Tile]:
    """The `wanted` comparisons whose words are both known. `lengths` gives the cells in each row of the space."""
    first, second = rows[comparisons.first], rows[comparisons.second]
    positions = np.flatnonzero(wanted & (first != UNKNOWN) & (second != UNKNOWN))
    if not len(positions):
        return []
    words, local = np.unique([first[positions], second[positions]], return_inverse=True)
    local, sizes = local.reshape(2, -1), lengths[words].astype(np.int64)
    groups = [np.arange(len(positions))]
    if sizes.sum() > TILE_CELLS or sizes[local].sum() > _WALK_CELLS:
        order = _neighbours_together(local, len(words))
        groups = np.split(order, _cuts(local[0][order], local[1][order], sizes, TILE_CELLS, _WALK_CELLS))
    return [_tile(positions[group], words, local[:, group]) for group in groups]


def _tile(positions: np.ndarray, words: np.ndarray, local: np.ndarray) -> Tile:
    order = np.argsort(local[0], kind="stable")  # a row that stays first stays in the cache
    used, pairs = np.unique(local[:, order], return_inverse=True)
    first, second = pairs.reshape(2, -1)
    return Tile(positions[order], words[used], first, second)


def _neighbours_together(local: np.ndarray, words: int) -> np.ndarray:
    """An order of the pairs in which those that share a word tend to follow each other."""
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    graph = sp.csr_array((np.ones(local.shape[1]), (local[0], local[1])), shape=(words, words))
    place = np.argsort(reverse_cuthill_mckee(graph))
    return np.argsort(place[local].max(axis=0), kind="stable")


@kernel
def _cuts(first: np.ndarray, second: np.ndarray, sizes: np.ndarray, max_cells: int, max_walk: int) -> np.ndarray:
    cuts = np.empty(len(first), np.int64)
    tile_of = np.full(len(sizes), -1)
    tile = cells = walk = 0
    for pair in range(len(first)):
        if cells >= max_cells or walk >= max_walk:
            cuts[tile] = pair
            tile, cells, walk = tile + 1, 0, 0
        for word in (first[pair], second[pair]):
            cells += sizes[word] * (tile_of[word] != tile)
            walk += sizes[word]
            tile_of[word] = tile
    return cuts[:tile]
