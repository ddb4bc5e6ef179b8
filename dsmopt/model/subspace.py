"""A randomized SVD of tens of thousands of rows, by subspace iteration (Halko et al., 2011)."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from dsmopt.model.svd.bands import Banded, as_panels, multiply_side_by_side
from dsmopt.model.svd.lanes import PANEL
from dsmopt.runtime.memory import require_memory
from dsmopt.runtime.threads import blocks, by_blocks, thread_map

_WIDTH = 320  # directions are found in multiples of this, so that neighbouring ranks share a fit
_ROUNDS = 2
_NEGLIGIBLE = 1e-11  # a squared length, relative to the largest: below it, a direction is rounding noise
_BYTES_PER_VALUE = 7  # of the left and right vectors, with their panels
_ROWS_AT_ONCE = 2048
_FEATURES_AT_ONCE = 4096


class Directions(NamedTuple):
    """The leading right singular vectors, as panels with a row for each feature, and their singular values."""

    right: np.ndarray
    singular: np.ndarray


class Strip(NamedTuple):
    """Some consecutive rows of a matrix, ready for products from either side."""

    rows: Banded
    columns: Banded

    @classmethod
    def of(cls, matrix: sp.csr_array) -> "Strip":
        return cls(Banded(matrix), Banded(matrix, transposed=True))


def fitted_width(rank: int) -> int:
    return -(-rank // _WIDTH) * _WIDTH


def leading_directions(strips: Sequence[Strip], left: np.ndarray) -> Directions:
    """Return the directions of the strips' matrix, each with its largest entry positive. `left` is a `random_start`."""
    ends = np.cumsum([strip.rows.height for strip in strips]).tolist()
    places = [slice(end - strip.rows.height, end) for strip, end in zip(strips, ends, strict=True)]
    (height, width), columns = left.shape, [strip.columns for strip in strips]
    if not (height and columns[0].height):
        return Directions(as_panels(np.zeros((0, 0))), np.zeros(0))
    features = blocks(columns[0].height, _FEATURES_AT_ONCE)
    size = _BYTES_PER_VALUE * (height + columns[0].height) * width
    require_memory(size, "The SVD", "Allow more memory, or ask for fewer dimensions.")
    right = np.empty((columns[0].height, width), np.float32)

    def multiply_rows(panels: np.ndarray) -> None:
        thread_map(lambda at: strips[at].rows.multiply(panels, left[places[at]]), range(len(strips)))

    def multiply_columns(panels: np.ndarray) -> None:
        def multiply(tile: tuple[slice, slice]) -> None:
            multiply_side_by_side(columns, panels[tile[1].start // PANEL], tile[0].start, right[tile])

        thread_map(multiply, product(features, blocks(right.shape[1], PANEL)))

    multiply_columns(as_panels(left))
    for round_number in range(_ROUNDS if height > width else 0):
        multiply_rows(as_panels(right))
        # At first all columns are near the strongest direction, and only double precision tells them apart.
        rank = len(_to_principal_axes(left, np.float32 if round_number else np.float64))
        left, right = left[:, :rank], right[:, :rank]
        multiply_columns(as_panels(left))
    singular = _to_principal_axes(right, np.float32 if height > width else np.float64)
    right = right[:, : len(singular)]

    extremes = thread_map(lambda rows: (right[rows].max(axis=0), -right[rows].min(axis=0)), features)
    signs = np.where(np.greater_equal(*np.max(extremes, axis=0)), np.float32(1), np.float32(-1))
    return Directions(as_panels(by_blocks(lambda rows: right[rows] * signs, right)), singular)


def random_start(height: int, width: int) -> np.ndarray:
    """Return normal numbers from a frozen stream, so that a stored run's model can be made again."""
    if height <= width:
        return np.eye(height, dtype=np.float32)
    start, random = np.empty((height, width), np.float32), np.random.RandomState(1)
    for rows in blocks(height, _ROWS_AT_ONCE):
        start[rows] = random.standard_normal(start[rows].shape)
    return start


def _to_principal_axes(matrix: np.ndarray, precision: type) -> np.ndarray:
    """Return the matrix's extent along each axis, the longest first, and write the axes into its first columns."""

    def gram_of(rows: slice) -> np.ndarray:
        piece: np.ndarray = matrix[rows].astype(precision, copy=False)
        return piece.T @ piece

    pieces, gram = blocks(len(matrix), _ROWS_AT_ONCE), np.zeros((matrix.shape[1], matrix.shape[1]))
    for some in blocks(len(pieces), 16):  # a large rank's Gram matrices take much room
        for part in thread_map(gram_of, pieces[some]):
            gram += part
    ((squares, axes),) = thread_map(np.linalg.eigh, [gram])  # there BLAS has one thread
    real = np.flatnonzero(squares > _NEGLIGIBLE * squares.max(initial=0))[::-1]
    lengths = np.sqrt(squares[real])
    rotation = (axes[:, real] / lengths).astype(np.float32)
    by_blocks(lambda rows: matrix[rows] @ rotation, matrix[:, : len(real)], _ROWS_AT_ONCE)
    return lengths
