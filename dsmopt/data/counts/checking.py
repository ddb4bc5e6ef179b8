"""Checking a user's count matrix and its labels."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import scipy.sparse as sp

from dsmopt.errors import DsmoptError


def checked_counts(
    matrix: Any, words: Iterable[str] | None, features: Iterable[str] | None
) -> tuple[sp.csr_array, list[str], list[str]]:
    """A tidy copy of a sparse matrix, array or data frame, with its row and column labels."""
    if hasattr(matrix, "columns") and hasattr(matrix, "index"):
        words = matrix.index if words is None else words
        features = matrix.columns if features is None else features
    counts = _as_sparse(matrix)
    if words is None:
        raise DsmoptError("Counts need the word of each row: Counts(matrix, words, features).")
    words = _labels(words, counts.shape[0], "word", "rows")
    features = _labels(range(counts.shape[1]) if features is None else features, counts.shape[1], "feature", "columns")

    wrong = np.flatnonzero(~np.isfinite(counts.data) | (counts.data < 0))
    if len(wrong):
        cell = wrong[0]
        word, feature = words[np.searchsorted(counts.indptr, cell, "right") - 1], features[counts.indices[cell]]
        raise DsmoptError(
            f"Counts must be finite and not negative, but {word!r} with {feature!r} has {counts.data[cell]}. "
            "If these are weights or coordinates, use them as vectors."
        )
    counts.sum_duplicates()
    counts.eliminate_zeros()
    if not counts.nnz:
        raise DsmoptError("The matrix holds no counts: every cell is 0.")
    if counts.data.max() <= np.iinfo(np.int32).max and (counts.data == np.floor(counts.data)).all():
        counts.data = counts.data.astype(np.int32)
    return with_narrow_indices(counts), words, features


def with_narrow_indices(matrix: sp.csr_array) -> sp.csr_array:
    """The same matrix with int32 indices, which the kernels are compiled for."""
    if matrix.nnz > np.iinfo(np.int32).max:
        raise DsmoptError(f"The counts have {matrix.nnz:,} cells, and the limit is 2 billion. Leave out rare words.")
    matrix.indices = matrix.indices.astype(np.int32, copy=False)
    matrix.indptr = matrix.indptr.astype(np.int32, copy=False)
    return matrix


def without_empty_columns(indices: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The cells' columns, numbered again among those that have a cell; and for each old column, whether it has."""
    seen = np.zeros(width, bool)
    seen[indices] = True
    return indices if seen.all() else (np.cumsum(seen, dtype=np.int32) - 1)[indices], seen


def _as_sparse(matrix: Any) -> sp.csr_array:
    try:
        if not sp.issparse(matrix):
            matrix = np.asarray(matrix)
        if matrix.dtype.kind == "c":
            raise TypeError("they are complex")
        matrix = matrix.astype(np.float64)  # before repeated cells are summed, so that small types cannot overflow
    except (TypeError, ValueError) as error:
        raise DsmoptError(f"Counts must be a matrix of real numbers: {error}.") from None
    if matrix.ndim != 2:
        raise DsmoptError(f"Counts need a row per word and a column per feature, but the shape is {matrix.shape}.")
    return sp.csr_array(matrix)


def _labels(labels: Iterable[object], expected: int, noun: str, axis: str) -> list[str]:
    names = [label.decode() if isinstance(label, bytes) else str(label) for label in labels]
    if len(names) != expected:
        raise DsmoptError(f"The matrix has {expected:,} {axis}, but there are {len(names):,} {noun}s.")
    if len(set(names)) < len(names):
        name, times = Counter(names).most_common(1)[0]
        raise DsmoptError(f"The {noun} {name!r} labels {times} {axis}. Add them up, or give each its own name.")
    return names
