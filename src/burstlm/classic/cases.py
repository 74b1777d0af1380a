"""Church's case-based models: weights that depend on the word, and on where it has been seen.

    P(w) = (a[kind of w] P_cache(w) + b[kind of w, case of w] P_ngram(w | context)) / their sum

The cases are history, neighbourhood and otherwise, and the first two are graded by count.
"""

from typing import NamedTuple

import numpy as np

from burstlm.base.arrays import Bytes, Floats, Ids, Indexes, from_log10, starts_of
from burstlm.base.kernel import inline, kernel
from burstlm.base.table import Address
from burstlm.classic.evidence import Evidence, Queries
from burstlm.classic.nearby import Nearby
from burstlm.ngram.lookup import find_ngram
from burstlm.ngram.nodes import backoff_of, children_of
from burstlm.ngram.scoring import score_rows
from burstlm.ngram.suffixes import suffix_links
from burstlm.ngram.trie import Trie
from burstlm.text.markers import UNKNOWN

# Otherwise; in 1, in 2 or 3, or in more neighbours; in the history once, twice or more often.
CASES = 7
_FREQUENCY_EDGES = (3e-6, 1e-5, 3e-5, 1e-4, 5e-4, 3e-3)
_BURSTINESS_EDGES = (0.15, 0.3)
KINDS = (len(_FREQUENCY_EDGES) + 1) * (len(_BURSTINESS_EDGES) + 1)


def word_kinds(frequency: Floats, burstiness: Floats) -> Bytes:
    """Words of one kind share their weights: they are about as common, and about as bursty."""
    bands = np.digitize(frequency, _FREQUENCY_EDGES) * (len(_BURSTINESS_EDGES) + 1)
    return (bands + np.digitize(burstiness, _BURSTINESS_EDGES)).astype(np.uint8)


class Shares(NamedTuple):
    """An interpolated model, laid out for summing over words. Levels are end to end."""

    level_starts: Indexes
    words: Ids
    own: Floats
    """What an n-gram has beyond its part of the shorter context's probability."""

    @classmethod
    def of(cls, trie: Trie) -> "Shares":
        links, own = suffix_links(trie), [from_log10(trie.levels[0].logprobs)]
        for level, parents in enumerate(trie.levels[:-1]):
            weights = parents.backoffs.repeat(np.diff(parents.child_starts(0, len(parents))))
            shorter = from_log10(weights + parents.logprobs[links[level + 1]])
            own.append(from_log10(trie.levels[level + 1].logprobs) - shorter)
        words = np.concatenate([level.words for level in trie.levels])
        return cls(starts_of(np.array(trie.sizes)), words, np.concatenate(own, dtype=np.float32))


class Cases:
    """The history is the last `window` tokens. The neighbourhood is the words of `k` chunks."""

    def __init__(
        self,
        trie: Trie,
        shares: Shares,
        kinds: Bytes,
        window: int,
        nearby: Nearby | None = None,
        k: int = 0,
    ) -> None:
        self._trie, self._shares, self._kinds = trie, shares, kinds
        self._window, self._nearby, self._k = window, nearby, k

    def evidence(self, queries: Queries) -> list[Evidence]:
        count, kinds = len(queries.words), self._kinds
        rows = queries.ngrams(self._trie.order)
        cells, cached = np.empty(count, np.int64), np.empty(count)
        masses, held = (np.zeros((count, size), np.float32) for size in (KINDS * CASES, KINDS))
        _sweep(
            self._trie.address,
            self._shares,
            (queries.tokens, queries.firsts(self._window), queries.positions, rows),
            self._neighbours(queries),
            kinds,
            (cells, masses, cached, held),
        )
        return [
            Evidence(from_log10(score_rows(self._trie, rows)), cells, masses, 1),
            Evidence(cached, kinds[queries.words].astype(np.int64), held, 0.05),
        ]

    def _neighbours(self, queries: Queries) -> tuple[Indexes, Ids, Indexes, Ids]:
        if self._nearby is None:
            none = np.zeros(len(queries.words), np.int64)
            return none, np.zeros((1, 0), np.int32), none, np.zeros(0, np.int32)
        searches, nearest, _ = self._nearby.search(queries, self._k)
        return searches, nearest, self._nearby.bags.starts, self._nearby.bags.words


