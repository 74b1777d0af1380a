"""Single-precision arithmetic that the compiler can turn into vector instructions."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types

from burstlm.base.arrays import Floats
from burstlm.base.kernel import inline
from burstlm.base.machine import intrinsic

# A plain float in a kernel has double precision, and halves the work that a vector does.
single: Callable[[Any], float] = np.float32  # type: ignore[assignment]
ZERO, ONE = single(0), single(1)


@intrinsic
def multiply_add(typing: Any, left: Any, right: Any, total: Any) -> Any:
    """`left * right + total` in float32. A loop may add such terms in any fixed order."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        freedom = ("reassoc", "contract")
        product = builder.fmul(arguments[0], arguments[1], flags=freedom)
        return builder.fadd(product, arguments[2], flags=freedom)

    return types.float32(types.float32, types.float32, types.float32), generate


@intrinsic
def log2(typing: Any, value: Any) -> Any:
    """The logarithm to within 0.0002, read off a float32's bits. Zero gives -127."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        real, whole = arguments[0].type, context.get_value_type(types.int32)
        bits = builder.bitcast(arguments[0], whole)

        def scaled(integer: Any) -> Any:
            return builder.fmul(builder.sitofp(integer, real), real(2.0**-23))

        # The bits give the exponent plus the mantissa m. A quartic adds log2(1 + m) - m.
        mantissa = scaled(builder.and_(bits, whole(2**23 - 1)))
        rest = real(-0.08031)
        for coefficient in (0.31700, -0.67476, 0.43807):
            rest = builder.fadd(builder.fmul(rest, mantissa), real(coefficient))
        rough = scaled(builder.sub(bits, whole(127 << 23)))
        return builder.fadd(rough, builder.fmul(rest, mantissa))

    return types.float32(types.float32), generate


@inline
def add_scaled(total: Floats, factor: float, values: Floats) -> None:
    for index in range(len(values)):
        total[index] = multiply_add(factor, values[index], total[index])


@inline
def dot(left: Floats, right: Floats) -> float:
    total = ZERO
    for index in range(len(left)):
        total = multiply_add(left[index], right[index], total)
    return total


@inline
def fill(values: Floats, value: float) -> None:
    """Far quicker to compile than assigning to a slice."""
    for index in range(len(values)):
        values[index] = value


@inline
def copy(target: Floats, values: Floats) -> None:
    for index in range(len(values)):
        target[index] = values[index]
