"""Looking up whole n-grams in a trie that is larger than the memory budget."""

from collections.abc import Iterator

import numpy as np

from burstlm.base import memory, threads
from burstlm.base.arrays import Array, Ids, Indexes
from burstlm.ngram.lookup import slot_count
from burstlm.ngram.merging import first_children
from burstlm.ngram.trie import Trie


class Subtrees:
    """Windows on the n-grams of up to `length` words: ranges of bigrams, with their descendants."""

    def __init__(self, trie: Trie, length: int) -> None:
        self._levels = trie.levels[1:length]
        arrays = [array for level in self._levels for array in level.sections().values()]
        count = 1 if trie.compact else memory.window_count(*arrays)
        self._arrays: list[list[Array]] = [arrays]
        self._cuts = np.zeros(0, np.int64)
        if count == 1:
            return
        bigrams = len(self._levels[0])
        marks = [np.append(np.arange(0, bigrams, max(threads.RANGE_SIZE >> 10, 1)), bigrams)]
        for level in self._levels[:-1]:
            marks.append(first_children(level, marks[-1]))
        sizes = np.sum(marks, axis=0)
        cuts = np.unique(sizes.searchsorted(sizes[-1] * np.arange(count) // count))
        cuts = cuts[cuts < len(sizes) - 1]
        firsts = [trie.rows(1, node, node + 1) for node in marks[0][cuts].tolist()]
        self._cuts = _keys(np.concatenate(firsts))[1:]
        self._arrays = [[] for _ in cuts]
        for level, nodes in zip(self._levels, marks, strict=True):
            for kept, start, stop in zip(
                self._arrays, nodes[cuts], [*nodes[cuts[1:]], len(level)], strict=True
            ):
                kept += level.records[start:stop], level.slots[slot_count(start) : slot_count(stop)]

    def __len__(self) -> int:
        return len(self._arrays)

    def __iter__(self) -> Iterator[int]:
        """Each window's number. It stays in memory until the next is asked for."""
        for window, arrays in enumerate(self._arrays):
            with memory.keeping(*arrays):
                yield window

    def members(self, rows: Ids) -> list[Indexes]:
        """For each window, which of some n-grams start within it."""
        windows = self._cuts.searchsorted(_keys(rows), "right")
        return [np.flatnonzero(windows == window) for window in range(len(self))]


def _keys(rows: Ids) -> Indexes:
    return rows[:, 0].astype(np.int64) << 32 | rows[:, 1]
