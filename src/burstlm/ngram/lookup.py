"""Finding a context's child by its word.

A context with many children has a small hash table of its own, at 1.5 times their place in the
level's slots. So the index is built a range at a time, with no scattered writes. A slot holds a
child's rank plus one, under as many bits of the word's hash as fit. Hits are confirmed against
the record, so a look-up is exact.
"""

import numpy as np

from burstlm.base.arrays import Ids, Indexes
from burstlm.base.kernel import inline, kernel
from burstlm.base.machine import leading_zeros, prefetch
from burstlm.base.table import Address
from burstlm.ngram.nodes import children_of, prefetch_node, slots_of, word_of

BATCH = 256
"""Look-ups in flight at once: enough to hide the wait for memory, and still in the first cache."""

_FEW = 4  # So many children share a cache line or two, and need no table.


def slot_count(nodes: int) -> int:
    return 3 * nodes >> 1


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
def _likely_child(trie: Address, level: int, first: int, count: int, word: int) -> int:
    """The node of `level` that probably has this word, or -1 if none of these children has."""
    if count <= _FEW:
        found = -1
        for rank in range(_FEW):
            # A fixed number of steps leaves the processor no branch to guess.
            child = first + max(min(rank, count - 1), 0)
            found = child if word_of(trie, level, child) == word else found
        return found if count else -1
    slots = slots_of(trie, level)
    start, stop, slot = _table(first, count, word)
    tag = _tag(count, word)
    for _ in range(stop - start):
        entry = slots[np.uint64(slot)]
        if entry == 0:
            break
        if 0 < entry ^ tag <= count:
            return first + (entry ^ tag) - 1
        slot = slot + 1 if slot + 1 < stop else start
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
    if likely < 0 or word_of(trie, level + 1, likely) == word:
        return likely
    first, count = children_of(trie, level, parent)
    child = first_child_from(trie, level, parent, word)
    return child if child < first + count and word_of(trie, level + 1, child) == word else -1


@kernel
def find_child(trie: Address, level: int, parent: int, word: int) -> int:
    """The node of the next level that extends `parent`, a node of `level` or -1, by `word`."""
    if parent < 0:
        return -1
    first, count = children_of(trie, level, parent)
    likely = _likely_child(trie, level + 1, first, count, word)
    return _confirmed(trie, level, parent, word, likely)


@kernel
def find_children(
    trie: Address, level: int, parents: Indexes, words: Indexes, found: Indexes, size: int
) -> None:
    """`find_child` for up to BATCH pairs, several times faster because the waits overlap.

    It helps to have called `prefetch_node` on the parents, or to have just found them.
    """
    slots = slots_of(trie, level + 1)
    for index in range(size):
        first, count = children_of(trie, level, max(parents[index], 0))
        if count <= _FEW:
            prefetch_node(trie, level + 1, first)
        else:
            prefetch(slots, _table(first, count, words[index])[2])
    for index in range(size):
        first, count = children_of(trie, level, max(parents[index], 0))
        count = count if parents[index] >= 0 else 0
        found[index] = _likely_child(trie, level + 1, first, count, words[index])
        prefetch_node(trie, level + 1, max(found[index], 0))
    for index in range(size):
        found[index] = _confirmed(trie, level, parents[index], words[index], found[index])


@kernel
def find_ngram(trie: Address, words: Ids) -> int:
    """The node of level `len(words) - 1` that spells these words, or -1."""
    node = np.int64(words[0]).item()
    for level in range(len(words) - 1):
        node = find_child(trie, level, node, np.int64(words[level + 1]).item())
    return node
