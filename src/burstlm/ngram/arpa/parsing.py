"""From the lines of one section to word ids and weights."""

from dataclasses import dataclass

import numpy as np

from burstlm.base.arrays import Floats, Ids, Indexes
from burstlm.base.borrowing import inline, kernel
from burstlm.base.machine import stack_array, trailing_zeros
from burstlm.base.table import Address
from burstlm.ngram.arpa.bytewise import WINDOW, leading_bytes, low_bytes
from burstlm.ngram.arpa.numbers import LARGEST, parse_logarithm
from burstlm.text.decoding import count_lines
from burstlm.text.markers import UNKNOWN
from burstlm.text.spaced import eight_bytes, is_space, widened
from burstlm.text.vocabulary import Vocabulary, find_word, look_up

_ROUNDING = 1e-3  # IRSTLM's rounding leaves some log probabilities just above zero.
_BATCH_WORDS = 256
_BATCH_SPANS = 2 * _BATCH_WORDS
_RECENT_BITS = 11
_RECENT_CELLS = 3 << _RECENT_BITS
_LINE_END = ord("\n")

_SOUND, _BAD_PROBABILITY, _POSITIVE, _TOO_FEW, _BAD_BACKOFF, _TOO_MANY, _UNLISTED = range(7)
_FORM = "a log10 probability, {words} and perhaps a backoff weight"
_FAULTS = {
    _BAD_PROBABILITY: f"{{token}} is not a number. Each line must hold {_FORM}",
    _POSITIVE: "the log10 probability {token} is above zero. Correct it, or export the model again",
    _TOO_FEW: f"there are too few fields. Each line must hold {_FORM}",
    _BAD_BACKOFF: f"{{token}} is not a backoff weight. Each line must hold {_FORM}",
    _TOO_MANY: f"{{token}} is a field too many. Each line must hold {_FORM}",
    _UNLISTED: "the word {token} is not among the 1-grams. List it there, or delete this line",
}


@dataclass(frozen=True)
class Lines:
    """Whole lines of one section."""

    text: bytes
    first_number: int


@dataclass
class BadLine(Exception):
    number: int
    cause: str
    """With its remedy."""


def parse_words(lines: Lines) -> tuple[list[bytes], Floats]:
    """The words of some 1-gram lines, and a log probability and backoff weight for each."""
    text = lines.text
    room = len(text) // 4 + 1
    spans, weights = np.empty(2 * room, np.int64), np.empty((room, 2), np.float32)
    count, position, fault = _split_lines(text, 0, 1, spans, weights)
    _require_sound(lines, 1, position, fault)
    words = [text[start:stop] for start, stop in spans[: 2 * count].reshape(-1, 2).tolist()]
    return words, weights[:count].copy()


def parse_ngrams(lines: Lines, length: int, vocabulary: Vocabulary) -> tuple[Ids, Floats]:
    """The word ids of some lines, an n-gram to a row, and their weights likewise."""
    text = lines.text
    room = len(text) // (2 * length + 2) + 1
    ids, weights = np.empty(room * length, np.int32), np.empty((room, 2), np.float32)
    spans = np.empty(_BATCH_SPANS, np.int64)
    count, position, fault = _parse_lines(text, length, vocabulary.address, spans, ids, weights)
    rows = ids[: count * length].reshape(count, length)
    _require_sound(lines, length, position, fault)
    return rows, weights[:count]


def _require_sound(lines: Lines, length: int, position: int, fault: int) -> None:
    if fault != _SOUND:
        token = b"".join(lines.text[position : position + 60].split()[:1])
        words = f"{length} words" if length > 1 else "a word"
        cause = _FAULTS[fault].format(token=repr(token.decode(errors="ignore")), words=words)
        raise BadLine(lines.first_number + count_lines(lines.text[:position]), cause)


