"""Class and skip n-grams: what followed each pattern's contexts in the corpus.

A table is a run of blocks in the order of their contexts' hashes, with a directory by the hash's
top bits. A block is a header and then a cell for each symbol that followed: the symbol, above
eight bits that stand for its count. Two contexts with one hash share a block, which is rare and
leaves every sum at one.
"""

from typing import NamedTuple

import numpy as np

from burstlm.adapt.arithmetic import ONE, ZERO, fill, log2
from burstlm.adapt.layout import BY_CHUNK, BY_TOKEN, COUNTED_BY, LENGTH, OUTPUT, PRIOR
from burstlm.adapt.lexicon import (
    Lexicon,
    context_key,
    mass_of_view,
    mixed_in,
    open_lexicon,
    share_of_symbol,
    symbol_of,
    token_before,
)
from burstlm.adapt.linking import stage
from burstlm.adapt.packing import (
    Cells,
    IntRows,
    Ints,
    Longs,
    Packed,
    RealRows,
    Reals,
    opener,
)
from burstlm.base import threads
from burstlm.base.arrays import Array, Floats, Ids, Indexes, starts_of
from burstlm.base.kernel import inline, kernel
from burstlm.base.machine import leading_zeros, prefetch
from burstlm.base.table import Address
from burstlm.ngram.smoothing.kneser_ney import FALLBACK_DISCOUNTS, estimate_discounts

MOST_WORDS = 1 << 24

# A block's header. _CODES is the context's count above its commonest symbol's.
_HASH, _SIZE, _KEPT, _CODES, _HEADER = range(5)
_HASH_BITS = 31
_LEAST_CONTEXT_COUNT = 2
_KEPT_UNIT = 64  # A block's discounted total is stored in fixed point.
_PRIOR = 0.1

_EXACT_COUNTS, _CODES_PER_DOUBLING = 64, 10
_COUNTS = np.arange(256.0)
_COUNTS[_EXACT_COUNTS:] = _EXACT_COUNTS * 2 ** (_COUNTS[:-_EXACT_COUNTS] / _CODES_PER_DOUBLING)


class Tables(NamedTuple):
    patterns: IntRows
    discounted: RealRows
    """By table, the discounted count that each code stands for."""
    directory_starts: Longs
    directories: Cells
    cell_starts: Longs
    cells: Cells


class Blocks(NamedTuple):
    """A reader's place in each table."""

    tables: Address
    lexicon: Address
    firsts: Longs
    sizes: Longs
    scales: Reals
    places: Longs
    spans: Longs


_open_tables, _open = opener(Tables), opener(Blocks)


