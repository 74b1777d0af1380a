"""What made each ranked word likely: the model, the document or the profile."""

from typing import Literal, TypeAlias

import numpy as np

from burstlm.base.arrays import Floats, Ids
from burstlm.base.kernel import kernel
from burstlm.base.machine import stack_array
from burstlm.base.table import Address
from burstlm.ngram.nodes import order_of
from burstlm.ngram.scoring import score_range
from burstlm.ngram.trie import MAX_ORDER
from burstlm.predict.document import NUMBER, TOKEN, WINDOW
from burstlm.text.markers import UNKNOWN

Source: TypeAlias = Literal["model", "document", "profile", "word list", "typo", "abbreviation"]

SOURCES: tuple[Source, ...] = ("model", "document", "profile", "document", "profile")
_MODEL, _DOCUMENT, _PROFILE = range(3)
USED_ONCE = 3
"""Codes from here on are for words that owe their place to a single use."""

_RAISED = 2  # A word that adaptation has made so many times likelier is there for the document.


@kernel
def trace(
    slots: Ids,
    trie: Address,
    size: int,
    rows: Ids,
    length: int,
    document_slots: Ids,
    by_token: Floats,
    by_word: Floats,
    scores: Floats,
    learned: Floats,
    tilt: Floats,
    scale: float,
) -> None:
    """Replace each slot by its source's place in SOURCES. `rows` are the document's."""
    tokens, window = rows[TOKEN, :length], rows[NUMBER, max(length - WINDOW, 0) : length]
    last = min(order_of(trie) - 1, length)
    ngram = stack_array(MAX_ORDER, np.int32)
    plain, lengths = stack_array(MAX_ORDER, np.float32), stack_array(MAX_ORDER, np.uint8)
    for place, token in enumerate(tokens[length - last :]):
        ngram[place] = token if token < size else UNKNOWN
    for place, slot in enumerate(slots):
        number = np.int32(slot if slot < size else 0)
        for new in range(len(document_slots) * (slot >= size)):
            number = np.int32(size + new if document_slots[new] == slot else number)
        uses = np.int32(0)
        for position in range(len(window)):
            uses = np.int32(uses + (window[position] == number))
        source = _MODEL if slot < size else _DOCUMENT
        if slot < size and uses:
            ngram[last] = slot
            score_range(trie, ngram, plain, lengths, last, last + 1)
            if by_token[slot] > _RAISED * 10.0 ** plain[last]:
                source = _DOCUMENT
        times = learned[slot] if slot < len(learned) else 0
        if times and profile_part(slot, by_word, scores, tilt, scale) > scores[slot] / 2:
            source = _PROFILE
        once = source != _MODEL and max(times, uses) == 1
        slots[place] = source + once * (USED_ONCE - _DOCUMENT)


@kernel
def profile_part(slot: int, by_word: Floats, scores: Floats, tilt: Floats, scale: float) -> float:
    """How much of a word's score it owes to the profile."""
    left = scale * (tilt[slot] if slot < len(tilt) else 1)
    return max(scores[slot] - min(left, 1) * by_word[slot], 0)
