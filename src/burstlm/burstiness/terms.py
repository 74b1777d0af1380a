"""What is counted: words, or n-grams numbered as if they were words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from burstlm.base import memory, threads
from burstlm.base.arrays import Ids, Indexes, stable_ranks, starts_of
from burstlm.base.errors import BurstlmError
from burstlm.base.kernel import kernel
from burstlm.text.corpus import Corpus
from burstlm.text.markers import BEGIN, FIRST_WORD, UNKNOWN
from burstlm.text.vocabulary import Vocabulary

NO_TERM = BEGIN
"""Stands where no n-gram ends. Its counts are always zero."""
BYTES_PER_TOKEN = 24
"""What `terms_of` needs for n-grams."""


@dataclass(frozen=True)
class Terms:
    """The words of a vocabulary, or the n-grams of one order that some text holds."""

    vocabulary: Vocabulary
    levels: tuple[Indexes, ...] = ()
    """For each order from 2, the sorted keys: the id of the rest, times V, plus the last word."""

    @classmethod
    def of_rows(cls, vocabulary: Vocabulary, rows: Ids) -> tuple["Terms", Indexes]:
        """The terms among some n-grams, given a row each, and the id of each row."""
        levels, ids = [], rows[:, 0].astype(np.int64)
        for words in rows.T[1:]:
            keys = ids * len(vocabulary) + words
            ranks = stable_ranks(keys, int(keys.max(initial=0)).bit_length())
            keys = keys[ranks]
            new = np.diff(keys, prepend=-1) > 0
            levels.append(keys[new])
            ids[ranks] = FIRST_WORD - 1 + np.cumsum(new)
        return cls(vocabulary, tuple(levels)), ids

    def __len__(self) -> int:
        return FIRST_WORD + len(self.levels[-1]) if self.levels else len(self.vocabulary)

    def find(self, words: Sequence[str]) -> int:
        """The id of the term made of `words`, or NO_TERM."""
        ids = [self.vocabulary.find(word) or NO_TERM for word in words]
        term = ids[0]
        for keys, word in zip(self.levels, ids[1:], strict=True):
            key = term * len(self.vocabulary) + word
            place = int(np.searchsorted(keys, key))
            term = FIRST_WORD + place if place < len(keys) and keys[place] == key else NO_TERM
        return term if term >= UNKNOWN else NO_TERM

    def rows(self, terms: Indexes) -> Ids:
        """The ids of some terms' words."""
        columns = []
        for keys in reversed(self.levels):
            terms, last = np.divmod(keys[terms - FIRST_WORD], len(self.vocabulary))
            columns.append(last)
        return np.column_stack([terms, *reversed(columns)]).astype(np.int32)

    def spell(self, terms: Indexes) -> list[str]:
        words = np.array(self.vocabulary.words, object)
        spelled = [words[column].tolist() for column in self.rows(terms).T]
        return list(map(" ".join, zip(*spelled, strict=True))) if self.levels else spelled[0]


def terms_of(corpora: Sequence[Corpus], order: int) -> tuple[Terms, list[Ids]]:
    """The n-grams that lie within a sentence, and for each corpus the one ending at each token."""
    vocabulary = corpora[0].vocabulary
    if order == 1:
        return Terms(vocabulary), [corpus.tokens for corpus in corpora]
    size = sum(len(corpus.tokens) for corpus in corpora)
    memory.require(size * BYTES_PER_TOKEN, f"This table of {order}-grams", "Use less text")
    words = stream = np.concatenate([corpus.tokens for corpus in corpora])
    levels = []
    for _ in range(order - 1):
        fits = (stream[:-1] >= UNKNOWN) & (words[1:] >= UNKNOWN)
        keys = stream[:-1][fits] * np.int64(len(vocabulary)) + words[1:][fits]
        keys.sort()
        distinct = np.append(keys[:1], keys[1:][keys[1:] != keys[:-1]])
        del keys
        if FIRST_WORD + len(distinct) > np.iinfo(np.int32).max:
            raise BurstlmError("There are over 2^31 different n-grams. Give a lower --memory.")
        stream = _extended(stream, words, distinct, len(vocabulary))
        levels.append(distinct)
    bounds = np.cumsum([len(corpus.tokens) for corpus in corpora[:-1]], dtype=np.int64)
    return Terms(vocabulary, tuple(levels)), np.split(stream, bounds)


def _extended(shorter: Ids, words: Ids, keys: Indexes, size: int) -> Ids:
    """At each place, the id of the n-gram that the word there makes with the term before it."""
    rests, lasts = np.divmod(keys, size)
    starts, lasts = starts_of(np.bincount(rests)), lasts.astype(np.int32)
    longer = np.full(len(words), NO_TERM, np.int32)
    threads.run(
        lambda a, b: _look_up(shorter[a:b], words[1:][a:b], starts, lasts, longer[1:][a:b]),
        threads.even_ranges(len(words) - 1),
    )
    return longer


@kernel
def _look_up(rests: Ids, words: Ids, starts: Indexes, lasts: Ids, terms: Ids) -> None:
    for place in range(len(terms)):
        if rests[place] >= UNKNOWN and words[place] >= UNKNOWN:
            found = starts[rests[place]]
            left = starts[rests[place] + 1] - found
            while left > 1:  # A binary search with no branch to mispredict.
                half = left // 2
                found += half * (lasts[found + half] <= words[place])
                left -= half
            terms[place] = FIRST_WORD + found
