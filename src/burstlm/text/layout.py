"""What line ends mean in a document: blank lines are marks, and hard wraps are spaces."""

import numpy as np

from burstlm.base.arrays import Array, Bytes, Indexes
from burstlm.base.borrowing import inline, kernel
from burstlm.text.characters import (
    CAPITAL,
    CASELESS,
    CLOSER,
    DIGIT,
    NOTHING,
    QUOTE,
    SMALL,
    SPACE,
    STOP,
    TABLE,
    describe,
    is_tail,
    kind_at,
)
from burstlm.text.spaced import DOCUMENT_END, is_space, token_end, unsigned, widened

_LINE_END, _SPACE, _DOT, _COMMA, _COLON, _HYPHEN, _APOSTROPHE = b"\n .,:-'"

# In characters. Nobody wraps wider than the widest, and narrow columns need more evidence.
_WIDEST, _USUAL_WIDTH, _NARROWEST = 132, 55, 30

# The columns of a table with a row for each line.
_START, _STOP, _WIDTH, _FIRST_WORD, _FIRST_KIND, _CLOSED, _HAS_STOP = range(7)


def laid_out(data: bytes, blank_line: int, unwrap: bool) -> bytes:
    """Whole lines, with the mark `blank_line` for the line end of each blank one."""
    text = np.frombuffer(data, np.uint8).copy()
    ends = np.flatnonzero(text == _LINE_END)
    _mark_blank_lines(text, ends, blank_line)
    if unwrap:
        describe(data)
        _unwrap(data, TABLE, ends, np.empty((len(ends), 7), np.int64), text)
    return text.tobytes()


@kernel
def _mark_blank_lines(text: Bytes, ends: Indexes, mark: int) -> None:
    start = 0
    for end in ends:
        while start < end and (is_space(text[start]) or text[start] == DOCUMENT_END):
            start += 1
        if start == end:
            text[end] = mark
        start = end + 1


@inline
def _measure(data: bytes, table: Array, start: int, stop: int, line: Indexes) -> None:
    """Fill in the row of a line that is not blank."""
    while is_space(data[stop - 1]):
        stop -= 1
    width = stops = 0
    for position in range(start, min(stop, start + 8 * _WIDEST)):
        byte = data[unsigned(position)]
        # Bytes 0xCC and 0xCD start the combining accents, which take no room.
        width += (byte & 0xC0 != 0x80) & (byte & 0xFE != 0xCC)
        stops += (byte == _DOT) & (data[unsigned(position + 1)] == _SPACE)
    while is_space(data[start]) or data[start] == DOCUMENT_END:
        start += 1
    line[_START], line[_STOP], line[_WIDTH] = start, stop, width
    line[_FIRST_WORD] = 0
    for position in range(start, token_end(data, start)):
        line[_FIRST_WORD] += not is_tail(data[position])
    line[_FIRST_KIND] = kind_at(data, start, table)
    kind = widened(SPACE)
    for position in range(stop - 1, start - 1, -1):
        if not is_tail(data[position]):
            kind = kind_at(data, position, table)
            curly = data[position] == 0xE2 and data[position + 2] == 0x99
            if kind != QUOTE and kind != CLOSER and data[position] != _APOSTROPHE and not curly:
                break
    line[_CLOSED] = kind == STOP
    line[_HAS_STOP] = kind == STOP or stops > 0 or data[stop - 1] == _COLON


@inline
def _is_full(lines: Indexes, line: int, width: int) -> bool:
    """Whether the next line's first word would have taken a line near to the paragraph's width."""
    bullet = lines[line + 1, _FIRST_WORD] == 1 and lines[line + 1, _FIRST_KIND] > DIGIT
    reach = lines[line, _WIDTH] + 1 + lines[line + 1, _FIRST_WORD]
    near = width if bullet else 3 * width // 4
    return lines[line, _WIDTH] <= width and reach > near


@inline
def _is_wrapped(data: bytes, lines: Indexes, width: int, set_apart: bool) -> bool:
    """Whether a paragraph is wrapped prose, and not a list of messages or sentences."""
    breaks = len(lines) - 1
    full = unclosed = unclosed_full = running_on = 0
    has_stop = lines[breaks, _HAS_STOP]
    for line in range(breaks):
        is_full = _is_full(lines, line, width)
        full += is_full
        has_stop |= lines[line, _HAS_STOP]
        if not lines[line, _CLOSED]:
            unclosed += 1
            unclosed_full += is_full
            small = (
                lines[line + 1, _FIRST_KIND] == SMALL or lines[line + 1, _FIRST_KIND] == CASELESS
            )
            running_on += is_full and (small or data[lines[line, _STOP] - 1] == _COMMA)
    if width < (_NARROWEST if breaks > 2 else _USUAL_WIDTH) or not has_stop:
        return False
    short_paragraph = set_apart and unclosed <= 3 and lines[breaks, _CLOSED] != 0
    runs_on = short_paragraph or 3 * running_on >= max(unclosed_full, 1)
    return runs_on and 2 * full >= breaks and 4 * unclosed_full >= 3 * unclosed


@inline
def _unwrap_paragraph(data: bytes, lines: Indexes, set_apart: bool, text: Bytes) -> None:
    width = widened(0)
    for line in range(len(lines)):
        if width < lines[line, _WIDTH] <= _WIDEST:
            width = lines[line, _WIDTH]
    wrapped = _is_wrapped(data, lines, width, set_apart)
    joined = False
    for line in range(len(lines) - 1):
        # Among lines that are not wrapped, one sentence may be: from a capital on to a stop.
        begun = joined or lines[line, _FIRST_KIND] == CAPITAL
        goes_on = lines[line + 1, _FIRST_KIND] == SMALL and not lines[line, _CLOSED]
        leads_to_stop = lines[line + 1, _HAS_STOP] or lines[line + 1, _WIDTH] >= _USUAL_WIDTH
        sentence = begun and goes_on and leads_to_stop and lines[line, _WIDTH] >= _USUAL_WIDTH
        joined = (wrapped or sentence) and _is_full(lines, line, width)
        if joined:
            stop = lines[line, _STOP]
            in_word = data[stop - 1] == _HYPHEN and stop - 1 > lines[line, _START]
            in_word = in_word and data[stop - 2] > _HYPHEN
            for position in range(stop, lines[line + 1, _START]):
                text[position] = NOTHING if in_word else _SPACE


@kernel
def _unwrap(data: bytes, table: Array, ends: Indexes, lines: Indexes, text: Bytes) -> None:
    first = 0
    for last in range(len(ends)):
        if text[ends[last]] != _LINE_END:
            first = last + 1
            continue
        ends_document = last + 1 == len(ends) or text[ends[last] + 1] == DOCUMENT_END
        before_blank = not ends_document and text[ends[last + 1]] != _LINE_END
        if ends_document or before_blank:
            if last > first:
                for line in range(first, last + 1):
                    start = ends[line - 1] + 1 if line else 0
                    _measure(data, table, start, ends[line], lines[line])
                after_blank = first > 0 and text[ends[first - 1]] != _LINE_END
                _unwrap_paragraph(data, lines[first : last + 1], before_blank or after_blank, text)
            first = last + 1
