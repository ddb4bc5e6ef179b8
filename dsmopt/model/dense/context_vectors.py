"""ContextVec: each word's vector plus a share of the one that it has as a context (Levy et al., 2015)."""

import numpy as np

from dsmopt.data.words.word_list import WordList
from dsmopt.model.dense.basis import LARGE_BASIS
from dsmopt.model.dense.spellings import spelling_counts
from dsmopt.model.dense.step import Embedding, Step
from dsmopt.model.parameter import Stage, weight_parameter
from dsmopt.model.reduction import unit_rows
from dsmopt.runtime.threads import by_blocks


class ContextVec(Step):
    parameter = weight_parameter(
        "ContextVec",
        "context vector",
        "How much of what a word says about its neighbours is added to what its neighbours say about it.",
        Stage.REDUCTION,
        ["0.2", "0.4", "0.7", "1"],
        needs=[LARGE_BASIS],
        when_off="describes a word by its contexts alone",
        when_on="adds what the word says as a context of others",
    )

    def vectors(self, before: Embedding, words: WordList, rows: np.ndarray) -> np.ndarray:
        own = before.vectors(rows)
        as_contexts = before.fit.context_vectors(rows if words.source_rows is None else words.source_rows[rows])
        shares = None if words.source_rows is None else spelling_counts(before.fit.counts).shares_of_lemma

        def added(some: slice) -> np.ndarray:
            vectors, contexts = unit_rows(own[some]), unit_rows(as_contexts(some))
            if shares is not None:  # the contexts are lemmas, and `AIDS` is only a small part of `aid`
                contexts *= shares[rows[some], None]
            return vectors + self.weight * contexts

        return by_blocks(added, own)