@inline
def _case(in_history: int, in_neighbours: int) -> int:
    if in_history:
        return 3 + min(in_history, 3)
    return (in_neighbours > 0) + (in_neighbours > 1) + (in_neighbours > 3)


@inline
def _recount(
    word: int, side: int, step: int, counts: Ids, cell_of: Bytes, own: Floats, by_cell: Floats
) -> None:
    """Change a word's count in the history (side 0) or the neighbours, and move it to its cell."""
    counts[word, side] += step
    old = cell_of[word]
    cell_of[word] = new = old // CASES * CASES + _case(counts[word, 0], counts[word, 1])
    by_cell[old] -= own[word]
    by_cell[new] += own[word]


@inline
def _sum_by_cell(
    trie: Address,
    shares: Shares,
    context: Ids,
    cell_of: Bytes,
    unigrams_by_cell: Floats,
    sums: Floats,
) -> None:
    """Each cell's probability after a context, from only the n-grams that are listed."""
    level_starts, words, own = shares
    sums[:], weight = 0, 1.0
    for level in range(len(context) - 1, -1, -1):
        node = find_ngram(trie, context[len(context) - 1 - level :])
        if node >= 0:
            first, count = children_of(trie, level, node)
            first += level_starts[level + 1]
            for child in range(np.uint64(first), np.uint64(first + count)):
                sums[cell_of[np.uint32(words[child])]] += weight * own[child]
            weight *= 10 ** backoff_of(trie, level, node)
    for cell in range(len(sums)):
        sums[cell] += weight * unigrams_by_cell[cell]


@kernel
def _sweep(
    trie: Address,
    shares: Shares,
    text: tuple[Ids, Indexes, Indexes, Ids],
    neighbours: tuple[Indexes, Ids, Indexes, Ids],
    kinds: Bytes,
    answers: tuple[Indexes, Floats, Floats, Floats],
) -> None:
    tokens, firsts, positions, rows = text
    searches, nearest, bag_starts, bag_words = neighbours
    cells, masses, cached, held = answers
    own, counts = shares.own, np.zeros((len(kinds), 2), np.int32)
    cell_of, by_cell = np.empty(len(kinds), np.uint8), np.zeros(KINDS * CASES)
    for word in range(len(kinds)):
        cell_of[word] = kinds[word] * CASES
        by_cell[cell_of[word]] += own[word]
    by_kind, sums = np.zeros(KINDS, np.int64), np.empty(KINDS * CASES)
    chunk_steps = np.zeros(len(bag_starts), np.int8)
    low = high = size = 0
    search = -1
    for query in range(len(positions)):
        first, position = firsts[query], positions[query]
        if query == 0 or position != high:
            for start, stop, step in ((low, min(high, first), -1), (max(high, first), position, 1)):
                for word in tokens[start:stop]:
                    if word != UNKNOWN:
                        _recount(word, 0, step, counts, cell_of, own, by_cell)
                        by_kind[kinds[word]] += step
                        size += step
            low, high = first, position
            if searches[query] != search:
                changes = ((search, -1), (searches[query], 1))
                for row, step in changes:  # A chunk that stays comes to a step of zero.
                    for chunk in nearest[row]:
                        chunk_steps[chunk] += step * (row >= 0 and chunk >= 0)
                for row, _ in changes:
                    for chunk in nearest[row]:
                        if chunk_steps[chunk]:
                            for word in bag_words[bag_starts[chunk] : bag_starts[chunk + 1]]:
                                _recount(word, 1, chunk_steps[chunk], counts, cell_of, own, by_cell)
                            chunk_steps[chunk] = 0
                search = searches[query]
            _sum_by_cell(trie, shares, rows[query, :-1], cell_of, by_cell, sums)
        word = rows[query, -1]
        cells[query], cached[query] = cell_of[word], counts[word, 0] / max(size, 1)
        for cell in range(len(sums)):
            masses[query, cell] = sums[cell]
        for kind in range(KINDS):
            held[query, kind] = by_kind[kind] / max(size, 1)
