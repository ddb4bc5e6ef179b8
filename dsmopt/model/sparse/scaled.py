"""Normalised rows that are not written out until a stage needs their values.

Most configurations of a study need only a few sums, which can be taken from the rows before normalisation.
"""

from functools import cached_property

import numpy as np

from dsmopt.model.sparse.logarithm import SMALL, any_lb, small_lb
from dsmopt.model.sparse.rows import Rows, Totals
from dsmopt.runtime.jit import compiled, polynomial_kernel, summing_kernel

BUFFER = 1024  # values that are scaled at a time
_ROUND = 32  # the buffer is padded with zeros to a multiple of this, so that vector loops leave no rest


class ScaledRows(Rows):
    """Other rows, each divided by its length; and then, if it `takes_logarithm`, under the Lb transform."""

    def __init__(self, unscaled: Rows, lengths: np.ndarray, *, takes_logarithm: bool = False) -> None:
        self.layout, self.unscaled, self.takes_logarithm = unscaled.layout, unscaled, takes_logarithm
        self.lengths, self.factors = lengths, 1 / lengths

    @cached_property
    def values(self) -> np.ndarray:
        return divide_rows(self.layout.starts, self.unscaled.values, self.lengths, self.takes_logarithm)

    @cached_property
    def _non_zero(self) -> Rows:
        return ScaledRows(self.unscaled.without_zeros(), self.lengths, takes_logarithm=self.takes_logarithm)

    @cached_property
    def totals(self) -> Totals:
        positive, negative, squares, size = self.unscaled.totals
        if self.takes_logarithm:
            sums = _logarithm_totals(self.layout.starts, self.unscaled.values, self.layout.multiplicity, self.factors)
            return Totals(sums[0], sums[1], sums[2], size)
        return Totals(positive / self.lengths, negative / self.lengths, squares / self.lengths**2, size)

    def under_logarithm(self) -> Rows:
        if self.takes_logarithm:
            return super().under_logarithm()
        return ScaledRows(self.unscaled, self.lengths, takes_logarithm=True)


@polynomial_kernel
def divide_rows(starts: np.ndarray, values: np.ndarray, lengths: np.ndarray, logarithm: bool) -> np.ndarray:
    out = np.empty_like(values)
    for row, length in enumerate(lengths):
        for cell in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            out[cell] = values[cell] / length
        if logarithm:
            for cell in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                out[cell] = any_lb(out[cell])
    return out


@compiled(inline="always")
def padded(size: int) -> int:
    return (size + _ROUND - 1) // _ROUND * _ROUND


@polynomial_kernel
def scale_into(buffer: np.ndarray, values: np.ndarray, begin: int, size: int, factor: float, logarithm: bool) -> None:
    """Put `size` values, times the factor, into the buffer, and pad them."""
    first, large = np.uint64(begin), 0
    if logarithm:
        for i in range(np.uint64(size)):
            value = values[first + i] * factor
            buffer[i] = small_lb(value)
            large += abs(value) > SMALL
    else:
        for i in range(np.uint64(size)):
            buffer[i] = values[first + i] * factor
    for i in range(np.uint64(size), np.uint64(padded(size))):
        buffer[i] = 0.0
    place = np.uint64(0)
    while large:  # one by one, as a row of length 1 has few of them
        value = values[first + place] * factor
        if abs(value) > SMALL:
            buffer[place] = any_lb(value)
            large -= 1
        place += np.uint64(1)


@summing_kernel
def _logarithm_totals(
    starts: np.ndarray, values: np.ndarray, multiplicity: np.ndarray | None, factors: np.ndarray
) -> np.ndarray:
    out, buffer = np.empty((3, len(factors))), np.empty(BUFFER)
    for row in range(len(factors)):
        positive = negative = squares = 0.0
        for begin in range(starts[row], starts[row + 1], BUFFER):
            size = min(BUFFER, starts[row + 1] - begin)
            scale_into(buffer, values, begin, size, factors[row], True)
            for i in range(np.uint64(padded(size) if multiplicity is None else size)):
                value = buffer[i]
                times = 1.0 if multiplicity is None else multiplicity[np.uint64(begin) + i]
                positive += times * (value if value > 0 else 0.0)
                negative += times * (value if value < 0 else 0.0)
                squares += times * (value * value)
        out[0, row], out[1, row], out[2, row] = positive, negative, squares
    return out
