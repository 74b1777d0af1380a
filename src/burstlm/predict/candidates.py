"""Every word that one typist could be offered, each in one slot.

The slots are the lexicon's numbers, then the profile's new words, then the document's. A word that
is new in both has the profile's slot.
"""

import numpy as np

from burstlm.base.arrays import Floats, Ids
from burstlm.predict.document import Document
from burstlm.predict.index import Typed, WordIndex, offer_all, offer_matches
from burstlm.predict.lexicon import Lexicon
from burstlm.predict.personal import Personal
from burstlm.predict.typos import offer_near_matches

Ranked = list[tuple[int, float]]
"""Slots and their scores, best first."""

_COMMON = 1e-4
_FAR_COMMONER = 1000


class Candidates:
    """Valid until the profile changes, or the document starts its new words afresh."""

    def __init__(self, lexicon: Lexicon, personal: Personal, document: Document) -> None:
        self._lexicon, self._personal, self._document = lexicon, personal, document
        self.document_words = document.new_words
        self._first_of_document = lexicon.size + len(personal.new_words)
        self.document_slots = np.empty(0, np.int32)
        """Of each of the document's new words."""
        self.blocked = [slot for slot in map(personal.slot_of, personal.blocked) if slot]
        self._meant: dict[int, int | None] = {}

    def __len__(self) -> int:
        return self._first_of_document + len(self.document_slots)

    def update(self) -> None:
        """Give slots to the words that the document has gained."""
        if new := self.document_words.words[len(self.document_slots) :]:
            slots = [self._personal.slot_of(w) or slot for slot, w in enumerate(new, len(self))]
            blocked = self._personal.blocked
            self.blocked += [slot for slot, w in zip(slots, new, strict=True) if w in blocked]
            self.document_slots = np.concatenate([self.document_slots, slots], dtype=np.int32)

    def indexes(self) -> list[tuple[WordIndex, int]]:
        """Each with its first slot."""
        found = [(self._lexicon.index, 0)]
        if self._personal.new_words.words:
            found.append((self._personal.new_words, self._lexicon.size))
        if self.document_words.words:
            found.append((self.document_words, self._first_of_document))
        return found

    def word(self, slot: int) -> str:
        if slot < self._lexicon.size:
            return self._lexicon.index.words[slot]
        if slot < self._first_of_document:
            return self._personal.new_words.words[slot - self._lexicon.size]
        return self.document_words.words[slot - self._first_of_document]

    def slot_of(self, word: str) -> int | None:
        if slot := self._personal.slot_of(word):
            return slot
        number = self._document.number_of(word)
        return number and int(self.document_slots[number - self._lexicon.size])

    def number_in_document(self, slot: int) -> int:
        """One that no token has, if the word is not there."""
        return slot if slot < self._lexicon.size else self._document.number_of(self.word(slot)) or 0

    def best(self, scores: Floats, typed: Typed, count: int) -> Ranked:
        """Of the words that start with what was typed."""
        best, best_scores = empty_ranking(min(count, len(scores)))
        for index, first_slot in self.indexes():
            if first_slot or len(typed.spelling):
                offer_matches(index.address, first_slot, scores, *typed, best, best_scores)
            else:
                offer_all(scores[: len(index)], best, best_scores)
        return ranked(best, best_scores)

    def nearest(self, scores: Floats, typed: Typed, count: int) -> Ranked:
        """Of the words that start with something one slip from what was typed."""
        best, best_scores = empty_ranking(min(count, len(scores)))
        for index, first_slot in self.indexes():
            offer_near_matches(index.address, first_slot, scores, typed.key, best, best_scores)
        return ranked(best, best_scores)

    def probably_meant(self, slot: int) -> int | None:
        """A common word that this far rarer one is a single slip from."""
        if slot not in self._meant:
            self._meant[slot] = self._common_neighbour(slot)
        return self._meant[slot]

    def _common_neighbour(self, slot: int) -> int | None:
        word, frequencies = self.word(slot), self._personal.frequencies
        own = self._lexicon.frequencies.item(slot) if slot < self._lexicon.size else 0
        if len(word) < 3 or own * _FAR_COMMONER > 1:
            return None
        best, best_scores = empty_ranking(3)
        key = Typed.of(word + "\0").key
        for index, first_slot in self.indexes():
            if first_slot < self._first_of_document:
                offer_near_matches(index.address, first_slot, frequencies, key, best, best_scores)
        for other, _ in ranked(best, best_scores):
            common = frequencies.item(other) >= max(_COMMON, own * _FAR_COMMONER)
            if common and word not in (self.word(other) + ending for ending in ("", "s", "'s")):
                return other
        return None


def empty_ranking(size: int) -> tuple[Ids, Floats]:
    return np.zeros(size, np.int32), np.zeros(size, np.float32)


def ranked(best: Ids, best_scores: Floats) -> Ranked:
    return [pair for pair in zip(best.tolist(), best_scores.tolist(), strict=True) if pair[1]]
