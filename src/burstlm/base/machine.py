"""Processor operations that Numba lacks. Only kernels can call them."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as _intrinsic

intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = _intrinsic

_BYTE_POINTER = ir.IntType(8).as_pointer()


def _element_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    index = context.cast(builder, arguments[1], signature.args[1], types.int64)
    return builder.gep(data, [index])


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` into the cache. Any index is safe."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _element_pointer(context, builder, signature, arguments)
        flag = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [_BYTE_POINTER, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.bitcast(pointer, _BYTE_POINTER), flag(0), flag(3), flag(1)])
        return context.get_dummy_value()

    return types.none(array, index), generate


@intrinsic
def load_uint64(typing: Any, array: Any, index: Any) -> Any:
    """The eight bytes from `array[index]` on, lowest first. The caller makes sure they exist."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _element_pointer(context, builder, signature, arguments)
        return builder.load(builder.bitcast(pointer, ir.IntType(64).as_pointer()), align=1)

    return types.uint64(array, index), generate


LANES = 8


@intrinsic
def lanes_at_most(typing: Any, array: Any, index: Any, flipped: Any, limit: Any) -> Any:
    """Bit i tells if `array[index + i] ^ flipped <= limit`, for LANES uint32 values at once.

    The caller makes sure that they exist.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lane = ir.IntType(32)
        vector = ir.VectorType(lane, LANES)

        def spread(value: Any) -> Any:
            one = builder.insert_element(vector(None), builder.trunc(value, lane), lane(0))
            return builder.shuffle_vector(one, one, vector(None))

        pointer = _element_pointer(context, builder, signature, arguments)
        values = builder.load(builder.bitcast(pointer, vector.as_pointer()), align=4)
        flags = builder.icmp_unsigned(
            "<=", builder.xor(values, spread(arguments[2])), spread(arguments[3])
        )
        return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), ir.IntType(64))

    return types.int64(array, index, types.int64, types.int64), generate


def _bit_counter(operation: str) -> Callable[..., Any]:
    def define(typing: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            wide = context.cast(builder, arguments[0], value, types.uint64)
            return getattr(builder, operation)(wide, cgutils.false_bit)

        return types.int64(value), generate

    return intrinsic(define)


leading_zeros = _bit_counter("ctlz")  # Of 64 bits; 64 for zero.
trailing_zeros = _bit_counter("cttz")


@intrinsic
def atomic_add(typing: Any, array: Any, index: Any, amount: Any) -> Any:
    """Add to the integer `array[index]` while other threads may do the same."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _element_pointer(context, builder, signature, arguments)
        value = context.cast(builder, arguments[2], amount, array.dtype)
        builder.atomic_rmw("add", pointer, value, "monotonic")
        return context.get_dummy_value()

    return types.none(array, index, amount), generate


@intrinsic
def stack_array(typing: Any, size: Any, dtype: Any) -> Any:
    """Scratch space of a small constant size, far cheaper than `np.empty`. Never return it."""
    if not isinstance(size, types.IntegerLiteral):
        return None
    kind = types.Array(dtype.instance_type, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        with builder.goto_entry_block():
            data = builder.alloca(context.get_data_type(kind.dtype), size.literal_value)
        return flat_array(context, builder, kind, data, ir.IntType(64)(size.literal_value))

    return kind(size, dtype), generate


def flat_array(context: Any, builder: Any, kind: Any, data: Any, length: Any) -> Any:
    """For intrinsics: an array over memory that it does not own."""
    from numba.np.arrayobj import populate_array  # Slow to import, and only for compiling.

    view = context.make_array(kind)(context, builder)
    step = ir.IntType(64)(kind.dtype.bitwidth // 8)
    populate_array(view, data, [length], [step], step, meminfo=None)
    return view._getvalue()
