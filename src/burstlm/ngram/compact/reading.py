"""How kernels read a packed level. nodes.py chooses between these and the plain layout.

docs/model-file.md gives the layout. `level` is 1 or more: unigrams are never packed.
"""

import numpy as np

from burstlm.base.arrays import Array
from burstlm.base.kernel import inline
from burstlm.base.machine import load_uint64, prefetch
from burstlm.base.table import Address, table_array

LAYOUTS = 0
"""The place in a trie's table of its packed levels' layouts, one after another."""
ARRAYS_PER_LEVEL = 3
BLOCK = 32
"""Nodes that share a base for their children. So many offsets of b bits fill b 32-bit cells."""

SIZE, WORD_BITS, LOGPROB_BITS, BACKOFF_BITS = range(4)
_FIELDS, _VALUES, _CHILDREN = range(1, 4)


@inline
def _widths(trie: Address, level: int) -> tuple[int, int, int]:
    layouts, row = table_array(trie, LAYOUTS, np.int64), 4 * (level - 1)
    return (
        layouts[np.uint64(row + WORD_BITS)],
        layouts[np.uint64(row + LOGPROB_BITS)],
        layouts[np.uint64(row + BACKOFF_BITS)],
    )


@inline
def _bits(data: Array, position: int, width: int) -> int:
    return np.int64(load_uint64(data, position >> 3)).item() >> (position & 7) & ~(-1 << width)


@inline
def packed_word(trie: Address, level: int, node: int) -> int:
    word, logprob, backoff = _widths(trie, level)
    fields = table_array(trie, ARRAYS_PER_LEVEL * level + _FIELDS, np.uint8)
    return _bits(fields, node * (word + logprob + backoff), word)


@inline
def packed_logprob(trie: Address, level: int, node: int) -> float:
    word, logprob, backoff = _widths(trie, level)
    fields = table_array(trie, ARRAYS_PER_LEVEL * level + _FIELDS, np.uint8)
    code = _bits(fields, node * (word + logprob + backoff) + word, logprob)
    return table_array(trie, ARRAYS_PER_LEVEL * level + _VALUES, np.float32)[np.uint64(code)]


@inline
def packed_backoff(trie: Address, level: int, node: int) -> float:
    word, logprob, backoff = _widths(trie, level)
    fields = table_array(trie, ARRAYS_PER_LEVEL * level + _FIELDS, np.uint8)
    code = _bits(fields, node * (word + logprob + backoff) + word + logprob, backoff)
    values = table_array(trie, ARRAYS_PER_LEVEL * level + _VALUES, np.float32)
    return values[np.uint64((1 << logprob) + code)]


@inline
def _block(trie: Address, level: int, node: int) -> tuple[int, int, int]:
    """The first child of a node's block, the place in bits of the node's offset, and its width."""
    cells = table_array(trie, ARRAYS_PER_LEVEL * level + _CHILDREN, np.uint32)
    head = (node // BLOCK) * 2
    start = np.int64(cells[np.uint64(head + 1)]).item()
    width = cells[np.uint64(head + 3)] - start
    return np.int64(cells[np.uint64(head)]).item(), 32 * start + (node % BLOCK) * width, width


@inline
def packed_children(trie: Address, level: int, node: int) -> tuple[int, int]:
    """A node's offset says where its children end, and so the one before where they start."""
    offsets = table_array(trie, ARRAYS_PER_LEVEL * level + _CHILDREN, np.uint8)
    base, position, width = _block(trie, level, node)
    before = _bits(offsets, position - width, width) * (node % BLOCK > 0)
    return base + before, (_bits(offsets, position, width) - before) & 0xFFFFFFFF


@inline
def prefetch_fields(trie: Address, level: int, node: int) -> None:
    word, logprob, backoff = _widths(trie, level)
    fields = table_array(trie, ARRAYS_PER_LEVEL * level + _FIELDS, np.uint8)
    prefetch(fields, node * (word + logprob + backoff) >> 3)


@inline
def prefetch_block(trie: Address, level: int, node: int) -> None:
    cells = table_array(trie, ARRAYS_PER_LEVEL * level + _CHILDREN, np.uint32)
    prefetch(cells, (node // BLOCK) * 2)


@inline
def prefetch_offset(trie: Address, level: int, node: int) -> None:
    """This reads the node's block."""
    offsets = table_array(trie, ARRAYS_PER_LEVEL * level + _CHILDREN, np.uint8)
    prefetch(offsets, _block(trie, level, node)[1] >> 3)
