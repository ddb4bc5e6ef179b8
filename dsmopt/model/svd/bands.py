"""Products of a large sparse matrix with dense ones, laid out for the processor's caches and spread over threads.

Such a product waits for the dense matrix's rows, so those are kept in 16 bits. The sums are in single precision.
"""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from dsmopt.model.svd.lanes import PANEL, add_weighted_halves, zero_lanes
from dsmopt.model.svd.stack import arrays_of
from dsmopt.runtime.intrinsics import prefetch
from dsmopt.runtime.jit import compiled, kernel
from dsmopt.runtime.threads import blocks, thread_map

BAND = 2048  # sparse columns at a time: their part of a panel fits the processor's second cache
_HALF = PANEL // 2


def as_panels(dense: np.ndarray) -> np.ndarray:
    """Return a float32 matrix by panel, row and lane, in bfloat16. Lane j holds the panel's columns j and j + 80."""
    count = -(-dense.shape[1] // PANEL)
    panels = zero_lanes(count * len(dense), _HALF, np.uint32).reshape(count, len(dense), _HALF)
    bits = np.ascontiguousarray(dense, np.float32).view(np.uint32)
    thread_map(lambda rows: _fill_panels(bits, rows.start, rows.stop, panels), blocks(len(dense), BAND))
    return panels


def rows_of(panels: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return these rows in float32, with zeros to fill the last panel."""
    taken = panels[:, rows].transpose(1, 0, 2)
    halves = np.stack([taken << np.uint32(16), taken & np.uint32(0xFFFF0000)], axis=2)
    return halves.reshape(len(rows), len(panels) * PANEL).view(np.float32)


class Banded:
    """A matrix, or its transpose, with the cells in order of their band of columns, and then of their row."""

    def __init__(self, matrix: sp.csr_array, *, transposed: bool = False) -> None:
        self.height, self.width = matrix.shape[::-1] if transposed else matrix.shape
        starts = np.zeros(-(-self.width // BAND) * self.height + 2, np.int32)
        columns, values = np.empty(matrix.nnz, np.int16), np.empty(matrix.nnz, np.float32)
        _sort_cells(*arrays_of(matrix), transposed, self.height, starts, columns, values)
        self.cells = starts, columns, values

    def multiply(self, panels: np.ndarray, out: np.ndarray) -> None:
        """Write the product with a dense matrix into `out`, which may lack its last columns."""
        for panel, columns in zip(panels, blocks(out.shape[1], PANEL), strict=True):
            multiply_side_by_side([self], panel, 0, out[:, columns])


def multiply_side_by_side(parts: Sequence[Banded], panel: np.ndarray, first_row: int, out: np.ndarray) -> None:
    """Write some rows of the product of these matrices, side by side, with one panel."""
    sums, first = zero_lanes(len(out), PANEL, np.float32), 0
    for part in parts:
        _add_products(*part.cells, part.height, first_row, panel[first : first + part.width], sums)
        first += part.width
    out[:] = sums[:, : out.shape[1]]


@kernel
def _fill_panels(bits: np.ndarray, begin: int, end: int, panels: np.ndarray) -> None:
    rounded = np.zeros(len(panels) * PANEL, np.uint32)
    for row in range(begin, end):
        for column in range(bits.shape[1]):
            rounded[column] = (bits[row, column] + np.uint32(0x8000)) >> np.uint32(16)
        for panel in range(len(panels)):
            values, lanes = rounded[panel * PANEL :], panels[panel, row]
            for lane in range(_HALF):
                lanes[lane] = values[lane] | values[lane + _HALF] << np.uint32(16)


@compiled(inline="always")
def _group_and_column(given_row: int, given_column: int, transposed: bool, height: int) -> tuple[np.uint64, np.uint64]:
    """Return a cell's group, and its column within the band."""
    first, second = np.uint64(given_row), np.uint64(given_column)
    row, column = (second, first) if transposed else (first, second)
    return column // np.uint64(BAND) * np.uint64(height) + row, column % np.uint64(BAND)


@kernel
def _sort_cells(
    row_starts: np.ndarray,
    row_columns: np.ndarray,
    row_values: np.ndarray,
    transposed: bool,
    height: int,
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
) -> None:
    sizes, next_places = starts[2:], starts[1:]  # so that filling a group leaves the start of the next
    for row in range(len(row_starts) - 1):
        for given in row_columns[row_starts[row] : row_starts[row + 1]]:
            sizes[_group_and_column(row, given, transposed, height)[0]] += 1
    for group in range(1, len(starts)):
        starts[group] += starts[group - 1]
    for row in range(len(row_starts) - 1):
        for cell in range(np.uint64(row_starts[row]), np.uint64(row_starts[row + 1])):
            group, column = _group_and_column(row, row_columns[cell], transposed, height)
            place = np.uint64(next_places[group])
            columns[place], values[place] = column, row_values[cell]
            next_places[group] += 1


@kernel
def _add_products(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    height: int,
    first_row: int,
    panel: np.ndarray,
    sums: np.ndarray,
) -> None:
    for begin in range(0, len(panel), BAND):
        band, groups = panel[begin : begin + BAND], starts[begin // BAND * height + first_row :]
        for lane in range(0, band.size, 16):  # in order, which is quicker than waiting for each row
            prefetch(band, lane)
        for row in range(len(sums)):
            if groups[row] < groups[row + 1]:
                add_weighted_halves(sums[row], band, columns, values, groups[row], groups[row + 1])
