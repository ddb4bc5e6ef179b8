"""The word pairs that a benchmark asks for, and cutting them into tiles that fit in memory."""

import heapq
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from dsmopt.data.words.vocabulary import UNKNOWN, Vocabulary
from dsmopt.model.table import TILE_CELLS
from dsmopt.runtime.jit import kernel

_WALK_CELLS = 4 * TILE_CELLS  # a few measures hold both rows of every pair at once
_OFFERED_PARTNERS = 12  # of each word, as next words for its tile; more would slow down long lists of pairs


class Comparisons:
    """Each item's first word against each of its other words. They remember their rows."""

    def __init__(self, words: Sequence[str], members: np.ndarray, item_starts: np.ndarray) -> None:
        """Item i is words[members[item_starts[i]:item_starts[i + 1]]]."""
        self.words, self.members, self.item_starts = words, members, item_starts
        self.item_of = np.repeat(np.arange(len(item_starts) - 1), np.diff(item_starts) - 1)
        self.first = members[item_starts[self.item_of]]
        self.second = np.delete(members, item_starts[:-1])
        self._rows: dict[Vocabulary, np.ndarray] = {}

    @classmethod
    def of(cls, items: Sequence[Sequence[str]]) -> "Comparisons":
        """The words are numbered as they first appear."""
        number = {word: index for index, word in enumerate(dict.fromkeys(chain.from_iterable(items)))}
        members = np.fromiter(map(number.__getitem__, chain.from_iterable(items)), np.int64)
        return cls(list(number), members, np.cumsum([0, *map(len, items)]))

    @classmethod
    def of_pairs(cls, words: Sequence[str], pairs: np.ndarray) -> "Comparisons":
        """`pairs` has two indices into `words` in each row."""
        return cls(words, pairs.ravel(), np.arange(0, pairs.size + 1, 2))

    @classmethod
    def alone(cls, words: Sequence[str]) -> "Comparisons":
        """Items of one word each."""
        return cls(words, np.arange(len(words)), np.arange(len(words) + 1))

    def __len__(self) -> int:
        return len(self.first)

    def rows(self, vocabulary: Vocabulary) -> np.ndarray:
        """Return each word's row in the vocabulary, or UNKNOWN."""
        if vocabulary not in self._rows:
            self._rows[vocabulary] = vocabulary.rows(self.words)
        return self._rows[vocabulary]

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
        tile_of = _tile_numbers(local, sizes)
        groups = np.split(np.argsort(tile_of, kind="stable"), np.cumsum(np.bincount(tile_of))[:-1])
    return [_tile(positions[group], words, local[:, group]) for group in groups]


def _tile(positions: np.ndarray, words: np.ndarray, local: np.ndarray) -> Tile:
    order = np.argsort(local[0], kind="stable")  # a row that stays first stays in the cache
    used, pairs = np.unique(local[:, order], return_inverse=True)
    first, second = pairs.reshape(2, -1)
    return Tile(positions[order], words[used], first, second)


def _tile_numbers(local: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """For each pair, its tile. A word's row is made once for each tile that has it, so partners are kept together."""
    degrees = np.bincount(local.ravel(), minlength=len(sizes))
    pairs_by_word = np.argsort(local.ravel(), kind="stable") % local.shape[1]
    seeds = np.argsort(degrees, kind="stable")
    return _grow_tiles(local.sum(axis=0), pairs_by_word, degrees, seeds, sizes, TILE_CELLS, _WALK_CELLS)


@kernel
def _grow_tiles(
    word_sums: np.ndarray,
    pairs_by_word: np.ndarray,
    open_pairs: np.ndarray,
    seeds: np.ndarray,
    sizes: np.ndarray,
    max_cells: int,
    max_walk: int,
) -> np.ndarray:
    """A tile takes next the word that has most open pairs with it, and fewest with other words."""
    ends = np.cumsum(open_pairs)
    begins = ends - open_pairs  # a word's pairs before this are known to be placed
    tile_of_pair, tile_of_word = np.full(len(word_sums), -1), np.full(len(sizes), -1)
    links, linked_tile = np.zeros(len(sizes), np.int64), np.full(len(sizes), -1)
    tile = first_seed = placed = 0
    while placed < len(word_sums):
        while open_pairs[seeds[first_seed]] == 0:
            first_seed += 1
        seed, cells, walk, placed_before = first_seed, 0, 0, placed
        candidates = [(0, seeds[seed])]
        while seed < len(seeds) and (placed == placed_before or (cells < max_cells and walk < max_walk)):
            if candidates:
                word = heapq.heappop(candidates)[1]
            else:
                word, seed = seeds[seed], seed + 1
            if tile_of_word[word] == tile or open_pairs[word] == 0:
                continue
            tile_of_word[word], cells, offered = tile, cells + sizes[word], 0
            for place in range(begins[word], ends[word]):
                pair = pairs_by_word[place]
                partner = word_sums[pair] - word
                if tile_of_pair[pair] < 0 and tile_of_word[partner] == tile and walk < max_walk:
                    tile_of_pair[pair], placed, walk = tile, placed + 1, walk + sizes[word] + sizes[partner]
                    open_pairs[word] -= 1
                    open_pairs[partner] -= 1
                if tile_of_pair[pair] >= 0:
                    pairs_by_word[place] = pairs_by_word[begins[word]]
                    begins[word] += 1
                    continue
                links[partner] = links[partner] + 1 if linked_tile[partner] == tile else 1
                linked_tile[partner] = tile
                if offered < _OFFERED_PARTNERS:
                    heapq.heappush(candidates, (open_pairs[partner] - 2 * links[partner], partner))
                    offered += 1
        tile += 1
    return tile_of_pair
