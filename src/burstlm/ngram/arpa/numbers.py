"""Logarithms to and from decimal text, in kernels."""

import numpy as np

from burstlm.base.arrays import Bytes
from burstlm.base.borrowing import inline, kernel
from burstlm.base.machine import leading_zeros, trailing_zeros
from burstlm.ngram.arpa.bytewise import leading_bytes, store_eight_bytes
from burstlm.text.spaced import eight_bytes

LOG_ZERO = -99
"""How ARPA spells a probability or weight of zero."""

LARGEST = 1e6
"""No real logarithm is this large. Below minus this is another toolkit's spelling of zero."""

MOST_NUMBER_BYTES = 18

_EACH_BYTE = 0x0101010101010101
_ZEROS = ord("0") * _EACH_BYTE
_LOWER_CASE = 0x20 * _EACH_BYTE
_INF, _INFINITY = (int.from_bytes(name, "little") for name in (b"inf", b"infinity"))
_ZERO, _POINT, _MINUS, _PLUS, _EXPONENT = b"0.-+e"


@inline
def parse_logarithm(data: bytes, start: int, stop: int) -> float:
    """`data[start:stop]` as a number, or NaN if it is none."""
    # Nearly every number is a minus, a digit, a point and up to sixteen digits.
    head, decimals = eight_bytes(data, start), stop - start - 3
    units = (head >> 8 & 0xFF) - _ZERO
    if head & 0xFF00FF == _MINUS | _POINT << 16 and 0 <= units <= 9 and 0 < decimals <= 16:
        first = leading_bytes(eight_bytes(data, start + 3) ^ _ZEROS, decimals)
        second = leading_bytes(eight_bytes(data, start + 11) ^ _ZEROS, decimals - 8)
        if not _above_nine(first) | _above_nine(second):
            return -(units + _value_of_digits(first) * 1e-8 + _value_of_digits(second) * 1e-16)
    if stop - start == 1 and head & 0xFF == _ZERO:
        return 0.0
    value = _parse_any_number(data, start, stop)
    return -np.inf if value == LOG_ZERO or value < -LARGEST else value


@inline
def _above_nine(digits: int) -> int:
    return (digits | (digits & 0x0F * _EACH_BYTE) + 6 * _EACH_BYTE) & ~(0x0F * _EACH_BYTE)


@inline
def _value_of_digits(digits: int) -> int:
    """Eight digits, the first in the lowest byte, joined in pairs, then fours, then whole."""
    pairs = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF
    fours = (pairs * 100 + (pairs >> 16)) & 0x0000FFFF0000FFFF
    return (fours * 10000 + (fours >> 32)) & 0xFFFFFFFF


@kernel
def _parse_any_number(data: bytes, start: int, stop: int) -> float:
    sign = -1.0 if data[start] == _MINUS else 1.0
    position = start + (data[start] == _MINUS or data[start] == _PLUS)
    name = eight_bytes(data, position) | _LOWER_CASE
    if (stop - position == 3 and name & 0xFFFFFF == _INF) or (
        stop - position == 8 and name == _INFINITY
    ):
        return sign * np.inf
    value, digits, decimals, past_point = 0.0, 0, 0, False
    while position < stop:
        if _ZERO <= data[position] <= _ZERO + 9:
            if not past_point or decimals < 200:
                value = 10 * value + (data[position] - _ZERO)
                decimals += past_point
            digits += 1
        elif data[position] == _POINT and not past_point:
            past_point = True
        else:
            break
        position += 1
    exponent = 0
    if position + 1 < stop and data[position] | 0x20 == _EXPONENT:
        exponent_sign = -1 if data[position + 1] == _MINUS else 1
        signed = data[position + 1] == _MINUS or data[position + 1] == _PLUS
        position += 1 + (signed and position + 2 < stop)
        while position < stop and _ZERO <= data[position] <= _ZERO + 9:
            exponent = min(10 * exponent + data[position] - _ZERO, 300)
            position += 1
        exponent *= exponent_sign
    if position < stop or not digits:
        return np.nan
    return sign * value / 10.0 ** float(decimals - exponent) if value else 0.0


@inline
def format_logarithm(value: np.float32, text: Bytes, position: int) -> int:
    """Write a float32 below LARGEST with no exponent, and return where it stops.

    It gets as few decimals as give the same float32 back, and eight at most.
    """
    size = abs(np.float64(value)) if value > -LARGEST else -LOG_ZERO
    scaled = np.rint(size * 1e8)
    for unit in (1e1, 1e2, 1e3, 1e4):
        rounded = np.rint(size * (1e8 / unit)) * unit
        scaled = rounded if np.float32(rounded * 1e-8) == np.float32(size) else scaled
    whole = int(scaled) // 10**8
    fraction = _digits_of_value(int(scaled) - whole * 10**8)
    text[position] = _MINUS
    position += (value < 0) & (scaled > 0)
    if whole < 10:
        text[position] = _ZERO + whole
        position += 1
    else:
        digits = _digits_of_value(whole)
        unused = trailing_zeros(digits) >> 3
        store_eight_bytes(text, position, (digits | _ZEROS) >> 8 * unused)
        position += 8 - unused
    text[position] = _POINT
    store_eight_bytes(text, position + 1, fraction | _ZEROS)
    return position + (fraction != 0) + 8 - (leading_zeros(fraction) >> 3)


@inline
def _digits_of_value(value: int) -> int:
    """The reverse of `_value_of_digits`. Each multiplication and shift divides every lane."""
    fours = value // 10000 | value % 10000 << 32
    hundreds = fours * 10486 >> 20 & 0x0000007F0000007F
    pairs = hundreds | fours - 100 * hundreds << 16
    tens = pairs * 103 >> 10 & 0x000F000F000F000F
    return tens | pairs - 10 * tens << 8
