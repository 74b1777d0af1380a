"""Suffix links: from each n-gram to the same n-gram without its first word."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from burstlm.base import memory, spilling, threads
from burstlm.base.arrays import Floats, Indexes, index_type
from burstlm.base.kernel import kernel
from burstlm.base.machine import stack_array
from burstlm.base.table import Address
from burstlm.ngram.lookup import BATCH, find_children, slot_count
from burstlm.ngram.nodes import children_of, prefetch_node, word_of
from burstlm.ngram.scoring import score_rows
from burstlm.ngram.trie import Trie


def suffix_links(trie: Trie) -> list[Indexes]:
    """For each level, every node's suffix in the level below, or -1 if that is not listed.

    Level 0 has no links. The suffixes of n-grams counted from text are always listed.
    """
    width = index_type(max(trie.sizes))
    links = [spilling.zeros(size if level else 0, width) for level, size in enumerate(trie.sizes)]
    for level, parents in enumerate(trie.levels[:-1]):
        link_range = partial(_link_children, trie.address, level, links[level], links[level + 1])
        ranges = parents.parent_ranges()
        for low, high in lookup_windows(trie, level - 1) if level else [(-1, 1)]:
            threads.run(partial(link_range, low, high), ranges)
    return links


def lookup_windows(trie: Trie, level: int) -> Iterator[tuple[int, int]]:
    """Ranges of a level's nodes, from -1 on, whose children can be found within the budget."""
    parents, children = trie.levels[level : level + 2]
    count = (
        1
        if trie.compact
        else memory.window_count(parents.records, children.records, children.slots)
    )
    if count == 1:
        with memory.keeping(*parents.sections().values(), *children.sections().values()):
            yield -1, len(parents)
        return
    marks = [(0, 0)]
    for _, stop in parents.parent_ranges(threads.RANGE_SIZE // 8):
        marks.append((stop, parents.first_child(stop)))
        memory.relieve()
    child_bytes = (children.records.nbytes + children.slots.nbytes) / len(children.records)
    sizes = np.array(marks) @ [parents.records.strides[0], child_bytes]
    cuts = sizes.searchsorted(sizes[-1] * np.arange(1, count) / count).tolist()
    for (low, first), (high, past) in pairwise(
        marks[cut] for cut in sorted({0, *cuts, len(marks) - 1})
    ):
        slots = children.slots[slot_count(first) : slot_count(past)]
        with memory.keeping(parents.records[low:high], children.records[first:past], slots):
            yield low or -1, high


def shorter_logprobs(trie: Trie, level: int, links: Indexes, start: int, stop: int) -> Floats:
    """For the nodes `start..stop`: log10 P(word | its context without the first word)."""
    known = links[start:stop]
    logprobs = trie.levels[level - 1].logprobs[known]
    if (unlisted := known < 0).any():
        logprobs[unlisted] = score_rows(trie, trie.rows(level, start, stop)[unlisted, 1:])
    return logprobs


@kernel
def _link_children(
    trie: Address,
    level: int,
    parent_links: Indexes,
    links: Indexes,
    low: int,
    high: int,
    start: int,
    stop: int,
) -> None:
    """A child's suffix is the child, by the same word, of its parent's suffix.

    Parents whose suffixes are outside `low..high` are left for another call.
    """
    parents, words = stack_array(BATCH, np.int64), stack_array(BATCH, np.int64)
    found, places = stack_array(BATCH, np.int64), stack_array(BATCH, np.int64)
    if level == 0:
        last, count = children_of(trie, 0, stop - 1)
        for child in range(children_of(trie, 0, start)[0], last + count):
            links[child] = word_of(trie, 1, child)
        return
    parent, child, past, suffix = start, 0, 0, 0
    while parent < stop or child < past:
        size = 0
        while size < BATCH and (parent < stop or child < past):
            if child == past:
                suffix = parent_links[parent]
                if low <= suffix < high:
                    child, count = children_of(trie, level, parent)
                    past = child + count
                    prefetch_node(trie, level - 1, suffix)
                parent += 1
            if child < past:
                parents[size], words[size] = suffix, word_of(trie, level + 1, child)
                places[size] = child
                size, child = size + 1, child + 1
        find_children(trie, level - 1, parents, words, found, size)
        for index in range(size):
            links[places[index]] = found[index]
