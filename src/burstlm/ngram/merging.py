"""Trees of counts, and their sum. One merge serves a memory budget, saved counts and a cluster."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from burstlm.base import memory, spilling, threads
from burstlm.base.arrays import Ids, Indexes, index_type, stable_ranks, starts_of
from burstlm.base.errors import BurstlmError
from burstlm.base.kernel import kernel
from burstlm.base.messages import progress
from burstlm.ngram.branches import Branch, Growth, grow
from burstlm.ngram.trie import Level

MOST_COUNT = 2**53
"""For the sum of an order's counts. Smoothers add them up in double precision."""

_MOST_MERGED = 8  # Trees read side by side. Each has a dozen files open.
_NODES_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class TreeLevel:
    """A trie's level without its weights and its index."""

    words: Ids
    starts: Indexes
    """Where each node's children start, and the last one's end. Empty at the top level."""

    def __len__(self) -> int:
        return len(self.words)

    def child_starts(self, start: int, stop: int) -> Indexes:
        return self.starts[start : stop + 1].astype(np.int64)

    def first_children(self, nodes: Indexes) -> Indexes:
        return self.starts[nodes].astype(np.int64)


class Tree(NamedTuple):
    levels: Sequence[TreeLevel | Level]
    occurrences: Sequence[Indexes] = ()
    """By level. Without them, every count is zero."""
    new_ids: Ids | None = None
    """Each word's id in a merge, if that differs. They must keep the words' order."""


def tree_of(growth: Growth) -> Tree:
    words = [spilling.Spool(np.int32) for _ in growth.most_nodes]
    occurrences = [spilling.Spool(growth.width) for _ in growth.most_nodes]
    starts = [spilling.Spool(index_type(most)) for most in growth.most_nodes[1:]]
    children = [0] * len(starts)
    for branch in growth.branches:
        for level, child_counts in enumerate(branch.child_counts, branch.level):
            own_starts = starts_of(child_counts) + children[level]
            starts[level].append(own_starts[:-1])
            children[level] = int(own_starts[-1])
        for index, level_words in enumerate(branch.words):
            words[branch.level + index].append(level_words)
            occurrences[branch.level + index].append(branch.occurrences[index])
    for spool, end in zip(starts, children, strict=True):
        spool.append(np.array([end]))
    pairs = zip(words, [*starts, spilling.Spool(np.int32)], strict=True)
    levels = [TreeLevel(own.finish(), own_starts.finish()) for own, own_starts in pairs]
    return Tree(levels, [spool.finish() for spool in occurrences])


def merged(trees: Iterable[Tree], vocabulary_size: int) -> Growth:
    """Every n-gram of any of the trees, with the sum of its counts. Trees are taken as needed."""
    tiers: list[list[Tree]] = [[]]
    for tree in trees:
        tiers[0].append(tree)
        for height, tier in enumerate(tiers):
            if len(tier) > _MOST_MERGED:
                tiers += [[]] * (height + 1 == len(tiers))
                tiers[height + 1].append(tree_of(_merged(tier[:-1], vocabulary_size)))
                del tier[:-1]
    return _merged([tree for tier in tiers for tree in tier], vocabulary_size)


def grouped(
    keys: Indexes, counts: Indexes, word_bits: int, parents: int
) -> tuple[Ids, Indexes, Indexes, Indexes]:
    """The nodes for keys made of a parent's place above a word, which may repeat.

    Returns their words, their summed counts, each parent's number of them, and each key's node.
    """
    ranks = stable_ranks(keys, word_bits + parents.bit_length())
    words, totals = np.empty(len(keys), np.int32), np.empty(len(keys), np.int64)
    child_counts, places = np.zeros(parents, np.int64), np.empty(len(keys), np.int64)
    size = _group(keys, ranks, counts, word_bits, words, totals, child_counts, places)
    return words[:size], totals[:size], child_counts, places


def require_countable(total: float) -> None:
    if total > MOST_COUNT:
        raise BurstlmError(
            f"The counts add up to {total:.3g}, and the limit is {MOST_COUNT:.3g}. Scale them down."
        )


def total_of(counts: Indexes) -> float:
    sums = threads.run(lambda a, b: counts[a:b].sum(dtype=float), threads.even_ranges(len(counts)))
    return float(sum(sums))


