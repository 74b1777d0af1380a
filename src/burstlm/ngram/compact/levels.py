"""A packed level, as Python sees it."""

from functools import cached_property, partial
from typing import Any

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Array, Indexes
from burstlm.base.kernel import kernel
from burstlm.base.table import Address, ArrayTable
from burstlm.ngram.compact.reading import (
    ARRAYS_PER_LEVEL,
    BLOCK,
    SIZE,
    packed_backoff,
    packed_children,
    packed_logprob,
    packed_word,
)
from burstlm.ngram.nodes import BACKOFF, FIRST_CHILD, LOGPROB, WORD
from burstlm.ngram.trie import Level

SPARE_CELLS = 2
"""Bits are read 64 at a time, so each array of them ends in this many more 32-bit cells."""


class PackedLevel(Level):
    """Queries read it in place. Work on whole columns unpacks its `records` first, once."""

    wraps = np.zeros(0, np.int64)

    def __init__(self, fields: Array, values: Array, children: Array, layout: Array) -> None:
        self._fields, self._values, self._children, self._layout = fields, values, children, layout
        # To kernels it is the second level of a trie with no first.
        self._table = ArrayTable(
            [layout, *[self.wraps] * ARRAYS_PER_LEVEL, fields, values, children]
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return PackedLevel, tuple(self.sections().values())

    def __repr__(self) -> str:
        return f"<PackedLevel of {len(self):,} n-grams>"

    def __len__(self) -> int:
        return int(self._layout[SIZE])

    def sections(self) -> dict[str, Array]:
        arrays = self._fields, self._values, self._children, self._layout
        return dict(zip(("fields", "values", "children", "layout"), arrays, strict=True))

    @cached_property
    def records(self) -> Array:
        records = np.zeros((len(self) + 1, 4 if len(self._children) else 2), np.int32)
        unpack = partial(_unpack, self._table.address, records, records.view(np.float32))
        threads.run(unpack, threads.even_ranges(len(records)))
        records.flags.writeable = False
        return records

    def child_starts(self, start: int, stop: int) -> Indexes:
        return self.first_children(np.arange(start, stop + 1))

    def require_shape(self, level: int, order: int) -> None:
        kinds = [(each.dtype, each.ndim) for each in self.sections().values()]
        expected = [(np.dtype(each), 1) for each in (np.uint32, np.float32, np.uint32, np.int64)]
        if kinds != expected or len(self._layout) != 4 or not self._fits(level + 1 < order):
            raise ValueError(f"its {level + 1}-grams have the wrong shape")

    def _fits(self, has_children: bool) -> bool:
        size, word, logprob, backoff = self._layout.tolist()
        if size < 0 or not (0 < word < 32 and 0 <= logprob <= 16 and 0 <= backoff <= 16):
            return False
        lengths = field_cells(size, word + logprob + backoff), (1 << logprob) + (1 << backoff)
        if (len(self._fields), len(self._values)) != lengths:
            return False
        if not has_children:
            return not len(self._children)
        heads = 2 * (block_count(size) + 1)
        places = self._children[1:heads:2].astype(np.int64)
        return bool(
            len(self._children) > heads == places[0]
            and len(self._children) == places[-1] + SPARE_CELLS
            and np.all((np.diff(places) >= 0) & (np.diff(places) <= 32))
            and _in_sequence(self._table.address, size)
        )

    def first_children(self, nodes: Indexes) -> Indexes:
        firsts = np.empty(len(nodes), np.int64)
        _find_firsts(self._table.address, nodes, firsts)
        return firsts


def field_cells(size: int, width: int) -> int:
    """As in the plain layout, there is room for a closing node."""
    return -(-(size + 1) * width // 32) + SPARE_CELLS


def block_count(size: int) -> int:
    return size // BLOCK + 1


@kernel
def _in_sequence(level: Address, size: int) -> bool:
    """Each block's children start where those of the block before end."""
    sound = True
    for node in range(BLOCK, size + 1, BLOCK):
        first, count = packed_children(level, 1, node - 1)
        sound &= first + count == packed_children(level, 1, node)[0]
    return sound


@kernel
def _find_firsts(level: Address, nodes: Indexes, firsts: Indexes) -> None:
    for index in range(len(nodes)):
        firsts[index] = packed_children(level, 1, nodes[index])[0]


@kernel
def _unpack(level: Address, cells: Array, numbers: Array, start: int, stop: int) -> None:
    for node in range(start, stop):
        cells[node, WORD] = packed_word(level, 1, node)
        numbers[node, LOGPROB] = packed_logprob(level, 1, node)
        if cells.shape[1] > BACKOFF:
            numbers[node, BACKOFF] = packed_backoff(level, 1, node)
            cells[node, FIRST_CHILD] = packed_children(level, 1, node)[0]
