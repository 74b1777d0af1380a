"""The interface of every component.

A component is asked about words at positions, and answers from the tokens before each position.
Scoring asks about the word that came, and a distribution asks about every word at one position.
"""

from typing import NamedTuple, Protocol

import numpy as np

from burstlm.base.arrays import Array, Floats, Ids, Indexes
from burstlm.text.markers import BEGIN, END


class Queries(NamedTuple):
    tokens: Ids
    positions: Indexes
    """Never falling. The last may be one past the tokens."""
    starts: Indexes
    """Where each position's document starts."""
    words: Ids

    def within(self, reach: int) -> "Queries":
        """The same queries, on only the tokens that they can see. A start may then be negative."""
        first = max(int(self.positions[0]) - reach, 0)
        tokens = self.tokens[first : self.positions[-1]]
        return Queries(tokens, self.positions - first, self.starts - first, self.words)

    def subset(self, chosen: Array) -> "Queries":
        return Queries(self.tokens, self.positions[chosen], self.starts[chosen], self.words[chosen])

    def firsts(self, window: int) -> Indexes:
        """Where the last `window` tokens of each document so far begin."""
        return np.maximum(self.starts, self.positions - window)

    def ngrams(self, order: int) -> Ids:
        """A row for each query: its context and then its word. BEGIN fills a short context."""
        rows = np.full((len(self.words), order), BEGIN, np.int32)
        rows[:, -1] = self.words
        alive, floors = np.arange(len(rows)), np.maximum(self.starts, 0)
        for back in range(1, order):
            alive = alive[self.positions[alive] - back >= floors[alive]]
            found = self.tokens[self.positions[alive] - back]
            alive = alive[found != END]
            rows[alive, -1 - back] = found[found != END]
        return rows


class Evidence(NamedTuple):
    """One distribution's answer. The vocabulary is cut into cells, and each cell has a weight.

    P(word) is the sum over all evidence of weight[cell] * probability, divided by the sum of
    weight . masses. With one cell each, that is linear interpolation.
    """

    probabilities: Floats
    cells: Indexes
    """The cell of each query's word."""
    masses: Floats
    """By query and cell, the probability of all its words. Zero with nothing to go on."""
    usual_weight: float
    """Where fitting starts, and where a cell with no examples stays."""

    @classmethod
    def whole(
        cls, probabilities: Floats, mass: Array | int = 1, usual_weight: float = 0.1
    ) -> "Evidence":
        """One cell, for a distribution that sums to `mass`."""
        masses = np.ones((len(probabilities), 1), np.float32)
        masses[:, 0] = mass
        return cls(probabilities, np.zeros(len(probabilities), np.int64), masses, usual_weight)


class Component(Protocol):
    def evidence(self, queries: Queries) -> list[Evidence]: ...


def of_text(tokens: Ids, document_starts: Indexes, start: int, stop: int) -> Queries:
    """Ask about each of `tokens[start:stop]`."""
    positions = np.arange(start, stop)
    starts = document_starts[document_starts.searchsorted(positions, "right") - 1]
    return Queries(tokens, positions, starts.astype(np.int64), tokens[start:stop])


def of_next(tokens: Ids, words: Ids) -> Queries:
    """Ask about each of `words` after one document so far."""
    return Queries(tokens, np.full(len(words), len(tokens)), np.zeros(len(words), np.int64), words)
