"""Spaced text: the one form that every tokenizer writes and every kernel reads.

It is UTF-8 with ASCII white space between tokens and a line end after each sentence. Bytes that
UTF-8 never uses, placed after a line end, mark where paragraphs and documents end.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from burstlm.base.arrays import Indexes
from burstlm.base.machine import load_uint64, trailing_zeros
from burstlm.text.borrowing import inline

PARAGRAPH_END = 0xFE
DOCUMENT_END = 0xFF

_LINE_END = ord("\n")
_BEGIN_BYTES = int.from_bytes(b"<s>", "little")
_END_BYTES = int.from_bytes(b"</s>", "little")
_EACH_BYTE = 0x0101010101010101
_LOW_BITS = 0x7F * _EACH_BYTE

# Numba compiles a function again for each integer width and each constant that it is called with.
widened: Callable[[Any], int] = np.int64  # type: ignore[assignment]


@inline
def is_space(byte: int) -> bool:
    return byte == 32 or 9 <= byte <= 13


@inline
def eight_bytes(data: bytes, position: int) -> int:
    """The bytes from `position` on as one integer, lowest first, with zeros past the end."""
    if position + 8 <= len(data):
        return widened(load_uint64(data, position))
    value = 0
    for offset in range(len(data) - position):
        value |= widened(data[position + offset]) << (8 * offset)
    return value


@inline
def first_bytes(data: bytes, start: int, stop: int) -> int:
    """Up to eight bytes of `data[start:stop]`, which is not empty, as one integer."""
    return eight_bytes(data, start) & ~(-256 << (8 * min(stop - start, 8) - 8))


@inline
def token_end(data: bytes, position: int) -> int:
    """The first white space at or after `position`, or the end of `data`."""
    while True:
        chunk = eight_bytes(data, position)
        # Adding 95 to seven bits sets the eighth unless they are below 33. The sum is unsigned
        # because Numba takes signed sums never to overflow.
        high = widened(np.uint64(chunk & _LOW_BITS) + np.uint64(95 * _EACH_BYTE))
        low = ~(high | chunk | _LOW_BITS)
        position += trailing_zeros(low) >> 3
        if position >= len(data):
            return len(data)
        if low:
            if is_space(data[position]):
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
        byte = data[position] if position < len(data) else DOCUMENT_END
        if (byte > 32 and byte < PARAGRAPH_END) or (byte < 32 and not is_space(byte)):
            stop = token_end(data, position)
            spans[2 * count], spans[2 * count + 1] = position, stop
            if in_sentence or not _spells(data, position, stop, _BEGIN_BYTES):
                count += 1
            in_sentence = True
            position = stop + (stop < len(data) and data[stop] == 32)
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
def _spells(data: bytes, start: int, stop: int, spelling: int) -> bool:
    return (
        stop - start == (3 if spelling == _BEGIN_BYTES else 4)
        and first_bytes(data, start, stop) == spelling
    )
