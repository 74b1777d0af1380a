"""Laying sorted n-grams out as a trie, a range at a time. Weights start at zero."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from burstlm.base import spilling, threads
from burstlm.base.arrays import Ids, Indexes
from burstlm.ngram.lookup import index_children, slot_count
from burstlm.ngram.nodes import FIRST_CHILD
from burstlm.ngram.trie import Level, Trie, level_shapes


class TrieBuilder:
    """Takes each level's nodes in ranges, in any order and from any thread."""

    def __init__(self, sizes: Sequence[int], upper_bounds: bool = False) -> None:
        """With `upper_bounds`, call `trim` once the nodes are placed."""
        self.levels = [
            empty_level(size, level, len(sizes), upper_bounds) for level, size in enumerate(sizes)
        ]
        self._wraps: list[list[int]] = [[] for _ in sizes]

    def place(self, level: int, start: int, words: Ids, child_starts: Indexes | None) -> None:
        """Set the nodes from `start` on. `child_starts` has one more entry than `words`."""
        stop = start + len(words)
        spilling.claim(self.levels[level].records[: stop + 1])
        self.levels[level].words[start:stop] = words
        if child_starts is not None:
            self.levels[level].records[start : stop + 1, FIRST_CHILD] = child_starts  # Low bits.
            for wrap in range(int(child_starts[0]) >> 32, int(child_starts[-1]) >> 32):
                self._wraps[level].append(start + int(child_starts.searchsorted((wrap + 1) << 32)))

    def trim(self, sizes: Sequence[int]) -> None:
        """Keep only so many nodes."""
        self.levels = [
            Level(level.records[: size + 1], level.slots[: slot_count(size)], level.wraps)
            for level, size in zip(self.levels, sizes, strict=True)
        ]
        for level in self.levels:
            spilling.claim(level.records)
            spilling.claim(level.slots)

    def unindexed(self) -> Trie:
        """The trie, in which children can be listed but not yet looked up."""
        return Trie(
            [
                Level(level.records, level.slots, np.array(sorted(wraps), np.int64))
                for level, wraps in zip(self.levels, self._wraps, strict=True)
            ]
        )

    def finish(self) -> Trie:
        trie = self.unindexed()
        for index, level in enumerate(trie.levels[:-1]):
            threads.run(partial(index_children, trie.address, index), level.parent_ranges())
        return trie


def empty_level(size: int, level: int, order: int, upper_bound: bool = False) -> Level:
    records, slots = level_shapes(size, level, order)
    return Level(
        spilling.zeros(records, np.int32, upper_bound),
        spilling.zeros(slots, np.uint32, upper_bound),
        np.zeros(0, np.int64),
    )
