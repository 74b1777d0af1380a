"""The unfinished word at the end of a text."""

from bisect import bisect_left

from burstlm.text.characters import DIGIT, JOINER, PADDING
from burstlm.text.decoding import utf8
from burstlm.text.prose import folded_prose, spaced_prose


def last_token_start(text: str) -> int:
    """Just past the last ASCII white space."""
    start = 0
    for space in " \n\t\r\v\f":
        start = max(start, text.rfind(space, start) + 1)
    return start


def unfinished_word(text: str) -> tuple[str, int]:
    """The prose word that touches the end of `text`, if one does, and where it starts."""
    tail = text[last_token_start(text) :]
    if not tail or (tail.isascii() and tail.isalnum()):
        return tail, len(text) - len(tail)
    spelled, kinds = (array[:-PADDING].tobytes() for array in folded_prose(utf8(tail)))
    if spelled.endswith((b"'", b"-")):
        # These are part of the word if a letter comes next, as it well may.
        word = spaced_prose(spelled + b"a").split()[-1][:-1]
    elif kinds and kinds[-1] <= JOINER:
        word = spaced_prose(spelled).split()[-1]
    else:
        word = b""
    if not word or not spelled.endswith(word) or kinds[-len(word)] > DIGIT:
        return "", len(text)
    prefix = word.decode()
    if tail.endswith(prefix):
        return prefix, len(text) - len(prefix)
    return prefix, len(text) - _typed_size(tail, prefix)


def _typed_size(tail: str, prefix: str) -> int:
    """How many characters at the end of `tail` fold into `prefix`."""

    def spells_prefix(size: int) -> bool:
        return folded_prose(utf8(tail[len(tail) - size :]))[0][:-PADDING].tobytes().endswith(word)

    word = prefix.encode()
    return bisect_left(range(len(tail)), True, key=spells_prefix)
