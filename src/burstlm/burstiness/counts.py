"""Church's counts for every term, in one pass. Counts of separate documents add up."""

import functools
import operator
from dataclasses import dataclass

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Floats, Ids, Indexes
from burstlm.base.kernel import inline, kernel
from burstlm.text.markers import BEGIN, UNKNOWN

# The columns of `Counts.cells`. df3, df4 and so on follow df2.
_A, _B, _C, _TOKENS, _EXPECTED_B, _DF2 = range(6)
_ONE = 1 << 20  # Expectations are in fixed point, so that their sums are exact in any order.
_IN_TEST = 1 << 32


@dataclass(frozen=True)
class Counts:
    cells: Indexes
    """A row for each term."""
    documents: int

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.cells + other.cells, self.documents + other.documents)

    def take(self, terms: Indexes) -> "Counts":
        return Counts(self.cells[terms], self.documents)

    @property
    def a(self) -> Indexes:
        """Documents with the term in both history and test."""
        return self.cells[:, _A]

    @property
    def b(self) -> Indexes:
        """In the history only."""
        return self.cells[:, _B]

    @property
    def c(self) -> Indexes:
        """In the test only."""
        return self.cells[:, _C]

    @property
    def d(self) -> Indexes:
        """In neither."""
        return self.documents - self.df(1)

    @property
    def tokens(self) -> Indexes:
        return self.cells[:, _TOKENS]

    @property
    def expected_b(self) -> Floats:
        """How many of the b + c documents would be in b if word order were random."""
        return self.cells[:, _EXPECTED_B] / _ONE

    @property
    def repeats(self) -> int:
        """The largest j for which `df(j)` was counted."""
        return self.cells.shape[1] - _DF2 + 1

    def df(self, j: int) -> Indexes:
        """Documents with j or more instances."""
        return self.a + self.b + self.c if j == 1 else self.cells[:, _DF2 + j - 2]


def count_range(tokens: Ids, starts: Indexes, cuts: Indexes, size: int, repeats: int) -> Counts:
    """Count documents `tokens[starts[i]:starts[i + 1]]`, whose histories end at `cuts[i]`."""
    cells = np.zeros((size, _DF2 + repeats - 1), np.int64)
    longest = int(np.diff(starts).max(initial=0))
    present = np.empty(min(longest, size) + 1, np.int32)
    _count(tokens, starts, cuts, np.zeros(size, np.int64), present, cells)
    return Counts(cells, len(cuts))


def count(tokens: Ids, starts: Indexes, cuts: Indexes, size: int, repeats: int = 2) -> Counts:
    """`count_range` on all cores. `size` is that of the vocabulary; <s> and </s> count nothing."""
    starts, cuts = starts.astype(np.int64), cuts.astype(np.int64)

    def part(bounds: tuple[int, int]) -> Counts:
        first, past = bounds
        return count_range(tokens, starts[first : past + 1], cuts[first:past], size, repeats)

    # Each range fills a table of its own, which must stay small beside the range's text.
    ranges = threads.block_ranges(starts, max(1 << 20, 24 * size)) or [(0, 0)]
    return functools.reduce(operator.add, threads.stream(part, ranges))


def document_frequencies(tokens: Ids, starts: Indexes, size: int) -> tuple[Indexes, Indexes]:
    """df1 and df2 by word: the documents, or chunks, that hold it, and that hold it twice."""
    counts = count(tokens, starts, starts[:-1], size)
    return counts.df(1), counts.df(2).copy()


@inline
def _tally(tokens: Ids, step: int, tallies: Indexes, present: Ids, found: int) -> int:
    for token in tokens:
        term = np.uint32(token)
        # Always written and only sometimes kept: a branch here would be unpredictable.
        present[found] = term
        found += tallies[term] == 0
        tallies[term] += step
    return found


@inline
def _chance_of_history(instances: int, history: int, test: int) -> float:
    """Given that all instances fall on one side, the chance that it is the history's."""
    if history == test:
        return 0.5
    in_history, in_test = 1.0, 1.0
    for placed in range(instances):
        in_history *= max(history - placed, 0)
        in_test *= max(test - placed, 0)
        total = in_history + in_test
        in_history, in_test = in_history / total, in_test / total
    return in_history


@kernel
def _count(
    tokens: Ids, starts: Indexes, cuts: Indexes, tallies: Indexes, present: Ids, cells: Indexes
) -> None:
    for document in range(len(cuts)):
        start, cut, stop = starts[document], cuts[document], starts[document + 1]
        found = _tally(tokens[start:cut], 1, tallies, present, 0)
        found = _tally(tokens[cut:stop], _IN_TEST, tallies, present, found)
        # BEGIN stands where no n-gram can end, so a shuffle could not put one there.
        history = cut - start - tallies[BEGIN] % _IN_TEST
        test = stop - cut - tallies[BEGIN] // _IN_TEST
        expected_once = int(_ONE * history / max(history + test, 1) + 0.5)
        for term in present[:found]:
            in_history, in_test = tallies[term] % _IN_TEST, tallies[term] // _IN_TEST
            tallies[term] = 0
            if term < UNKNOWN:
                continue
            instances = in_history + in_test
            cells[term, (in_test == 0) * _B + (in_history == 0) * _C] += 1
            cells[term, _TOKENS] += instances
            if instances == 1:
                cells[term, _EXPECTED_B] += expected_once
                continue
            if in_history == 0 or in_test == 0:
                chance = _chance_of_history(instances, history, test)
                cells[term, _EXPECTED_B] += int(_ONE * chance + 0.5)
            for column in range(_DF2, min(_DF2 + instances - 1, cells.shape[1])):
                cells[term, column] += 1
