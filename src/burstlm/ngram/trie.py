"""The one representation of a backoff model, whatever made it. nodes.py has the layout."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from burstlm.base import memory, threads
from burstlm.base.arrays import Array, Floats, Ids, Indexes
from burstlm.base.kernel import kernel
from burstlm.base.table import Address, ArrayTable
from burstlm.ngram.lookup import slot_count
from burstlm.ngram.nodes import (
    BACKOFF,
    FIRST_CHILD,
    LOGPROB,
    WORD,
    backoff_of,
    children_of,
    logprob_of,
    order_of,
    word_of,
)

MAX_ORDER = 64


@dataclass(frozen=True)
class Level:
    """The n-grams of one length. `words`, `logprobs` and `backoffs` are views of the records."""

    records: Array
    """A row for each node, and one more to end the last node's children."""
    slots: Array
    wraps: Indexes

    def __len__(self) -> int:
        return len(self.records) - 1

    def sections(self) -> dict[str, Array]:
        """Three arrays for kernels and, of a packed level, its `layout`."""
        return {"records": self.records, "slots": self.slots, "wraps": self.wraps}

    def require_shape(self, level: int, order: int) -> None:
        found = [(each.dtype, each.shape) for each in (self.records, self.slots, self.wraps)]
        shapes = [*level_shapes(len(self), level, order), (len(self.wraps),)]
        if len(self) < 0 or found != list(zip(_LEVEL_TYPES, shapes, strict=True)):
            raise ValueError(f"its {level + 1}-grams have the wrong shape")

    @property
    def words(self) -> Ids:
        return self.records[:-1, WORD]

    @property
    def logprobs(self) -> Floats:
        """log10 P(word | context); -inf for zero."""
        return self.records[:-1, LOGPROB].view(np.float32)

    @property
    def backoffs(self) -> Floats:
        """log10 of the shorter context's weight after this n-gram. Below the top level only."""
        return self.records[:-1, BACKOFF].view(np.float32)

    def child_starts(self, start: int, stop: int) -> Indexes:
        """Where the children of each node `start..stop` begin, and where the last one's end."""
        starts = self.records[start : stop + 1, FIRST_CHILD].view(np.uint32).astype(np.int64)
        for wrap in self.wraps:
            starts[max(wrap - start, 0) :] += 1 << 32
        return starts

    def first_child(self, node: int) -> int:
        return int(self.child_starts(node, node)[0])

    def parents_of(self, children: Indexes) -> Indexes:
        """The nodes whose children these are, by bisection: for a few nodes at a time."""
        low, high = np.zeros(len(children), np.int64), np.full(len(children), len(self))
        for _ in range(len(self).bit_length()):
            middle = (low + high) >> 1
            before = self.first_children(middle) <= children
            low, high = np.where(before, middle, low), np.where(before, high, middle)
        return low

    def parent_ranges(self, size: int | None = None) -> list[tuple[int, int]]:
        """Ranges of nodes with about `size` children each, and no more nodes than that."""
        size = size or threads.RANGE_SIZE
        cuts = {len(self)}
        for start, stop in threads.even_ranges(len(self), size):
            first, past = self.first_child(start), self.first_child(stop)
            cuts.add(start)
            if past - first >= 2 * size:
                targets = np.arange(first + size, past, size)
                found = self.child_starts(start, stop).searchsorted(targets, "right")
                cuts.update((start + found - 1).tolist())
            memory.relieve()
        return list(pairwise(sorted(cuts)))

    def first_children(self, nodes: Indexes) -> Indexes:
        above = self.wraps.searchsorted(nodes, "right") << 32
        return self.records[nodes, FIRST_CHILD].view(np.uint32) + above


class Trie:
    """Every listed n-gram with its probability and backoff weight.

    Each n-gram's context is listed too. Its suffix need not be.
    """

    def __init__(self, levels: Sequence[Level]) -> None:
        self.levels = list(levels)
        self.order = len(levels)
        sections = self.sections()
        layouts = [sections.pop(name) for name in list(sections) if name.endswith("/layout")]
        self.compact = bool(layouts)
        self._table = ArrayTable([np.array(layouts, np.int64), *sections.values()])
        self.address = self._table.address

    def __reduce__(self) -> tuple[type["Trie"], tuple[list[Level]]]:
        return Trie, (self.levels,)

    @property
    def sizes(self) -> list[int]:
        return [len(level) for level in self.levels]

    def rows(self, level: int, start: int, stop: int) -> Ids:
        """The word ids of the nodes `start..stop` of a level, an n-gram to a row."""
        ancestors = np.full(level + 1, start, np.int64)
        for above in reversed(range(level)):
            ancestors[above] = self.levels[above].parents_of(ancestors[above + 1 :][:1])[0]
            memory.relieve()
        rows = np.empty((stop - start, level + 1), np.int32)
        _fill_rows(self.address, ancestors, rows)
        return rows

    def sections(self) -> dict[str, Array]:
        return {
            f"{length}/{name}": array
            for length, level in enumerate(self.levels, 1)
            for name, array in level.sections().items()
        }

    @classmethod
    def checked(cls, levels: Sequence[Level]) -> "Trie":
        """Raises ValueError unless kernels can read the levels safely, and find numbers there."""
        if not 1 <= len(levels) <= MAX_ORDER:
            raise ValueError(f"it has {len(levels)} orders")
        for index, level in enumerate(levels):
            level.require_shape(index, len(levels))
        trie = cls(levels)
        for index in range(trie.order):
            trie._require_sound(index)
        return trie

    def _require_sound(self, level: int) -> None:
        next_size = sum(self.sizes[level + 1 : level + 2])
        sound = threads.run(
            lambda start, stop: _are_sound(
                self.address, level, start, stop, len(self.levels[0]), next_size
            ),
            threads.even_ranges(len(self.levels[level])),
        )
        if level + 1 < self.order:
            ends = [self.levels[level].first_child(node) for node in (0, self.sizes[level])]
            sound.append(ends == [0, next_size])
        if not all(sound):
            raise ValueError(f"its {level + 1}-grams point outside the model or have a NaN weight")


_LEVEL_TYPES = (np.dtype(np.int32), np.dtype(np.uint32), np.dtype(np.int64))


def level_shapes(size: int, level: int, order: int) -> tuple[tuple[int, int], tuple[int]]:
    """The shapes of a level's records and slots."""
    return (size + 1, 4 if level + 1 < order else 2), (slot_count(size) if level else 0,)


@kernel
def _are_sound(
    trie: Address, level: int, start: int, stop: int, vocabulary_size: int, next_size: int
) -> bool:
    sound = True
    for node in range(start, stop):
        sound &= (word_of(trie, level, node) >= 0) & (word_of(trie, level, node) < vocabulary_size)
        sound &= not np.isnan(logprob_of(trie, level, node))
        if level + 1 < order_of(trie):
            first, count = children_of(trie, level, node)
            sound &= (first + count <= next_size) & (not np.isnan(backoff_of(trie, level, node)))
    return sound


@kernel
def _fill_rows(trie: Address, ancestors: Indexes, rows: Ids) -> None:
    last = len(ancestors) - 1
    for row in range(len(rows)):
        rows[row, last] = word_of(trie, last, ancestors[last])
        for level in range(last - 1, -1, -1):
            while True:
                first, count = children_of(trie, level, ancestors[level])
                if first + count > ancestors[level + 1]:
                    break
                ancestors[level] += 1
            rows[row, level] = word_of(trie, level, ancestors[level])
        ancestors[last] += 1
