"""What kind of character each one is, and one spelling for characters that have several."""

import unicodedata
from collections.abc import Callable

import numpy as np

from burstlm.base.arrays import Array, Bytes
from burstlm.base.borrowing import inline, kernel
from burstlm.text.spaced import PARAGRAPH_END, eight_bytes, unsigned, widened

# Kinds are compared by order: those up to DIGIT start a word, and those up to JOINER go on with it.
SMALL, CAPITAL, CASELESS, DIGIT, MARK, JOINER = range(1, 7)
EMOJI, FLAG = range(7, 9)
CONNECTOR, QUOTE, CLOSER, STOP, PUNCTUATION = range(9, 14)
SPACE, BREAK, IGNORED = range(14, 17)

NOTHING = 0x7F  # A byte that is ignored.
PADDING = 8  # How far past the end of folded text a kernel may look.

_LISTED = {
    JOINER: "\u200c\u200d",
    CASELESS: "׳",
    CONNECTOR: "'-_@&·״־٫٬",
    QUOTE: '"«‹',
    STOP: ".!?։؟۔܀܁܂߹।॥။።፧፨᙮។៕᠃᠉‼‽⁇⁈⁉。︒﹒﹖﹗！．？｡",
    SPACE: "\u200b",
    BREAK: "\n",
    IGNORED: chr(NOTHING),
}
_LISTED_KINDS = {char: kind for kind, chars in _LISTED.items() for char in chars}
_FOLDS = {
    **dict.fromkeys("’‘‚‛ʼ´＇", "'"),
    **dict.fromkeys("“”„‟", '"'),
    **dict.fromkeys("\u2010\u2011", "-"),
    "…": ".",
}
_ELLIPSIS = ord("…")
_CATEGORIES = {
    **{"Ll": SMALL, "Lu": CAPITAL, "Lt": CAPITAL, "L": CASELESS, "Cn": CASELESS, "N": DIGIT},
    **{"M": MARK, "So": EMOJI, "Co": EMOJI, "Pe": CLOSER, "Pf": CLOSER},
    **{"P": PUNCTUATION, "S": PUNCTUATION, "Z": SPACE, "C": SPACE, "Cf": IGNORED},
}
# Ranges, so that emoji newer than this Python's Unicode tables are still emoji.
_RANGES = [
    (0x1F1E6, 0x1F1FF, FLAG),
    (0x1F3FB, 0x1F3FF, MARK),
    (0x1F300, 0x1FAFF, EMOJI),
    (0xE0020, 0xE007F, MARK),
]

# An entry of the table holds a kind, the flag below, and in its high byte any ASCII stand-in.
_KIND_BITS = 0x1F
_MAY_COMPOSE = 0x20
_PAGE = 128
_HIGH_BITS = ~0x7F7F7F7F7F7F7F7F


def _entry(code: int) -> int:
    char = chr(code)
    if char in _FOLDS:
        return _LISTED_KINDS[_FOLDS[char]] | ord(_FOLDS[char]) << 8
    category = unicodedata.category(char)
    kind = (
        _LISTED_KINDS.get(char)
        or next((kind for first, last, kind in _RANGES if first <= code <= last), None)
        or _CATEGORIES.get(category)
        or _CATEGORIES[category[0]]
    )
    hangul_part = 0x1161 <= code <= 0x11C2
    changes = category[0] == "M" or hangul_part or not unicodedata.is_normalized("NFC", char)
    return kind | _MAY_COMPOSE * changes


TABLE = np.zeros(0x110000, np.uint16)
"""An entry for each code point. Beyond ASCII, `describe` fills pages as text needs them."""
TABLE[:_PAGE] = [_entry(code) for code in range(_PAGE)]


def describe(data: bytes) -> bool:
    """Put every character of `data` in the table. Returns whether NFC might change it."""
    if data.isascii():
        return False
    position, may_compose = 0, False
    while True:
        position, missing, may_compose = _survey(data, position, may_compose, TABLE)
        if not missing:
            return may_compose
        first = missing - missing % _PAGE
        TABLE[first : first + _PAGE] = [_entry(code) for code in range(first, first + _PAGE)]


