"""The probability of every word at one place in a text. It serves all the key presses of a word."""

from functools import cached_property

import numpy as np

from burstlm.base.arrays import Floats, Ids
from burstlm.base.kernel import kernel
from burstlm.predict.candidates import Candidates, Ranked, ranked
from burstlm.predict.counts import ORDER
from burstlm.predict.document import Document
from burstlm.predict.general import General
from burstlm.predict.index import Typed
from burstlm.predict.lexicon import Lexicon
from burstlm.predict.personal import Personal
from burstlm.predict.provenance import SOURCES, USED_ONCE, Source, profile_part, trace
from burstlm.predict.writing import Case
from burstlm.text.markers import UNKNOWN

__all__ = ["Forecast", "Source"]

# After a capital inside a sentence: how much likelier any name is, and the part that goes to the
# names of this document (Li and Hirst 2005).
_NAME_FACTOR, _DOCUMENT_NAMES = 3.0, 0.6
_NAME_HALF_DISTANCE = 200.0
_TYPO_SHARE = 0.5  # At most, of the probability of the word that was probably meant.


class Forecast:
    """Valid until the document or the profile changes."""

    def __init__(
        self,
        lexicon: Lexicon,
        candidates: Candidates,
        document: Document,
        general: General,
        personal: Personal,
    ) -> None:
        self.lexicon, self.candidates, self.document = lexicon, candidates, document
        self.personal = personal
        self.by_token = general.distribution()
        """The model's own probabilities, with variants apart, by the document's ids."""
        self._by_word = np.empty(len(candidates), np.float32)
        merging = (lexicon.others, lexicon.others_numbers, candidates.document_slots)
        _merge_variants(self.by_token, lexicon.size, *merging, self._by_word)
        if len(candidates.withheld):
            _withhold(candidates.withheld, document.numbers, lexicon.size, self._by_word)
        self.opening = document.at_opening()
        unknown = self.by_token.item(UNKNOWN)
        sentence = document.sentence(ORDER - 1) if len(personal.counts) else ()
        self._mixed = personal.mixed(self._by_word, unknown, sentence)
        self.unknown = unknown * self._mixed.unknown_weight
        """The probability of a word that has no slot."""
        self.scores = self._mixed.scores
        """The probability of each slot's word."""
        if candidates.blocked:
            self.scores[candidates.blocked] = 0
        self.sources: dict[int, Source] = {}
        """Of the words that have been ranked."""
        self.spellings: dict[int, str] = {}
        self._evidence = (
            *(general.trie, lexicon.size, document.rows, document.length),
            *(candidates.document_slots, self.by_token, self._by_word, self.scores),
            *(personal.counts, self._mixed.tilt, self._mixed.scale),
        )

    @cached_property
    def name_scores(self) -> Floats:
        """The probabilities, given that the word has a capital though it starts no sentence."""
        lexicon, document = self.lexicon, self.document
        scores = self._mixed.scores.copy()
        scores[: lexicon.size] *= 1 + (_NAME_FACTOR - 1) * lexicon.names
        scores[lexicon.size :] *= _NAME_FACTOR
        numbers, cases = document.numbers, document.cases
        is_new = numbers >= lexicon.size
        likely = is_new | (lexicon.names[np.where(is_new, 0, numbers)] > 0)
        places = np.flatnonzero((cases == Case.CAPITALS) | ((cases == Case.OPENING) & likely))
        weights = 1 / (_NAME_HALF_DISTANCE + len(numbers) - places)
        slots, new = numbers[places], is_new[places]
        slots[new] = self.candidates.document_slots[slots[new] - lexicon.size]
        mass, named = float(self._mixed.scores.sum()), _DOCUMENT_NAMES * bool(len(places))
        scores *= (1 - named) * mass / (float(scores.sum()) or 1)
        np.add.at(scores, slots, (named * mass * weights / weights.sum()).astype(np.float32))
        scores[self.candidates.blocked] = 0
        return scores

    def best(self, scores: Floats, typed: Typed, count: int) -> Ranked:
        """The likeliest words that start with what was typed. Their `sources` are then known."""
        held_down: dict[int, int] = {}
        while True:
            best, best_scores = self.candidates.best(scores, typed, count)
            found = ranked(best, best_scores)
            trace(best, *self._evidence)
            typos = {}
            for (slot, _), code in zip(found, best.tolist(), strict=False):
                self.sources[slot] = SOURCES[code]
                suspect = code >= USED_ONCE and slot not in held_down
                meant = self.candidates.probably_meant(slot) if suspect else None
                if meant and scores[meant]:  # Not a word that is never offered.
                    typos[slot] = meant
            if not typos:
                return found
            # The scores are shared with later calls, and with the other words' typos.
            scores = scores if held_down else scores.copy()
            for slot, meant in typos.items():
                scores[slot] = min(scores[slot], _TYPO_SHARE * scores[meant])
            held_down |= typos

    def attribute(self, slots: list[int]) -> None:
        """Find the `sources` of words that were ranked in another way."""
        codes = np.array(slots, np.int32)
        trace(codes, *self._evidence)
        self.sources.update(zip(slots, map(SOURCES.__getitem__, codes.tolist()), strict=True))

    def profile_part(self, slot: int) -> float:
        """How much of a word's probability it owes to the profile."""
        return profile_part(slot, self._by_word, self.scores, self._mixed.tilt, self._mixed.scale)


@kernel
def _merge_variants(
    by_token: Floats, size: int, others: Ids, numbers: Ids, new_slots: Ids, by_word: Floats
) -> None:
    for token in range(size):
        by_word[token] = by_token[token]
    rest = by_word[size:]
    for slot in range(len(rest)):
        rest[slot] = 0
    for place, token in enumerate(others):
        if numbers[place] >= 0:
            by_word[numbers[place]] += by_token[token]
        by_word[token] = 0
    for place, probability in enumerate(by_token[size:]):
        by_word[new_slots[place]] = probability


@kernel
def _withhold(slots: Ids, used: Ids, size: int, by_word: Floats) -> None:
    """Take the probability of each slot whose word is not `used`. Its sign marks it meanwhile."""
    for slot in slots:
        by_word[slot] = -by_word[slot]
    for number in used:
        if 0 <= number < size:
            by_word[number] = abs(by_word[number])
    for slot in slots:
        by_word[slot] = max(by_word[slot], 0)
