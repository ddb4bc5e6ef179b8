"""Grammar: the last dimensions give way to some that show a spelling's part of speech and inflection.

They sum up which function words stand around the spelling, and how that differs from its lemma as a whole. Spellings
with the same ending pool this, so that `dancing` is like `walking` although the corpus mostly has it as a noun.
"""

from typing import cast
from weakref import WeakKeyDictionary

import numpy as np
import scipy.sparse as sp

from dsmopt.data.counts.source import POSITIONS, Counts
from dsmopt.data.counts.spaces import Space
from dsmopt.data.counts.spellings import SpellingCounts
from dsmopt.data.words.vocabulary import UNKNOWN
from dsmopt.data.words.word_list import WordList
from dsmopt.model.dense.spellings import SPELLINGS, spelling_counts
from dsmopt.model.dense.step import Embedding, Step
from dsmopt.model.parameter import Stage, weight_parameter
from dsmopt.model.reduction import unit_rows
from dsmopt.runtime.threads import by_blocks, thread_map

_FEATURES = 800  # the first columns of the positions: 200 words, each at four places
_FITTED_WORDS = 20_000
_SURROUNDINGS = 48  # dimensions, before the two halves are joined
_MOST_DIMENSIONS, _SHARE_OF_DIMENSIONS = 32, 0.08
_DIFFERENCE, _ENDING = 0.6, 2.0  # their weights
_ENDING_LENGTHS = (1, 2, 3)
_HALF_RELIABLE = 100  # occurrences

_spaces: WeakKeyDictionary[SpellingCounts, "GrammarSpace"] = WeakKeyDictionary()


class Grammar(Step):
    parameter = weight_parameter(
        "Grammar",
        "grammar",
        "How much weight goes to a few dimensions that show a spelling's part of speech, number and tense.",
        Stage.REDUCTION,
        ["0.15", "0.32", "0.6"],
        needs=[SPELLINGS],
        when_off="keeps no dimensions for grammar",
        when_on="keeps a few dimensions for grammar",
    )
    seconds_per_word = 2e-5

    def vectors(self, before: Embedding, words: WordList, rows: np.ndarray) -> np.ndarray:
        counts, vectors = before.fit.counts, before.vectors(rows)
        if (spelt := spelling_counts(counts)) not in _spaces:
            (_spaces[spelt],) = thread_map(GrammarSpace, [counts])  # with BLAS on one thread
        size = min(_MOST_DIMENSIONS, int(_SHARE_OF_DIMENSIONS * vectors.shape[1]))
        kept, space, lemma_rows = vectors.shape[1] - size, _spaces[spelt], cast(np.ndarray, words.source_rows)

        def joined(some: slice) -> np.ndarray:
            grammar = space.coordinates(rows[some], lemma_rows[rows[some]], size)
            return np.hstack([unit_rows(vectors[some, :kept]), self.weight * grammar])

        return by_blocks(joined, vectors)


class GrammarSpace:
    """The principal components of the commonest spellings' surroundings."""

    def __init__(self, counts: Counts) -> None:
        spelt = spelling_counts(counts)
        self._words, self._own, self._lemmas = spelt.words, spelt.spaces[POSITIONS], counts.companions[POSITIONS][0]
        rows = np.arange(min(_FITTED_WORDS, spelt.single_words))
        weights = (spelt.frequencies[rows] / (spelt.frequencies[rows] + _HALF_RELIABLE)).astype(np.float32)
        commonest = _surroundings(self._own, rows[: _FITTED_WORDS // 4]).toarray()
        self._mean = commonest.mean(axis=0)
        self._directions = _principal_directions(commonest - self._mean, _SURROUNDINGS)[0]

        self._scales = np.ones(2 * self._directions.shape[1], np.float32)
        features = self._features(rows, spelt.lemma_rows[rows])
        lengths = np.sqrt([np.square(half).sum(axis=1) @ weights for half in np.hsplit(features, 2)])
        self._scales = np.repeat([1, _DIFFERENCE] / np.maximum(lengths, 1e-6), features.shape[1] // 2).astype("f4")
        features *= self._scales

        endings = [ending for word in self._words[: len(rows)] for ending in _endings(word)]
        self._ending_number = {ending: number for number, ending in enumerate(dict.fromkeys(endings), 1)}
        members = self._ending_shares(rows).T.multiply(weights).tocsr()
        self._of_ending = members @ features / (members.sum(axis=1)[:, None] + 2)  # a rare ending says less
        pooled = (features + _ENDING * (self._ending_shares(rows) @ self._of_ending)) * np.sqrt(weights)[:, None]
        self._components, variances = _principal_directions(pooled, _MOST_DIMENSIONS)
        self._lengths = np.sqrt(np.maximum(np.cumsum(variances) / weights.sum(), 1e-12), dtype=np.float32)

    def coordinates(self, rows: np.ndarray, lemma_rows: np.ndarray, size: int) -> np.ndarray:
        """Return the rows' first `size` coordinates, whose usual length is 1."""
        pooled = self._features(rows, lemma_rows) + _ENDING * (self._ending_shares(rows) @ self._of_ending)
        out, found = np.zeros((len(rows), size), np.float32), self._components[:, :size]
        # Unlike BLAS, a sparse product gives a row the same digits whichever others are asked for.
        out[:, : found.shape[1]] = sp.csr_array(pooled) @ found / self._lengths[found.shape[1] - 1]
        return out

    def _features(self, rows: np.ndarray, lemma_rows: np.ndarray) -> np.ndarray:
        own = _surroundings(self._own, rows) @ self._directions
        difference, has_lemma = np.zeros_like(own), lemma_rows != UNKNOWN
        difference[has_lemma] = own[has_lemma] - _surroundings(self._lemmas, lemma_rows[has_lemma]) @ self._directions
        return np.hstack([own - self._mean @ self._directions, difference]) * self._scales

    def _ending_shares(self, rows: np.ndarray) -> sp.csr_array:
        """Column 0 stands for the endings that no common word has."""
        words = map(self._words.__getitem__, rows.tolist())
        numbers = [self._ending_number.get(ending, 0) for word in words for ending in _endings(word)]
        each = len(_ENDING_LENGTHS)
        cells = np.full(len(numbers), 1 / each, np.float32), numbers, np.arange(0, len(numbers) + 1, each)
        return sp.csr_array(cells, shape=(len(rows), len(self._ending_number) + 1))


def _endings(word: str) -> list[tuple[str, bool]]:
    return [(word[-length:], word[0].isupper()) for length in _ENDING_LENGTHS]


def _surroundings(space: Space, rows: np.ndarray) -> sp.csr_array:
    """The root of the share of each word's occurrences that have a common word at a place."""
    counts = space.matrix[rows][:, :_FEATURES].astype(np.float32)
    counts.data /= np.repeat(cast(np.ndarray, space.word_frequency)[rows].astype(np.float32), np.diff(counts.indptr))
    return counts.sqrt()


def _principal_directions(matrix: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The directions as columns, each with its largest entry positive, and the squared lengths along them."""
    squares, directions = np.linalg.eigh((matrix.T @ matrix).astype(np.float64))
    directions = directions[:, ::-1][:, :most]
    directions = directions * np.sign(directions.max(axis=0) + directions.min(axis=0) + 1e-12)
    return np.ascontiguousarray(directions, np.float32), squares[::-1][:most]
