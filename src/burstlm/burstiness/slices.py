"""Counting n-grams that are too many for memory, a slice of them at a time.

A hash deals the n-grams into lots. A slice is a range of lots, and costs one pass over the text.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from burstlm.base import memory, spilling, threads
from burstlm.base.arrays import Array, Ids, Indexes
from burstlm.base.messages import progress
from burstlm.burstiness.counts import Counts
from burstlm.burstiness.terms import BYTES_PER_TOKEN, NO_TERM, Terms
from burstlm.burstiness.texts import Texts
from burstlm.burstiness.units import Unit, Units
from burstlm.text.markers import END, FIRST_WORD
from burstlm.text.vocabulary import Vocabulary

_LOT_BITS = 15
_LOTS = 1 << _LOT_BITS
_MULTIPLIER = np.uint32(0x9E3779B1)
_BYTES_PER_TERM = 700  # While it is counted and binned.
_BYTES_PER_PLACE = 70
_IN_OTHER_SLICE = END  # An n-gram does end here, but nothing counts it.


class Slices:
    def __init__(self, texts: Texts, unit: Unit, order: int) -> None:
        self._order, self._vocabulary = order, texts.corpus.vocabulary
        self._units = [units for units in texts.units(unit, 1) if units is not None]
        corpora = filter(None, [texts.corpus, texts.reference])
        self._lots = [_lots_of(corpus.tokens, order) for corpus in corpora]
        self._places = sum(map(len, self._lots))
        sampled = _LOTS >> 9
        self._terms = (len(self._gathered(0, sampled)[0]) - FIRST_WORD) * _LOTS // sampled

    @classmethod
    def if_needed(cls, texts: Texts, unit: Unit, order: int) -> "Slices | None":
        places = sum(len(text.tokens) for text in (texts.corpus, texts.reference) if text)
        if order == 1 or places * _BYTES_PER_TERM < memory.window_bytes():
            return None
        slices = cls(texts, unit, order)
        whole = places * BYTES_PER_TOKEN + slices._terms * _BYTES_PER_TERM
        return None if whole < memory.window_bytes() else slices

    def __iter__(self) -> Iterator[list[Units]]:
        """The corpus, and any reference, with one slice's terms. Each overwrites the last."""
        size = self._places * (_BYTES_PER_PLACE + 8 * self._order) + self._terms * _BYTES_PER_TERM
        step = max(_LOTS * memory.window_bytes() // size, 1)
        streams = [spilling.zeros(len(lots), np.int32) for lots in self._lots]
        with progress("Counting", _LOTS) as advance:
            for low, high in threads.even_ranges(_LOTS, step):
                terms, marked = self._gathered(low, high)
                for lots, stream, (places, ids) in zip(self._lots, streams, marked, strict=True):
                    threads.run(partial(_mark, lots, places, ids, stream), _ranges(lots))
                del marked, places, ids
                pairs = zip(self._units, streams, strict=True)
                yield [replace(units, terms=terms, tokens=stream) for units, stream in pairs]
                advance(high - low)

    def _gathered(self, low: int, high: int) -> tuple[Terms, list[tuple[Indexes, Indexes]]]:
        """Some lots' terms and, in each text, where they end and which does."""

        def gather(words: Ids, lots: Array, start: int, stop: int) -> tuple[Indexes, Ids]:
            places = start + np.flatnonzero((lots[start:stop] >= low) & (lots[start:stop] < high))
            return places, words[places[:, None] + np.arange(1 - self._order, 1)]

        found = [
            threads.run(partial(gather, units.words, lots), _ranges(lots))
            for units, lots in zip(self._units, self._lots, strict=True)
        ]
        places = [np.concatenate([part for part, _ in parts]) for parts in found]
        rows = np.concatenate([part for parts in found for _, part in parts])
        del found
        terms, ids = Terms.of_rows(self._vocabulary, rows)
        return terms, list(zip(places, np.split(ids, [len(places[0])]), strict=False))


def joined(vocabulary: Vocabulary, parts: Sequence[tuple[Ids, Counts]]) -> tuple[Terms, Counts]:
    """One table for the words and the counts of some terms from each slice."""
    terms, ids = Terms.of_rows(vocabulary, np.concatenate([rows for rows, _ in parts]))
    cells = np.zeros((len(terms), parts[0][1].cells.shape[1]), np.int64)
    cells[ids] = np.concatenate([counts.cells for _, counts in parts])
    return terms, Counts(cells, parts[0][1].documents)


def _ranges(lots: Array) -> Iterable[tuple[int, int]]:
    return threads.even_ranges(len(lots), 4 * threads.RANGE_SIZE) or [(0, 0)]


def _lots_of(tokens: Ids, order: int) -> Array:
    """For each word, the lot of the n-gram that it ends, or -1 if it ends none."""

    def deal(bounds: tuple[int, int]) -> Array:
        start, stop = bounds
        before = min(start, order - 1)
        part = np.pad(tokens[start - before : stop], (order - 1 - before, 0), constant_values=END)
        mixed, fits = np.zeros(stop - start, np.uint32), np.ones(stop - start, bool)
        for offset in range(order):
            words = part[offset : offset + stop - start]
            mixed = (mixed ^ mixed >> 15 ^ words.view(np.uint32)) * _MULTIPLIER
            fits &= words != END
        return np.where(fits, (mixed >> 32 - _LOT_BITS).astype(np.int16), -1)[words != END]

    lots = spilling.Spool(np.int16, len(tokens))
    for part in threads.stream(deal, threads.even_ranges(len(tokens))):
        lots.append(part)
    return lots.finish()


def _mark(lots: Array, places: Indexes, ids: Indexes, stream: Ids, start: int, stop: int) -> None:
    stream[start:stop] = NO_TERM + (lots[start:stop] >= 0) * np.int8(_IN_OTHER_SLICE - NO_TERM)
    own = slice(*places.searchsorted([start, stop]))
    stream[places[own]] = ids[own]
