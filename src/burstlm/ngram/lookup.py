"""Finding a context's child by its word.

A context with many children has a small hash table of its own, at 1.5 times their place in the
level's slots. So the index is built a range at a time, with no scattered writes. A slot holds a
child's rank plus one, under as many bits of the word's hash as fit. Hits are confirmed against
the record, so a look-up is exact.

A packed level has no room for tables, and is searched by bisection.
"""

import numpy as np

from burstlm.base.arrays import Ids, Indexes
from burstlm.base.kernel import inline, kernel
from burstlm.base.machine import (
    LANES,
    lanes_at_most,
    leading_zeros,
    prefetch,
    stack_array,
    trailing_zeros,
)
from burstlm.base.table import Address
from burstlm.ngram.compact.reading import (
    packed_word,
    prefetch_block,
    prefetch_fields,
    prefetch_offset,
)
from burstlm.ngram.nodes import children_of, is_packed, prefetch_node, slots_of, word_of

BATCH = 256
"""Look-ups in flight at once: enough to hide the wait for memory, and still in the first cache."""

_FEW = 4  # So many children share a cache line or two, and need no table.


def slot_count(nodes: int) -> int:
    return (3 * nodes >> 1) + LANES  # Slots are read LANES at a time.


@inline
def _hash(word: int) -> int:
    mixed = word * 0x9E3779B1 & 0xFFFFFFFF
    return (mixed ^ mixed >> 15) * 0x2C1B3C6D & 0xFFFFFFFF


@inline
def _table(first: int, count: int, word: int) -> tuple[int, int, int]:
    """Where the slots of some children start and stop, and a word's home among them."""
    start, stop = 3 * first >> 1, 3 * (first + count) >> 1
    return start, stop, start + ((_hash(word) >> 1) * (stop - start) >> 31)


@inline
def _tag(count: int, word: int) -> int:
    return _hash(word) << (64 - leading_zeros(count)) & 0xFFFFFFFF


@kernel
def index_children(trie: Address, level: int, start: int, stop: int) -> None:
    """Fill the zeroed slots for the children of the nodes `start..stop` of `level`."""
    slots = slots_of(trie, level + 1)
    for parent in range(start, stop):
        first, count = children_of(trie, level, parent)
        if count > _FEW:
            for rank in range(count):
                word = word_of(trie, level + 1, first + rank)
                table_start, table_stop, slot = _table(first, count, word)
                while slots[slot]:
                    slot = slot + 1 if slot + 1 < table_stop else table_start
                slots[slot] = _tag(count, word) | (rank + 1)


@inline
def _among_few(trie: Address, level: int, first: int, count: int, word: int) -> int:
    """The node with this word among a few of `level`, or -1. There is no branch to guess."""
    matches = 0
    for rank in range(_FEW):
        matches |= (word_of(trie, level, first + max(min(rank, count - 1), 0)) == word) << rank
    return (first + trailing_zeros(matches)) | -np.int64(matches & ~(-1 << count) == 0).item()


@inline
def _likely_among_many(trie: Address, level: int, first: int, count: int, word: int) -> int:
    """The node of `level` that probably has this word, or -1 if none of these children has."""
    slots = slots_of(trie, level)
    start, stop, slot = _table(first, count, word)
    tag = _tag(count, word)
    for _ in range(count):
        inside = ~(-1 << min(stop - slot, LANES))
        empty = lanes_at_most(slots, slot, 0, 0) & inside
        decisive = empty | lanes_at_most(slots, slot, tag, count) & inside
        if decisive:
            lane = trailing_zeros(decisive)
            return (first + (slots[np.uint64(slot + lane)] ^ tag) - 1) | -(empty >> lane & 1)
        slot = slot + LANES if slot + LANES < stop else start
    return -1


@inline
def first_child_from(trie: Address, level: int, parent: int, word: int) -> int:
    """The place of the first child of `parent`, at `level`, with this word or a later one."""
    low, count = children_of(trie, level, parent)
    high = low + count
    while low < high:
        middle = (low + high) >> 1
        if word_of(trie, level + 1, middle) < word:
            low = middle + 1
        else:
            high = middle
    return low


@inline
def _confirmed(trie: Address, level: int, parent: int, word: int, likely: int) -> int:
    if (word_of(trie, level + 1, max(likely, 0)) ^ word) & ~(likely >> 63) == 0:
        return likely
    # Another word had the same tag, which is rare.
    return _bisected(trie, level, parent, word)