@kernel
def _split_lines(
    text: bytes, position: int, length: int, spans: Indexes, weights: Floats
) -> tuple[int, int, int]:
    """Read lines until `weights` is full. Returns how many, where it stopped, and any fault."""
    count = field = 0
    for window in range(position, len(text), WINDOW):
        # One comparison finds the ends of a dozen tokens, so no token waits for the one before.
        if window + WINDOW <= len(text):
            candidates = low_bytes(text, window)
        else:
            candidates = (1 << len(text) - window) - 1
        while candidates:
            skipped = trailing_zeros(candidates)
            candidates ^= 1 << skipped
            stop = window + skipped
            byte = text[np.uint64(stop)]
            if not is_space(byte):
                continue
            if stop == position:
                pass
            elif 0 < field <= length:
                word = np.uint64(count * length + field - 1)
                spans[word + word], spans[word + word + np.uint64(1)] = position, stop
            elif field > length + 1:
                return count, position, _TOO_MANY
            else:
                value = parse_logarithm(text, position, stop)
                if field:
                    if not value < LARGEST:
                        return count, position, _BAD_BACKOFF
                    weights[count, 1] = value
                else:
                    if not value <= _ROUNDING:
                        return count, position, _POSITIVE if value > 0 else _BAD_PROBABILITY
                    weights[count, 0], weights[count, 1] = min(value, 0), 0
            field += stop > position
            position = stop + 1
            if byte == _LINE_END and field:
                if field <= length:
                    return count, stop, _TOO_FEW
                count, field = count + 1, 0
                if count == len(weights):
                    return count, position, _SOUND
    return count, len(text), _SOUND


@inline
def _recall(text: bytes, spans: Indexes, word: int) -> tuple[int, int, int]:
    """A word's first and second eight bytes, and its place among the recent words."""
    start, size = spans[2 * word], spans[2 * word + 1] - spans[2 * word]
    head = leading_bytes(eight_bytes(text, start), size)
    tail = leading_bytes(eight_bytes(text, start + 8), size - 8)
    mixed = np.uint64(head ^ tail) * np.uint64(0x2545F4914F6CDD1D)
    return head, tail, 3 * widened(mixed >> np.uint64(64 - _RECENT_BITS))


@kernel
def _parse_lines(
    text: bytes, length: int, vocabulary: Address, spans: Indexes, ids: Ids, weights: Floats
) -> tuple[int, int, int]:
    # Most words were met a few lines ago, and this small table is far nearer than the vocabulary.
    recent = stack_array(_RECENT_CELLS, np.int64)
    missed = stack_array(_BATCH_WORDS, np.int64)
    missed_spans = stack_array(_BATCH_SPANS, np.int64)
    found = stack_array(_BATCH_WORDS, np.int32)
    for cell in range(_RECENT_CELLS):
        recent[cell] = 0
    done, position = 0, widened(0)
    while position < len(text):
        batch = weights[done : done + _BATCH_WORDS // length]
        count, position, fault = _split_lines(text, position, length, spans, batch)
        first, misses = done * length, 0
        for word in range(count * length):
            head, tail, place = _recall(text, spans, word)
            ids[first + word], missed[misses] = recent[place + 2], word
            misses += (recent[place] != head) | (recent[place + 1] != tail)
        for miss in range(misses):
            missed_spans[2 * miss] = spans[2 * missed[miss]]
            missed_spans[2 * miss + 1] = spans[2 * missed[miss] + 1]
        look_up(vocabulary, text, missed_spans, found[:misses])
        for miss in range(misses):
            start, stop = missed_spans[2 * miss], missed_spans[2 * miss + 1]
            if found[miss] == UNKNOWN:  # Or a marker, or a word that is not listed.
                found[miss] = find_word(vocabulary, text, start, stop)
                if found[miss] < 0:
                    return done, start, _UNLISTED
            ids[first + missed[miss]] = found[miss]
            if stop - start < 16:
                head, tail, place = _recall(text, missed_spans, miss)
                recent[place], recent[place + 1], recent[place + 2] = head, tail, found[miss]
        done += count
        if fault != _SOUND:
            return done, position, fault
    return done, position, _SOUND
