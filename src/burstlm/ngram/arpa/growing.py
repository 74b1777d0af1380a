"""Building a trie a level at a time from n-grams in any order.

An n-gram's key is its context's node and its last word. Each batch is dealt into buckets by key,
and each bucket is then sorted and placed on its own, so no step needs a whole level at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from burstlm.base import spilling, threads
from burstlm.base.arrays import Array, Floats, Ids, Indexes, stable_ranks, starts_of
from burstlm.base.kernel import kernel
from burstlm.base.machine import stack_array
from burstlm.base.table import Address
from burstlm.ngram.building import empty_level
from burstlm.ngram.lookup import BATCH, find_children, index_children
from burstlm.ngram.nodes import BACKOFF, FIRST_CHILD, LOGPROB, WORD, prefetch_node
from burstlm.ngram.trie import Level, Trie

_BUCKET_SIZE = 1 << 16
_MOST_BUCKETS = 1 << 9


@dataclass(frozen=True)
class Batch:
    """Some n-grams of the level to come."""

    entries: Array | spilling.Shelved
    """A row for each n-gram: its key, and its two float32 weights as one integer."""
    bucket_starts: Indexes
    orphans: Ids
    """The n-grams whose context is not listed, which are not among the entries."""
    orphan_weights: Floats

    def __len__(self) -> int:
        return len(self.entries) + len(self.orphans)


class GrowingTrie:
    """Call `expect`, then `deal` for each batch from any thread, then `add_level`."""

    def __init__(self, unigram_weights: Floats, order: int) -> None:
        self.order = order
        self.levels: list[Level] = []
        self._word_bits = len(unigram_weights).bit_length()
        self._bucket_bits, self._shelf = 0, spilling.Shelf()
        records = self._append_level(len(unigram_weights)).records[:-1]
        records[:, WORD] = np.arange(len(records))
        records[:, LOGPROB : BACKOFF + 1] = unigram_weights.view(np.int32)[:, : 1 + (order > 1)]
        self.trie = self._levels_so_far()

    def expect(self, count: int) -> None:
        """Choose the buckets for about so many n-grams. A wrong count costs only time."""
        buckets = min(count // _BUCKET_SIZE + 1, _MOST_BUCKETS)
        self._bucket_bits = (len(self.levels[-1]) // buckets).bit_length()
        self._shelf = spilling.Shelf()

    def deal(self, rows: Ids, weights: Floats) -> Batch:
        contexts = find_nodes(self.trie, rows, rows.shape[1] - 1)
        bucket_starts = np.zeros((len(self.levels[-1]) >> self._bucket_bits) + 3, np.int64)
        entries = np.empty((len(rows), 2), np.int64)
        pairs = weights.view(np.int64).reshape(-1)
        _deal(contexts, rows, pairs, self._word_bits, self._bucket_bits, bucket_starts, entries)
        entries = entries[: bucket_starts[-1]]
        orphaned = np.flatnonzero(contexts < 0) if len(entries) < len(rows) else contexts[:0]
        return Batch(
            self._shelf.keep(entries), bucket_starts[:-1], rows[orphaned], weights[orphaned]
        )

    def add_level(self, batches: Sequence[Batch]) -> None:
        """Of n-grams that are given twice, the first is kept."""
        parents = self.levels[-1]
        buckets = threads.even_ranges(len(parents), 1 << self._bucket_bits)
        starts = np.zeros(len(buckets) + 1, np.int64)
        for batch in batches:
            starts += batch.bucket_starts[: len(starts)]
        while True:
            level = self._append_level(int(starts[-1]))
            kept = threads.run(partial(self._place_bucket, batches, starts), buckets)
            if sum(kept) == len(level):
                break
            self.levels.pop()  # Repeats have left gaps.
            starts = starts_of(np.array(kept))
        low_bits = parents.records[:, FIRST_CHILD].view(np.uint32)
        low_bits[-1] = len(level) & 0xFFFFFFFF
        if len(level) >> 32:
            found = threads.run(
                lambda a, b: a + 1 + np.flatnonzero(low_bits[a + 1 : b + 1] < low_bits[a:b]),
                threads.even_ranges(len(parents)),
            )
            wraps = np.concatenate(found)
            parents = self.levels[-2] = Level(parents.records, parents.slots, wraps)
        self.trie = self._levels_so_far()
        index_range = partial(index_children, self.trie.address, len(self.levels) - 2)
        threads.run(index_range, parents.parent_ranges())

    def _place_bucket(
        self, batches: Sequence[Batch], starts: Indexes, start: int, stop: int
    ) -> int:
        bucket = start >> self._bucket_bits
        parts = [
            batch.entries[batch.bucket_starts[bucket] : batch.bucket_starts[bucket + 1]]
            for batch in batches
        ]
        entries = np.concatenate(parts or [np.empty((0, 2), np.int64)])
        ranks = stable_ranks(entries[:, 0], self._word_bits + self._bucket_bits)
        parents, children = self.levels[-2].records[start:stop], self.levels[-1].records
        return _place(entries, ranks, self._word_bits, parents, children, starts[bucket])

    def _append_level(self, size: int) -> Level:
        self.levels.append(self._empty_level(size))
        return self.levels[-1]

    def _empty_level(self, size: int) -> Level:
        return empty_level(size, len(self.levels), self.order)

    def _levels_so_far(self) -> Trie:
        # Kernels take the last level to have no backoff weights, so an empty one stands in.
        return Trie([*self.levels, self._empty_level(0)][: self.order])


def find_nodes(trie: Trie, rows: Ids, length: int) -> Indexes:
    """The node of the first `length` words of each row, or -1 if they are not listed."""
    if not trie.sizes[length - 1]:
        return np.full(len(rows), -1, np.int64)
    nodes = np.empty(len(rows), np.int64)
    _find_nodes(trie.address, np.ascontiguousarray(rows), length, nodes)
    return nodes


@kernel
def _find_nodes(trie: Address, rows: Ids, length: int, nodes: Indexes) -> None:
    parents, words = stack_array(BATCH, np.int64), stack_array(BATCH, np.int64)
    found = stack_array(BATCH, np.int64)
    for start in range(0, len(rows), BATCH):
        size = min(BATCH, len(rows) - start)
        for index in range(size):
            found[index] = rows[start + index, 0]
            prefetch_node(trie, 0, found[index])
        for level in range(length - 1):
            for index in range(size):
                parents[index], words[index] = found[index], rows[start + index, level + 1]
            find_children(trie, level, parents, words, found, size)
        for index in range(size):
            nodes[start + index] = found[index]


@kernel
def _deal(
    contexts: Indexes,
    rows: Ids,
    weights: Indexes,
    word_bits: int,
    bucket_bits: int,
    starts: Indexes,
    entries: Array,
) -> None:
    """A counting sort. Each bucket's start is kept one place late, and moves on to the next's."""
    for context in contexts:
        starts[(context >> bucket_bits) + 2] += context >= 0
    for bucket in range(2, len(starts)):
        starts[bucket] += starts[bucket - 1]
    for row, context in enumerate(contexts):
        if context >= 0:
            place = starts[(context >> bucket_bits) + 1]
            starts[(context >> bucket_bits) + 1] += 1
            within_bucket = context & (1 << bucket_bits) - 1
            entries[place, 0] = within_bucket << word_bits | rows[row, rows.shape[1] - 1]
            entries[place, 1] = weights[row]


@kernel
def _place(
    entries: Array, ranks: Indexes, word_bits: int, parents: Array, children: Array, first: int
) -> int:
    """Write a bucket's records from `first` on, and return how many distinct ones it has."""
    child, previous = first, -1
    for parent in range(len(parents)):
        parents[parent, FIRST_CHILD] = 0
    for rank in ranks:
        key, weights = entries[rank, 0], entries[rank, 1]
        if key != previous:
            children[child, WORD] = key & (1 << word_bits) - 1
            children[child, LOGPROB] = weights
            if children.shape[1] > BACKOFF:
                children[child, BACKOFF] = weights >> 32
            parents[key >> word_bits, FIRST_CHILD] += 1
            child += 1
        previous = key
    child = first
    for parent in range(len(parents)):
        count = parents[parent, FIRST_CHILD]
        parents[parent, FIRST_CHILD] = child
        child += count
    return child - first
