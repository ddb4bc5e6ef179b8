"""A large sparse matrix, laid out for many products with dense ones in single precision."""

import numpy as np
import scipy.sparse as sp

from dsmopt.model.svd.lanes import LANES, add_weighted_rows, zero_lanes
from dsmopt.model.svd.stack import arrays_of
from dsmopt.runtime.jit import compiled, kernel

_PANEL = 2 * LANES  # dense columns at a time
_BAND = 1024  # sparse columns at a time: their part of the panel fits the processor's second cache


class Banded:
    """A matrix, or its transpose, with the cells in order of their band of columns, and then of their row."""

    def __init__(self, matrix: sp.csr_array, *, transposed: bool = False) -> None:
        self.height, width = matrix.shape[::-1] if transposed else matrix.shape
        self._starts = np.zeros(-(-width // _BAND) * self.height + 1, np.int64)
        self._columns, self._values = np.empty(matrix.nnz, np.int16), np.empty(matrix.nnz, np.float32)
        row_starts, row_columns, row_values = arrays_of(matrix)
        _count_groups(row_starts, row_columns, transposed, self.height, self._starts[1:])
        places = np.cumsum(self._starts, out=self._starts).copy()
        _fill_groups(row_starts, row_columns, row_values, transposed, self.height, places, self._columns, self._values)

    def __matmul__(self, dense: np.ndarray) -> np.ndarray:
        out = np.empty((self.height, dense.shape[1]), np.float32)
        panel, sums = zero_lanes(len(dense), _PANEL, np.float32), zero_lanes(self.height, _PANEL, np.float32)
        for begin in range(0, dense.shape[1], _PANEL):
            lanes = min(_PANEL, dense.shape[1] - begin)
            panel[:, :lanes], sums[:] = dense[:, begin : begin + lanes], 0
            _add_products(self._starts, self._columns, self._values, panel, sums)
            out[:, begin : begin + lanes] = sums[:, :lanes]
        return out


@compiled(inline="always")
def _group_and_column(given_row: int, given_column: int, transposed: bool, height: int) -> tuple[int, int]:
    """A cell's group, and its column within the band."""
    row, column = (given_column, given_row) if transposed else (given_row, given_column)
    return column // _BAND * height + row, column % _BAND


@kernel
def _count_groups(
    row_starts: np.ndarray, row_columns: np.ndarray, transposed: bool, height: int, sizes: np.ndarray
) -> None:
    for row in range(len(row_starts) - 1):
        for cell in range(row_starts[row], row_starts[row + 1]):
            group, _ = _group_and_column(row, np.int64(row_columns[cell]), transposed, height)
            sizes[group] += 1


@kernel
def _fill_groups(
    row_starts: np.ndarray,
    row_columns: np.ndarray,
    row_values: np.ndarray,
    transposed: bool,
    height: int,
    next_places: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
) -> None:
    for row in range(len(row_starts) - 1):
        for cell in range(row_starts[row], row_starts[row + 1]):
            group, column = _group_and_column(row, np.int64(row_columns[cell]), transposed, height)
            columns[next_places[group]], values[next_places[group]] = column, row_values[cell]
            next_places[group] += 1


@kernel
def _add_products(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, panel: np.ndarray, sums: np.ndarray
) -> None:
    group = 0
    for begin in range(0, len(panel), _BAND):
        band = panel[begin : begin + _BAND]
        for row in range(len(sums)):
            if starts[group] < starts[group + 1]:
                add_weighted_rows(sums[row], band, columns, values, starts[group], starts[group + 1])
            group += 1
