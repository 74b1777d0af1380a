"""A word with less and less of its detail: "Été" is lowered to "été", and its key is "ete"."""

import re
import unicodedata

import numpy as np

from burstlm.base.arrays import Array
from burstlm.base.kernel import inline

# What a typist may leave out: apostrophes, hyphens and dots; accents; Hebrew and Arabic vowels.
_OPTIONAL = ((0x27, 0x27), (0x2D, 0x2E), (0x300, 0x36F), (0x5B0, 0x5C2), (0x64B, 0x652))
_OPTIONAL_RUN = re.compile("[" + "".join(f"\\u{a:04x}-\\u{b:04x}" for a, b in _OPTIONAL) + "]+")
# Letters that Unicode does not take apart, as the letters that people type for them and a mark.
_PARTS = {
    **{"ø": "o\u0338", "ł": "l\u0338", "đ": "d\u0335", "ħ": "h\u0335", "ı": "i\u0335"},
    **{"œ": "o\u0361e", "æ": "a\u0361e", "ð": "d\u0338", "þ": "t\u0361h"},
}


def lowered(word: str) -> str:
    """What all the ways to capitalise a word have in common."""
    # Python would leave the dot of Turkish İ on the i, as a second one.
    return word.lower() if word.isascii() else composed(word.lower().replace("i\u0307", "i"))


def composed(word: str) -> str:
    """With accents and apostrophes as the tokenizer writes them."""
    return unicodedata.normalize("NFC", word).replace("’", "'")


def decomposed(word: str) -> str:
    """A lowered word, with each accent as a character of its own."""
    if word.isascii():
        return word
    word = unicodedata.normalize("NFD", word.casefold())
    for letter, parts in _PARTS.items():
        word = word.replace(letter, parts)
    return word


def key_of(decomposed_word: str) -> str:
    return _OPTIONAL_RUN.sub("", decomposed_word)


def codes_of(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)


@inline
def is_optional(code: int) -> bool:
    found = False
    for first, last in _OPTIONAL:
        found |= first <= code <= last
    return found
