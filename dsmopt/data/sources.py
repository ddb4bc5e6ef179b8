"""What models are built from: co-occurrence counts, or ready-made word vectors."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from dsmopt.data.vocabulary import Vocabulary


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

    def is_stop_word(self, stop_words: Collection[str]) -> np.ndarray:
        """For each feature, whether its context word is on the list."""
        listed = {word.lower() for word in stop_words}
        return np.array([feature.lower() in listed for feature in self.features], dtype=bool)


class Counts:
    """Co-occurrence counts: a SciPy sparse matrix with a row per word and a column per feature."""

    kind = "counts"

    def __init__(
        self,
        matrix: Any,
        words: Sequence[str],
        features: Sequence[str],
        *,
        corpus_tokens: int | None = None,
        language: str | None = None,
    ) -> None:
        matrix = sp.csr_array(matrix, copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        self.spaces: tuple[Space, ...] = (Space(matrix, Vocabulary(list(words)), list(features)),)
        self.corpus_tokens = corpus_tokens
        self.language = language


class Vectors:
    """Ready-made word vectors: a dense matrix with a row per word."""

    kind = "vectors"

    def __init__(self, matrix: Any, words: Sequence[str]) -> None:
        self.matrix = np.asarray(matrix)
        self.vocabulary = Vocabulary(list(words))

    @property
    def dimension(self) -> int:
        return self.matrix.shape[1]

    def take(self, rows: np.ndarray) -> np.ndarray:
        """The given rows as a new float64 array."""
        return self.matrix[rows].astype(np.float64)


Source = Counts | Vectors
