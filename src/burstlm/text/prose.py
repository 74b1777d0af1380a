"""The `text` tokenizer: words, punctuation and sentence ends. docs/text.md states its rules."""

import numpy as np

from burstlm.base.arrays import Bytes
from burstlm.base.borrowing import inline, kernel
from burstlm.text.abbreviations import (
    AS_ABBREVIATION,
    AS_OPENER,
    LEADING,
    NUMBERING,
    ORDINARY,
    UNLISTED,
    role_of,
)
from burstlm.text.characters import (
    BREAK,
    CAPITAL,
    CASELESS,
    CLOSER,
    CONNECTOR,
    DIGIT,
    EMOJI,
    FLAG,
    JOINER,
    MARK,
    PADDING,
    QUOTE,
    SMALL,
    SPACE,
    STOP,
    folded,
    is_tail,
)
from burstlm.text.spaced import unsigned, widened

# What the tokens so far say about the end of the sentence. The next token settles it.
_GOING, _STOPPED, _STOPPED_IN_QUOTES, _TRAILING_OFF, _ABBREVIATED = range(5)

_LINE_END, _SPACE, _DOT, _COMMA, _COLON, _SEMICOLON, _SLASH = b"\n .,:;/"
_HYPHEN, _APOSTROPHE, _QUOTE, _LESS, _GREATER, _CAPITAL_I, _CAPITAL_P, _SMALL_H = b"-'\"<>IPh"
_EMPHASIS = tuple(b"*_")
_REPEATING = np.isin(np.arange(256), list(b".!?-*=_~#+"))
_NOT_IN_ADDRESS = np.isin(np.arange(256), list(b'"<>'))
_UNKNOWN, _BEGIN, _END = (int.from_bytes(name, "big") for name in (b"<unk>", b"<s>", b"</s>"))
_LONGEST_ABBREVIATION = 24


def folded_prose(data: bytes) -> tuple[Bytes, Bytes]:
    return folded(data.replace(b"`", b"'"))


def spaced_prose(data: bytes) -> bytes:
    """Prose as spaced text. It ends in a line end only if its last sentence has ended."""
    text, kinds = folded_prose(data)
    spaced = np.empty(2 * len(text), np.uint8)
    return spaced[: _write_tokens(text, kinds, spaced)].tobytes()


@inline
def _after(text: Bytes, position: int) -> int:
    """Where the next character starts."""
    position += 1
    while is_tail(text[position]):
        position += 1
    return position


@inline
def _abbreviation(text: Bytes, kinds: Bytes, word: int, start: int, dot: int) -> int:
    """The role of `text[start:dot]`, the part of a word after its last hyphen, before a dot."""
    role = role_of(text, start, dot, widened(AS_ABBREVIATION))
    if role == NUMBERING:
        return LEADING if kinds[dot + 1 + (kinds[dot + 1] == SPACE)] == DIGIT else UNLISTED
    if role != UNLISTED or dot - start > _LONGEST_ABBREVIATION:
        return role
    if _after(text, start) == dot:
        initial = start == word and kinds[start] == CAPITAL and text[start] != _CAPITAL_I
        return ORDINARY if initial else UNLISTED
    # U.S, a.m, Ph.D: parts of one or two letters, and not all of two.
    letters = dots = 0
    single = False
    for position in range(start, dot + 1):
        if text[position] == _DOT:
            single |= letters == 1
            letters, dots = 0, dots + 1
        elif kinds[position] != MARK:
            letters += not is_tail(text[position])
            if letters > 2 or kinds[position] > CASELESS:
                return UNLISTED
    return ORDINARY if single and dots > 1 else UNLISTED


@inline
def _dot_joins(text: Bytes, kinds: Bytes, start: int, dot: int) -> bool:
    """Whether a dot is inside a word (3.14, U.S, a.org) and not a stop that lacks its space."""
    if kinds[dot + 1] != CAPITAL:
        return kinds[dot + 1] <= DIGIT
    if kinds[dot - 1] != CAPITAL:
        return (dot - start == 2 and text[start] == _CAPITAL_P and text[dot - 1] == _SMALL_H) or (
            dot - start == 1 and kinds[start] == SMALL and text[_after(text, dot + 1)] == _DOT
        )
    second = _after(text, dot + 1)
    return kinds[second] != SMALL or text[_after(text, second)] == _DOT


@inline
def _address_end(text: Bytes, kinds: Bytes, position: int) -> int:
    """A web address runs to the next space, less any punctuation at its end."""
    end = position
    while kinds[position] < SPACE and not _NOT_IN_ADDRESS[text[position]]:
        position += 1
        if kinds[position - 1] <= JOINER or text[position - 1] == _SLASH:
            end = position
    return end


@inline
def _word_end(text: Bytes, kinds: Bytes, word: int, position: int) -> tuple[int, int]:
    """Where a word ends, given where its first letters do, and its role as an abbreviation."""
    part = word
    while True:
        while kinds[position] <= JOINER:
            position += 1
        byte = text[position]
        if byte == _DOT and not _dot_joins(text, kinds, part, position):
            role = _abbreviation(text, kinds, word, part, position)
            if role == UNLISTED or text[position + 1] == _DOT == text[position + 2]:
                return position, UNLISTED
            position += 1
            if kinds[position] != CONNECTOR or kinds[position + 1] > DIGIT:
                return position, role
        elif byte == _DOT:
            position += 1
        elif kinds[position] == CONNECTOR and kinds[_after(text, position)] <= DIGIT:
            position = _after(text, position)
            if byte == _HYPHEN:
                part = position
        elif byte == _COLON and text[position + 1] == _SLASH == text[position + 2]:
            return _address_end(text, kinds, position), UNLISTED
        elif (byte in (_COMMA, _COLON, _SLASH)) and (
            kinds[position - 1] == DIGIT == kinds[position + 1]
        ):
            position += 1
        else:
            return position, UNLISTED


