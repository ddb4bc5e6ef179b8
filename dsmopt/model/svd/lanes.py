"""Inner loops for products with a narrow dense matrix, whose few columns are the lanes of one wide vector.

BLAS would copy the large operand for each such product, and Numba would store the sums after each step. Written as
vectors for the compiler, the sums stay in the processor's registers. All arrays are contiguous.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from dsmopt.runtime.intrinsics import write_prefetch

LANES = 32  # columns beside a sparse matrix
PANEL = 160  # the same in bfloat16
FEW_LANES = 8  # columns beside a dense matrix, and its rows that are taken at a time
_CACHE_LINE = 64
_LINE_LANES = _CACHE_LINE // 4
_intrinsic: Any = intrinsic  # its own type keeps the first argument, which callers do not give
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)


def zero_lanes(rows: int, lanes: int = LANES, dtype: type = np.float64) -> np.ndarray:
    """A dense matrix whose rows begin on cache lines."""
    room: np.ndarray = np.zeros(rows * lanes + _CACHE_LINE, dtype)
    skipped = -room.ctypes.data % _CACHE_LINE // room.itemsize
    return room[skipped : skipped + rows * lanes].reshape(rows, lanes)


class _Vectors:
    """Writes the instructions on vectors of one width."""

    def __init__(self, builder: Any, element: Any, lanes: int) -> None:
        self._builder, self._type = builder, ir.VectorType(element, lanes)

    def row(self, matrix: Any, index: Any) -> Any:
        """The address of a narrow matrix's row."""
        return self._builder.gep(self._builder.bitcast(matrix, self._type.as_pointer()), [index])

    def load(self, address: Any) -> Any:
        return self._builder.load(address, align=8)

    def store(self, vector: Any, address: Any) -> None:
        self._builder.store(vector, address, align=8)

    def register(self, address: Any) -> Any:
        """A variable that starts as the vector at this address."""
        return cgutils.alloca_once_value(self._builder, self.load(address))

    def repeated(self, numbers: Any, index: Any) -> Any:
        """numbers[index] in every lane."""
        builder = self._builder
        first = builder.insert_element(self._type(None), builder.load(builder.gep(numbers, [index])), _INT32(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT32, self._type.count)(None))

    def add_product(self, address: Any, first: Any, second: Any) -> None:
        product = self._builder.fmul(first, second, flags=["contract"])
        self.store(self._builder.fadd(self.load(address), product, flags=["contract"]), address)


