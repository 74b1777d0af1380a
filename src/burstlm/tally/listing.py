"""Between a tree of counts and plain lists of n-grams."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from burstlm.base import memory, threads
from burstlm.base.arrays import Bytes, Ids, Indexes, index_type
from burstlm.base.kernel import inline, kernel
from burstlm.base.table import Address, ArrayTable, table_array
from burstlm.ngram.branches import Branch, Growth
from burstlm.ngram.merging import Tree, grouped, require_countable, tree_of
from burstlm.text.markers import FIRST_WORD

_WORDS, _STARTS, _OCCURRENCES, _ARRAYS_PER_LEVEL = range(4)
# At each level a walk has: the first child and the end of the markers among them, the next word
# and the end of those, and the rank of the last one listed.
_FIRST, _MARKERS_END, _NEXT, _END, _RANK, _PLACE_CELLS = range(6)
_BYTES_PER_NGRAM = 200  # While a list becomes a tree.
_LONGEST_LIST = 1 << 22


class Ngrams(NamedTuple):
    """Of any lengths, in any order, perhaps repeated."""

    words: Ids
    """One n-gram after another."""
    lengths: Bytes
    counts: Indexes


def list_size() -> int:
    """How many n-grams each thread can make a tree of."""
    workers = min(threads.thread_count(), memory.most_threads())
    return min(memory.window_bytes() // (_BYTES_PER_NGRAM * workers), _LONGEST_LIST)


def tree_of_list(ngrams: Ngrams, vocabulary_size: int, order: int) -> Tree:
    """Contexts that are not listed count zero, and n-grams beyond `order` are left out."""
    words, lengths, counts = ngrams
    total = counts.sum(dtype=float)
    require_countable(total)
    positions = np.cumsum(lengths, dtype=np.int64) - lengths
    nodes = words[positions].astype(np.int64)
    unigrams = np.zeros(vocabulary_size, np.int64)
    np.add.at(unigrams, nodes, counts * (lengths == 1))
    branch = Branch(0, [np.arange(vocabulary_size, dtype=np.int32)], [unigrams], [])
    word_bits = vocabulary_size.bit_length()
    for level in range(1, order):
        longer = np.flatnonzero(lengths > level)
        positions, lengths, counts = positions[longer] + 1, lengths[longer], counts[longer]
        keys = nodes[longer] << word_bits | words[positions]
        own = counts * (lengths == level + 1)
        children, totals, child_counts, nodes = grouped(keys, own, word_bits, len(branch.words[-1]))
        branch.words.append(children)
        branch.occurrences.append(totals)
        branch.child_counts.append(child_counts)
    return tree_of(Growth(iter([branch]), list(map(len, branch.words)), index_type(int(total))))


def lists_of_tree(tree: Tree, ranks: Indexes, size: int) -> Iterator[Ngrams]:
    """Every node, each before its children, in lists of at most `size`.

    `ranks` orders the words. It may differ from the order of ids only in where the markers are.
    """
    levels: Sequence[Any] = tree.levels
    pairs = zip(levels, tree.occurrences, strict=True)
    arrays = [each for level, counts in pairs for each in (level.words, level.starts, counts)]
    table, order = ArrayTable(arrays), len(tree.levels)
    places, path = np.zeros((order, _PLACE_CELLS), np.int64), np.zeros(order, np.int32)
    places[0] = 0, FIRST_WORD, FIRST_WORD, len(ranks), -1
    level = 0
    while level >= 0:
        words = np.empty(size * order, np.int32)
        lengths, counts = np.empty(size, np.uint8), np.empty(size, np.int64)
        level, listed, used = _walk(
            table.address, ranks, places, path, level, words, lengths, counts
        )
        memory.relieve()
        yield Ngrams(words[:used], lengths[:listed], counts[:listed])


@inline
def _integer(tree: Address, index: int, nodes: int, node: int) -> int:
    """From an array of either width that has `nodes` entries."""
    narrow = table_array(tree, index, np.int32)
    return narrow[node] if len(narrow) == nodes else table_array(tree, index, np.int64)[node]


@kernel
def _walk(
    tree: Address,
    ranks: Indexes,
    places: Indexes,
    path: Ids,
    level: int,
    words: Ids,
    lengths: Bytes,
    counts: Indexes,
) -> tuple[int, int, int]:
    """Go on until `counts` is full. Returns the level reached, and the n-grams and words listed."""
    listed = used = 0
    while level >= 0 and listed < len(counts):
        base = _ARRAYS_PER_LEVEL * level
        level_words = table_array(tree, base + _WORDS, np.int32)
        node, rank = -1, len(ranks)
        if places[level, _NEXT] < places[level, _END]:
            node = places[level, _NEXT]
            rank = ranks[level_words[node]]
        for marker in range(places[level, _FIRST], places[level, _MARKERS_END]):
            if places[level, _RANK] < ranks[level_words[marker]] < rank:
                node, rank = marker, ranks[level_words[marker]]
        if node < 0:
            level -= 1
            continue
        places[level, _NEXT] += node == places[level, _NEXT]
        places[level, _RANK], path[level] = rank, level_words[node]
        for depth in range(level + 1):
            words[used + depth] = path[depth]
        lengths[listed] = level + 1
        counts[listed] = _integer(tree, base + _OCCURRENCES, len(level_words), node)
        listed, used = listed + 1, used + level + 1
        if level + 1 < len(path):
            first = _integer(tree, base + _STARTS, len(level_words) + 1, node)
            end = _integer(tree, base + _STARTS, len(level_words) + 1, node + 1)
            children, word = table_array(tree, base + _ARRAYS_PER_LEVEL, np.int32), first
            while word < end and children[word] < FIRST_WORD:
                word += 1
            level += 1
            places[level, _FIRST], places[level, _MARKERS_END] = first, word
            places[level, _NEXT], places[level, _END], places[level, _RANK] = word, end, -1
    return level, listed, used
