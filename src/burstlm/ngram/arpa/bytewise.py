"""Many bytes of text at a time, in kernels."""

from typing import Any

from llvmlite import ir
from numba import types

from burstlm.base.borrowing import inline
from burstlm.base.machine import intrinsic

WINDOW = 64


@inline
def leading_bytes(chunk: int, count: int) -> int:
    """The first `count` of eight bytes, with no branch. Any count will do."""
    half = 4 * min(max(count, 0), 8)  # One shift of 64 bits is undefined.
    return chunk & ~(-1 << half << half)


@intrinsic
def low_bytes(typing: Any, text: Any, position: Any) -> Any:
    """A bit for each of the 64 bytes from `position` on, set if the byte is a space or below."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(text)(context, builder, arguments[0]).data
        vector = ir.VectorType(ir.IntType(8), WINDOW)
        pointer = builder.bitcast(builder.gep(data, [arguments[1]]), vector.as_pointer())
        low = builder.icmp_unsigned("<=", builder.load(pointer, align=1), vector([32] * WINDOW))
        return builder.bitcast(low, ir.IntType(WINDOW))

    return types.int64(text, types.int64), generate


@intrinsic
def store_eight_bytes(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """Set the bytes from `array[index]` on, lowest first. The caller makes sure they exist."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        pointer = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(64).as_pointer())
        builder.store(arguments[2], pointer, align=1)
        return context.get_dummy_value()

    return types.none(array, types.int64, types.int64), generate
