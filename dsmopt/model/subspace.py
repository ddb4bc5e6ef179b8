"""A close SVD of tens of thousands of rows, by subspace iteration in single precision (Halko et al., 2011)."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.linalg import eigh

from dsmopt.model.svd.lanes import add_weighted_rows, zero_lanes
from dsmopt.runtime.jit import kernel

_WIDTH = 320  # directions are found in multiples of this, so that neighbouring ranks share a fit
_ROUNDS = 2
_LANES = 64
_NEGLIGIBLE = 1e-11  # a squared length, relative to the largest: below it, a direction is rounding noise
_ROWS_AT_ONCE = 4096


class Directions(NamedTuple):
    """The leading right singular vectors, a row for each feature, and their singular values."""

    right: np.ndarray
    singular: np.ndarray


def fitted_width(rank: int) -> int:
    return -(-rank // _WIDTH) * _WIDTH


def leading_directions(rows: sp.csr_array, width: int) -> Directions:
    """At most `width` of them, each signed so that its largest entry is positive."""
    columns = rows.T.tocsr()
    if rows.shape[0] <= width:
        left = np.eye(rows.shape[0], dtype=np.float32)
    else:
        left = np.random.RandomState(1).standard_normal((rows.shape[0], width)).astype(np.float32)  # a frozen stream
        for _ in range(_ROUNDS):
            left = _principal_axes(times(rows, times(columns, left)))[0]
    right, singular = _principal_axes(times(columns, left))
    if right.size:
        right *= np.where(right.max(axis=0) >= -right.min(axis=0), np.float32(1), np.float32(-1))
    return Directions(right, singular)


def _principal_axes(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Orthonormal columns with the same span, and the matrix's extent along each, the longest first."""
    gram = np.zeros((matrix.shape[1], matrix.shape[1]))
    for begin in range(0, len(matrix), _ROWS_AT_ONCE):
        piece = matrix[begin : begin + _ROWS_AT_ONCE].astype(np.float64)
        gram += piece.T @ piece
    squares, rotation = eigh(gram, check_finite=False, driver="evd") if gram.size else (np.zeros(0), gram)
    real = np.flatnonzero(squares > _NEGLIGIBLE * squares.max(initial=0))[::-1]
    lengths = np.sqrt(squares[real])
    return matrix @ (rotation[:, real] / lengths).astype(np.float32), lengths


def times(sparse: sp.csr_array, dense: np.ndarray) -> np.ndarray:
    """Their product, a few dense columns at a time so that those stay in the processor's cache."""
    out = np.empty((sparse.shape[0], dense.shape[1]), np.float32)
    panel, sums = zero_lanes(len(dense), _LANES, np.float32), zero_lanes(len(out), _LANES, np.float32)
    for begin in range(0, dense.shape[1], _LANES):
        lanes = min(_LANES, dense.shape[1] - begin)
        panel[:, :lanes], sums[:] = dense[:, begin : begin + lanes], 0
        _add_products(sparse.indptr.astype(np.int64), sparse.indices, sparse.data, panel, sums)
        out[:, begin : begin + lanes] = sums[:, :lanes]
    return out


@kernel
def _add_products(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, panel: np.ndarray, sums: np.ndarray
) -> None:
    for row in range(len(sums)):
        add_weighted_rows(sums[row], panel, columns, values, starts[row], starts[row + 1])
