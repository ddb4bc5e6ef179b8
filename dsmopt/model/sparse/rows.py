"""The vectors of a few words, as they pass from stage to stage."""

from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
import scipy.sparse as sp

from dsmopt.model.sparse.layout import Frame, Layout
from dsmopt.model.sparse.logarithm import signed_lb
from dsmopt.runtime.jit import kernel, summing_kernel

Matrix: TypeAlias = np.ndarray | sp.csr_array

_WORTH_PACKING = 0.7  # share of non-zero cells below which dropping the others saves more than it costs


class Totals(NamedTuple):
    """The sums that most stages and measures need, one value per row."""

    positive: np.ndarray
    negative: np.ndarray
    squares: np.ndarray
    size: np.ndarray  # non-zero features

    @property
    def absolute(self) -> np.ndarray:
        return self.positive - self.negative


class PairedValues(NamedTuple):
    """Pair p has `lengths[p]` values in `first` from `first_begins[p]` on, and as many in `second`."""

    first: np.ndarray
    second: np.ndarray
    first_begins: np.ndarray
    second_begins: np.ndarray
    lengths: np.ndarray


class Rows:
    """A finite value for each cell of a layout. Stages never change one; they return it or a new one."""

    def __init__(self, layout: Layout, values: np.ndarray) -> None:
        self.layout, self._values = layout, values

    @property
    def values(self) -> np.ndarray:
        return self._values

    @classmethod
    def of_dense(cls, matrix: np.ndarray, *pairs: np.ndarray) -> "Rows":
        return cls(Layout.of_dense(*matrix.shape, *pairs), np.ascontiguousarray(matrix, dtype=np.float64).ravel())

    @classmethod
    def of_matrix(cls, matrix: Matrix, first: np.ndarray, second: np.ndarray) -> "Rows":
        """Finished vectors, with the pairs to compare."""
        if isinstance(matrix, np.ndarray):
            return cls.of_dense(matrix, first, second)
        matrix.sort_indices()
        frame = Frame(matrix.shape[1], matrix.shape[1], first, second)
        return cls(Layout(frame, matrix.indptr, matrix.indices), matrix.data)

    def with_values(self, values: np.ndarray) -> "Rows":
        return Rows(self.layout, values)

    def under_logarithm(self) -> "Rows":
        """The Lb transform."""
        return self.with_values(signed_lb(self.values))

    @cached_property
    def totals(self) -> Totals:
        return Totals(*_totals(self.layout.starts, self.values, self.layout.multiplicity))

    @cached_property
    def paired_values(self) -> PairedValues:
        """Both rows' values at each of the layout's `paired` features."""
        layout, frame = self.layout, self.layout.frame
        if frame.dense and layout.starts[-1] == len(layout) * frame.width:  # the rows themselves are aligned
            first, second = layout.starts[frame.first], layout.starts[frame.second]
            return PairedValues(self.values, self.values, first, second, layout.lengths[frame.first])
        starts, first, second, _ = layout.paired
        us, vs = _gather_both(self.values, first, second)
        return PairedValues(us, vs, starts, starts, np.diff(starts))

    @cached_property
    def non_zero_features(self) -> int:
        return int(self.totals.size.sum())

    def without_zeros(self) -> "Rows":
        """Also without the cells that stand for no feature."""
        is_plain = self.layout.multiplicity is None
        return self if is_plain and self.non_zero_features == self.layout.starts[-1] else self._non_zero

    @cached_property
    def _non_zero(self) -> "Rows":
        multiplicity = self.layout.multiplicity
        return Rows(
            *self.layout.without_zeros(self.values if multiplicity is None else self.values * (multiplicity > 0))
        )

    def packed(self) -> "Rows":
        """The same vectors, without their zeros if that speeds up the later stages."""
        plain = self.layout.multiplicity is None and not self.layout.frame.dense
        return self.without_zeros() if plain and self.non_zero_features < _WORTH_PACKING * len(self.values) else self

    def to_sparse(self) -> sp.csr_array:
        """Not for smoothed rows, whose cells stand for several features."""
        layout = self.layout
        starts = layout.starts.astype(np.int32)  # or SciPy widens the columns too
        return sp.csr_array((self.values, layout.columns, starts), shape=(len(layout), layout.frame.width))


def row_cells(matrix: Matrix) -> np.ndarray:
    """How many values each row stores."""
    return np.full(len(matrix), matrix.shape[1]) if isinstance(matrix, np.ndarray) else np.diff(matrix.indptr)


@kernel
def _gather_both(values: np.ndarray, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    us, vs = np.empty(len(first)), np.empty(len(first))
    for i in range(len(first)):
        us[i], vs[i] = values[first[i]], values[second[i]]
    return us, vs


@summing_kernel
def _totals(starts: np.ndarray, values: np.ndarray, multiplicity: np.ndarray | None) -> np.ndarray:
    out = np.empty((4, len(starts) - 1))
    for row in range(len(starts) - 1):
        positive = negative = squares = size = 0.0
        for cell in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            value = values[cell]
            times = 1.0 if multiplicity is None else multiplicity[cell]
            positive += times * (value if value > 0 else 0.0)
            negative += times * (value if value < 0 else 0.0)
            squares += times * (value * value) if times > 0 else 0.0
            size += times if value != 0 else 0.0
        out[0, row], out[1, row], out[2, row], out[3, row] = positive, negative, squares, size
    return out


@summing_kernel
def segment_sums(starts: np.ndarray, values: np.ndarray, multiplicity: np.ndarray | None, out: np.ndarray) -> None:
    """The sum of each row or pair. `values` and `multiplicity` begin at starts[0]."""
    for segment in range(len(starts) - 1):
        total = 0.0
        for i in range(np.uint64(starts[segment] - starts[0]), np.uint64(starts[segment + 1] - starts[0])):
            total += values[i] if multiplicity is None else multiplicity[i] * values[i]
        out[segment] = total


def row_sums(layout: Layout, values: np.ndarray) -> np.ndarray:
    out = np.empty(len(layout))
    segment_sums(layout.starts, values, layout.multiplicity, out)
    return out
