"""The words that may have been meant by a typed one, and what each would cost. Costs are log10."""

import math
import re
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from burstlm.base.arrays import Floats
from burstlm.decode.decoder import Beam
from burstlm.predict.channels.draft import LISTED, Draft
from burstlm.predict.channels.edits import near_words
from burstlm.predict.channels.english import CONFUSED, DIALECT, INFLECTION
from burstlm.predict.channels.letter_tree import LetterTree
from burstlm.predict.index import WordIndex

_PLAIN_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
_ONE_EDIT = 3.05
_NON_WORD_LIMIT, _LIMIT_PER_LETTER, _HIGHEST_LIMIT = 3.2, 0.4, 6.2
# How many rivals are kept, and how far behind the likeliest they may be, out of context.
_OF_REAL_WORD, _OF_NON_WORD = Beam(11, 4.5), Beam(25, 4.0)
_FROM_WORD_LIST, _FROM_OWN_WORDS = Beam(3, math.inf), Beam(64, math.inf)
_FREQUENCY_WEIGHT = 0.7  # Context may favour a rare word, so frequency counts for less here.

_CONFUSED_COST = 0.3
_APOSTROPHE_COST = 0.6
_INFLECTION_COST = 1.0
_COMMONNESS = 0.1  # Takes back a part of what a replacement gains just by being commoner.
_RARE = -5.0
_MOST_REMEMBERED = 20_000

_trees: WeakKeyDictionary[WordIndex, LetterTree] = WeakKeyDictionary()


class Rival(NamedTuple):
    cost: float
    gain: float
    """How much commoner it is than the typed word, if that exists."""


class Rivals:
    """For one thread at a time."""

    def __init__(self, draft: Draft) -> None:
        self._draft, self._lexicon = draft, draft.lexicon
        self._modelled = _tree_of(draft.lexicon.index, draft.lexicon.frequencies)
        self._listed = _tree_of(draft.language.word_list.index)
        self._remembered: dict[tuple[str, bool], dict[str, Rival]] = {}

    def of(self, word: str, exists: bool) -> dict[str, Rival]:
        """Of a lowered word."""
        limit = min(_NON_WORD_LIMIT + _LIMIT_PER_LETTER * len(word), _HIGHEST_LIMIT)
        limit = _ONE_EDIT if exists else limit
        if (word, exists) not in self._remembered:
            if len(self._remembered) > _MOST_REMEMBERED:
                self._remembered.clear()
            self._remembered[word, exists] = self._general(word, exists, limit)
        rivals = self._remembered[word, exists]
        for index in self._draft.indexes()[1:]:
            if found := near_words(_tree_of(index), word, limit, _FROM_OWN_WORDS):
                # An index still has the words of text that has been deleted.
                known = {other: found[other] for other in filter(self._draft.frequency, found)}
                rivals = self._priced(word, exists, known) | rivals
        return rivals

    def _general(self, word: str, exists: bool, limit: float) -> dict[str, Rival]:
        found = near_words(self._modelled, word, limit, _OF_REAL_WORD if exists else _OF_NON_WORD)
        if not exists:
            found |= near_words(self._listed, word, _ONE_EDIT, _FROM_WORD_LIST)
        for other in filter(self._lexicon.numbers.get, CONFUSED.get(word, ())):
            found[other] = min(found.get(other, math.inf), _CONFUSED_COST)
        return self._priced(word, exists, found)

    def _priced(self, word: str, exists: bool, found: dict[str, float]) -> dict[str, Rival]:
        stem, neutral = INFLECTION.sub("", word), DIALECT.sub("", word)
        rivals, frequency = {}, self._log_frequency(word)
        for other, cost in found.items():
            if other == word or not _PLAIN_WORD.fullmatch(other):
                continue
            if exists and len(word) > 4 and DIALECT.sub("", other) == neutral:
                continue
            if word in (f"{other}s", f"{other}'s") and self._log_frequency(other) < _RARE:
                continue  # Lists often lack the forms of a rare word.
            cost += max(cost - _ONE_EDIT, 0)  # Two mistakes in a word are rarer than chance.
            if ("'" in word) != ("'" in other):
                cost += _APOSTROPHE_COST
            elif exists and not cost:  # They differ in an accent, and both are right.
                continue
            gain = self._log_frequency(other) - frequency if exists else 0
            if exists and stem == INFLECTION.sub("", other):
                cost += _INFLECTION_COST
            rivals[other] = Rival(cost + _COMMONNESS * gain, gain)
        return rivals

    def _log_frequency(self, word: str) -> float:
        number = self._lexicon.numbers.get(word)
        return math.log10((self._lexicon.frequencies.item(number) if number else 0) + LISTED)


def _tree_of(index: WordIndex, frequencies: Floats | None = None) -> LetterTree:
    tree = _trees.get(index)
    if tree is None or tree.size != len(index):
        priors = None if frequencies is None else _FREQUENCY_WEIGHT * np.log10(frequencies + 1e-30)
        tree = _trees[index] = LetterTree(index, priors)
    return tree
