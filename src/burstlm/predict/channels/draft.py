"""A text that is decoded a sentence at a time, with what has been decoded as its document."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from burstlm.base.messages import progress
from burstlm.decode.decoder import Beam, Decoder, Option
from burstlm.predict.document import Document
from burstlm.predict.folding import lowered
from burstlm.predict.index import WordIndex
from burstlm.predict.language import Language
from burstlm.predict.personal import Personal
from burstlm.predict.profile import Profile
from burstlm.predict.writing import SENTENCE_END, Case, is_word, tokens_of
from burstlm.text.markers import END, UNKNOWN

_PIECE = re.compile(r"[\n\u2028\u2029]|\S+")
_LONGEST_SENTENCE = 200  # Pieces. A longer one is decoded in parts, which keeps the time linear.
# What a word gains from each use in the document or the profile, and from being on the word list.
_DOCUMENT_SHARE, _DOCUMENT_STRENGTH = 0.05, 200
_LEARNED = 3e-5
LISTED = 3e-8
_COMMON = 2e-5


class Piece(NamedTuple):
    """Text between white space, or a line end."""

    start: int
    lead: str
    core: str
    """The part that may be replaced. If there is none, `lead` is the whole piece."""
    trail: str
    opens: bool
    """It is the first of a sentence."""

    @property
    def stop(self) -> int:
        return self.start + len(self.lead) + len(self.core) + len(self.trail)


class Change(NamedTuple):
    start: int
    end: int
    typed: str
    """`text[start:end]`."""
    replacement: str


Channel = Callable[[Sequence[Piece], int], list[Option]]
"""The readings that start at a piece of a sentence."""


class Draft:
    """For one thread at a time."""

    def __init__(self, language: Language, profile: Profile | None) -> None:
        self.language, self.lexicon = language, language.lexicon
        self.personal = Personal(language.lexicon, profile)
        self.document = Document(language.lexicon)
        self.listed = language.word_list.by_word
        self._decoder = Decoder(language.model)
        self._uses: dict[int, int] = {}
        self._per_use, self._before = 0.0, ""

    def indexes(self) -> list[WordIndex]:
        """Of the words that the model, the person and the document have, in that order."""
        own = (self.personal.new_words, self.document.new_words)
        return [self.lexicon.index, *(index for index in own if index.words)]

    def begin(self, before: str) -> None:
        """Start a text that follows `before`."""
        self.personal.refresh()
        self._before = before + " " * bool(before[-1:].strip())
        self._follow(self._before)

    def knows(self, word: str) -> bool:
        """Whether the model, the profile or the word list has a lowered word."""
        return self.personal.slot_of(word) is not None or word in self.listed

    def is_own(self, word: str) -> bool:
        """Whether the person has taught a word that is not common anyway."""
        slot = self.personal.slot_of(word)
        if slot is None or not self.personal.uses(slot):
            return word in self.personal.abbreviations
        return slot >= self.lexicon.size or self.lexicon.frequencies.item(slot) < _COMMON

    def spelling(self, word: str) -> str:
        """A lowered word with the capitals that it has inside a sentence."""
        if number := self.lexicon.numbers.get(word):
            return self.lexicon.spelling(number, None, as_name=False)
        here = self.document.capitals(self.document.number_of(word) or 0)
        for uses in (self.personal.spellings.get(self.personal.slot_of(word) or 0), here):
            for (form, case), _ in uses.most_common() if uses else ():
                if case in (Case.SMALL, Case.CAPITALS):
                    return form
        return self.lexicon.given_spelling(word) or self.listed.get(word, word)

    def frequency(self, word: str) -> float:
        """Of a lowered word, out of context. Zero if nobody knows it."""
        number = self.lexicon.numbers.get(word)
        return (self.lexicon.frequencies.item(number) if number else 0) + self._extra(word)

    def option(self, text: str, channel: float, opens: bool, span: int = 1) -> Option:
        """For words between spaces."""
        tokens: list[int] = []
        extras = []
        for written in text.split():
            number = self.document.number_of(word := lowered(written)) or UNKNOWN
            if UNKNOWN < number < self.lexicon.size:
                number = self.lexicon.token_for(written, number, opens and not tokens)
            tokens.append(number)
            extras.append(self._extra(word))
        return Option(text, tuple(tokens), channel, tuple(extras), span)

    def decode(
        self,
        text: str,
        core: re.Pattern[str],
        channel: Channel,
        beam: Beam,
        weight: float = 1.0,
    ) -> list[Change]:
        """`core` matches a whole piece in three groups: the lead, the core and the trail."""
        changes: list[Change] = []
        decoded, position = self._before, 0
        opens = not self.document.sentence(1)
        with progress("Decoding", len(text)) as advance:
            for sentence in _sentences(text, core, opens):
                decoded += text[position : sentence[0].start]
                self._follow(decoded)
                found = self._decode_sentence(text, sentence, channel, beam, weight)
                decoded += applied(text, found, sentence[0].start, sentence[-1].stop)
                advance(sentence[-1].stop - position)
                changes += found
                position = sentence[-1].stop
        return changes

    def _follow(self, text: str) -> None:
        if not self.document.read(text, len(text)):
            return
        self._decoder.follow(self.document.tokens)
        numbers, counts = np.unique(self.document.numbers, return_counts=True)
        self._uses = dict(zip(numbers.tolist(), counts.tolist(), strict=True))
        self._per_use = _DOCUMENT_SHARE / (_DOCUMENT_STRENGTH + len(self.document.numbers))

    def _extra(self, word: str) -> float:
        """What the model's own n-grams do not say of a word."""
        extra = self._per_use * self._uses.get(self.document.number_of(word) or 0, 0)
        if slot := self.personal.slot_of(word):
            extra += _LEARNED * self.personal.uses(slot) ** 0.5
        return extra + LISTED * (word in self.listed)

    def _decode_sentence(
        self, text: str, sentence: list[Piece], channel: Channel, beam: Beam, weight: float
    ) -> list[Change]:
        lattice: list[list[Option]] = []
        owners: list[int | None] = []
        for place, piece in enumerate(sentence):
            lead, trail = self._around(piece)
            steps = [lead, channel(sentence, place) if piece.core else [], trail]
            lattice += filter(None, steps)
            owners += [who for who, step in zip((None, place, None), steps, strict=True) if step]
        changes, position = [], 0
        for option in self._decoder.best(lattice, beam, weight).options:
            if (owner := owners[position]) is not None:
                first, last = sentence[owner], sentence[owner + option.span - 1]
                start, end = first.start + len(first.lead), last.stop - len(last.trail)
                if option.text != text[start:end]:
                    changes.append(Change(start, end, text[start:end], option.text))
            position += option.span
        return changes

    def _around(self, piece: Piece) -> tuple[list[Option], list[Option]]:
        """What the model makes of the lead and the trail."""
        lead = tokens_of(piece.lead) if piece.lead.strip() else []
        trail = tokens_of(f"word{piece.trail}")[1:] if piece.trail else []
        if not _closes(piece):
            trail = [token for token in trail if token != SENTENCE_END]
        return self._fixed(lead), self._fixed(trail)

    def _fixed(self, written: list[str]) -> list[Option]:
        tokens = []
        for token in written:
            if token == SENTENCE_END:
                tokens.append(END)
            elif is_word(token):
                tokens += self.option(token, 0, opens=False).tokens
            elif token in self.lexicon.ids:
                tokens.append(self.lexicon.ids[token])
        # Any probability will do for an unknown word that every path has.
        extras = tuple(LISTED * (token == UNKNOWN) for token in tokens)
        return [Option("", tuple(tokens), 0.0, extras)] if tokens else []


def applied(text: str, changes: Sequence[Change], start: int = 0, stop: int | None = None) -> str:
    """`text[start:stop]` with the changes, which lie within it, made."""
    parts = []
    for change in changes:
        parts += [text[start : change.start], change.replacement]
        start = change.end
    return "".join([*parts, text[start:stop]])


def _sentences(text: str, core: re.Pattern[str], opens: bool) -> Iterator[list[Piece]]:
    sentence: list[Piece] = []
    for match in _PIECE.finditer(text):
        parts = core.fullmatch(match[0])
        lead, word, trail = parts.groups() if parts else (match[0], "", "")
        sentence.append(piece := Piece(match.start(), lead, word, trail, opens))
        closes = _closes(piece)
        opens = closes or (opens and not word and not is_word(lead))
        if closes or len(sentence) == _LONGEST_SENTENCE:
            yield sentence
            sentence = []
    if sentence:
        yield sentence


def _closes(piece: Piece) -> bool:
    if piece.core and not piece.trail:
        return False
    whole = piece.lead + piece.core + piece.trail
    return whole.isspace() or tokens_of(whole)[-1:] == [SENTENCE_END]
