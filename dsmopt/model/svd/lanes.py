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

LANES = 32  # columns beside a sparse matrix; twice as many in single precision
FEW_LANES = 8  # columns beside a dense matrix, and its rows that are taken at a time
_CACHE_LINE = 64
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
    """In a kernel: sums += weights[begin:end] @ dense[rows[begin:end]].

    `sums`, `dense` and `weights` are all float64 with LANES columns, or all float32 with twice as many.
    """
    element = dense.dtype
    if not sums.dtype == weights.dtype == element:
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        sums, dense, rows, weights, begin, end = _unpacked(context, builder, signature, arguments)
        vectors = _Vectors(builder, context.get_value_type(element), LANES * 64 // element.bitwidth)
        total = vectors.register(vectors.row(sums, _INT64(0)))
        with cgutils.for_range(builder, start=begin, count=end) as loop:
            row = builder.sext(builder.load(builder.gep(rows, [loop.index])), _INT64)
            vectors.add_product(total, vectors.repeated(weights, loop.index), vectors.load(vectors.row(dense, row)))
        vectors.store(vectors.load(total), vectors.row(sums, _INT64(0)))

    return types.void(sums, dense, rows, weights, types.int64, types.int64), generate


@_intrinsic
def add_both_products(
    _: Any, wide: Any, stride: Any, length: Any, tall: Any, square_sums: Any, square: Any, tall_sums: Any
) -> Any:
    """In a kernel: square_sums += A @ tall, and tall_sums += A.T @ square, reading A once. In float64.

    A is wide[:FEW_LANES, :length], whose rows lie `stride` apart. Give None for both arrays of an unwanted product.
    """
    forwards, transposed = tall is not types.none, square is not types.none

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        wide, stride, length, tall, square_sums, square, tall_sums = _unpacked(context, builder, signature, arguments)
        vectors, rows = _Vectors(builder, ir.DoubleType(), FEW_LANES), [_INT64(row) for row in range(FEW_LANES)]
        starts = [builder.gep(wide, [builder.mul(row, stride)]) for row in rows]
        totals = [vectors.register(vectors.row(square_sums, row)) for row in rows if forwards]
        factors = [vectors.load(vectors.row(square, row)) for row in rows if transposed]
        with cgutils.for_range(builder, length) as loop:
            entries = [vectors.repeated(start, loop.index) for start in starts]
            for entry, total in zip(entries, totals, strict=False):
                vectors.add_product(total, entry, vectors.load(vectors.row(tall, loop.index)))
            for entry, factor in zip(entries, factors, strict=False):
                vectors.add_product(vectors.row(tall_sums, loop.index), entry, factor)
        for row, total in zip(rows, totals, strict=False):
            vectors.store(vectors.load(total), vectors.row(square_sums, row))

    return types.void(wide, types.int64, types.int64, tall, square_sums, square, tall_sums), generate