def _merged(trees: Sequence[Tree], vocabulary_size: int) -> Growth:
    order = max(len(tree.levels) for tree in trees)
    unigrams, spans, total = np.zeros(vocabulary_size, np.int64), [], 0.0
    for tree in trees:
        ids = np.arange(vocabulary_size) if tree.new_ids is None else tree.new_ids
        spans.append(_Span(tree, 0, ids.astype(np.int64)))
        if tree.occurrences:
            unigrams[ids] += tree.occurrences[0]
            total += max(map(total_of, tree.occurrences))
    require_countable(total)
    root = _Nodes(0, vocabulary_size, np.arange(vocabulary_size, dtype=np.int32), unigrams, spans)

    def branches() -> Iterator[Branch]:
        with progress("Merging", int(root.load_starts[-1])) as advance:
            yield from grow(root, order, advance)

    most = [
        sum(len(tree.levels[level]) for tree in trees if level < len(tree.levels))
        for level in range(1, order)
    ]
    return Growth(branches(), [vocabulary_size, *most], index_type(int(total)))


class _Span(NamedTuple):
    """A tree's nodes from `first` on, and the place of each among the merged nodes."""

    tree: Tree
    first: int
    places: Indexes


@dataclass(frozen=True)
class _Nodes:
    """A `Frontier` of the merged tree."""

    level: int
    vocabulary_size: int
    words: Ids
    occurrences: Indexes
    spans: list[_Span]

    @cached_property
    def load_starts(self) -> Indexes:
        loads = np.zeros(len(self.words), np.int64)
        for tree, first, places in self.spans:
            nodes = np.arange(first, first + len(places) + 1)
            widest = np.zeros(len(places), np.int64)
            for level in tree.levels[self.level : -1]:
                nodes = first_children(level, nodes)
                np.maximum(widest, np.diff(nodes), out=widest)
            loads[places] += widest
        return starts_of(loads)

    def part(self, start: int, stop: int) -> "_Nodes":
        spans = []
        for tree, first, places in self.spans:
            low, high = places.searchsorted([start, stop]).tolist()
            spans.append(_Span(tree, first + low, places[low:high] - start))
        words, occurrences = self.words[start:stop], self.occurrences[start:stop]
        return _Nodes(self.level, self.vocabulary_size, words, occurrences, spans)

    def extended(self) -> tuple[Indexes, "_Nodes"]:
        level, word_bits = self.level + 1, self.vocabulary_size.bit_length()
        going_on = [span for span in self.spans if level < len(span.tree.levels)]
        keys, counts, firsts = [], [], []
        for tree, first, places in going_on:
            starts = tree.levels[self.level].child_starts(first, first + len(places))
            children = slice(starts[0], starts[-1])
            words = tree.levels[level].words[children]
            words = words if tree.new_ids is None else tree.new_ids.take(words)
            keys.append((places << word_bits).repeat(np.diff(starts)) | words)
            own = tree.occurrences[level][children] if tree.occurrences else np.zeros_like(words)
            counts.append(own.astype(np.int64))
            firsts.append(int(starts[0]))
            memory.relieve()
        words, totals, child_counts, places = grouped(
            np.concatenate(keys), np.concatenate(counts), word_bits, len(self.words)
        )
        shares = np.split(places, np.cumsum([len(each) for each in keys[:-1]], dtype=np.int64))
        spans = list(map(_Span, [span.tree for span in going_on], firsts, shares))
        return child_counts, _Nodes(level, self.vocabulary_size, words, totals, spans)


def first_children(level: TreeLevel | Level, nodes: Indexes) -> Indexes:
    """For nodes in order, however far apart."""
    cuts = nodes.searchsorted(np.arange(nodes[0], nodes[-1] + 1, _NODES_AT_ONCE)).tolist()
    parts = threads.run(
        lambda a, b: level.first_children(nodes[a:b]), pairwise([*cuts, len(nodes)])
    )
    return np.concatenate(parts)


@kernel
def _group(
    keys: Indexes,
    ranks: Indexes,
    counts: Indexes,
    word_bits: int,
    words: Ids,
    totals: Indexes,
    child_counts: Indexes,
    places: Indexes,
) -> int:
    size, previous, total = 0, -1, 0
    for rank in ranks:
        key = keys[rank]
        size += key != previous
        child_counts[key >> word_bits] += key != previous
        total = total * (key == previous) + counts[rank]
        words[size - 1], totals[size - 1] = key & ~(-1 << word_bits), total
        places[rank], previous = size - 1, key
    return size