def count_tables(patterns: Ids, lexicon: Lexicon, tokens: Ids, chunk_size: int) -> Tables:
    packed = Packed(lexicon)

    def count(pattern: Ids) -> tuple[Floats, Array, Array]:
        keys = np.empty(len(tokens), np.int64)
        spare_bits = _sort_keys(packed.address, pattern, tokens, chunk_size, keys)
        keys.sort()
        counts, occurrences = np.empty((2, len(keys)), np.int32)
        pairs = _merge(keys, spare_bits, pattern[COUNTED_BY] == BY_TOKEN, counts, occurrences)
        discounts = np.array([0, *(estimate_discounts(counts[:pairs]) or FALLBACK_DISCOUNTS)])
        discounted = np.maximum(_COUNTS - discounts[np.minimum(range(256), 3)], 0.05)
        # A whole number of units makes a block's total exact.
        units = np.round(discounted * _KEPT_UNIT).astype(np.int64)
        cells = np.empty(pairs + _HEADER * (len(keys) // _LEAST_CONTEXT_COUNT), np.uint32)
        blocks = np.empty(pairs + 1, np.int64)
        size = _write_blocks(keys[:pairs], spare_bits, counts, occurrences, units, cells, blocks)
        buckets = cells[blocks[:size]].astype(np.int64) * max(size, 1) >> _HASH_BITS
        directory = blocks[starts_of(np.bincount(buckets, minlength=max(size, 1)))]
        return units / _KEPT_UNIT, directory.astype(np.uint32), cells[: blocks[size]].copy()

    tables = list(threads.stream(count, patterns))
    discounted, directories, cells = ([table[part] for table in tables] for part in range(3))
    return Tables(
        patterns,
        np.array(discounted, np.float32).reshape(-1, len(_COUNTS)),
        starts_of(np.array([*map(len, directories)], np.int64)),
        np.concatenate([np.zeros(0, np.uint32), *directories]),
        starts_of(np.array([*map(len, cells)], np.int64)),
        np.concatenate([np.zeros(0, np.uint32), *cells]),
    )


def start_blocks(tables: Packed[Tables], lexicon: Packed[Lexicon]) -> Packed[Blocks]:
    count = len(tables.record.patterns)
    firsts, sizes, places, spans = np.zeros((4, count), np.int64)
    scales = np.zeros(count, np.float32)
    record = Blocks(tables.address, lexicon.address, firsts, sizes, scales, places, spans)
    return Packed(record, tables, lexicon)


def tables_are_sound(tables: Tables, symbols: Indexes) -> bool:
    """Whether every block lies within its table, given the number of symbols in each view."""
    count = len(tables.patterns)
    extents = [(tables.directory_starts, tables.directories), (tables.cell_starts, tables.cells)]
    if tables.discounted.shape != (count, len(_COUNTS)) or not all(
        len(starts) == count + 1
        and starts[0] == 0
        and (np.diff(starts) >= 0).all()
        and starts[-1] == len(array)
        for starts, array in extents
    ):
        return False
    packed, limits = Packed(tables), symbols[tables.patterns[:, OUTPUT]].tolist()
    return all(threads.stream(lambda t: _is_sound(packed.address, t, limits[t]), range(count)))


@kernel
def _is_sound(address: Address, table: int, symbols: int) -> bool:
    tables = _open_tables(address)
    first, past = tables.directory_starts[table], tables.directory_starts[table + 1]
    cells = tables.cells[tables.cell_starts[table] : tables.cell_starts[table + 1]]
    block, sound = 0, past - first > 1
    for start in tables.directories[first:past]:
        while block < start and block + _HEADER <= len(cells):
            stop = block + _HEADER + cells[block + _SIZE]
            sound &= cells[block + _KEPT] > 0
            for cell in cells[block + _HEADER : stop]:
                sound &= cell >> 8 < symbols
            block = stop
        sound &= block == start
    return sound and block == len(cells)


@inline
def _context_hash(lexicon: Address, pattern: Ids, tokens: Ids, position: int) -> int:
    return context_key(lexicon, pattern, tokens, position) >> 32 & (1 << _HASH_BITS) - 1


@inline
def _code(count: int) -> int:
    if count < _EXACT_COUNTS:
        return count
    return min(_EXACT_COUNTS + int(_CODES_PER_DOUBLING * log2(count / _EXACT_COUNTS) + 0.5), 255)


@kernel
def _sort_keys(lexicon: Address, pattern: Ids, tokens: Ids, chunk_size: int, keys: Indexes) -> int:
    """Hash, symbol and, in the spare bits that are returned, what makes an occurrence differ."""
    spare_bits = leading_zeros(len(open_lexicon(lexicon).frequency) - 1) - 32
    for position in range(len(tokens)):
        kind = 0
        if pattern[COUNTED_BY] == BY_CHUNK:
            kind = position // (4 * chunk_size)
        elif pattern[COUNTED_BY] != BY_TOKEN:
            earlier = token_before(tokens, position, pattern[LENGTH] + 1)
            kind = mixed_in(0, symbol_of(lexicon, pattern[COUNTED_BY], earlier))
        symbol = symbol_of(lexicon, pattern[OUTPUT], tokens[position])
        context = _context_hash(lexicon, pattern, tokens, position)
        keys[position] = context << 32 | symbol << spare_bits | kind & (1 << spare_bits) - 1
    return spare_bits


@kernel
def _merge(keys: Indexes, spare_bits: int, count_all: bool, counts: Ids, occurrences: Ids) -> int:
    """Leave one key for each context and symbol, and return how many there are."""
    pairs, previous, count, seen = 0, -1, 0, 0
    for index in range(len(keys)):
        key = keys[index]
        same = key >> spare_bits == previous >> spare_bits
        pairs += not same
        count, seen = count * same + (count_all | (key != previous)), seen * same + 1
        keys[pairs - 1], counts[pairs - 1], occurrences[pairs - 1] = key, count, seen
        previous = key
    return pairs


@kernel
def _write_blocks(
    keys: Indexes,
    spare_bits: int,
    counts: Ids,
    occurrences: Ids,
    units: Indexes,
    cells: Array,
    blocks: Indexes,
) -> int:
    size = place = first = 0
    while first < len(keys):
        past, total, seen = first, 0, 0
        while past < len(keys) and keys[past] >> 32 == keys[first] >> 32:
            total, seen = total + counts[past], seen + occurrences[past]
            past += 1
        if seen >= _LEAST_CONTEXT_COUNT:
            kept = largest = 0
            for pair in range(first, past):
                code, symbol = _code(counts[pair]), (keys[pair] & 0xFFFFFFFF) >> spare_bits
                cells[place + _HEADER + pair - first] = symbol << 8 | code
                kept, largest = kept + units[code], max(largest, code)
            cells[place + _HASH], cells[place + _SIZE] = keys[first] >> 32, past - first
            cells[place + _KEPT], cells[place + _CODES] = kept, _code(total) << 8 | largest
            blocks[size] = place
            size, place = size + 1, place + _HEADER + past - first
        first = past
    blocks[size] = place
    return size


@stage
def look_tables(address: Address, tokens: Ints, position: int, clues: RealRows) -> None:
    """Each step is taken for all tables before the next, so that the waits for memory overlap."""
    at = _open(address)
    tables = _open_tables(at.tables)
    hashes = at.spans
    for table in range(len(hashes)):
        hashes[table] = _context_hash(at.lexicon, tables.patterns[table], tokens, position)
        start, stop = tables.directory_starts[table], tables.directory_starts[table + 1]
        at.places[table] = start + (hashes[table] * (stop - start - 1) >> _HASH_BITS)
        prefetch(tables.directories, at.places[table])
    for table in range(len(hashes)):
        at.firsts[table] = tables.cell_starts[table] + tables.directories[at.places[table]]
        prefetch(tables.cells, at.firsts[table])
        prefetch(tables.cells, at.firsts[table] + 16)
    for table in range(len(hashes)):
        block = at.firsts[table]
        stop = tables.cell_starts[table] + tables.directories[at.places[table] + 1]
        while block < stop and tables.cells[block + _HASH] != hashes[table]:
            block += _HEADER + tables.cells[block + _SIZE]
        at.firsts[table], at.sizes[table] = block + _HEADER, 0
        if block < stop:
            at.sizes[table] = tables.cells[block + _SIZE]
            at.scales[table] = scale = _KEPT_UNIT / tables.cells[block + _KEPT]
            codes, row = tables.cells[block + _CODES], clues[table]
            total = _COUNTS[codes >> 8 & 255]
            row[PRIOR] = _PRIOR / (scale * total)
            row[1], row[2] = log2(1 + total), log2(total / at.sizes[table])
            row[3], row[4] = scale * tables.discounted[table, codes & 255], 1 / (scale * total)


@stage
def probe_tables(address: Address, word: int, values: Reals) -> None:
    """Bisects all the blocks in step."""
    at = _open(address)
    tables = _open_tables(at.tables)
    longest = 0
    for table in range(len(at.sizes)):
        at.places[table], at.spans[table] = at.firsts[table], at.sizes[table]
        longest = max(longest, at.sizes[table])
    while longest > 1:
        longest -= longest >> 1
        for table in range(len(at.sizes)):
            half = at.spans[table] >> 1
            if half:
                symbol = symbol_of(at.lexicon, tables.patterns[table, OUTPUT], word)
                at.places[table] += half * (tables.cells[at.places[table] + half] >> 8 <= symbol)
                at.spans[table] -= half
                prefetch(tables.cells, at.places[table] + (at.spans[table] >> 1))
    for table in range(len(at.sizes)):
        view = tables.patterns[table, OUTPUT]
        if at.sizes[table]:
            cell = tables.cells[at.places[table]]
            if cell >> 8 == symbol_of(at.lexicon, view, word):
                share = at.scales[table] * tables.discounted[table, cell & 255]
                values[table] = share * share_of_symbol(at.lexicon, view, word)


@stage
def spread_tables(address: Address, weights: Reals, by_word: Reals, by_class: Reals) -> None:
    at = _open(address)
    tables = _open_tables(at.tables)
    for table in range(len(at.sizes)):
        mass = mass_of_view(at.lexicon, tables.patterns[table, OUTPUT], by_word, by_class)
        weight, discounted = weights[table] * at.scales[table], tables.discounted[table]
        cells = tables.cells[at.firsts[table] : at.firsts[table] + at.sizes[table]]
        for index in range(len(cells)):
            cell = cells[index]
            mass[np.uint32(cell >> 8)] += weight * discounted[np.uint8(cell)]


@stage
def spread_ratios(address: Address, clues: RealRows, ratios: RealRows) -> None:
    """By table, P(class | context) / P(class). What the discounts free goes by frequency."""
    at = _open(address)
    tables, words = _open_tables(at.tables), open_lexicon(at.lexicon)
    for table in range(len(at.sizes)):
        kept, row = min(clues[table, 4], ONE) if at.sizes[table] else ZERO, ratios[table]
        fill(row, ONE - kept)
        scales = words.class_scales[words.class_starts[tables.patterns[table, OUTPUT] - 1] :]
        weight, discounted = kept * at.scales[table], tables.discounted[table]
        cells = tables.cells[at.firsts[table] : at.firsts[table] + at.sizes[table]]
        for index in range(len(cells)):
            symbol = np.uint32(cells[index] >> 8)
            row[symbol] += weight * discounted[np.uint8(cells[index])] * scales[symbol]
