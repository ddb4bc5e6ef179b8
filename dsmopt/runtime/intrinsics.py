"""Two processor instructions that kernels need and Numba does not offer."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_instruction: Any = intrinsic  # callers leave out the first argument, which Numba's annotations do not know


@_instruction
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set."""
    return bits(bits), lambda _, builder, __, values: builder.cttz(values[0], ir.IntType(1)(0))


@_instruction
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading `array.flat[index]` into the cache. Counting otherwise mostly waits for memory."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        start = context.make_array(array)(context, builder, values[0]).data
        write_prefetch(builder, builder.gep(start, [values[1]]))

    return types.void(array, index), generate


def write_prefetch(builder: Any, address: Any) -> None:
    """The same inside another intrinsic. An address beyond an array does no harm."""
    flag, pointer = cgutils.int32_t, builder.bitcast(address, cgutils.voidptr_t)
    signature = ir.FunctionType(ir.VoidType(), [pointer.type, flag, flag, flag])
    function = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], signature)
    builder.call(function, [pointer, flag(0), flag(3), flag(1)])  # for reading, into every level, as data
