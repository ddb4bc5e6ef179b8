"""One word × feature matrix: as the engine takes it, and as it was counted."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import scipy.sparse as sp

from dsmopt.data.counts.checking import with_narrow_indices, without_empty_columns
from dsmopt.data.counts.distances import Distances, distance_weights
from dsmopt.data.words.vocabulary import Vocabulary


@dataclass(eq=False)
class Space:
    """One word × feature matrix. Spaces never share statistics. A field left None follows from the matrix."""

    matrix: sp.csr_array  # c(w,f), any numeric type; sorted int32 indices, no repeated cells, no stored zeros
    vocabulary: Vocabulary
    features: Sequence[str]
    name: str = ""  # the part of speech, where there is a space for each
    occurrences: np.ndarray | None = None  # o(w,f), in the order of matrix.data
    feature_frequency: np.ndarray | None = None  # t(f)
    word_frequency: np.ndarray | None = None  # t(w)
    relations: np.ndarray | None = None  # each feature's relation, numbered from 0; only in dependency counts
    prefixed: bool = False  # whether each feature is an offset or relation, a slash, then the context word
    distances: Distances | None = None  # in place of `occurrences`: those within the window, which add up to them
    unlisted_by_word: np.ndarray | None = None  # in thinned counts, what each row's dropped cells held
    unlisted_by_feature: np.ndarray | None = None

    @property
    def cells(self) -> int:
        return self.matrix.nnz

    def frequencies(self) -> np.ndarray:
        """Each word's corpus frequency, or its row total where that is not known."""
        return self.matrix.sum(axis=1) if self.word_frequency is None else self.word_frequency

    def plain_occurrences(self) -> np.ndarray:
        """o(w,f), in the order of matrix.data. They are as large as the counts and seldom needed, so are not kept."""
        if self.distances is None:
            return self.matrix.data if self.occurrences is None else self.occurrences
        totals = self.distances.weighted_sum(distance_weights(self.distances.max_window, "uniform"))
        return totals if len(totals) == self.cells else totals[totals > 0]

    def is_stop_word(self, stop_words: Collection[str]) -> np.ndarray:
        """For each feature, whether its context word is on the list."""
        listed = {word.lower() for word in stop_words}
        words = (feature.partition("/")[2] for feature in self.features) if self.prefixed else self.features
        return np.array([word.lower() in listed for word in words], dtype=bool)


@dataclass(eq=False)
class WindowSpace:
    """A space as it was counted, before a window size and distance weights are chosen."""

    distances: Distances
    vocabulary: Vocabulary
    features: Sequence[str]
    feature_frequency: np.ndarray
    word_frequency: np.ndarray
    name: str = ""
    prefixed: bool = False

    @property
    def cells(self) -> int:
        return len(self.distances.indices)

    def frequencies(self) -> np.ndarray:
        return self.word_frequency

    def within(self, size: int, weights: str) -> Space:
        """The counts of one window. Every row stays; features seen only further away go."""
        distances, features, feature_frequency = self.distances, self.features, self.feature_frequency
        indptr, indices = distances.indptr, distances.indices
        counts = distances.weighted_sum(distance_weights(size, weights))
        if size < distances.max_window:
            cells = np.flatnonzero(counts)
            indptr, counts = np.searchsorted(cells, indptr), counts[cells]
            indices, seen = without_empty_columns(indices[cells], len(features))
            if not seen.all():
                features, feature_frequency = list(compress(features, seen)), feature_frequency[seen]
        matrix = sp.csr_array((counts, indices, indptr.astype(np.int32)), shape=(len(indptr) - 1, len(features)))
        return Space(
            with_narrow_indices(matrix),
            self.vocabulary,
            features,
            self.name,
            feature_frequency=feature_frequency,
            word_frequency=self.word_frequency,
            prefixed=self.prefixed,
            distances=replace(distances, capped=distances.capped[:size]),
        )
