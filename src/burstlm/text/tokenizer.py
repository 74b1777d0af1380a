"""The three ways of cutting text into sentences and tokens. docs/text.md gives the rules."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias, get_args

from burstlm.base.errors import BurstlmError
from burstlm.text.decoding import utf8
from burstlm.text.markers import BEGIN, END, MARKERS

Kind: TypeAlias = Literal["text", "whitespace", "chars"]

_ASCII_SPACE = " \t\n\r\v\f"


class SoFar(NamedTuple):
    spaced: bytes
    open_sentence: bool
    """The last sentence has not ended, so the END that `split_sentences` gives it is not real."""
    prefix: str
    """The word being typed, spelled as a token would be."""
    prefix_start: int
    """Where that word starts in the text."""


@dataclass(frozen=True)
class Tokenizer:
    kind: Kind = "text"
    lowercase: bool = False
    punctuation: bool = True

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise BurstlmError(
                f"There is no tokenizer {self.kind!r}. Use text, whitespace or chars."
            )
        if not isinstance(self.lowercase, bool) or not isinstance(self.punctuation, bool):
            raise BurstlmError("lowercase and punctuation must each be True or False.")

    def spaced(self, text: str) -> bytes:
        """One document as spaced text, with no marks. Every "\\n" ends a sentence."""
        return self.spaced_utf8(utf8(text))

    def spaced_many(self, texts: Sequence[str]) -> bytes:
        """Each text as by `spaced`, followed by a line end and the mark that ends a document."""
        return self.spaced_utf8(b"\n\xff".join([*map(utf8, texts), b""]))

    def spaced_utf8(self, data: bytes) -> bytes:
        """`spaced` for valid UTF-8. Marks after line ends pass through."""
        if self.kind != "whitespace" or self.lowercase or not self.punctuation:
            raise BurstlmError("Only plain whitespace tokens are built so far.")
        return data

    def sentences(self, text: str) -> list[list[str]]:
        sentences = []
        for line in self.spaced(text).split(b"\n"):
            if tokens := [token.decode() for token in line.split()]:
                if tokens[0] == MARKERS[BEGIN]:
                    del tokens[0]
                sentences.append(tokens[:-1] if tokens[-1:] == [MARKERS[END]] else tokens)
        return sentences

    def join(self, tokens: Iterable[str]) -> str:
        """The tokens of a sentence as text to show."""
        return " ".join(tokens)

    def so_far(self, text: str, typing: bool = False) -> SoFar:
        """Text that may go on. With `typing`, a word that touches its end is unfinished."""
        start = max(map(text.rfind, _ASCII_SPACE)) + 1 if typing else len(text)
        spaced = self.spaced(text[:start])
        last_line = spaced[spaced.rfind(b"\n") + 1 :].rsplit(None, 1)
        return SoFar(spaced, last_line[-1:] not in ([], [b"</s>"]), text[start:], start)
