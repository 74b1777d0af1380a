"""A text that is decoded a sentence at a time, with what has been decoded as its document."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from burstlm.base.messages import progress
from burstlm.decode.decoder import Beam, Decoder, Option
from burstlm.predict.channels.pieces import Piece, sentences_of
from burstlm.predict.document import Document
from burstlm.predict.folding import lowered
from burstlm.predict.index import WordIndex
from burstlm.predict.language import Language
from burstlm.predict.personal import Personal
from burstlm.predict.profile import Profile
from burstlm.predict.writing import SENTENCE_END, Case, is_word, tokens_of
from burstlm.text.markers import END, UNKNOWN

# What a word gains from each use in the document or the profile, and from being on the word list.
_DOCUMENT_SHARE, _DOCUMENT_STRENGTH = 0.05, 200
_LEARNED = 3e-5
LISTED = 3e-8
_COMMON = 2e-5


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
        """Of each word's number in the document."""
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
        return word in self.listed or self.personal.slot_of(word) is not None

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
            elif number not in self._uses:  # It may be left from text that has been deleted.
                number = UNKNOWN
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
        """The changes that make the likeliest text. `core` is as for `sentences_of`."""
        changes: list[Change] = []
        decoded, position = self._before, 0
        opens = not self.document.sentence(1)
        with progress("Decoding", len(text)) as advance:
            for sentence in sentences_of(text, core, opens):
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
        owners: list[int | None] = []  # The piece whose core each step is.
        for place, piece in enumerate(sentence):
            if piece.lead.strip() and (lead := self._fixed(tokens_of(piece.lead), piece)):
                lattice.append(lead)
                owners.append(None)
            if piece.core:
                lattice.append(channel(sentence, place))
                owners.append(place)
            if piece.trail and (trail := self._fixed(tokens_of(f"word{piece.trail}")[1:], piece)):
                lattice.append(trail)
                owners.append(None)
        changes, position = [], 0
        for option in self._decoder.best(lattice, beam, weight).options:
            if (owner := owners[position]) is not None:
                first, last = sentence[owner], sentence[owner + option.span - 1]
                start, end = first.start + len(first.lead), last.stop - len(last.trail)
                if option.text != text[start:end]:
                    changes.append(Change(start, end, text[start:end], option.text))
            position += option.span
        return changes

    def _fixed(self, written: list[str], piece: Piece) -> list[Option]:
        """The one reading of a piece's lead or trail, if the model has any use for it."""
        tokens = []
        for token in written:
            if token == SENTENCE_END:
                tokens += [END] * piece.closes
            elif is_word(token):
                tokens += self.option(token, 0, opens=False).tokens
            elif token in self.lexicon.ids:
                tokens.append(self.lexicon.ids[token])
        # Any probability will do for an unknown word that every path has.
        extras = tuple(
            LISTED * (token == UNKNOWN or token >= self.lexicon.size) for token in tokens
        )
        return [Option("", tuple(tokens), 0.0, extras)] if tokens else []


def applied(text: str, changes: Sequence[Change], start: int = 0, stop: int | None = None) -> str:
    """`text[start:stop]` with the changes, which lie within it, made."""
    parts = []
    for change in changes:
        parts += [text[start : change.start], change.replacement]
        start = change.end
    return "".join([*parts, text[start:stop]])
