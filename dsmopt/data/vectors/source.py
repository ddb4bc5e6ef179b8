"""Ready-made word vectors."""

import hashlib
import mmap
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, cast

import numpy as np

from dsmopt.data.words.vocabulary import UNKNOWN, Vocabulary
from dsmopt.errors import DsmoptError

if TYPE_CHECKING:
    import pandas as pd
    import scipy.sparse as sp
    from numpy.typing import ArrayLike

_CELLS_AT_ONCE = 1 << 21


class LazyMatrix(Protocol):
    """A matrix that need not be in memory."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, rows: Any) -> np.ndarray: ...


class Vectors:
    """Ready-made word vectors: a dense matrix with a row per word. Of a repeated word, the first row counts.

    Parameters
    ----------
    matrix : array, rows of numbers or data frame
        A row for each word, of finite numbers. An array is not copied.
    words : iterable of str, optional
        The word of each row. A data frame's index serves by default.
    language : str, optional
        An ISO 639 code such as "en".

    >>> Vectors([[1, 0], [4, 3]], ["cat", "dog"]).dimension
    2
    """

    kind = "vectors"

    def __init__(
        self,
        matrix: "ArrayLike | pd.DataFrame | sp.sparray",
        words: Iterable[str] | None = None,
        *,
        language: str | None = None,
    ) -> None:
        if words is None:
            if not (hasattr(matrix, "columns") and hasattr(matrix, "index")):
                raise DsmoptError("Vectors need the word of each row: Vectors(matrix, words).")
            words = cast("pd.DataFrame", matrix).index
        labels = [str(word) for word in words]
        self.matrix: LazyMatrix = _checked(matrix, labels)
        self.vocabulary = Vocabulary(labels)
        self.language = language

    @classmethod
    def from_checked_rows(
        cls, rows: LazyMatrix, vocabulary: Vocabulary, *, language: str | None, digest: str
    ) -> "Vectors":
        """For readers, which check and digest the values as they stream past."""
        vectors = cls.__new__(cls)
        vectors.matrix, vectors.vocabulary, vectors.language = rows, vocabulary, language
        vectors._values_digest = digest
        return vectors

    def __repr__(self) -> str:
        return f"<Vectors: {self.matrix.shape[0]:,} words in {self.dimension} dimensions>"

    @property
    def vocabularies(self) -> list[Vocabulary]:
        return [self.vocabulary]

    @property
    def dimension(self) -> int:
        return self.matrix.shape[1]

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the words and values, whatever the file's layout or compression."""
        text = "\n".join([self._values_digest, *self.vocabulary.words])
        return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]

    @cached_property
    def _values_digest(self) -> str:
        digest = ValuesDigest()
        for _, block in blocks_of_rows(self.matrix):
            digest.add(block)
        return str(digest)

    def ranked_words(self, top: int | None = None) -> list[str]:
        """The words, or the `top` first, in their file's order."""
        return list(dict.fromkeys(self.vocabulary.words[:top]))

    def why_not(self, parameter: str, setting: str) -> str | None:
        """Vectors have no variants, so no setting asks for one that they lack."""
        return None

    def take(self, rows: Sequence[int] | np.ndarray) -> np.ndarray:
        """The given rows as a new float64 array. Ask for many at once: a large file is read again for each call."""
        return np.asarray(self.matrix[np.asarray(rows, dtype=np.intp)], dtype=np.float64)

    def subset(self, words: Iterable[str], first: int = 0) -> "Vectors":
        """Vectors in memory: the first `first` rows, then the rows of `words`, which resolve as they do here."""
        rows = {*range(min(first, self.matrix.shape[0])), *map(self.vocabulary.row, words)} - {UNKNOWN}
        kept = sorted(rows)
        part = Vectors(self.take(kept), [self.vocabulary.words[row] for row in kept], language=self.language)
        part.vocabulary.lemma = self.vocabulary.lemma
        return part


class ValuesDigest:
    """A running digest of rows, the same however they are cut into blocks."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()

    def add(self, block: np.ndarray) -> None:
        # Hashing one exact integer per row is far quicker than hashing every cell.
        bits = np.ascontiguousarray(block, dtype=np.float64).view(np.uint64)
        odd_factors = np.arange(1, 2 * bits.shape[1], 2, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        self._hash.update(((bits ^ (bits >> np.uint64(32))) @ odd_factors).tobytes())

    def __str__(self) -> str:
        return self._hash.hexdigest()


def blocks_of_rows(matrix: LazyMatrix) -> Iterator[tuple[int, np.ndarray]]:
    step = max(1, _CELLS_AT_ONCE // matrix.shape[1])
    for start in range(0, matrix.shape[0], step):
        yield start, matrix[start : start + step]
        # The pages of a read-only mapped file would otherwise pile up in the process's memory.
        mapped: Any = getattr(matrix, "base", None)
        is_read_only_file = isinstance(mapped, np.memmap) and mapped.mode == "r"
        if is_read_only_file and isinstance(pages := mapped.base, mmap.mmap) and hasattr(pages, "madvise"):
            pages.madvise(mmap.MADV_DONTNEED)


def _checked(matrix: Any, words: Sequence[str]) -> np.ndarray:
    try:
        values = np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix)
        if values.dtype.kind not in "fiu":
            values = values.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise DsmoptError(f"Vectors must be a table of numbers: {error}.") from None
    if values.ndim != 2 or values.shape[1] == 0:
        raise DsmoptError(f"Vectors need a row per word and a column per dimension; got the shape {values.shape}.")
    if len(values) != len(words):
        raise DsmoptError(f"The matrix has {len(values):,} rows but there are {len(words):,} words.")
    for start, block in blocks_of_rows(values):
        if not np.isfinite(block).all():
            row = start + int(np.isfinite(block).all(axis=1).argmin())
            raise DsmoptError(f"The vector of {words[row]!r} (row {row + 1}) holds a NaN or an infinity.")
    return values
