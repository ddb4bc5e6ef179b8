"""ContextVec: each word's vector plus a share of the one that it has as a context (Levy et al., 2015)."""

import numpy as np

from dsmopt.data.words.word_list import WordList
from dsmopt.model.dense.basis import LARGE_BASIS
from dsmopt.model.dense.borrowing import agreement
from dsmopt.model.dense.step import Embedding, Step
from dsmopt.model.parameter import Stage, weight_parameter
from dsmopt.model.reduction import unit_rows
from dsmopt.runtime.threads import by_blocks

_EXPECTED_OF_A_FORM = 0.6  # its cosine with the context vector of its lemma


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

        def added(some: slice) -> np.ndarray:
            vectors, contexts = unit_rows(own[some]), unit_rows(as_contexts(some))
            if words.source_rows is not None:  # the contexts are lemmas, and `US` is not `we`
                contexts *= agreement(np.einsum("ij,ij->i", vectors, contexts), _EXPECTED_OF_A_FORM)[:, None]
            return vectors + self.weight * contexts

        return by_blocks(added, own)
