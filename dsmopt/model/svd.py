"""SVD of some basis words' rows, through their Gram matrix, and folding any word into it.

The right singular vectors have a row per feature, so they are only ever formed one feature at a time.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.linalg import blas, eigh

from dsmopt.model.sparse.filled import FeatureClasses, FilledLayout
from dsmopt.model.sparse.rows import Rows
from dsmopt.model.table import row_groups
from dsmopt.runtime.jit import kernel, polynomial_kernel

_DENSE_SHARE = 0.25  # a column fuller than this goes through BLAS
_NOISE = 1e-11  # rows have length 1, so a smaller coordinate is a rounded 0, which a later norm would blow up
_PANEL = 512  # columns made dense at a time
_SPARSE_PANEL = 1_000_000  # cells of the other columns at a time
_LANES = 256  # singular vectors folded at a time, so that they stay in the cache


class Stack(NamedTuple):
    """Rows by column. A word's value of feature f is sparse[word, f] + background[word, class of f]."""

    sparse: sp.csc_array
    background: np.ndarray  # no columns unless the rows are smoothed
    classes: FeatureClasses | None

    @classmethod
    def of(cls, pieces: Iterable[Rows], count: int, room: int) -> "Stack":
        """From `count` rows with at most `room` cells of their own. Room that is not used takes no memory."""
        starts, columns, values = np.zeros(count + 1, np.int32), np.empty(room, np.int32), np.empty(room)
        background, classes, done = np.zeros((count, 0)), None, 0
        for rows in pieces:
            layout = rows.layout
            if isinstance(layout, FilledLayout):
                if classes is None:
                    classes, background = layout.classes, np.zeros((count, len(layout.classes)))
                rest = _split_background(
                    *(layout.starts, layout.own_ends, layout.columns, rows.values),
                    *(classes.class_of, classes.sizes, background[done:]),
                )
                rows = rows.with_values(rest)
            rows, first = rows.without_zeros(), starts[done]
            starts[done : done + len(layout) + 1] = first + rows.layout.starts
            done += len(layout)
            columns[first : starts[done]], values[first : starts[done]] = rows.layout.columns, rows.values
        by_row = sp.csr_array((count, layout.frame.width))  # given the arrays, SciPy would copy their used parts
        by_row.data, by_row.indices, by_row.indptr = values[: starts[-1]], columns[: starts[-1]], starts
        return cls(by_row.tocsc(), background, classes)


class Factors(NamedTuple):
    """The leading left singular vectors, signed, and their singular values. Those past the rank are left out."""

    left: np.ndarray
    singular: np.ndarray


def factorise(basis: Stack, rank: int) -> Factors:
    gram = _gram(basis)
    size = len(gram)
    if not size:
        return Factors(np.zeros((0, 0)), np.zeros(0))
    squares, left = eigh(
        gram, lower=True, overwrite_a=True, check_finite=False, subset_by_index=(max(0, size - rank), size - 1)
    )
    real = np.flatnonzero(squares > squares[-1] * max(size, 100) * np.finfo(float).eps)[::-1]
    return Factors(np.ascontiguousarray(left[:, real]), np.sqrt(squares[real]))


def fold_in(basis: Stack, factors: Factors, words: Stack, *, find_signs: bool = False) -> np.ndarray:
    """The words' coordinates. `find_signs` first turns each factor so that its largest feature entry is positive."""
    scaled = factors.left / factors.singular
    out = np.empty((words.sparse.shape[0], scaled.shape[1]))
    classes = basis.classes or words.classes
    class_of = np.zeros(basis.sparse.shape[1], np.int32) if classes is None else classes.class_of
    every_feature = find_signs or words.classes is not None
    for begin in range(0, scaled.shape[1], _LANES):
        lanes = slice(begin, begin + _LANES)
        left = np.ascontiguousarray(scaled[:, lanes])
        offsets = np.zeros((1 if classes is None else len(classes), left.shape[1]))
        if basis.classes is not None:
            offsets = basis.background.T @ left
        coordinates, class_sums, peaks = _fold(
            *_arrays(basis.sparse), left, class_of, offsets, *_arrays(words.sparse), len(out), every_feature
        )
        if words.classes is not None:
            coordinates += words.background @ class_sums
        if find_signs:
            factors.left[:, lanes] *= np.sign(peaks)
            coordinates *= np.sign(peaks)
        out[:, lanes] = np.where(abs(coordinates) > _NOISE, coordinates, 0)
    return out


