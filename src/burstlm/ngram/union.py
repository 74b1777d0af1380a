"""One trie that lists every n-gram of several others."""

from collections.abc import Sequence

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Ids, Indexes
from burstlm.base.messages import progress
from burstlm.ngram.counting import Branch, join_branches
from burstlm.ngram.trie import Trie

_BIGRAMS_PER_RANGE = 1 << 13


def union(tries: Sequence[Trie], new_ids: Sequence[Ids], vocabulary_size: int) -> Trie:
    """`new_ids` takes each trie's word ids to the joint ones, and keeps their order."""
    order = max(trie.order for trie in tries)
    word_bits = vocabulary_size.bit_length()

    def merge(bounds: tuple[int, int]) -> Branch:
        start, stop = bounds
        branch = Branch([np.arange(start, stop, dtype=np.int32)], [], [])
        # Each trie's first node in this branch, and where its nodes stand in the joint level.
        spans = [np.searchsorted(ids, bounds) for ids in new_ids]
        firsts = [int(span[0]) for span in spans]
        places: list[Indexes] = [
            ids[slice(*span)].astype(np.int64) - start
            for ids, span in zip(new_ids, spans, strict=True)
        ]
        for level in range(1, order):
            keys = {}
            for index, trie in enumerate(tries):
                if level < trie.order:
                    first, parents = firsts[index], places[index]
                    starts = trie.levels[level - 1].child_starts(first, first + len(parents))
                    words = new_ids[index][trie.levels[level].words[starts[0] : starts[-1]]]
                    keys[index] = (parents << word_bits).repeat(np.diff(starts)) | words
                    firsts[index] = int(starts[0])
            joint = np.sort(np.concatenate(list(keys.values())))
            joint = joint[np.diff(joint, prepend=-1) > 0]
            if level + 1 < order:
                for index, own in keys.items():
                    places[index] = joint.searchsorted(own)
            parent_count = len(branch.words[-1])
            branch.child_counts.append(np.bincount(joint >> word_bits, minlength=parent_count))
            branch.words.append((joint & ~(-1 << word_bits)).astype(np.int32))
        branch.occurrences.extend(np.zeros(len(words), np.int8) for words in branch.words)
        advance(stop - start)
        return branch

    bigrams = np.zeros(vocabulary_size + 1, np.int64)
    for trie, ids in zip(tries, new_ids, strict=True):
        if trie.order > 1:
            bigrams[ids + 1] += np.diff(trie.levels[0].child_starts(0, len(ids)))
    most = [sum(sum(trie.sizes[level : level + 1]) for trie in tries) for level in range(1, order)]
    with progress("Merging", vocabulary_size) as advance:
        branches = threads.stream(merge, threads.block_ranges(bigrams.cumsum(), _BIGRAMS_PER_RANGE))
        return join_branches(branches, [vocabulary_size, *most], np.int8).trie
