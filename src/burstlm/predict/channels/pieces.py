"""A text as sentences of pieces, each with the part that may be replaced."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from burstlm.predict.writing import SENTENCE_END, is_word, tokens_of

_PIECE = re.compile(r"[\n\u2028\u2029]|\S+")
_LONGEST_SENTENCE = 200  # Pieces. A longer one is decoded in parts.


class Piece(NamedTuple):
    """Text between white space, or a line end."""

    start: int
    lead: str
    core: str
    """The part that may be replaced. If there is none, `lead` is the whole piece."""
    trail: str
    opens: bool
    """It is the first of a sentence."""
    closes: bool

    @property
    def stop(self) -> int:
        return self.start + len(self.lead) + len(self.core) + len(self.trail)


def sentences_of(text: str, core: re.Pattern[str], opens: bool) -> Iterator[list[Piece]]:
    """`core` matches a whole piece in three groups: the lead, the core and the trail."""
    sentence: list[Piece] = []
    for match in _PIECE.finditer(text):
        whole, parts = match[0], core.fullmatch(match[0])
        lead, word, trail = parts.groups() if parts else (whole, "", "")
        may_close = bool(trail or not word)
        closes = may_close and (whole.isspace() or tokens_of(whole)[-1:] == [SENTENCE_END])
        sentence.append(Piece(match.start(), lead, word, trail, opens, closes))
        opens = closes or (opens and not word and not is_word(lead))
        if closes or len(sentence) == _LONGEST_SENTENCE:
            yield sentence
            sentence = []
    if sentence:
        yield sentence
