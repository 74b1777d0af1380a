"""Query expansion of each history: the words of its nearest documents, less its own."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias, TypeVar

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Array, Floats, Ids, Indexes
from burstlm.base.kernel import inline, kernel
from burstlm.burstiness.counts import Counts
from burstlm.burstiness.units import Units
from burstlm.retrieval.bags import Bags
from burstlm.retrieval.index import NO_DOCUMENT, Index
from burstlm.retrieval.weights import Weighting

Result = TypeVar("Result")
_Rows: TypeAlias = tuple[Indexes, Ids]
_Batch: TypeAlias = tuple[_Rows, _Rows, _Rows, Ids]

OTHERWISE, NEIGHBOURHOOD, HISTORY = range(3)

_IN_HISTORY = 1 << 30  # Far above any count of holders, which shares its cell.


class Collection:
    """The documents that histories are expanded against."""

    def __init__(self, units: Units) -> None:
        self.units = units
        self._indexes: dict[Weighting, Index] = {}

    @cached_property
    def bags(self) -> Bags:
        return self.units.bags(self.units.starts[:-1], self.units.starts[1:])

    @cached_property
    def df(self) -> Indexes:
        return np.bincount(self.bags.words, minlength=self.bags.vocabulary_size)

    def expand(self, text: Units, history: float, k: int, method: Weighting) -> "Neighbourhoods":
        """The neighbourhoods of the histories of `text`, none of which is in this collection."""
        if method not in self._indexes:
            self._indexes[method] = Index.build(self.bags, method)
        cuts = text.cuts(history)
        histories, tests = text.bags(text.starts[:-1], cuts), text.bags(cuts, text.starts[1:])
        nearest, _ = self._indexes[method].nearest(histories, k)
        return Neighbourhoods(self, text.count(history), histories, tests, nearest)


@dataclass(frozen=True)
class Neighbourhoods:
    collection: Collection
    counts: Counts
    histories: Bags
    tests: Bags
    nearest: Ids

    def at_random(self) -> "Neighbourhoods":
        """With documents drawn by lot in place of the nearest: what retrieval has to beat."""
        size = len(self.collection.units)
        drawn = np.random.default_rng(0).integers(size, size=self.nearest.shape, dtype=np.int32)
        return replace(self, nearest=drawn)

    def cells(self) -> Indexes:
        """e and f for each term."""
        terms = np.arange(self.histories.vocabulary_size)
        one_level = np.zeros(self.nearest.shape[1], np.int64)
        return self._tally(terms, len(terms), one_level, False)[:, 0]

    def cells_by_k(self, rows: Indexes, height: int) -> Indexes:
        """e and f by row and by k from 1 up. `rows` gives each term's row, or -1 for none."""
        return self._tally(rows, height, np.arange(self.nearest.shape[1]), False).cumsum(axis=1)

    def cells_by_holders(self, rows: Indexes, height: int) -> Indexes:
        """e and f by row and by how many of the near documents, from 1 up, hold the term."""
        return self._tally(rows, height, np.arange(self.nearest.shape[1]), True)

    def classify(self, values: Floats) -> tuple[Array, Floats]:
        """The class of each word of `tests`, and the sum of `values` over each neighbourhood."""
        classes, sums = np.empty(len(self.tests.words), np.int8), np.zeros(len(self.tests))
        self._in_batches(lambda batch, part: _classify(batch, values, classes, sums[part]))
        return classes, sums

    def _tally(self, rows: Indexes, height: int, levels: Indexes, by_holders: bool) -> Indexes:
        def tally(batch: _Batch, part: slice) -> Indexes:
            cells = np.zeros((height, levels[-1] + 1, 2), np.int64)
            _tally(batch, rows, levels, by_holders, cells)
            return cells

        return np.sum(self._in_batches(tally), axis=0)

    def _in_batches(self, function: Callable[[_Batch, slice], Result]) -> list[Result]:
        def run(first: int, past: int) -> Result:
            batch = (
                (self.histories.starts[first : past + 1], self.histories.words),
                (self.tests.starts[first : past + 1], self.tests.words),
                (self.collection.bags.starts, self.collection.bags.words),
                self.nearest[first:past],
            )
            return function(batch, slice(first, past))

        # Each batch has arrays as long as the vocabulary, so there are never many.
        size = max(len(self.nearest) // 16 + 1, 256)
        return threads.run(run, threads.even_ranges(len(self.nearest), size))


@inline
def _words(rows: _Rows, row: int) -> Ids:
    starts, words = rows
    return words[starts[row] : starts[row + 1]]


@inline
def _gather(batch: _Batch, document: int, holders: Ids, members: Ids, ranks: Ids) -> int:
    """List a neighbourhood's words, each with the rank of the first document that holds it."""
    histories, _, collection, nearest = batch
    for word in _words(histories, document):
        holders[word] = _IN_HISTORY
    size = 0
    for rank, neighbour in enumerate(nearest[document]):
        if neighbour == NO_DOCUMENT:
            break
        for word in _words(collection, neighbour):
            members[size], ranks[size] = word, rank
            size += holders[word] == 0
            holders[word] += 1
    return size


@inline
def _clear(batch: _Batch, document: int, holders: Ids, members: Ids) -> None:
    for word in _words(batch[0], document):
        holders[word] = 0
    for word in members:
        holders[word] = 0


@kernel
def _tally(batch: _Batch, rows: Indexes, levels: Indexes, by_holders: bool, cells: Indexes) -> None:
    holders, members = np.zeros(len(rows), np.int32), np.empty(len(rows), np.int32)
    ranks, last_test = np.empty(len(rows), np.int32), np.full(len(rows), -1, np.int32)
    for document in range(len(batch[3])):
        for word in _words(batch[1], document):
            last_test[word] = document
        size = _gather(batch, document, holders, members, ranks)
        for member, word in enumerate(members[:size]):
            if rows[word] >= 0:
                level = levels[holders[word] - 1 if by_holders else ranks[member]]
                cells[rows[word], level, int(last_test[word] != document)] += 1
        _clear(batch, document, holders, members[:size])


@kernel
def _classify(batch: _Batch, values: Floats, classes: Array, sums: Floats) -> None:
    holders, members = np.zeros(len(values), np.int32), np.empty(len(values), np.int32)
    ranks = np.empty(len(values), np.int32)
    starts, words = batch[1]
    for document in range(len(sums)):
        size = _gather(batch, document, holders, members, ranks)
        for word in members[:size]:
            sums[document] += values[word]
        for entry in range(starts[document], starts[document + 1]):
            held = holders[words[entry]]
            classes[entry] = HISTORY if held >= _IN_HISTORY else min(held, NEIGHBOURHOOD)
        _clear(batch, document, holders, members[:size])