def _unpacked(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """The arguments, with each array as the address of its values."""
    return [
        context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value
        for kind, value in zip(signature.args, arguments, strict=True)
    ]


@_intrinsic
def add_weighted_rows(_: Any, sums: Any, dense: Any, rows: Any, weights: Any, begin: Any, end: Any) -> Any:
    """In a kernel: sums += weights[begin:end] @ dense[rows[begin:end]], in float64."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        sums, dense, rows, weights, begin, end = _unpacked(context, builder, signature, arguments)
        vectors = _Vectors(builder, ir.DoubleType(), LANES)
        total = vectors.register(vectors.row(sums, _INT64(0)))
        with cgutils.for_range(builder, start=begin, count=end) as loop:
            row = builder.sext(builder.load(builder.gep(rows, [loop.index])), _INT64)
            vectors.add_product(total, vectors.repeated(weights, loop.index), vectors.load(vectors.row(dense, row)))
        vectors.store(vectors.load(total), vectors.row(sums, _INT64(0)))

    return types.void(sums, dense, rows, weights, types.int64, types.int64), generate


@_intrinsic
def add_weighted_halves(_: Any, sums: Any, dense: Any, rows: Any, weights: Any, begin: Any, end: Any) -> Any:
    """The same in float32, where each 32 bits of `dense` hold two of its PANEL columns as bfloat16.

    The lower halves are the first columns, and the upper halves the last.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        sums, dense, rows, weights, begin, end = _unpacked(context, builder, signature, arguments)
        floats, pairs = _Vectors(builder, ir.FloatType(), _LINE_LANES), _Vectors(builder, _INT32, _LINE_LANES)
        lines = range(PANEL // 2 // _LINE_LANES)  # of the cache, in a row of `dense`
        for some in [lines] if _has_wide_registers(context) else [lines[:3], lines[3:]]:
            addresses = [floats.row(sums, _INT64(line + half)) for line in some for half in (0, len(lines))]
            totals = [floats.register(address) for address in addresses]
            with cgutils.for_range(builder, start=begin, count=end) as loop:
                row = builder.sext(builder.load(builder.gep(rows, [loop.index])), _INT64)
                first, weight = builder.mul(row, _INT64(len(lines))), floats.repeated(weights, loop.index)
                for line, lower, upper in zip(some, totals[::2], totals[1::2], strict=True):
                    bits = pairs.load(pairs.row(dense, builder.add(first, _INT64(line))))
                    shifted, masked = builder.shl(bits, bits.type(16)), builder.and_(bits, bits.type(-0x10000))
                    floats.add_product(lower, weight, builder.bitcast(shifted, weight.type))
                    floats.add_product(upper, weight, builder.bitcast(masked, weight.type))
            for total, address in zip(totals, addresses, strict=True):
                floats.store(floats.load(total), address)

    return types.void(sums, dense, rows, weights, types.int64, types.int64), generate


def _has_wide_registers(context: Any) -> bool:
    return "+avx512f" in context.codegen().magic_tuple()[2]


def _row_groups(context: Any) -> list[list[Any]]:
    """The FEW_LANES rows of a strip, in groups whose vectors fit this processor's registers."""
    size = FEW_LANES if _has_wide_registers(context) else FEW_LANES // 2
    return [[_INT64(row) for row in range(first, first + size)] for first in range(0, FEW_LANES, size)]


@_intrinsic
def add_strip_product(_: Any, sums: Any, strip: Any, tall: Any, begin: Any, end: Any) -> Any:
    """In a kernel: sums += strip[:FEW_LANES, begin:end] @ tall[begin:end], in float64."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        sums, strip, tall, begin, end = _unpacked(context, builder, signature, arguments)
        vectors, stride = _Vectors(builder, ir.DoubleType(), FEW_LANES), _width(context, builder, signature, arguments)
        for rows in _row_groups(context):
            starts = [builder.gep(strip, [builder.mul(row, stride)]) for row in rows]
            totals = [vectors.register(vectors.row(sums, row)) for row in rows]
            with cgutils.for_range(builder, start=begin, count=end) as loop:
                factor = vectors.load(vectors.row(tall, loop.index))
                for start, total in zip(starts, totals, strict=True):
                    vectors.add_product(total, vectors.repeated(start, loop.index), factor)
            for row, total in zip(rows, totals, strict=True):
                vectors.store(vectors.load(total), vectors.row(sums, row))

    return types.void(sums, strip, tall, types.int64, types.int64), generate


@_intrinsic
def add_transposed_product(_: Any, sums: Any, strip: Any, square: Any, begin: Any, end: Any) -> Any:
    """In a kernel: sums[begin:end] += strip[:FEW_LANES, begin:end].T @ square[:FEW_LANES], in float64.

    Meanwhile it fetches the same columns of the next strip, so that its products need not wait for memory.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        sums, strip, square, begin, end = _unpacked(context, builder, signature, arguments)
        vectors, stride = _Vectors(builder, ir.DoubleType(), FEW_LANES), _width(context, builder, signature, arguments)
        for rows in _row_groups(context):
            starts = [builder.gep(strip, [builder.mul(row, stride)]) for row in rows]
            factors = [vectors.load(vectors.row(square, row)) for row in rows]
            with cgutils.for_range(builder, start=begin, count=end) as loop:
                below = builder.add(_INT64(FEW_LANES), builder.and_(loop.index, _INT64(len(rows) - 1)))  # rows in turn
                write_prefetch(builder, builder.gep(starts[0], [builder.add(builder.mul(below, stride), loop.index)]))
                total = vectors.register(vectors.row(sums, loop.index))
                for start, factor in zip(starts, factors, strict=True):
                    vectors.add_product(total, vectors.repeated(start, loop.index), factor)
                vectors.store(vectors.load(total), vectors.row(sums, loop.index))

    return types.void(sums, strip, square, types.int64, types.int64), generate


def _width(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """That of the strip, which is the second argument."""
    return builder.extract_value(context.make_array(signature.args[1])(context, builder, arguments[1]).shape, 1)
