"""Spaced text: the one form that every tokenizer writes and every kernel reads.

It is UTF-8 with ASCII white space between tokens and a line end after each sentence. Bytes that
UTF-8 never uses, placed after a line end, mark where paragraphs and documents end.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from burstlm.base.arrays import Indexes
from burstlm.base.borrowing import inline
from burstlm.base.machine import intrinsic, load_uint64, trailing_zeros

PARAGRAPH_END = 0xFE
DOCUMENT_END = 0xFF

_LINE_END = ord("\n")
_BEGIN_BYTES = int.from_bytes(b"<s>", "little")
_END_BYTES = int.from_bytes(b"</s>", "little")
_EACH_BYTE = 0x0101010101010101
_LOW_BITS = 0x7F * _EACH_BYTE

# Numba compiles a function again for each integer width and each constant that it is called with.
widened: Callable[[Any], int] = np.int64  # type: ignore[assignment]
# An unsigned index spares a hot loop the test for a negative one.
unsigned: Callable[[Any], int] = np.uint64  # type: ignore[assignment]


@inline
def is_space(byte: int) -> bool:
    return byte == 32 or 9 <= byte <= 13


@intrinsic
def eight_bytes(typing: Any, data: Any, position: Any) -> Any:
    """The bytes from `position` on as one integer, lowest first, with zeros past the end."""

    # As a Python loop, the rare case would be unrolled into every caller.
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, number = context.make_array(data)(context, builder, arguments[0]), ir.IntType(64)
        first, left = (
            builder.gep(array.data, [arguments[1]]),
            builder.sub(array.nitems, arguments[1]),
        )
        value, padded = cgutils.alloca_once(builder, number), cgutils.alloca_once(builder, number)
        with builder.if_else(builder.icmp_signed(">=", left, number(8)), likely=True) as cases:
            with cases[0]:
                whole = builder.load(builder.bitcast(first, number.as_pointer()), align=1)
                builder.store(whole, value)
            with cases[1]:
                builder.store(number(0), padded)
                size = builder.select(builder.icmp_signed(">", left, number(0)), left, number(0))
                cgutils.raw_memcpy(builder, padded, first, size, 1)
                builder.store(builder.load(padded), value)
        return builder.load(value)

    return types.int64(data, types.int64), generate


@inline
def first_bytes(data: bytes, start: int, stop: int) -> int:
    """Up to eight bytes of `data[start:stop]` as one integer."""
    half = 4 * min(stop - start, 8)  # Two shifts, since one of 64 bits is undefined.
    return eight_bytes(data, start) & ~(-1 << half << half)


@inline
def token_end(data: bytes, position: int) -> int:
    """The first white space at or after `position`, or the end of `data`."""
    while True:
        low = _below(eight_bytes(data, position), widened(33))
        position += trailing_zeros(low) >> 3
        if position >= len(data):
            return len(data)
        if low:
            if is_space(data[unsigned(position)]):
                return position
            position += 1


@inline
def most_tokens(size: int) -> int:
    """How many tokens, sentence ends included, `size` bytes can hold."""
    return size + 1


@inline
def split_sentences(data: bytes, position: int, spans: Indexes, count: int) -> tuple[int, int]:
    """Append the tokens from `position` up to the next mark, or the end, to `spans`.

    Token i is `data[spans[2 * i]:spans[2 * i + 1]]`, and an empty one ends a sentence. `<s>` and
    `</s>` around a line are its markers. Returns where it stopped and the new count of tokens.
    """
    line_start = count
    in_sentence = False
    while True:
        if in_sentence:
            position, count = _split_plain(data, position, spans, count)
        byte = data[unsigned(position)] if position < len(data) else DOCUMENT_END
        if (byte > 32 and byte < PARAGRAPH_END) or (byte < 32 and not is_space(byte)):
            stop = token_end(data, position)
            spans[unsigned(2 * count)], spans[unsigned(2 * count + 1)] = position, stop
            if in_sentence or not _spells(data, position, stop, _BEGIN_BYTES):
                count += 1
            in_sentence = True
            position = stop + (stop < len(data) and data[unsigned(stop)] == 32)
            continue
        if in_sentence and (byte == _LINE_END or byte >= PARAGRAPH_END):
            last = 2 * count - 2
            if count > line_start and _spells(
                data, widened(spans[last]), widened(spans[last + 1]), _END_BYTES
            ):
                count -= 1
            spans[2 * count], spans[2 * count + 1] = position, position
            count += 1
            line_start, in_sentence = count, False
        if byte >= PARAGRAPH_END:
            return position, count
        position += 1


@inline
def _split_plain(data: bytes, position: int, spans: Indexes, count: int) -> tuple[int, int]:
    """The usual case, 64 bytes at a time: append tokens for as long as a space ends each."""
    block = position
    while block + 64 <= len(data):
        spaces = rare = 0
        for lane in range(8):
            chunk = widened(load_uint64(data, block + 8 * lane))
            is_32 = _below(chunk ^ 32 * _EACH_BYTE, widened(1))
            spaces |= _bits(is_32) << 8 * lane
            rare |= _bits(_below(chunk, widened(32)) | _below(~chunk, widened(2))) << 8 * lane
        if rare:
            spaces &= ~(-1 << trailing_zeros(rare))
        while spaces:
            stop = block + trailing_zeros(spaces)
            spaces &= widened(unsigned(spaces) - unsigned(1))
            spans[unsigned(2 * count)], spans[unsigned(2 * count + 1)] = position, stop
            count += stop > position
            position = stop + 1
        if rare:
            break
        block += 64
    return position, count


@inline
def _below(chunk: int, limit: int) -> int:
    """The high bit of each byte that is below `limit`, which is at most 128."""
    # The sum is unsigned because Numba takes signed sums never to overflow.
    raised = unsigned(chunk & _LOW_BITS) + unsigned((128 - limit) * _EACH_BYTE)
    return ~(widened(raised) | chunk | _LOW_BITS)


@inline
def _bits(flags: int) -> int:
    """The eight high bits of `flags`, side by side."""
    return widened(unsigned(flags) * unsigned(0x0002040810204081) >> unsigned(56))


@inline
def _spells(data: bytes, start: int, stop: int, spelling: int) -> bool:
    return (
        stop - start == (3 if spelling == _BEGIN_BYTES else 4)
        and first_bytes(data, start, stop) == spelling
    )
