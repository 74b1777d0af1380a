"""The `chars` tokenizer: a token for each character, and a visible one for the space."""

import numpy as np

from burstlm.base.arrays import Bytes
from burstlm.base.borrowing import kernel
from burstlm.text.characters import BREAK, CONNECTOR, PADDING, PUNCTUATION, SPACE, folded, is_tail

VISIBLE_SPACE = "▁"

_VISIBLE_SPACE_TOKEN = tuple(f"{VISIBLE_SPACE} ".encode())


def spaced_chars(data: bytes, punctuation: bool, goes_on: bool = False) -> bytes:
    """Space at either end of a line is dropped, except at the very end of text that `goes_on`."""
    text, kinds = folded(data.replace(VISIBLE_SPACE.encode(), b" "))
    spaced = np.empty(3 * len(text), np.uint8)
    return spaced[: _write_chars(text, kinds, punctuation, goes_on, spaced)].tobytes()


@kernel
def _write_chars(text: Bytes, kinds: Bytes, punctuation: bool, goes_on: bool, spaced: Bytes) -> int:
    count = 0
    in_line = space_waits = False
    for position in range(len(text) - PADDING):
        kind = kinds[position]
        if kind == SPACE:
            space_waits = in_line
        elif punctuation or not CONNECTOR <= kind <= PUNCTUATION:
            in_line = kind != BREAK
            if space_waits and in_line:
                for byte in _VISIBLE_SPACE_TOKEN:
                    spaced[count] = byte
                    count += 1
            space_waits = False
            spaced[count], spaced[count + 1] = text[position], 32
            count += 1 + (in_line and not is_tail(text[position + 1]))
    if space_waits and goes_on:
        for byte in _VISIBLE_SPACE_TOKEN:
            spaced[count] = byte
            count += 1
    return count
