"""Subwords: each word borrows from the words that are spelt like it, the more so the rarer it is."""

from weakref import WeakKeyDictionary

import numpy as np

from dsmopt.data.counts.spellings import SpellingCounts
from dsmopt.data.words.word_list import WordList
from dsmopt.model.dense.borrowing import agreement, reliability, weighted_sums
from dsmopt.model.dense.spellings import SPELLINGS, spelling_counts
from dsmopt.model.dense.step import Embedding, Step
from dsmopt.model.parameter import Stage, weight_parameter
from dsmopt.model.reduction import unit_rows
from dsmopt.model.spelling_index import SpellingIndex
from dsmopt.runtime.threads import by_blocks

_RARE = 60  # a word whose forms occur this often borrows about twice as much as a common one
_SHORT, _LONG = 4, 7  # letters. A short word is mostly a stem, and borrows only if it is rare: `king` is no `kingdom`
_MOST = 1.2  # relative to its own vector, or a rare word would be a mere copy of a common one
_EXPECTED, _EXPECTED_OF_NAMES = 0.15, 0.38  # the cosine with its likes in spelling; names are often alike by chance

_indexes: WeakKeyDictionary[SpellingCounts, SpellingIndex] = WeakKeyDictionary()


class Subwords(Step):
    parameter = weight_parameter(
        "Subwords",
        "similar spellings",
        "How much a word's vector borrows from words that are spelt alike.",
        Stage.REDUCTION,
        ["0.15", "0.38", "0.6"],
        needs=[SPELLINGS],
        when_off="makes nothing of how a word is spelt",
        when_on="lets words borrow from those that are spelt alike, rare ones most",
    )
    seconds_per_word = 2e-4

    def vectors(self, before: Embedding, words: WordList, rows: np.ndarray) -> np.ndarray:
        spelt = spelling_counts(before.fit.counts)
        if spelt not in _indexes:
            _indexes[spelt] = SpellingIndex(spelt.words[: spelt.single_words], spelt.frequencies)
        asked = [*map(spelt.words.__getitem__, rows.tolist())]
        shares = _indexes[spelt].shares(asked, rows)
        is_needed = np.zeros(len(spelt.words), bool)
        is_needed[rows] = is_needed[shares.indices] = True
        vectors, places = before.vectors(np.flatnonzero(is_needed)), np.cumsum(is_needed, dtype=np.int32) - 1
        by_blocks(lambda some: unit_rows(vectors[some]), vectors)
        lenders = places[shares.indices]

        frequencies = spelt.family_frequencies[spelt.families[rows]]
        expected = np.where(spelt.is_capitalised[rows], _EXPECTED_OF_NAMES, _EXPECTED) * reliability(frequencies)
        length = np.clip((np.fromiter(map(len, asked), np.float32, len(asked)) - _SHORT) / (_LONG - _SHORT), 0, 1)
        always = length * (rows < spelt.single_words)  # a common phrase is more than its words
        weights = np.minimum(self.weight * (always + _RARE / (frequencies + 5)), _MOST).astype(np.float32)

        def mixed(some: slice) -> np.ndarray:
            own, starts = vectors[places[rows[some]]], shares.indptr[some.start : some.stop + 1]
            borrowed = unit_rows(weighted_sums(vectors, starts, lenders, shares.data))
            borrowed *= (weights[some] * agreement(np.einsum("ij,ij->i", own, borrowed), expected[some]))[:, None]
            return own + borrowed

        return by_blocks(mixed, np.empty((len(rows), vectors.shape[1]), np.float32))
