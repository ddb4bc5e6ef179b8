"""Forms: each spelling borrows from the other forms of its lemma, as far as the corpus agrees that they are one word.

So `developed` is close to `develop`, and a rare form is as good as its lemma; but `AIDS` takes nothing from `aid`.
"""

import numpy as np

from dsmopt.data.words.word_list import WordList
from dsmopt.model.dense.borrowing import agreement, reliability, row_products, weighted_sums
from dsmopt.model.dense.spellings import SPELLINGS, spelling_counts
from dsmopt.model.dense.step import Embedding, Step
from dsmopt.model.parameter import Stage, weight_parameter
from dsmopt.model.reduction import unit_rows
from dsmopt.runtime.threads import by_blocks

_MOST_LENDERS = 20  # of a family, the commonest
_LEVELLING_FREQUENCY = 1000  # a form counts by the root of its frequency, up to here
# The cosine to expect between forms of one word. Capitals often mark a name, so they must show more.
_EXPECTED = np.array(
    [[0.2, 0.75, 0.75], [0.75, 0.85, 0.75], [0.75, 0.75, 0.55]], np.float32
)  # by each one's `capitals`


class Forms(Step):
    parameter = weight_parameter(
        "Forms",
        "other forms",
        "How much a spelling's vector borrows from the other forms of its word, where the corpus uses them alike.",
        Stage.REDUCTION,
        ["0.3", "0.7", "0.95"],
        needs=[SPELLINGS],
        when_off="keeps the forms of a word apart",
        when_on="lets the forms of a word borrow from each other, where the corpus uses them alike",
    )
    seconds_per_word = 5e-5
    is_kept = True

    def vectors(self, before: Embedding, words: WordList, rows: np.ndarray) -> np.ndarray:
        spelt = spelling_counts(before.fit.counts)
        starts, lenders = spelt.relatives(rows, _MOST_LENDERS)
        needed, places = np.unique(np.concatenate([rows, lenders]), return_inverse=True)
        vectors, frequencies = before.vectors(needed), spelt.frequencies[needed]
        by_blocks(lambda some: unit_rows(vectors[some]), vectors)
        own, lenders = places[: len(rows)], places[len(rows) :]
        reliable, capitals = reliability(frequencies), spelt.capitals[needed]
        weights = np.sqrt(np.minimum(frequencies, _LEVELLING_FREQUENCY), dtype=np.float32)

        def mixed(some: slice) -> np.ndarray:
            bounds = starts[some.start : some.stop + 1]
            first, second = np.repeat(own[some], np.diff(bounds)), lenders[bounds[0] : bounds[-1]]
            expected = _EXPECTED[capitals[first], capitals[second]]
            agreed = agreement(row_products(vectors, first, second), expected * reliable[first] * reliable[second])
            borrowed = weighted_sums(vectors, bounds - bounds[0], second, self.weight * agreed**2 * weights[second])
            return unit_rows(weights[own[some], None] * vectors[own[some]] + borrowed)

        return by_blocks(mixed, np.empty((len(rows), vectors.shape[1]), np.float32))