def composed(data: bytes) -> bytes:
    """`data` in Unicode's form NFC, with all its characters in the table."""
    if describe(data):
        data = _beyond_ascii(lambda line: unicodedata.normalize("NFC", line), data)
        describe(data)
    return data


def lowered(data: bytes) -> bytes:
    """As `str.lower`."""
    return data.lower() if data.isascii() else _beyond_ascii(str.lower, data.lower())


def folded(data: bytes) -> tuple[Bytes, Bytes]:
    """`data` in its one spelling, and the kind of character that each byte is part of.

    Both arrays end in PADDING line ends that are not part of the text.
    """
    data = composed(data)
    text, kinds = np.empty(len(data) + PADDING, np.uint8), np.empty(len(data) + PADDING, np.uint8)
    size = _fold(data, TABLE, text, kinds)
    return text[:size], kinds[:size]


def without_punctuation(spaced: bytes) -> bytes:
    """Spaced text without the tokens that are all punctuation."""
    describe(spaced)
    kept = np.frombuffer(spaced, np.uint8).copy()
    _blank_punctuation(spaced, TABLE, kept)
    return kept.tobytes()


def _beyond_ascii(change: Callable[[str], str], data: bytes) -> bytes:
    """Change the lines that are not ASCII. Marks pass through as surrogates."""
    escape = ("utf-8", "surrogateescape")
    lines = data.split(b"\n")
    return b"\n".join(
        [line if line.isascii() else change(line.decode(*escape)).encode(*escape) for line in lines]
    )


@inline
def is_tail(byte: int) -> bool:
    """Whether a byte of UTF-8 is not the first of its character."""
    return byte & 0xC0 == 0x80


@inline
def code_at(data: bytes, position: int) -> tuple[int, int]:
    """The code point at `position`, and its size in bytes. A mark reads as a line end."""
    code = widened(data[position])
    if code < 0x80 or code >= PARAGRAPH_END:
        return code if code < 0x80 else 10, 1
    size = 2 + (code >= 0xE0) + (code >= 0xF0)
    code &= 0x7F >> size
    for offset in range(1, size):
        code = code << 6 | data[position + offset] & 0x3F
    return code, size


@inline
def kind_at(data: bytes, position: int, table: Array) -> int:
    return table[code_at(data, position)[0]] & _KIND_BITS


@kernel
def _survey(data: bytes, position: int, may_compose: bool, table: Array) -> tuple[int, int, bool]:
    """Read on to a character that the table lacks: returns its place and code, or else code 0."""
    while position < len(data):
        if not eight_bytes(data, position) & _HIGH_BITS:
            position += 8
            continue
        code, size = code_at(data, position)
        if not table[code]:
            return position, code, may_compose
        may_compose |= table[code] & _MAY_COMPOSE != 0
        position += size
    return position, 0, may_compose


@kernel
def _fold(data: bytes, table: Array, text: Bytes, kinds: Bytes) -> int:
    position = count = widened(0)
    while position < len(data):
        byte = data[unsigned(position)]
        if byte < NOTHING:
            text[unsigned(count)], kinds[unsigned(count)] = byte, table[byte]
            position, count = position + 1, count + 1
            continue
        code, size = code_at(data, position)
        kind, stand_in = table[code] & _KIND_BITS, table[code] >> 8
        if kind != IGNORED:
            for offset in range(1 if stand_in and code != _ELLIPSIS else size):
                text[count], kinds[count] = stand_in if stand_in else data[position + offset], kind
                count += 1
        position += size
    for offset in range(PADDING):
        text[count + offset], kinds[count + offset] = 10, BREAK
    return count + PADDING


@kernel
def _blank_punctuation(spaced: bytes, table: Array, kept: Bytes) -> None:
    position = start = widened(0)
    all_punctuation = True
    while position <= len(spaced):
        code, size = code_at(spaced, position) if position < len(spaced) else (32, 1)
        if code == 32 or 9 <= code <= 13:
            if all_punctuation:
                for place in range(start, position):
                    kept[place] = 32
            start, all_punctuation = position + 1, True
        elif not CONNECTOR <= table[code] & _KIND_BITS <= PUNCTUATION:
            all_punctuation = False
        position += size
