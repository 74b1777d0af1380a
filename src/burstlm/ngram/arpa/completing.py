"""Listing the n-grams that a model implies but leaves out. No score changes."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from burstlm.base import memory, threads
from burstlm.base.arrays import Floats, Ids
from burstlm.ngram.arpa.growing import Batch, GrowingTrie, find_nodes
from burstlm.ngram.scoring import score_rows
from burstlm.ngram.subtrees import Subtrees
from burstlm.ngram.suffixes import suffix_links
from burstlm.ngram.trie import Trie

_KENLM_SLOTS_PER_NGRAM = 1.499  # Its default is 1.5, multiplied in single precision.


def with_orphans(trie: Trie, orphans: Sequence[tuple[Ids, Floats]]) -> Trie:
    """Add n-grams whose contexts are not listed, given with their weights, and those contexts."""
    implied = [rows[:, :length] for rows, _ in orphans for length in range(2, rows.shape[1])]
    return _with_ngrams(trie, orphans, implied)


def with_room_for_kenlm(trie: Trie) -> Trie:
    """List the missing suffixes, if there are too many for KenLM.

    It adds them itself, in the spare slots of its hash tables, and gives up if those run out.
    """
    missing = [np.empty((0, trie.order), np.int32)]
    links = suffix_links(trie)
    for level in range(trie.order - 1, 1, -1):
        found = [missing[-1]]
        for start, stop in threads.even_ranges(trie.sizes[level]):
            if (unlinked := links[level][start:stop] < 0).any():
                found.append(trie.rows(level, start, stop)[unlinked])
            memory.relieve()
        suffixes = _distinct(np.concatenate(found)[:, 1:])
        listed, subtrees = np.zeros(len(suffixes), bool), Subtrees(trie, level)
        for _, own in zip(subtrees, subtrees.members(suffixes), strict=True):
            listed[own] = find_nodes(trie, suffixes[own], level) >= 0
        missing.append(suffixes[~listed])
    sizes = trie.sizes[::-1]
    if all(
        not len(rows) or len(rows) + size + 1 <= size * _KENLM_SLOTS_PER_NGRAM
        for rows, size in zip(missing, sizes, strict=False)
    ):
        return trie
    # A suffix's context is its n-gram's context's suffix, so that is listed too.
    return _with_ngrams(trie, [], missing)


def _with_ngrams(trie: Trie, given: Sequence[tuple[Ids, Floats]], implied: Sequence[Ids]) -> Trie:
    growing = GrowingTrie(_weights(trie, 0, 0, trie.sizes[0]), trie.order)

    def deal_listed(level: int, start: int, stop: int) -> Batch:
        return growing.deal(trie.rows(level, start, stop), _weights(trie, level, start, stop))

    def deal_implied(rows: Ids) -> Batch:
        weights = np.zeros((len(rows), 2), np.float32)
        weights[:, 0] = score_rows(growing.trie, rows)
        return growing.deal(np.ascontiguousarray(rows), weights)

    for level in range(1, trie.order):
        extra = [(rows, weights) for rows, weights in given if rows.shape[1] == level + 1]
        growing.expect(trie.sizes[level] + sum(len(rows) for rows, _ in extra))
        # In this order, an implied n-gram gives way to one that is listed after all.
        batches = threads.run(partial(deal_listed, level), threads.even_ranges(trie.sizes[level]))
        batches += threads.stream(lambda part: growing.deal(*part), extra)
        batches += threads.stream(deal_implied, [r for r in implied if r.shape[1] == level + 1])
        growing.add_level(batches)
    return growing.trie


def _weights(trie: Trie, level: int, start: int, stop: int) -> Floats:
    weights = np.zeros((stop - start, 2), np.float32)
    weights[:, 0] = trie.levels[level].logprobs[start:stop]
    if level + 1 < trie.order:
        weights[:, 1] = trie.levels[level].backoffs[start:stop]
    return weights


def _distinct(rows: Ids) -> Ids:
    rows = rows[np.lexsort(rows.T)]
    differs = np.ones(len(rows), bool)
    differs[1:] = (rows[1:] != rows[:-1]).any(axis=1)
    return rows[differs]
