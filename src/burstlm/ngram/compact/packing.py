"""From any trie to its compact form."""

from functools import partial

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Array, Floats, Indexes, starts_of
from burstlm.base.errors import BurstlmError
from burstlm.base.kernel import inline, kernel
from burstlm.base.messages import progress
from burstlm.base.table import Address
from burstlm.ngram.compact.levels import SPARE_CELLS, PackedLevel, block_count, field_cells
from burstlm.ngram.compact.quantising import bin_of, codebook
from burstlm.ngram.compact.reading import BLOCK
from burstlm.ngram.nodes import backoff_of, logprob_of, word_of
from burstlm.ngram.trie import Level, Trie

_BLOCKS_PER_RANGE = 1 << 12  # A block fills whole cells, so threads never share one.
_MOST_NGRAMS = 2**32 - 1
_BACKOFF_SAVING = 2  # Backoff weights vary less than probabilities, and need fewer bits.


def packed(trie: Trie, bits: int) -> Trie:
    if max(trie.sizes) > _MOST_NGRAMS:
        raise BurstlmError(f"A compact model holds {_MOST_NGRAMS:,} n-grams an order. Prune first.")
    levels = trie.levels[:1]
    with progress("Packing", sum(trie.sizes[1:])) as advance:
        for level in range(1, trie.order):
            levels.append(_packed_level(trie, level, bits))
            advance(trie.sizes[level])
    return Trie(levels)


def _packed_level(trie: Trie, level: int, bits: int) -> PackedLevel:
    nodes, has_children = trie.levels[level], level + 1 < trie.order
    backoffs = nodes.backoffs if has_children else nodes.logprobs[:0]
    jobs = [(nodes.logprobs, bits), (backoffs, max(bits - _BACKOFF_SAVING, 4))]
    books, codes = zip(*threads.stream(lambda job: codebook(*job), jobs), strict=True)
    widths = [max(size - 1, 0).bit_length() for size in (trie.sizes[0], *map(len, books))]
    fields = np.zeros(field_cells(len(nodes), sum(widths)), np.uint32)
    threads.run(
        partial(_put_fields, trie.address, level, codes, tuple(widths), fields),
        threads.even_ranges(len(nodes), BLOCK * _BLOCKS_PER_RANGE),
    )
    values = np.concatenate(list(map(_padded, books, widths[1:])))
    children = _packed_children(nodes) if has_children else np.zeros(0, np.uint32)
    return PackedLevel(fields, values, children, np.array([len(nodes), *widths], np.int64))


def _padded(values: Floats, width: int) -> Floats:
    return np.pad(values, (0, (1 << width) - len(values)))


def _packed_children(nodes: Level) -> Array:
    """Each block's first child and the place of its offsets, then all the offsets."""
    blocks = block_count(len(nodes))
    ranges = threads.even_ranges(blocks, _BLOCKS_PER_RANGE)

    def starts(first: int, past: int) -> Indexes:
        real = nodes.child_starts(first * BLOCK, min(past * BLOCK, len(nodes)))
        return np.pad(real, (0, (past - first) * BLOCK + 1 - len(real)), "edge")

    parts = threads.run(lambda first, past: starts(first, past)[:-1:BLOCK].copy(), ranges)
    bases = np.concatenate([*parts, [nodes.first_child(len(nodes))]])
    places = 2 * len(bases) + starts_of(np.frexp(np.diff(bases))[1])
    cells = np.zeros(places[-1] + SPARE_CELLS, np.uint32)
    cells[: places[0] : 2], cells[1 : places[0] : 2] = bases, places
    threads.run(lambda a, b: _put_offsets(starts(a, b), places[a : b + 1], cells), ranges)
    return cells


@inline
def _put(cells: Array, position: int, width: int, value: int) -> None:
    if width:
        cells[position >> 5] |= value << (position & 31) & 0xFFFFFFFF
        if (position & 31) + width > 32:
            cells[(position >> 5) + 1] |= value >> (32 - (position & 31))


@kernel
def _put_fields(
    trie: Address,
    level: int,
    codes_by_bin: tuple[Indexes, ...],
    widths: tuple[int, ...],
    cells: Array,
    start: int,
    stop: int,
) -> None:
    (logprob_codes, backoff_codes), (word_bits, logprob_bits, backoff_bits) = codes_by_bin, widths
    for node in range(start, stop):
        position = node * (word_bits + logprob_bits + backoff_bits)
        _put(cells, position, word_bits, word_of(trie, level, node))
        codes = logprob_codes[bin_of(logprob_of(trie, level, node))] + 0
        if backoff_bits:
            codes |= backoff_codes[bin_of(backoff_of(trie, level, node))] << logprob_bits
        _put(cells, position + word_bits, logprob_bits + backoff_bits, codes)


@kernel
def _put_offsets(starts: Indexes, places: Indexes, cells: Array) -> None:
    for block in range(len(places) - 1):
        width, first = places[block + 1] - places[block], block * BLOCK
        for rank in range(BLOCK):
            offset = starts[first + rank + 1] - starts[first]
            _put(cells, 32 * places[block] + rank * width, width, offset)
