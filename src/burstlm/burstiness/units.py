"""A corpus as the documents, paragraphs or sentences to split, and the terms to count in them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal, TypeAlias, get_args

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Ids, Indexes, starts_of
from burstlm.base.errors import BurstlmError
from burstlm.base.kernel import kernel
from burstlm.burstiness.counts import Counts, count
from burstlm.retrieval.bags import Bags
from burstlm.text.corpus import Corpus
from burstlm.text.markers import BEGIN, END, FIRST_WORD, UNKNOWN
from burstlm.text.vocabulary import Vocabulary

Unit: TypeAlias = Literal["document", "paragraph", "sentence"]
UNITS: tuple[Unit, ...] = get_args(Unit)

NO_TERM = BEGIN
"""Stands where no n-gram ends. Its counts are always zero."""


@dataclass(frozen=True)
class Terms:
    """The words of a vocabulary, or the n-grams of one order that some text holds."""

    vocabulary: Vocabulary
    levels: tuple[Indexes, ...] = ()
    """For each order from 2, the sorted keys: the id of the rest, times V, plus the last word."""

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

    def spell(self, terms: Indexes) -> list[str]:
        columns = []
        for keys in reversed(self.levels):
            terms, last = np.divmod(keys[terms - FIRST_WORD], len(self.vocabulary))
            columns.append(last)
        words = np.array(self.vocabulary.words, object)
        spelled = [words[column].tolist() for column in [terms, *reversed(columns)]]
        return list(map(" ".join, zip(*spelled, strict=True))) if columns else spelled[0]


@dataclass(frozen=True)
class Units:
    """Text without sentence markers. Church calls every unit a document, and so do the tables."""

    terms: Terms
    words: Ids
    tokens: Ids
    """For each word, the term that ends with it. So a history holds only whole n-grams."""
    starts: Indexes
    documents: Indexes
    """The number of the document that each unit is in."""

    def __len__(self) -> int:
        return len(self.documents)

    def cuts(self, history: float) -> Indexes:
        """Where each history ends: after floor(n * history) words, free of rounding error."""
        share = Fraction(history).limit_denominator(1_000_000)
        return self.starts[:-1] + np.diff(self.starts) * share.numerator // share.denominator

    def count(self, history: float = 0.5, repeats: int = 2) -> Counts:
        return count(self.tokens, self.starts, self.cuts(history), len(self.terms), repeats)

    def bags(self, starts: Indexes, stops: Indexes) -> Bags:
        return Bags.of(self.tokens, starts, stops, len(self.terms))

    def halves(self) -> tuple["Units", "Units"]:
        """The earlier and the later half of the units."""
        middle = (len(self) + 1) // 2
        return (
            replace(self, starts=self.starts[: middle + 1], documents=self.documents[:middle]),
            replace(self, starts=self.starts[middle:], documents=self.documents[middle:]),
        )

    def places(self, term: int) -> tuple[Indexes, Indexes]:
        """Where a term occurs, and in which unit each time."""
        places = np.flatnonzero((self.tokens == term) & (term != NO_TERM))
        return places, np.searchsorted(self.starts, places, "right") - 1

    def occurrences(self, term: int) -> Indexes:
        return np.bincount(self.places(term)[1], minlength=len(self))

    def openings(self, units: Indexes, length: int = 12) -> list[str]:
        """The first words of some units."""
        spellings = self.terms.vocabulary.words
        starts = self.starts[units]
        stops = np.minimum(starts + length, self.starts[units + 1])
        return [
            " ".join([spellings[word] for word in self.words[start:stop].tolist()])
            for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)
        ]


def units_of(corpora: Sequence[Corpus], unit: Unit = "document", order: int = 1) -> list[Units]:
    """Corpora that share a vocabulary, as units that share their terms."""
    if unit not in UNITS:
        raise BurstlmError(f"There is no unit {unit!r}. Use document, paragraph or sentence.")
    terms, streams = _ngrams(corpora, order)
    result = []
    for corpus, stream in zip(corpora, streams, strict=True):
        is_word = corpus.tokens != END
        ends = np.flatnonzero(~is_word)
        marks = {
            "document": corpus.document_starts,
            "paragraph": corpus.paragraph_starts,
            "sentence": np.append(0, ends + 1),
        }[unit]
        starts = marks - np.searchsorted(ends, marks)
        has_words = np.diff(starts) > 0
        documents = np.searchsorted(corpus.document_starts, marks[:-1][has_words], "right") - 1
        words = corpus.tokens[is_word]
        tokens = stream[is_word] if order > 1 else words
        result.append(Units(terms, words, tokens, np.append(0, starts[1:][has_words]), documents))
    return result


def _ngrams(corpora: Sequence[Corpus], order: int) -> tuple[Terms, list[Ids]]:
    """Number the n-grams that lie within a sentence, one order at a time."""
    vocabulary = corpora[0].vocabulary
    if order == 1:
        return Terms(vocabulary), [corpus.tokens for corpus in corpora]
    words = stream = np.concatenate([corpus.tokens for corpus in corpora])
    levels = []
    for _ in range(order - 1):
        fits = (stream[:-1] >= UNKNOWN) & (words[1:] >= UNKNOWN)
        keys = stream[:-1][fits] * np.int64(len(vocabulary)) + words[1:][fits]
        keys.sort()
        distinct = np.append(keys[:1], keys[1:][keys[1:] != keys[:-1]])
        del keys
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
