"""Adding up rows of a narrow dense matrix, each times a weight: the inner loop of sparse times dense.

Numba would store the sums after each row. Written as one wide vector, they stay in the processor's registers.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 32  # columns of the dense matrix
_CACHE_LINE = 64


def zero_lanes(rows: int) -> np.ndarray:
    """A dense matrix whose rows begin on cache lines."""
    room = np.zeros(rows * LANES + _CACHE_LINE // 8)
    skipped = -room.ctypes.data % _CACHE_LINE // 8
    return room[skipped : skipped + rows * LANES].reshape(rows, LANES)


@intrinsic
def add_weighted_rows(_: Any, sums: Any, dense: Any, rows: Any, weights: Any, begin: Any, end: Any) -> Any:
    """In a kernel: sums += weights[begin:end] @ dense[rows[begin:end]], for contiguous arrays, in float64."""
    signature = types.void(sums, dense, rows, weights, types.int64, types.int64)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        sums, dense, rows, weights = (
            context.make_array(kind)(context, builder, array).data
            for kind, array in zip(signature.args[:4], arguments[:4], strict=True)
        )
        vector, int32, int64 = ir.VectorType(ir.DoubleType(), LANES), ir.IntType(32), ir.IntType(64)
        sums, dense = builder.bitcast(sums, vector.as_pointer()), builder.bitcast(dense, vector.as_pointer())
        total = cgutils.alloca_once_value(builder, builder.load(sums, align=8))
        with cgutils.for_range(builder, start=arguments[4], count=arguments[5]) as loop:
            row = builder.sext(builder.load(builder.gep(rows, [loop.index])), int64)
            weight = builder.insert_element(vector(None), builder.load(builder.gep(weights, [loop.index])), int32(0))
            repeated = builder.shuffle_vector(weight, weight, ir.VectorType(int32, LANES)(None))
            product = builder.fmul(repeated, builder.load(builder.gep(dense, [row]), align=8), flags=["contract"])
            builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
        builder.store(builder.load(total), sums, align=8)

    return signature, generate
