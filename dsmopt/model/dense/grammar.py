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
from dsmopt.model.dense.borrowing import weighted_sums
from dsmopt.model.dense.spellings import SPELLINGS, spelling_counts
from dsmopt.model.dense.step import Embedding, Step, with_lenders
from dsmopt.model.parameter import Stage, weight_parameter
from dsmopt.model.reduction import unit_rows
from dsmopt.runtime.jit import kernel
from dsmopt.runtime.threads import by_blocks, thread_map

_FEATURES = 800  # the first columns of the positions: 200 words, each at four places
_FITTED_WORDS = 20_000
_SURROUNDINGS = 48  # dimensions, before the two halves are joined
_MOST_DIMENSIONS, _SHARE_OF_DIMENSIONS = 32, 0.08
_DIFFERENCE, _ENDING = 0.6, 2.0  # their weights
_ENDING_LENGTHS = (1, 2, 3)
_LESS_CITATION_FORM = 0.4  # inflections keep their offsets, while two nouns gain less from both being nouns
_HALF_RELIABLE = 100  # occurrences

Shares = tuple[np.ndarray, np.ndarray, np.ndarray]  # a sparse matrix's row starts, columns and values

_spaces: WeakKeyDictionary[SpellingCounts, "GrammarSpace"] = WeakKeyDictionary()


