"""How kernels read a trie, given its address.

Level k holds the (k + 1)-grams in the order of their word ids, so the successors of a context,
its children, stand side by side. A node is an index into a level, and -1 is no node. At level 0
the node is the word's id.

A compact trie packs every level but the first. Which kind a trie is never changes within a kernel,
so the processor always guesses that branch.
"""

import numpy as np

from burstlm.base.arrays import Indexes
from burstlm.base.kernel import inline
from burstlm.base.machine import prefetch
from burstlm.base.table import Address, table_array, table_size
from burstlm.ngram.compact.reading import (
    ARRAYS_PER_LEVEL,
    LAYOUTS,
    packed_backoff,
    packed_children,
    packed_logprob,
    packed_word,
    prefetch_block,
    prefetch_fields,
)

# A node's record is four 32-bit cells, so one cache line serves a look-up. The top level has two.
WORD, LOGPROB, BACKOFF, FIRST_CHILD = range(4)

_RECORDS, _SLOTS, _WRAPS = range(1, 4)


@inline
def order_of(trie: Address) -> int:
    return table_size(trie) // ARRAYS_PER_LEVEL


@inline
def is_packed(trie: Address, level: int) -> bool:
    return len(table_array(trie, LAYOUTS, np.int64)) > 0 and level > 0


@inline
def _cell(trie: Address, level: int, node: int) -> int:
    has_children = ARRAYS_PER_LEVEL * (level + 1) + 1 < table_size(trie)
    return node << (1 + has_children)


@inline
def word_of(trie: Address, level: int, node: int) -> int:
    if is_packed(trie, level):
        return np.int32(packed_word(trie, level, node)).item()
    records = table_array(trie, ARRAYS_PER_LEVEL * level + _RECORDS, np.int32)
    return records[np.uint64(_cell(trie, level, node) + WORD)]


@inline
def logprob_of(trie: Address, level: int, node: int) -> float:
    if is_packed(trie, level):
        return packed_logprob(trie, level, node)
    records = table_array(trie, ARRAYS_PER_LEVEL * level + _RECORDS, np.float32)
    return records[np.uint64(_cell(trie, level, node) + LOGPROB)]


@inline
def backoff_of(trie: Address, level: int, node: int) -> float:
    """Below the top level only."""
    if is_packed(trie, level):
        return packed_backoff(trie, level, node)
    records = table_array(trie, ARRAYS_PER_LEVEL * level + _RECORDS, np.float32)
    return records[np.uint64(4 * node + BACKOFF)]


@inline
def children_of(trie: Address, level: int, node: int) -> tuple[int, int]:
    """The first of a node's children in the next level, and how many it has."""
    if is_packed(trie, level):
        return packed_children(trie, level, node)
    records = table_array(trie, ARRAYS_PER_LEVEL * level + _RECORDS, np.uint32)
    first = 0 + records[np.uint64(4 * node + FIRST_CHILD)]
    count = (records[np.uint64(4 * node + 4 + FIRST_CHILD)] - first) & 0xFFFFFFFF
    # A record holds the low 32 bits. The level lists the nodes at which they start again.
    wraps = table_array(trie, ARRAYS_PER_LEVEL * level + _WRAPS, np.int64)
    passed = 0
    while passed < len(wraps) and wraps[passed] <= node:
        passed += 1
    return first + (passed << 32), count


@inline
def prefetch_node(trie: Address, level: int, node: int) -> None:
    """Start loading a node's record, and the next one, which ends its children."""
    if is_packed(trie, level):
        prefetch_fields(trie, level, node)
        prefetch_block(trie, level, node)
        return
    records = table_array(trie, ARRAYS_PER_LEVEL * level + _RECORDS, np.int32)
    prefetch(records, _cell(trie, level, node))
    prefetch(records, _cell(trie, level, node + 1))


@inline
def slots_of(trie: Address, level: int) -> Indexes:
    return table_array(trie, ARRAYS_PER_LEVEL * level + _SLOTS, np.uint32)
