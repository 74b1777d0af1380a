"""Arithmetic on a fixed number of values at once, which stay in the processor's registers.

Nothing here checks bounds: the caller makes sure that the values exist.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from burstlm.base.arrays import Floats
from burstlm.base.machine import intrinsic

COLUMNS = 128
DIMENSIONS = 32

_REAL, _WHOLE = ir.FloatType(), ir.IntType(32)
_CACHE_LINE = 16


def aligned_rows(count: int) -> Floats:
    """Zeros for `combine_rows`. Each row starts a cache line, and they do not share cache sets."""
    width = COLUMNS + _CACHE_LINE
    room = np.zeros(count * width + _CACHE_LINE, np.float32)
    start = -room.ctypes.data // room.itemsize % _CACHE_LINE
    return room[start : start + count * width].reshape(count, width)


def _repeated(builder: Any, value: Any, count: int) -> Any:
    one = builder.insert_element(ir.VectorType(value.type, count)(None), value, _WHOLE(0))
    return builder.shuffle_vector(one, one, ir.VectorType(_WHOLE, count)(None))


def _as_vector(builder: Any, pointer: Any, element: Any, count: int) -> Any:
    return builder.bitcast(pointer, ir.VectorType(element, count).as_pointer())


@intrinsic
def combine_rows(
    typing: Any, out: Any, rows: Any, weights: Any, step: Any, bias: Any, floor: Any
) -> Any:
    """out = max(floor, bias + sum of weights[i * step] * rows[i]), for the first COLUMNS."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        target, source, factors = (
            context.make_array(signature.args[index])(context, builder, arguments[index])
            for index in range(3)
        )
        start, least = (_repeated(builder, value, COLUMNS) for value in arguments[4:])
        count, width = cgutils.unpack_tuple(builder, source.shape)
        total, fused = cgutils.alloca_once_value(builder, start), ("contract",)
        with cgutils.for_range(builder, count) as loop:
            row = builder.gep(source.data, [builder.mul(loop.index, width)])
            values = builder.load(_as_vector(builder, row, _REAL, COLUMNS), align=4)
            factor = builder.load(
                builder.gep(factors.data, [builder.mul(loop.index, arguments[3])])
            )
            product = builder.fmul(values, _repeated(builder, factor, COLUMNS), flags=fused)
            builder.store(builder.fadd(product, builder.load(total), flags=fused), total)
        sums = builder.load(total)
        result = builder.select(builder.fcmp_ordered(">", sums, least), sums, least)
        builder.store(result, _as_vector(builder, target.data, _REAL, COLUMNS), align=4)
        return context.get_dummy_value()

    return types.none(out, rows, weights, types.int64, types.float32, types.float32), generate


@intrinsic
def dot_bytes(typing: Any, signed_bytes: Any, reals: Any) -> Any:
    """The dot product of DIMENSIONS int8 values and as many float32 values."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def load(index: int, element: Any) -> Any:
            array = context.make_array(signature.args[index])(context, builder, arguments[index])
            return builder.load(_as_vector(builder, array.data, element, DIMENSIONS), align=1)

        right = load(1, _REAL)
        terms = builder.fmul(builder.sitofp(load(0, ir.IntType(8)), right.type), right)
        while half := terms.type.count // 2:
            places = (ir.VectorType(_WHOLE, half)([*range(at, at + half)]) for at in (0, half))
            terms = builder.fadd(*(builder.shuffle_vector(terms, terms, each) for each in places))
        return builder.extract_element(terms, _WHOLE(0))

    return types.float32(signed_bytes, reals), generate


@intrinsic
def bounded_exp(typing: Any, value: Any, most: Any) -> Any:
    """exp of a float32 held between -15 and `most`, to five digits. Loops over it vectorise."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        power = arguments[0]
        for test, limit in ((">", _REAL(-15)), ("<", arguments[1])):
            power = builder.select(builder.fcmp_ordered(test, power, limit), power, limit)
        # As a power of two: the whole part is a float's exponent, and a quartic gives the rest.
        power = builder.fadd(builder.fmul(power, _REAL(1.442695)), _REAL(127))
        whole = builder.fptosi(power, _WHOLE)
        rest, factor = builder.fsub(power, builder.sitofp(whole, _REAL)), _REAL(0.0134266)
        for coefficient in (0.0522424, 0.2412802, 0.6930449, 1):
            factor = builder.fadd(builder.fmul(factor, rest), _REAL(coefficient))
        return builder.fmul(factor, builder.bitcast(builder.shl(whole, _WHOLE(23)), _REAL))

    return types.float32(types.float32, types.float32), generate


@intrinsic
def rough_log2(typing: Any, value: Any) -> Any:
    """The logarithm of a positive float32, up to 0.09 too low: its bits, read as fixed point."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.sub(builder.bitcast(arguments[0], _WHOLE), _WHOLE(127 << 23))
        return builder.fmul(builder.sitofp(bits, _REAL), _REAL(2.0**-23))

    return types.float32(types.float32), generate