@inline
def _symbol_end(text: Bytes, kinds: Bytes, start: int) -> int:
    """Where a token that is not a word ends."""
    byte, kind, position = text[start], kinds[start], _after(text, start)
    if byte == _LESS:
        spelling = widened(0)
        for size in range(5):
            spelling = spelling << 8 | text[start + size]
            if spelling in (_UNKNOWN, _BEGIN, _END):
                return start + size + 1
    elif _REPEATING[byte]:
        while text[position] == byte:
            position += 1
    elif byte == _APOSTROPHE == text[position] or kind == FLAG == kinds[position]:
        position = _after(text, position)
    elif kind == EMOJI:
        while MARK <= kinds[position] <= JOINER or (
            kinds[position] == EMOJI and kinds[position - 1] == JOINER
        ):
            position = _after(text, position)
    while kinds[position] == MARK:
        position += 1
    return position


@inline
def _starts_sentence(text: Bytes, kinds: Bytes, start: int, state: int) -> bool:
    """Whether the token at `start`, which closes nothing, is the first of a new sentence."""
    byte = text[start]
    if kinds[start] == STOP or byte in (_COMMA, _SEMICOLON, _COLON):
        return False
    if byte == _LESS and text[start + 1] == _SLASH:
        return False
    if state in (_STOPPED, _STOPPED_IN_QUOTES):
        return state == _STOPPED or kinds[start] != SMALL
    for _ in range(2):
        start += text[start] == _QUOTE or text[start] == _APOSTROPHE
    if state == _TRAILING_OFF or kinds[start] != CAPITAL:
        return kinds[start] == CAPITAL
    stop = start
    while kinds[stop] <= JOINER:
        stop += 1
    initial = text[stop] == _DOT or text[stop] == _HYPHEN
    return not initial and role_of(text, start, stop, widened(AS_OPENER)) != UNLISTED


@inline
def _closes(text: Bytes, kinds: Bytes, start: int, stop: int, in_quotes: bool) -> bool:
    """Whether a token that follows a stop is a quote, bracket or * that closes its sentence."""
    touches, before_word = kinds[start - 1] != SPACE, kinds[stop] <= DIGIT
    if kinds[start] == CLOSER:
        return touches or not before_word
    if text[start] in _EMPHASIS:
        return touches and not before_word
    if kinds[start] != QUOTE and text[start] != _APOSTROPHE:
        return False
    return (touches and in_quotes) or (not before_word and (touches or in_quotes))


@kernel
def _write_tokens(text: Bytes, kinds: Bytes, spaced: Bytes) -> int:
    position = count = line_start = widened(0)
    state = widened(_GOING)
    quotes = widened(0)
    while position < len(text) - PADDING:
        start, first = position, count
        byte, kind = text[start], kinds[start]
        position += 1
        if kind == SPACE:
            continue
        if kind == BREAK:
            spaced[count] = byte
            count += 1
            state, quotes, line_start = _GOING, 0, count
            continue

        # Most tokens are letters up to a space, and are done once they have been copied.
        position = start
        while kinds[unsigned(position)] <= JOINER:
            spaced[unsigned(count)] = text[unsigned(position)]
            position, count = position + 1, count + 1
        if state == _GOING and text[position] == _SPACE:
            spaced[count] = _SPACE
            position, count = position + 1, count + 1
            continue

        fraction = byte == _DOT and kinds[start + 1] == DIGIT and kinds[start - 1] >= SPACE
        if kind <= JOINER or fraction:
            position, role = _word_end(text, kinds, start, position + fraction)
        else:
            position, role = _symbol_end(text, kinds, start), UNLISTED
        count = first
        if position - start > 1 and byte == _APOSTROPHE == text[start + 1]:
            byte = spaced[count] = _QUOTE
            count += 1
        elif byte == _DOT == text[start + 1]:
            for _ in range(3):
                spaced[count] = _DOT
                count += 1
        else:
            for place in range(start, position):
                spaced[count] = text[place]
                count += 1
        spaced[count] = _SPACE
        count += 1

        if state != _GOING and _closes(text, kinds, start, position, quotes % 2 == 1):
            state = _STOPPED_IN_QUOTES if state == _STOPPED else state
        else:
            if state != _GOING and _starts_sentence(text, kinds, start, state):
                spaced[first - 1] = _LINE_END
            state = _ABBREVIATED if role == ORDINARY else _GOING
            if byte == _DOT == text[start + 1]:
                state = _TRAILING_OFF
            elif kind == STOP and not fraction:
                list_number = first - line_start in (2, 3) and kinds[start - 1] == DIGIT
                list_number = list_number and 48 <= spaced[line_start] <= 57 and byte == _DOT
                state = _GOING if list_number else _STOPPED
        quotes += byte == _QUOTE
    if state in (_STOPPED, _STOPPED_IN_QUOTES):
        spaced[count - 1] = _LINE_END
    return count
