"""A trie with only some of another's n-grams."""

from collections.abc import Sequence
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from burstlm.base import memory, threads
from burstlm.base.arrays import starts_of
from burstlm.ngram.building import TrieBuilder
from burstlm.ngram.trie import Trie

Mask: TypeAlias = NDArray[np.bool_]
Masks: TypeAlias = Sequence[Mask]
"""For each level, which nodes are chosen."""


def subset(trie: Trie, kept: Masks) -> Trie:
    """Copy the chosen nodes with their weights. Every unigram and every context must be chosen.

    Orders left with no n-grams go.
    """
    sizes = [size for mask in kept if (size := _chosen(mask))]
    builder = TrieBuilder(sizes)

    def copy(level: int, places: dict[int, tuple[int, int]], start: int, stop: int) -> None:
        source, target = trie.levels[level], builder.levels[level]
        nodes = np.flatnonzero(kept[level][start:stop])
        place, first_child = places[start]
        child_starts = None
        if level + 1 < len(sizes):
            starts = source.child_starts(start, stop)
            kept_before = starts_of(kept[level + 1][starts[0] : starts[-1]])
            child_starts = first_child + kept_before[starts[np.append(nodes, -1)] - starts[0]]
            target.backoffs[place : place + len(nodes)] = source.backoffs[start:stop][nodes]
        target.logprobs[place : place + len(nodes)] = source.logprobs[start:stop][nodes]
        builder.place(level, place, source.words[start:stop][nodes], child_starts)

    for level, source in enumerate(trie.levels[: len(sizes)]):
        top = level + 1 == len(sizes)
        ranges = threads.even_ranges(len(source)) if top else source.parent_ranges()
        places, nodes, children = {}, 0, 0
        for start, stop in ranges:
            places[start] = nodes, children
            nodes += int(np.count_nonzero(kept[level][start:stop]))
            if not top:
                below = kept[level + 1][source.first_child(start) : source.first_child(stop)]
                children += int(np.count_nonzero(below))
            memory.relieve()
        threads.run(partial(copy, level, places), ranges)
    return builder.finish()


def _chosen(mask: Mask) -> int:
    ranges = threads.even_ranges(len(mask), 1 << 22)
    return sum(threads.run(lambda start, stop: int(np.count_nonzero(mask[start:stop])), ranges))
