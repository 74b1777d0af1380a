"""Every word that one typist could be offered, each in one slot.

The slots are the lexicon's numbers, then the profile's new words, then the document's. A word that
is new in both has the profile's slot.
"""

import re

import numpy as np

from burstlm.base.arrays import Array, Floats, Ids
from burstlm.base.kernel import kernel
from burstlm.base.table import Address
from burstlm.predict.document import Document
from burstlm.predict.index import Typed, WordIndex, offer_all, offer_matches
from burstlm.predict.lexicon import Lexicon
from burstlm.predict.personal import Personal
from burstlm.predict.typos import offer_near_matches

Ranked = list[tuple[int, float]]
"""Slots and their scores, best first."""

# A word used once is taken for a typo of one this frequent. A new word that is only ever learned
# in small letters is suspected of being a typo of much rarer words too.
_COMMON, _FAMILIAR = 1e-4, 2e-6
_FAR_COMMONER = 1000
_DOUBLED = re.compile(r"(.)\1")


class Candidates:
    """Valid until the profile changes, or the document starts its new words afresh."""

    def __init__(self, lexicon: Lexicon, personal: Personal, document: Document) -> None:
        self._lexicon, self._personal, self._document = lexicon, personal, document
        self.document_words = document.new_words
        self._first_of_document = lexicon.size + len(personal.new_words)
        self.document_slots = np.empty(0, np.int32)
        """Of each of the document's new words."""
        self._blocked_words = personal.blocked - personal.withheld
        self.blocked = [slot for slot in map(personal.slot_of, self._blocked_words) if slot]
        self.withheld = np.fromiter(
            filter(None, map(personal.slot_of, personal.withheld)), np.int32
        )
        """Slots that are offered only if the document has their word."""
        self._meant: dict[int, int | None] = {}

    def __len__(self) -> int:
        return self._first_of_document + len(self.document_slots)

    def update(self) -> None:
        """Give slots to the words that the document has gained."""
        if new := self.document_words.words[len(self.document_slots) :]:
            slots = [self._personal.slot_of(w) or slot for slot, w in enumerate(new, len(self))]
            blocked = self._blocked_words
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

    def best(self, scores: Floats, typed: Typed, count: int) -> tuple[Ids, Floats]:
        """A ranking of the words that start with what was typed."""
        ranking = empty_ranking(min(count, len(scores)))
        known, learned, met = self._lexicon.index, self._personal.new_words, self.document_words
        firsts = self._lexicon.size, self._first_of_document
        _rank(known.address, learned.address, met.address, *firsts, scores, *typed, *ranking)
        return ranking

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
        doubtful = not own and self._personal.uses(slot) and slot not in self._personal.spellings
        least = max(_FAMILIAR if doubtful else _COMMON, own * _FAR_COMMONER)
        best, best_scores = empty_ranking(3)
        # Doubling the wrong letter, as in "tommorow", is one slip too.
        for form in dict.fromkeys([word, _DOUBLED.sub(r"\1", word) if len(word) > 6 else word]):
            key = Typed.of(form + "\0").key
            for index, first_slot in self.indexes():
                if first_slot < self._first_of_document:
                    offer_near_matches(
                        index.address, first_slot, frequencies, key, best, best_scores
                    )
        for other, _ in ranked(best, best_scores):
            inflected = word in (self.word(other) + ending for ending in ("", "s", "'s"))
            if frequencies.item(other) >= least and not inflected:
                return other
        return None


@kernel
def _rank(
    known: Address,
    learned: Address,
    met: Address,
    first_learned: int,
    first_met: int,
    scores: Floats,
    key: Array,
    spelling: Array,
    best: Ids,
    best_scores: Floats,
) -> None:
    if not len(spelling):
        offer_all(scores[:first_learned], best, best_scores)
    else:
        offer_matches(known, np.int64(0).item(), scores, key, spelling, best, best_scores)
    offer_matches(learned, first_learned, scores, key, spelling, best, best_scores)
    offer_matches(met, first_met, scores, key, spelling, best, best_scores)


def empty_ranking(size: int) -> tuple[Ids, Floats]:
    return np.zeros(size, np.int32), np.zeros(size, np.float32)


def ranked(best: Ids, best_scores: Floats) -> Ranked:
    pairs = list(zip(best.tolist(), best_scores.tolist(), strict=True))
    return pairs if pairs and pairs[-1][1] else [pair for pair in pairs if pair[1]]
