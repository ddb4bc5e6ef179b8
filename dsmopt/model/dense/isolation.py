"""Isolation: the last coordinate gives way to one that is larger for a word with few close neighbours.

Two words' cosine gains the product of theirs, which acts like a mild CSLS but needs only the plain cosine.
"""

import numpy as np

from dsmopt.data.words.word_list import WordList
from dsmopt.model.dense.basis import LARGE_BASIS, reliable_rows
from dsmopt.model.dense.neighbourhoods import as_reference, crowdedness
from dsmopt.model.dense.step import Embedding, Step, with_lenders
from dsmopt.model.parameter import Stage, weight_parameter
from dsmopt.model.reduction import unit_rows
from dsmopt.runtime.threads import by_blocks

_REFERENCE_WORDS, _NEIGHBOURS = 5000, 10
_LEADING_DIMENSIONS = 96
_RARE, _SAMPLED = 50, 5  # most spellings occur less often, and are set against every fifth of those words


class Isolation(Step):
    parameter = weight_parameter(
        "Isolation",
        "few close neighbours",
        "How much two words gain in similarity when both have few close neighbours, noted in one dimension.",
        Stage.REDUCTION,
        ["0.25", "0.4"],
        needs=[LARGE_BASIS],
        when_off="does not note how close a word's neighbours are",
        when_on="notes in one dimension whether the word has few close neighbours",
    )
    seconds_per_word = 2e-5

    def vectors(self, before: Embedding, words: WordList, rows: np.ndarray) -> np.ndarray:
        needed, commonest = with_lenders(rows, reliable_rows(words.frequencies, _REFERENCE_WORDS))
        vectors = before.vectors(needed)
        vectors, reference = vectors[: len(rows)], as_reference(vectors[commonest])
        is_rare = (words.frequencies[rows] < _RARE) & (words.lemmas is not None) & (len(reference) == _REFERENCE_WORDS)
        crowded = np.empty(len(rows))
        for some, step in (np.flatnonzero(~is_rare), 1), (np.flatnonzero(is_rare), _SAMPLED):
            crowded[some] = crowdedness(
                vectors, reference[::step].copy(), _NEIGHBOURS // step, _LEADING_DIMENSIONS, some
            )
        vectors[:, -1] = 0
        by_blocks(lambda some: unit_rows(vectors[some]), vectors)
        vectors[:, -1] = self.weight * (1 - crowded) * (crowded > 0)
        return vectors
