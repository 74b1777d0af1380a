"""A corpus as the documents, paragraphs or sentences to split, and the terms to count in them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import Literal, TypeAlias, get_args

import numpy as np
import xxhash

from burstlm.base import spilling, threads
from burstlm.base.arrays import Array, Ids, Indexes, starts_of
from burstlm.base.errors import BurstlmError
from burstlm.base.kernel import kernel
from burstlm.burstiness.counts import Counts, count
from burstlm.burstiness.terms import NO_TERM, Terms, terms_of
from burstlm.retrieval.bags import Bags
from burstlm.text.corpus import Corpus
from burstlm.text.markers import END

Unit: TypeAlias = Literal["document", "paragraph", "sentence"]
UNITS: tuple[Unit, ...] = get_args(Unit)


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

    def strangers(self) -> tuple["Units", "Units"]:
        """Halves to search for each other: a document's units, and its copies, are all in one.

        If there is only one document, its units take the place of documents.
        """
        firsts = np.flatnonzero(np.diff(self.documents, prepend=-1, append=-1))
        if len(firsts) == 2:
            firsts = np.arange(len(self) + 1)
        _, originals, kinds = np.unique(
            digests(self.words, self.starts[firsts]), return_index=True, return_inverse=True
        )
        if len(originals) < 2:
            raise BurstlmError(
                "Every text is a copy of the first, and none may be its own neighbour. "
                "Give texts that differ."
            )
        original_of = np.repeat(originals[kinds], np.diff(firsts))
        numbers, sizes = np.unique(original_of, return_counts=True)
        last = numbers[np.argmin(abs(np.cumsum(sizes)[:-1] - (len(self) + 1) // 2))]
        return self._select(original_of <= last), self._select(original_of > last)

    def _select(self, kept: Array) -> "Units":
        lengths = np.diff(self.starts)
        span, inside = slice(self.starts[0], self.starts[-1]), np.repeat(kept, lengths)
        words = self.words[span][inside]
        tokens = words if self.tokens is self.words else self.tokens[span][inside]
        return Units(self.terms, words, tokens, starts_of(lengths[kept]), self.documents[kept])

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


def digests(tokens: Ids, starts: Indexes) -> Array:
    """A number for each text, which only its copies share."""

    def digest(first: int, past: int) -> Array:
        texts = (tokens[a:b].data for a, b in pairwise(starts[first : past + 1].tolist()))
        return np.fromiter(map(xxhash.xxh3_64_intdigest, texts), np.uint64)

    return np.concatenate(
        [np.zeros(0, np.uint64), *threads.run(digest, threads.block_ranges(starts))]
    )


def unit_starts(corpus: Corpus, unit: Unit) -> Indexes:
    if unit not in UNITS:
        raise BurstlmError(f"There is no unit {unit!r}. Use document, paragraph or sentence.")
    if unit == "sentence":
        return corpus.sentence_starts
    return corpus.document_starts if unit == "document" else corpus.paragraph_starts


def units_of(corpora: Sequence[Corpus], unit: Unit = "document", order: int = 1) -> list[Units]:
    """Corpora that share a vocabulary, as units that share their terms."""
    terms, streams = terms_of(corpora, order)
    result = []
    for corpus, stream in zip(corpora, streams, strict=True):
        marks = unit_starts(corpus, unit)
        starts = _word_starts(corpus.tokens, marks)
        has_words = np.diff(starts) > 0
        documents = np.searchsorted(corpus.document_starts, marks[:-1][has_words], "right") - 1
        words = _without_ends(corpus.tokens, corpus.tokens, marks, starts)
        tokens = _without_ends(stream, corpus.tokens, marks, starts) if order > 1 else words
        result.append(Units(terms, words, tokens, np.append(0, starts[1:][has_words]), documents))
    return result


def _word_starts(tokens: Ids, marks: Indexes) -> Indexes:
    """Where places in `tokens` would be if it had no sentence ends."""
    sizes = np.empty(len(marks) - 1, np.int64)
    threads.run(
        lambda a, b: _count_words(tokens, marks[a : b + 1], sizes[a:b]), threads.block_ranges(marks)
    )
    return starts_of(sizes)


def _without_ends(values: Ids, tokens: Ids, marks: Indexes, starts: Indexes) -> Ids:
    kept = spilling.zeros(starts[-1], np.int32)

    def copy(first: int, past: int) -> None:
        part = slice(marks[first], marks[past])
        _copy_words(values[part], tokens[part], kept[starts[first] : starts[past]])

    threads.run(copy, threads.block_ranges(marks))
    return kept


@kernel
def _count_words(tokens: Ids, marks: Indexes, sizes: Indexes) -> None:
    for unit in range(len(sizes)):
        part, size = tokens[marks[unit] : marks[unit + 1]], 0
        for place in range(len(part)):
            size += part[place] != END
        sizes[unit] = size


@kernel
def _copy_words(values: Ids, tokens: Ids, kept: Ids) -> None:
    place = 0
    for size in range(len(kept)):
        while tokens[place] == END:
            place += 1
        kept[size] = values[place]
        place += 1
