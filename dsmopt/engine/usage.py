"""How a word is used in one corpus, as the mean of its contexts' vectors (Khodak et al., 2018).

Such vectors add up, so a shuffle of the text needs no counting. Two corpora that share the context words' vectors lie
in one space, and need no aligning. The settings were chosen on planted changes; docs/changes.md has the method.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from dsmopt.data.corpora.corpus import BREAK, RESERVED

_WINDOW = 10
_MOST_IN_A_BLOCK = 20  # occurrences of a word: more tell little, and would favour common words
_DAMPING = 1e-2  # a context word with this share of the text counts half
_ADJACENT_WEIGHT = 0.5
_OCCURRENCES_FOR_THE_MEAN = 3000  # of a block

_DISTANCES = np.arange(1, _WINDOW + 1)
_OFFSETS = np.array([-_DISTANCES, _DISTANCES])
_BY_DISTANCE = (_DISTANCES[::-1] / np.sqrt(2 * np.sum(_DISTANCES**2))).astype(np.float32)


class Contexts:
    """Turns places in a text into vectors: of the words around, of the word before, and of the word after."""

    def __init__(self, vectors: np.ndarray, frequencies: np.ndarray) -> None:
        """`vectors` has a row for each type, of length 1 or 0."""
        self._vectors = vectors.astype(np.float32)
        shares = frequencies / frequencies.sum()
        self._around = (vectors.any(axis=1) * _DAMPING / (_DAMPING + shares)).astype(np.float32)
        self._vectors[BREAK] = 1 / np.sqrt(vectors.shape[1])  # next to a word, a sentence's edge is a context too

    def sums(self, tokens: np.ndarray, places: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        """Return the summed vectors of each run of `places` between two `bounds`."""
        near = tokens.take(places[:, None, None] + _OFFSETS, mode="clip")
        near *= np.logical_and.accumulate(near != BREAK, axis=2)
        # One product serves all three kinds of context: first every run's window, then its words before, and after.
        types = np.concatenate([near.ravel(), near[:, 0, 0], near[:, 1, 0]])
        adjacent = np.full(2 * len(places), _ADJACENT_WEIGHT, np.float32)
        weights = np.concatenate([(self._around[near] * _BY_DISTANCE).ravel(), adjacent])
        starts = [bounds * _OFFSETS.size, near.size + bounds[1:], near.size + len(places) + bounds[1:]]
        runs = len(bounds) - 1
        cells = sp.csr_array((weights, types, np.concatenate(starts, dtype=np.int32)), (3 * runs, len(self._vectors)))
        cells.eliminate_zeros()
        return np.hstack((cells @ self._vectors).reshape(3, runs, -1))


class ByBlock(NamedTuple):
    """A word's contexts, with a row for each block that has it."""

    means: np.ndarray
    typical: np.ndarray  # the means less that of all the block's words, which shows its style and subject
    weights: np.ndarray


class Usage:
    """The contexts of one corpus's words."""

    def __init__(self, tokens: np.ndarray, bounds: np.ndarray, contexts: Contexts) -> None:
        """The corpus's blocks lie between `bounds`."""
        self._tokens, self._bounds, self._contexts = tokens, bounds, contexts
        by_block = [start + _spread_places(tokens[start:end]) for start, end in pairwise(bounds)]
        samples = [places[:: len(places) // _OCCURRENCES_FOR_THE_MEAN + 1] for places in by_block]
        sums = [contexts.sums(tokens, sample, np.array([0, len(sample)])) / max(len(sample), 1) for sample in samples]
        self._block_means = np.vstack(sums)
        places = np.concatenate(by_block)
        self._places = places[np.argsort(tokens[places], kind="stable")]
        self._types = tokens[self._places]

    def places(self, word: int) -> np.ndarray:
        """Return where the word stands, in order. A block gives a few places at most."""
        start, end = np.searchsorted(self._types, np.array([word, word + 1], self._types.dtype))
        return self._places[start:end]

    def at(self, places: np.ndarray) -> np.ndarray:
        """Return the context vector of each place."""
        return self._contexts.sums(self._tokens, places, np.arange(len(places) + 1))

    def by_block(self, word: int) -> ByBlock:
        places = self.places(word)
        bounds = np.searchsorted(places, self._bounds)
        blocks = np.flatnonzero(counts := np.diff(bounds).astype(np.float32))
        means = self._contexts.sums(self._tokens, places, np.unique(bounds)) / counts[blocks, None]
        return ByBlock(means, means - self._block_means[blocks], np.sqrt(counts[blocks]))


def _spread_places(tokens: np.ndarray) -> np.ndarray:
    """Return the places of a block's words, with those of its commoner words thinned out evenly."""
    order = np.argsort(tokens, kind="stable")
    types, starts, counts = np.unique(tokens[order], return_index=True, return_counts=True)
    number = np.arange(len(tokens)) - np.repeat(starts, counts)
    is_kept = number * _MOST_IN_A_BLOCK % np.repeat(counts, counts) < _MOST_IN_A_BLOCK
    return order[is_kept & np.repeat(types >= RESERVED, counts)]
