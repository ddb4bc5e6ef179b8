"""Capitals: a word whose capital only opens a sentence is the lower-case word: `How` is `how`, `Mars` is no `mars`."""

import numpy as np

from dsmopt.data.words.vocabulary import UNKNOWN
from dsmopt.data.words.word_list import WordList
from dsmopt.model.dense.spellings import SPELLINGS, spelling_counts
from dsmopt.model.dense.step import Embedding, Step, with_lenders
from dsmopt.model.parameter import Stage, weight_parameter
from dsmopt.model.reduction import unit_rows
from dsmopt.runtime.threads import blocks, thread_map

_OPENINGS_ELSEWHERE = 0.02  # of a lower-case word's uses. Other texts open with `Can`, though this corpus may not


class Capitals(Step):
    parameter = weight_parameter(
        "Capitals",
        "opening capitals",
        "How much a capitalised word takes from the lower-case one, where its capital mostly just opens a sentence.",
        Stage.REDUCTION,
        ["0.85"],
        needs=[SPELLINGS],
        when_off="keeps a sentence's first word apart from the same word in lower case",
        when_on="takes a word whose capital only opens a sentence for the lower-case word",
    )

    def vectors(self, before: Embedding, words: WordList, rows: np.ndarray) -> np.ndarray:
        spelt = spelling_counts(before.fit.counts)
        places = np.flatnonzero((spelt.capitals[rows] == 1) & (rows < spelt.single_words))
        usual = words.vocabulary.exact_rows(spelt.words[row].lower() for row in rows[places].tolist())
        places, usual = places[usual != UNKNOWN], usual[usual != UNKNOWN]

        openings, of_usual = spelt.openings[rows[places]], spelt.frequencies[usual]
        as_word = np.minimum(openings + _OPENINGS_ELSEWHERE * of_usual, of_usual)
        as_name = spelt.frequencies[rows[places]] - openings
        shares = (min(self.weight, 1) * as_word**2 / (as_word**2 + as_name**2)).astype(np.float32)[:, None]
        needed, lenders = with_lenders(rows, usual)
        vectors = before.vectors(needed)

        def mix(some: slice) -> None:
            own, borrowed = unit_rows(vectors[places[some]]), unit_rows(vectors[lenders[some]])
            vectors[places[some]] = own + shares[some] * (borrowed - own)

        thread_map(mix, blocks(len(places), 256))
        return vectors[: len(rows)]