class Grammar(Step):
    parameter = weight_parameter(
        "Grammar",
        "grammar",
        "How much weight goes to a few dimensions that show a spelling's part of speech, number and tense.",
        Stage.REDUCTION,
        ["0.15", "0.42", "0.6"],
        needs=[SPELLINGS],
        when_off="keeps no dimensions for grammar",
        when_on="keeps a few dimensions for grammar",
    )
    seconds_per_word = 2e-5

    def vectors(self, before: Embedding, words: WordList, rows: np.ndarray) -> np.ndarray:
        counts, dimensions = before.fit.counts, before.fit.dimensions
        if (spelt := spelling_counts(counts)) not in _spaces:
            (_spaces[spelt],) = thread_map(GrammarSpace, [counts])  # with BLAS on one thread
        size = min(_MOST_DIMENSIONS, max(2, int(_SHARE_OF_DIMENSIONS * dimensions)), dimensions // 4)
        space, lemma_rows = _spaces[spelt], cast(np.ndarray, words.source_rows)

        citations = words.vocabulary.exact_rows(map(cast(list[str], words.lemmas).__getitem__, rows.tolist()))
        needed, cited = with_lenders(rows, np.where(citations == UNKNOWN, rows, citations))
        own = np.empty((len(needed), size), np.float32)
        by_blocks(lambda some: space.coordinates(needed[some], lemma_rows[needed[some]], size), own, 1024)
        less, vectors = np.float32(_LESS_CITATION_FORM) * ~spelt.is_capitalised[rows, None], before.vectors(rows)

        def joined(some: slice) -> np.ndarray:
            grammar = own[some] - less[some] * own[cited[some]]
            return np.hstack([unit_rows(vectors[some, : vectors.shape[1] - size]), self.weight * grammar])

        return by_blocks(joined, vectors)


class GrammarSpace:
    """The principal components of the commonest spellings' surroundings."""

    def __init__(self, counts: Counts) -> None:
        spelt = spelling_counts(counts)
        self._is_capitalised = spelt.is_capitalised
        self._words, self._own, self._lemmas = spelt.words, spelt.spaces[POSITIONS], counts.companions[POSITIONS][0]
        rows = np.arange(min(_FITTED_WORDS, spelt.single_words))
        weights = (spelt.frequencies[rows] / (spelt.frequencies[rows] + _HALF_RELIABLE)).astype(np.float32)
        starts, columns, roots = _surroundings(self._own, rows[: _FITTED_WORDS // 4])
        commonest = sp.csr_array(
            (roots, columns, starts), shape=(len(starts) - 1, min(_FEATURES, len(self._own.features)))
        ).toarray()
        self._mean = commonest.mean(axis=0)
        self._directions = _principal_directions(commonest - self._mean, _SURROUNDINGS)[0]

        self._scales = np.ones(2 * self._directions.shape[1], np.float32)
        features = self._features(rows, spelt.lemma_rows[rows])
        lengths = np.sqrt([np.square(half).sum(axis=1) @ weights for half in np.hsplit(features, 2)])
        self._scales = np.repeat([1, _DIFFERENCE] / np.maximum(lengths, 1e-6), features.shape[1] // 2).astype("f4")
        features *= self._scales

        endings = dict.fromkeys(word[-length:] for length in _ENDING_LENGTHS for word in self._words[: len(rows)])
        self._ending_number = {ending: number for number, ending in enumerate(endings, 1)}
        starts, numbers, shares = self._endings(rows)
        members = sp.csr_array((shares, numbers, starts), (len(rows), 2 * len(endings) + 2)).T.multiply(weights).tocsr()
        self._of_ending = members @ features / (members.sum(axis=1)[:, None] + 2)  # a rare ending says less
        pooled = features + _ENDING * weighted_sums(self._of_ending, starts, numbers, shares)
        pooled *= np.sqrt(weights)[:, None]
        self._components, variances = _principal_directions(pooled, _MOST_DIMENSIONS)
        self._lengths = np.sqrt(np.maximum(np.cumsum(variances) / weights.sum(), 1e-12), dtype=np.float32)

    def coordinates(self, rows: np.ndarray, lemma_rows: np.ndarray, size: int) -> np.ndarray:
        """Return the rows' first `size` coordinates, whose usual length is 1."""
        pooled = self._features(rows, lemma_rows) + _ENDING * weighted_sums(self._of_ending, *self._endings(rows))
        # Unlike BLAS, these sums give a row the same digits whichever others are asked for.
        found, every = self._components[:, :size], np.arange(pooled.size + 1, dtype=np.int32)
        sums = weighted_sums(
            self._components, every[:: pooled.shape[1]].copy(), every % pooled.shape[1], pooled.ravel()
        )
        out = np.zeros((len(rows), size), np.float32)
        out[:, : found.shape[1]] = sums[:, :size] / self._lengths[found.shape[1] - 1]
        return out

    def _features(self, rows: np.ndarray, lemma_rows: np.ndarray) -> np.ndarray:
        own = weighted_sums(self._directions, *_surroundings(self._own, rows))
        difference, has_lemma = np.zeros_like(own), lemma_rows != UNKNOWN
        of_lemmas = weighted_sums(self._directions, *_surroundings(self._lemmas, lemma_rows[has_lemma]))
        difference[has_lemma] = own[has_lemma] - of_lemmas
        return np.hstack([own - self._mean @ self._directions, difference]) * self._scales

    def _endings(self, rows: np.ndarray) -> Shares:
        """Return each word's endings, apart for capitalised words. The first two stand for those of no common word."""
        words, number_of, each = (
            [self._words[row] for row in rows.tolist()],
            self._ending_number.get,
            len(_ENDING_LENGTHS),
        )
        numbers = np.array([[number_of(word[-length:], 0) for word in words] for length in _ENDING_LENGTHS], np.int32)
        numbers = (2 * numbers + self._is_capitalised[rows]).T.ravel()
        return (
            np.arange(0, len(numbers) + 1, each, dtype=np.int32),
            numbers,
            np.full(len(numbers), 1 / each, np.float32),
        )


def _surroundings(space: Space, rows: np.ndarray) -> Shares:
    """Return the root of the share of each word's occurrences that have a common word at a place."""
    matrix, frequencies = space.matrix, cast(np.ndarray, space.word_frequency)[rows].astype(np.float32)
    return _roots_of_shares(matrix.indptr, matrix.indices, matrix.data, rows.astype(np.int64), frequencies)


@kernel
def _roots_of_shares(
    starts: np.ndarray, columns: np.ndarray, counts: np.ndarray, rows: np.ndarray, frequencies: np.ndarray
) -> Shares:
    new_starts, room = np.zeros(len(rows) + 1, np.int32), len(rows) * _FEATURES
    new_columns, roots, size = np.empty(room, np.int32), np.empty(room, np.float32), 0
    for at, row in enumerate(rows):
        for cell in range(starts[row], starts[row + 1]):
            if columns[cell] >= _FEATURES:
                break
            new_columns[size], roots[size] = columns[cell], np.sqrt(np.float32(counts[cell]) / frequencies[at])
            size += 1
        new_starts[at + 1] = size
    return new_starts, new_columns[:size], roots[:size]


def _principal_directions(matrix: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The directions as columns, each with its largest entry positive, and the squared lengths along them."""
    squares, directions = np.linalg.eigh((matrix.T @ matrix).astype(np.float64))
    directions = directions[:, ::-1][:, :most]
    directions = directions * np.sign(directions.max(axis=0) + directions.min(axis=0) + 1e-12)
    return np.ascontiguousarray(directions, np.float32), squares[::-1][:most]