@inline
def _bisected(trie: Address, level: int, parent: int, word: int) -> int:
    first, count = children_of(trie, level, parent)
    child = first_child_from(trie, level, parent, word)
    return child if child < first + count and word_of(trie, level + 1, child) == word else -1


@kernel
def find_child(trie: Address, level: int, parent: int, word: int) -> int:
    """The node of the next level that extends `parent`, a node of `level` or -1, by `word`."""
    if parent < 0:
        return -1
    if is_packed(trie, level + 1):
        return _bisected(trie, level, parent, word)
    first, count = children_of(trie, level, parent)
    if count <= _FEW:
        return _among_few(trie, level + 1, first, count, word)
    likely = _likely_among_many(trie, level + 1, first, count, word)
    return _confirmed(trie, level, parent, word, likely)


@kernel
def _bisect_together(
    trie: Address, level: int, parents: Indexes, words: Indexes, found: Indexes, size: int
) -> None:
    """`find_children` in a packed level: one step of every search, then the next."""
    counts, unsettled = stack_array(BATCH, np.int64), stack_array(BATCH, np.uint16)
    for index in range(size if level else 0):
        prefetch_offset(trie, level, max(parents[index], 0))
    active = 0
    for index in range(size):
        found[index], count = children_of(trie, level, max(parents[index], 0))
        counts[index] = count & ~(parents[index] >> 63)
        prefetch_fields(trie, level + 1, found[index] + (counts[index] >> 1))
        unsettled[active] = index
        active += counts[index] > 1
    while active:
        going_on = 0
        for index in unsettled[:active]:
            half = counts[index] >> 1
            later = (packed_word(trie, level + 1, found[index] + half) - words[index] - 1) >> 63
            found[index] += half & later
            counts[index] = half + (counts[index] & later & 1)
            prefetch_fields(trie, level + 1, found[index] + (counts[index] >> 1))
            unsettled[going_on] = index
            going_on += counts[index] > 1
        active = going_on
    for index in range(size):
        missed = (packed_word(trie, level + 1, found[index]) != words[index]) | (counts[index] == 0)
        found[index] |= -np.int64(missed).item()
        prefetch_block(trie, level + 1, found[index])


@kernel
def find_children(
    trie: Address, level: int, parents: Indexes, words: Indexes, found: Indexes, size: int
) -> None:
    """`find_child` for up to BATCH pairs, several times faster because the waits overlap.

    It helps to have called `prefetch_node` on the parents, or to have just found them.
    """
    if is_packed(trie, level + 1):
        _bisect_together(trie, level, parents, words, found, size)
        return
    slots = slots_of(trie, level + 1)
    counts = stack_array(BATCH, np.int64)
    # Sorted into two lists, the pairs go through loops with no branches to guess.
    with_few, with_many = stack_array(BATCH, np.uint16), stack_array(BATCH, np.uint16)
    few = many = 0
    for index in range(size):
        found[index], count = children_of(trie, level, max(parents[index], 0))
        counts[index] = count & ~(parents[index] >> 63)
        with_few[few] = with_many[many] = index
        few += counts[index] <= _FEW
        many += counts[index] > _FEW
    for index in with_many[:many]:
        home = _table(found[index], counts[index], words[index])[2]
        prefetch(slots, home)
        prefetch(slots, home + LANES - 1)
    for index in with_few[:few]:
        prefetch_node(trie, level + 1, found[index])
        prefetch_node(trie, level + 1, found[index] + counts[index] - 1)
    for index in with_many[:many]:
        found[index] = _likely_among_many(
            trie, level + 1, found[index], counts[index], words[index]
        )
        prefetch_node(trie, level + 1, found[index])
    for index in with_few[:few]:
        found[index] = _among_few(trie, level + 1, found[index], counts[index], words[index])
    for index in with_many[:many]:
        found[index] = _confirmed(trie, level, parents[index], words[index], found[index])


@kernel
def find_ngram(trie: Address, words: Ids) -> int:
    """The node of level `len(words) - 1` that spells these words, or -1."""
    node = np.int64(words[0]).item()
    for level in range(len(words) - 1):
        node = find_child(trie, level, node, np.int64(words[level + 1]).item())
    return node
