"""The three ways of cutting text into sentences and tokens. docs/text.md gives the rules."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias, get_args

from burstlm.base.errors import BurstlmError
from burstlm.text.characters import lowered, without_punctuation
from burstlm.text.chars import VISIBLE_SPACE, spaced_chars
from burstlm.text.decoding import joined_utf8, utf8
from burstlm.text.markers import BEGIN, END, MARKERS
from burstlm.text.prose import spaced_prose
from burstlm.text.unfinished import last_token_start, unfinished_word

Kind: TypeAlias = Literal["text", "whitespace", "chars"]

_NO_SPACE_BEFORE = frozenset(".,;:!?%)]}»›،؛؟।॥。、，！？")
_NO_SPACE_AFTER = frozenset("([{«‹¿¡$£#")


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
        if self.kind == "whitespace" and self.punctuation and not self.lowercase:
            try:  # Two more calls would be a tenth of the time that scoring a sentence takes.
                return text.encode()
            except (UnicodeEncodeError, AttributeError):
                pass
        return self.spaced_utf8(utf8(text))

    def spaced_many(self, texts: Sequence[str]) -> bytes:
        """Each text as by `spaced`, followed by a line end and the mark that ends a document."""
        return self.spaced_utf8(joined_utf8(texts, b"\n\xff"))

    def spaced_utf8(self, data: bytes) -> bytes:
        """`spaced` for valid UTF-8. Marks after line ends pass through."""
        if self.kind == "chars":
            return self._spaced_chars(data, goes_on=False)
        if self.kind == "text":
            data = spaced_prose(data)  # Before lowering: capitals help to find sentence ends.
        if not self.punctuation:
            data = without_punctuation(data)
        return lowered(data) if self.lowercase else data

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
        if self.kind == "chars":
            return "".join(tokens).replace(VISIBLE_SPACE, " ")
        return _joined_prose(tokens) if self.kind == "text" else " ".join(tokens)

    def so_far(self, text: str, typing: bool = False) -> SoFar:
        """Text that may go on. With `typing`, a word that touches its end is unfinished.

        A character is never unfinished, so `chars` gives no prefix.
        """
        prefix, start = "", len(text)
        if typing and self.kind == "text":
            prefix, start = unfinished_word(text)
        elif typing and self.kind == "whitespace":
            start = last_token_start(text)
            prefix = utf8(text[start:]).decode()
        if self.lowercase:
            prefix = f"{prefix}a".lower()[:-1]  # Or a capital sigma would take its final form.
        if self.kind == "chars":
            spaced = self._spaced_chars(utf8(text), goes_on=True)
        else:
            spaced = self.spaced(text[:start])
        last_token = spaced[spaced.rfind(b"\n") + 1 :].rsplit(None, 1)[-1:]
        return SoFar(spaced, last_token not in ([], [b"</s>"]), prefix, start)

    def _spaced_chars(self, data: bytes, goes_on: bool) -> bytes:
        return spaced_chars(lowered(data) if self.lowercase else data, self.punctuation, goes_on)


def _joined_prose(tokens: Iterable[str]) -> str:
    parts = []
    space = ""
    in_quotes = False
    for token in tokens:
        is_quote = token == '"'
        closes = in_quotes if is_quote else _NO_SPACE_BEFORE.issuperset(token)
        parts.append(token if closes else space + token)
        in_quotes ^= is_quote
        space = "" if token in _NO_SPACE_AFTER or (is_quote and in_quotes) else " "
    return "".join(parts)
