"""The inner products of a stack's rows."""

import numpy as np
import scipy.sparse as sp
from scipy.linalg import blas

from dsmopt.model.sparse.alignment import ranges
from dsmopt.model.svd.background import Background
from dsmopt.model.svd.lanes import LANES, add_weighted_rows, zero_lanes
from dsmopt.model.svd.stack import Stack, arrays_of
from dsmopt.model.table import row_groups
from dsmopt.runtime.jit import kernel

_FULL_SHARE = 0.06  # a column fuller than this is multiplied as if one of the two rows were dense
_FULL_COLUMNS = 1200  # at a time, so that a few rows of them stay in the cache
_SPARSE_CELLS = 1_000_000  # of the other columns at a time
_DENSE_COLUMNS = 256  # at least, for one call of BLAS


def gram_matrix(stack: Stack) -> np.ndarray:
    """The lower triangle; the upper one is zero."""
    size = stack.sparse.shape[0]
    gram = np.zeros((size, size))
    _add_sparse(gram, stack.sparse, 1.0)
    if stack.background is not None:
        _add_background(gram, stack.sparse, stack.background)
    return gram


def _add_sparse(gram: np.ndarray, matrix: sp.csc_array, sign: float) -> None:
    lengths = np.diff(matrix.indptr)
    is_full = lengths > max(16, _FULL_SHARE * len(gram))
    full, sparse = np.flatnonzero(is_full), np.flatnonzero(~is_full & (lengths > 0))
    for begin in range(0, len(full), _FULL_COLUMNS):
        piece = matrix[:, full[begin : begin + _FULL_COLUMNS]].tocsr()
        _add_full_columns(gram, *arrays_of(piece), zero_lanes(piece.shape[1]), sign)
    for group in row_groups(lengths[sparse], _SPARSE_CELLS):
        piece = matrix[:, sparse[group]]
        _add_sparse_columns(gram, *arrays_of(piece), *arrays_of(piece.tocsr()), sign)


def _add_background(gram: np.ndarray, own: sp.csc_array, background: Background) -> None:
    """With o and b the two parts' amounts of a pattern, it adds (o + b)² - o², as o² is already in."""
    own_amounts: list[np.ndarray] = []
    whole_amounts: list[np.ndarray] = []

    def add_waiting() -> None:
        for waiting, sign in ((whole_amounts, 1.0), (own_amounts, -1.0)):
            if waiting:
                blas.dsyrk(sign, np.hstack(waiting).T, 1.0, gram.T, trans=True, overwrite_c=True)
                waiting.clear()

    for strip in background:
        by_class = _by_class(own, background, strip.classes)
        if strip.patterns is None:
            by_class.sort_indices()
            _add_sparse(gram, by_class, -1.0)
            whole_amounts.append(by_class.toarray() + strip.amounts)
        else:
            own_amounts.append(by_class @ strip.patterns.T)
            whole_amounts.append(own_amounts[-1] + strip.amounts)
        if sum(amounts.shape[1] for amounts in whole_amounts) >= _DENSE_COLUMNS:
            add_waiting()
    add_waiting()


def _by_class(own: sp.csc_array, background: Background, classes: np.ndarray) -> sp.csc_array:
    """The own cells' sums in some classes, on the background's scale."""
    member_starts = background.classes.member_starts
    starts, places = ranges(member_starts[classes], member_starts[classes + 1])
    roots = np.repeat(background.roots[classes], np.diff(starts))
    return own[:, background.classes.members[places]] @ sp.csc_array((1 / roots, np.arange(len(places)), starts))


@kernel
def _add_full_columns(
    gram: np.ndarray, starts: np.ndarray, columns: np.ndarray, values: np.ndarray, dense: np.ndarray, sign: float
) -> None:
    """Write out a few rows, and multiply each later one by them. Frequent words come first, and have most cells."""
    sums = np.empty(LANES)
    for first in range(0, len(gram), LANES):
        dense[:] = 0
        for row in range(first, min(first + LANES, len(gram))):
            for cell in range(starts[row], starts[row + 1]):
                dense[columns[cell], row - first] = sign * values[cell]
        for row in range(first, len(gram)):
            sums[:] = 0
            add_weighted_rows(sums, dense, columns, values, starts[row], starts[row + 1])
            for lane in range(np.uint64(min(LANES, row - first + 1))):
                gram[row, np.uint64(first) + lane] += sums[lane]


@kernel
def _add_sparse_columns(
    gram: np.ndarray,
    column_starts: np.ndarray,
    rows: np.ndarray,
    by_column: np.ndarray,
    row_starts: np.ndarray,
    columns: np.ndarray,
    by_row: np.ndarray,
    sign: float,
) -> None:
    reached = column_starts[:-1].copy()  # in each column, the end of the cells up to the present row
    for row in range(len(gram)):
        products = gram[row]
        for cell in range(np.uint64(row_starts[row]), np.uint64(row_starts[row + 1])):
            column, value = np.uint32(columns[cell]), sign * by_row[cell]
            reached[column] += 1
            for other in range(np.uint64(column_starts[column]), np.uint64(reached[column])):
                products[np.uint32(rows[other])] += value * by_column[other]
