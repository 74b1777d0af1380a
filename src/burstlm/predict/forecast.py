"""The probability of every word at one place in a text. It serves all the key presses of a word."""

from functools import cached_property
from math import log10
from typing import Literal, TypeAlias

import numpy as np

from burstlm.base.arrays import Floats, Ids
from burstlm.base.kernel import kernel
from burstlm.predict.candidates import Candidates, Ranked
from burstlm.predict.counts import ORDER
from burstlm.predict.document import Document
from burstlm.predict.general import General
from burstlm.predict.index import Typed
from burstlm.predict.lexicon import Lexicon
from burstlm.predict.personal import Personal
from burstlm.predict.writing import Case
from burstlm.text.markers import UNKNOWN

Source: TypeAlias = Literal["model", "document", "profile", "word list", "typo", "abbreviation"]

# After a capital inside a sentence: how much likelier any name is, and the part that goes to the
# names of this document (Li and Hirst 2005).
_NAME_FACTOR, _DOCUMENT_NAMES = 3.0, 0.4
_NAME_HALF_DISTANCE = 200.0
_TYPO_SHARE = 0.5  # At most, of the probability of the word that was probably meant.
_RAISED = log10(2)  # A word that adaptation has raised this much is there thanks to the document.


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
        self.personal, self._general = personal, general
        self.by_token = general.distribution()
        """The model's own probabilities, with variants apart, by the document's ids."""
        self._by_word = np.empty(len(candidates), np.float32)
        merging = (lexicon.others, lexicon.others_numbers, candidates.document_slots)
        _merge_variants(self.by_token, lexicon.size, *merging, self._by_word)
        self.sentence = document.sentence(ORDER - 1)
        unknown = self.by_token.item(UNKNOWN)
        self._mixed = personal.mixed(self._by_word, unknown, self.sentence)
        self.unknown = unknown * self._mixed.unknown_weight
        """The probability of a word that has no slot."""
        self.scores = self._mixed.scores
        """The probability of each slot's word."""
        if candidates.blocked:
            self.scores[candidates.blocked] = 0
        self.sources: dict[int, Source] = {}
        """Of the words that have been ranked."""
        self.spellings: dict[int, str] = {}
        self._meant: dict[int, int] = {}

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
        found = self.candidates.best(scores, typed, count)
        held_down: set[int] = set()
        while True:
            self.attribute([slot for slot, _ in found if slot not in self.sources])
            typos = [slot for slot, _ in found if slot in self._meant and slot not in held_down]
            if not typos:
                return found
            # The scores are shared with later calls, and with the other words' typos.
            scores = scores if held_down else scores.copy()
            for slot in typos:
                scores[slot] = min(scores[slot], _TYPO_SHARE * scores[self._meant[slot]])
            held_down.update(typos)
            found = self.candidates.best(scores, typed, count)

    def attribute(self, slots: list[int]) -> None:
        """Find why each word is likely, and whether it is likely to be a typo."""
        if not slots:
            return
        size, candidates = self.lexicon.size, self.candidates
        numbers = slots if max(slots) < size else list(map(candidates.number_in_document, slots))
        uses = np.array(numbers, np.int32)
        _count_uses(self.document.numbers, uses)
        used = {slot: count for slot, count in zip(slots, uses.tolist(), strict=True) if count}
        adapted = [slot for slot in used if slot < size] if self._general.reader is not None else []
        plain = dict(zip(adapted, self._general.plain(adapted), strict=True)) if adapted else {}
        for slot in slots:
            source: Source = "model" if slot < size else "document"
            if slot in plain and self.by_token.item(slot) > 10 ** (plain[slot] + _RAISED):
                source = "document"
            learned = self.personal.uses(slot)
            if learned and self.profile_part(slot) > 0.5 * self.scores.item(slot):
                source = "profile"
            self.sources[slot] = source
            once = source != "model" and max(learned, used.get(slot, 0)) == 1
            if once and (meant := candidates.probably_meant(slot)):
                self._meant[slot] = meant

    def profile_part(self, slot: int) -> float:
        """How much of a word's probability it owes to the profile."""
        general = self._by_word.item(slot)
        return max(
            self.scores.item(slot) - min(self._mixed.general_part(slot, general), general), 0
        )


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
def _count_uses(window: Ids, numbers: Ids) -> None:
    """Replace each number by how often the window has it."""
    for place, number in enumerate(numbers):
        count = np.int32(0)
        for position in range(len(window)):
            count = np.int32(count + (window[position] == number))
        numbers[place] = count
