"""A close SVD of tens of thousands of rows, by subspace iteration in single precision (Halko et al., 2011)."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.linalg import eigh

from dsmopt.model.svd.bands import Banded

_WIDTH = 320  # directions are found in multiples of this, so that neighbouring ranks share a fit
_ROUNDS = 2
_NEGLIGIBLE = 1e-11  # a squared length, relative to the largest: below it, a direction is rounding noise
_ROWS_AT_ONCE = 4096


class Directions(NamedTuple):
    """The leading right singular vectors, a row for each feature, and their singular values."""

    right: np.ndarray
    singular: np.ndarray


def fitted_width(rank: int) -> int:
    return -(-rank // _WIDTH) * _WIDTH


def leading_directions(matrix: sp.csr_array, width: int) -> Directions:
    """At most `width` of them, each signed so that its largest entry is positive."""
    rows, columns = Banded(matrix), Banded(matrix, transposed=True)
    del matrix  # hundreds of megabytes, unless the caller keeps it
    if rows.height <= width:
        left = np.eye(rows.height, dtype=np.float32)
    else:
        left = np.random.RandomState(1).standard_normal((rows.height, width)).astype(np.float32)  # a frozen stream
        for _ in range(_ROUNDS):
            left = _principal_axes(rows @ (columns @ left))[0]
    right, singular = _principal_axes(columns @ left)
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
