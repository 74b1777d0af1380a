"""Finding the words that begin with what was typed, whatever their case and accents."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from burstlm.base.arrays import Array, Floats, Ids, Indexes
from burstlm.base.kernel import inline, kernel
from burstlm.base.ranking import offer
from burstlm.base.table import Address, ArrayTable, table_array
from burstlm.predict.folding import codes_of, decomposed, is_optional, key_of, lowered

KEYS, KEY_STARTS, SPELLINGS, SPELLING_STARTS, ORDER = range(5)
WORD_END = 0

_LOOSE = 0.2  # The weight of a word whose accent or apostrophe has been left out.
_BLOCK = 64


class Typed(NamedTuple):
    """A prefix, as kernels take it."""

    key: Array
    spelling: Array

    @classmethod
    def of(cls, prefix: str) -> "Typed":
        if not prefix:
            return _NOTHING
        if prefix.isascii() and prefix.isalnum():
            codes = codes_of(prefix.lower())
            return tuple.__new__(cls, (codes, codes))  # A third of the cost of calling the class.
        spelling = decomposed(lowered(prefix))
        return cls(codes_of(key_of(spelling)), codes_of(spelling))


_NOTHING = Typed(codes_of(""), codes_of(""))


class WordIndex:
    """Lowered words, numbered as they were added and sorted by key. An empty one is never found."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        self.words: list[str] = []
        no_codes, no_starts = np.empty(0, np.int32), np.zeros(1, np.int64)
        self._arrays: list[Array] = [no_codes, no_starts, no_codes, no_starts, no_codes]
        self.extend(list(words))

    def __len__(self) -> int:
        return len(self.words)

    def extend(self, words: Sequence[str]) -> None:
        spellings = decomposed(_terminated(words))
        keys = key_of(spellings)
        order = self._order_with(words, keys.split("\0"))
        self._arrays = [
            *_appended(self._arrays[KEYS], self._arrays[KEY_STARTS], keys),
            *_appended(self._arrays[SPELLINGS], self._arrays[SPELLING_STARTS], spellings),
            order,
        ]
        self.words += words
        self._table = ArrayTable(self._arrays)
        self.address = self._table.address
        self.__dict__.pop("letters", None)

    @cached_property
    def letters(self) -> tuple[Array, Indexes]:
        """The words' own characters, each word followed by WORD_END, and where each starts."""
        return _appended(np.empty(0, np.int32), np.zeros(1, np.int64), _terminated(self.words))

    def _order_with(self, words: Sequence[str], keys: list[str]) -> Ids:
        """Equal keys are in the order of their words, so the order of arrival decides nothing."""
        order, first = self._arrays[ORDER], len(self.words)
        added = [number for number, word in enumerate(words) if word]
        added.sort(key=words.__getitem__)
        added.sort(key=keys.__getitem__)
        if not first:
            return np.array(added, np.int32)

        def entry(number: int) -> tuple[str, str]:
            return key_of(decomposed(self.words[number])), self.words[number]

        places = [bisect_left(order, (keys[new], words[new]), key=entry) for new in added]
        return np.insert(order, np.array(places, np.int64), np.array(added, np.int32) + first)


def _terminated(words: Sequence[str]) -> str:
    return "\0".join([*words, ""])


def _appended(codes: Array, starts: Indexes, text: str) -> tuple[Array, Indexes]:
    more = codes_of(text)
    ends = np.flatnonzero(more == WORD_END) + (len(codes) + 1)
    return np.concatenate([codes, more]), np.concatenate([starts, ends])


@inline
def key_code(index: Address, place: int, depth: int) -> int:
    """A character of the key at a place in the sorted order."""
    number = table_array(index, ORDER, np.int32)[place]
    start = table_array(index, KEY_STARTS, np.int64)[number]
    return table_array(index, KEYS, np.int32)[start + depth]


@kernel
def first_from(index: Address, low: int, high: int, depth: int, code: int) -> int:
    """Among keys that agree before `depth`, the first with at least `code` there."""
    while low < high:
        middle = (low + high) >> 1
        if key_code(index, middle, depth) < code:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def narrowed(index: Address, low: int, high: int, depth: int, key: Array) -> tuple[int, int]:
    """Among keys that agree before `depth`, those that go on with `key`."""
    for code in key:
        low = first_from(index, low, high, depth, code + 0)
        high = first_from(index, low, high, depth, code + 1)
        depth += 1
    return low, high


@inline
def key_range(index: Address, key: Array) -> tuple[int, int]:
    start = np.int64(0).item()
    return narrowed(index, start, len(table_array(index, ORDER, np.int32)), start, key)


@inline
def match_weight(index: Address, number: int, spelling: Array) -> float:
    """For a word whose key matches. An accent or apostrophe that was typed must be in the word."""
    codes = table_array(index, SPELLINGS, np.int32)
    position, weight = table_array(index, SPELLING_STARTS, np.int64)[number], 1.0
    for code in spelling:
        while codes[position] != code:
            if not is_optional(codes[position]):
                return 0.0
            position, weight = position + 1, _LOOSE
        position += 1
    return weight


@kernel
def offer_matches(
    index: Address,
    first_slot: int,
    scores: Floats,
    key: Array,
    spelling: Array,
    best: Ids,
    best_scores: Floats,
) -> None:
    """Offer each word that matches a prefix. Word n has the score in slot `first_slot + n`."""
    low, high = key_range(index, key)
    for number in table_array(index, ORDER, np.int32)[low:high]:
        score = scores[np.uint64(first_slot + number)]
        if score > best_scores[-1]:
            weighted = np.float32(score * match_weight(index, number, spelling))
            if weighted > best_scores[-1]:
                offer(best, best_scores, first_slot + number, weighted)


@kernel
def has_match(index: Address, key: Array, spelling: Array) -> bool:
    """Whether a word starts with exactly this."""
    low, high = key_range(index, key)
    found = False
    for number in table_array(index, ORDER, np.int32)[low:high]:
        found = found or match_weight(index, number, spelling) == 1
    return found


@kernel
def offer_all(scores: Floats, best: Ids, best_scores: Floats) -> None:
    """Offer every slot. Most blocks are passed over with a few vector instructions."""
    for start in range(0, len(scores), _BLOCK):
        block, least, better = scores[start : start + _BLOCK], best_scores[-1], False
        for place in range(len(block)):
            better |= block[place] > least
        if better:
            for place in range(len(block)):
                if block[place] > best_scores[-1]:
                    offer(best, best_scores, start + place, block[place])