def _arrays(matrix: sp.csc_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return matrix.indptr.astype(np.int64, copy=False), matrix.indices.astype(np.int32, copy=False), matrix.data


def _gram(basis: Stack) -> np.ndarray:
    """The lower triangle of the rows' inner products."""
    size = basis.sparse.shape[0]
    gram = np.zeros((size, size), order="F")
    _add_gram(gram, basis.sparse, 1.0)
    if basis.classes is not None:
        # Complete the square: the cross terms of the two parts then need no product of their own.
        class_of, roots = basis.classes.class_of, np.sqrt(basis.classes.sizes)
        kept = np.flatnonzero(class_of >= 0)
        averaging = sp.csc_array((1 / roots[class_of[kept]], (kept, class_of[kept])), shape=(len(class_of), len(roots)))
        by_class = sp.csc_array(basis.sparse @ averaging)
        by_class.sort_indices()
        _add_gram(gram, by_class, -1.0)
        for begin in range(0, len(roots), _PANEL):
            panel = slice(begin, begin + _PANEL)
            _add_panel(gram, by_class[:, panel].toarray() + basis.background[:, panel] * roots[panel], 1.0)
    return gram


def _add_gram(gram: np.ndarray, matrix: sp.csc_array, sign: float) -> None:
    is_dense = np.diff(matrix.indptr) > max(16, _DENSE_SHARE * len(gram))
    dense = np.flatnonzero(is_dense)
    for begin in range(0, len(dense), _PANEL):
        _add_panel(gram, matrix[:, dense[begin : begin + _PANEL]].toarray(order="F"), sign)
    sparse = np.flatnonzero(~is_dense)
    for group in row_groups(np.diff(matrix.indptr)[sparse], _SPARSE_PANEL):
        piece = matrix[:, sparse[group]]
        _add_sparse_gram(gram.T, *_arrays(piece), *_arrays(piece.tocsr()), sign)


def _add_panel(gram: np.ndarray, panel: np.ndarray, sign: float) -> None:
    blas.dsyrk(sign, panel, beta=1.0, c=gram, lower=True, overwrite_c=True)


@kernel
def _add_sparse_gram(
    upper: np.ndarray,
    column_starts: np.ndarray,
    rows: np.ndarray,
    by_column: np.ndarray,
    row_starts: np.ndarray,
    columns: np.ndarray,
    by_row: np.ndarray,
    sign: float,
) -> None:
    unvisited = column_starts[:-1].copy()
    for row in range(len(upper)):
        products = upper[row]
        for cell in range(row_starts[row], row_starts[row + 1]):
            column, value = columns[cell], sign * by_row[cell]
            for other in range(np.uint64(unvisited[column]), np.uint64(column_starts[column + 1])):
                products[np.uint32(rows[other])] += value * by_column[other]
            unvisited[column] += 1


@polynomial_kernel
def _fold(
    basis_starts: np.ndarray,
    basis_rows: np.ndarray,
    basis_values: np.ndarray,
    left: np.ndarray,
    class_of: np.ndarray,
    offsets: np.ndarray,
    word_starts: np.ndarray,
    word_rows: np.ndarray,
    word_values: np.ndarray,
    words: int,
    every_feature: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    lanes = left.shape[1]
    out, class_sums = np.zeros((words, lanes)), np.zeros_like(offsets)
    peaks, right = np.zeros(lanes), np.empty(lanes)
    for feature in range(len(class_of)):
        group = class_of[feature]
        if group < 0 or not (every_feature or word_starts[feature] < word_starts[feature + 1]):
            continue
        for k in range(lanes):
            right[k] = offsets[group, k]
        cell, end = basis_starts[feature], basis_starts[feature + 1]
        while cell + 4 <= end:  # four rows at once, to store the sums a quarter as often
            a, b = left[basis_rows[cell]], left[basis_rows[cell + 1]]
            c, d = left[basis_rows[cell + 2]], left[basis_rows[cell + 3]]
            p, q, r, s = basis_values[cell], basis_values[cell + 1], basis_values[cell + 2], basis_values[cell + 3]
            for k in range(lanes):
                right[k] += (p * a[k] + q * b[k]) + (r * c[k] + s * d[k])
            cell += 4
        for rest in range(cell, end):
            a, p = left[basis_rows[rest]], basis_values[rest]
            for k in range(lanes):
                right[k] += p * a[k]
        for k in range(lanes):
            class_sums[group, k] += right[k]
            peaks[k] = right[k] if abs(right[k]) > abs(peaks[k]) * (1 + 1e-9) else peaks[k]  # the first, if tied
        for entry in range(word_starts[feature], word_starts[feature + 1]):
            coordinates, p = out[word_rows[entry]], word_values[entry]
            for k in range(lanes):
                coordinates[k] += p * right[k]
    return out, class_sums, peaks


@kernel
def _split_background(
    starts: np.ndarray,
    own_ends: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    class_of: np.ndarray,
    sizes: np.ndarray,
    background: np.ndarray,
) -> np.ndarray:
    """Move the class cells into `background`, and return what the own cells add to it."""
    rest = np.zeros_like(values)
    for row in range(len(own_ends)):
        for cell in range(own_ends[row], starts[row + 1]):
            background[row, class_of[columns[cell]]] = values[cell]
        for cell in range(starts[row], own_ends[row]):
            group = class_of[columns[cell]]
            if sizes[group] == 1:
                background[row, group] = values[cell]
            rest[cell] = values[cell] - background[row, group]
    return rest
