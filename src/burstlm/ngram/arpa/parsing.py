"""From the lines of one section to word ids and weights."""

from dataclasses import dataclass

import numpy as np

from burstlm.base.arrays import Floats, Ids, Indexes
from burstlm.base.kernel import kernel
from burstlm.base.table import Address
from burstlm.ngram.arpa.numbers import LARGEST, parse_logarithm
from burstlm.text.decoding import count_lines
from burstlm.text.markers import UNKNOWN
from burstlm.text.spaced import is_space, token_end
from burstlm.text.vocabulary import Vocabulary, find_word, look_up

_ROUNDING = 1e-3  # IRSTLM's rounding leaves some log probabilities just above zero.
_BATCH = 128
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
    spans = np.empty(2 * length * _BATCH, np.int64)
    count, position, fault = _parse_lines(text, 0, length, vocabulary.address, spans, ids, weights)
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
    while position < len(text) and count < len(weights):
        byte = text[position]
        if byte <= 32 and is_space(byte):
            if byte == _LINE_END and field:
                if field <= length:
                    return count, position, _TOO_FEW
                count, field = count + 1, 0
            position += 1
            continue
        if 0 < field <= length:
            stop = token_end(text, position)
            word = count * length + field - 1
            spans[2 * word], spans[2 * word + 1] = position, stop
        elif field > length + 1:
            return count, position, _TOO_MANY
        else:
            value, stop = parse_logarithm(text, position)
            if field:
                if not value < LARGEST:
                    return count, position, _BAD_BACKOFF
                weights[count, 1] = value
            else:
                if not value <= _ROUNDING:
                    return count, position, _POSITIVE if value > 0 else _BAD_PROBABILITY
                weights[count, 0], weights[count, 1] = min(value, 0), 0
        field += 1
        position = stop + (stop < len(text) and text[stop] != _LINE_END)
    return count, position, _SOUND


@kernel
def _parse_lines(
    text: bytes,
    position: int,
    length: int,
    vocabulary: Address,
    spans: Indexes,
    ids: Ids,
    weights: Floats,
) -> tuple[int, int, int]:
    done = 0
    while position < len(text):
        batch = weights[done : done + _BATCH]
        count, position, fault = _split_lines(text, position, length, spans, batch)
        words = ids[done * length : (done + count) * length]
        look_up(vocabulary, text, spans, words)
        for index in range(len(words)):
            if words[index] == UNKNOWN:  # Or a marker, or a word that is not listed.
                words[index] = find_word(vocabulary, text, spans[2 * index], spans[2 * index + 1])
                if words[index] < 0:
                    return done, spans[2 * index], _UNLISTED
        done += count
        if fault != _SOUND:
            return done, position, fault
    return done, position, _SOUND
