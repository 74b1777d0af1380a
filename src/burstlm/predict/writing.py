"""Text as people write it: its tokens, and what their capitals say about a word."""

import re
from enum import IntEnum

import regex

from burstlm.text.decoding import utf8
from burstlm.text.prose import spaced_prose

SENTENCE_END = "\n"
LONGEST_WORD = 64

# Not punctuation, emoji or markers such as <unk>, [noise] and ++BREATH++.
_WORD = re.compile(r"(?![<\[{])[\W_]?[^\W_][^\0]*")
# A stop or a comma of any script, a closing bracket, an emoji, or a quotation mark after a word.
_CLOSED = regex.compile(
    r"""(?: [\p{Terminal_Punctuation}\p{Pe}…”»%\p{So}\p{Emoji_Modifier}\ufe0f]
    | [^\s\p{Ps}\p{Pd}] ["“] ) \Z""",
    regex.VERBOSE,
)
_WITHIN_SENTENCE = frozenset(",;)&/")
_GREEK_UNACCENTED = str.maketrans("ΆΈΉΊΌΎΏ", "ΑΕΗΙΟΥΩ")  # As in words that are all capitals.


class Case(IntEnum):
    """What one use of a word says about how it is spelled."""

    NOTHING = 0
    SMALL = 1
    CAPITALS = 2
    """It has capitals where nothing but the word itself calls for them."""
    OPENING = 3
    """It has capitals, but so would any word there."""


def is_word(token: str) -> bool:
    return len(token) <= LONGEST_WORD and (token.isalnum() or _WORD.fullmatch(token) is not None)


def tokens_of(text: str) -> list[str]:
    """The prose tokens of a piece from the middle of a line, with any SENTENCE_END among them."""
    spaced = spaced_prose(b"a " + utf8(text))[1:].decode()
    return [token for token in spaced.replace("\n", " \n ").split(" ") if token]


def opens_sentence(previous: str) -> bool:
    """Whether a word after this token may have a capital just because of where it is."""
    return not (previous in _WITHIN_SENTENCE or is_word(previous))


def case_of(word: str, previous: str) -> Case:
    if word == word.lower():
        return Case.NOTHING if opens_sentence(previous) else Case.SMALL
    if word.isupper() and previous.isupper():
        return Case.NOTHING
    own_capitals = word[1:] != word[1:].lower() and not word.isupper()
    return Case.OPENING if opens_sentence(previous) and not own_capitals else Case.CAPITALS


def is_english_i(word: str) -> bool:
    """It has a capital wherever it stands."""
    return word.partition("'")[0] == "I"


def needs_space(text: str) -> bool:
    """Whether the text ends in a mark or an emoji that a word does not follow directly."""
    return _CLOSED.search(text[-2:]) is not None


def capitalised(word: str, dotted: bool) -> str:
    """`dotted` pairs i with İ, as Turkish does."""
    return ("İ" if dotted and word[:1] == "i" else word[:1].title()) + word[1:]


def in_capitals(word: str, dotted: bool) -> str:
    return (word.replace("i", "İ") if dotted else word).upper().translate(_GREEK_UNACCENTED)
