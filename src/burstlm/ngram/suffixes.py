"""Suffix links: from each n-gram to the same n-gram without its first word."""

from functools import partial

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Floats, Indexes, index_type
from burstlm.base.kernel import kernel
from burstlm.base.machine import stack_array
from burstlm.base.table import Address
from burstlm.ngram.lookup import BATCH, find_children
from burstlm.ngram.nodes import children_of, prefetch_node, word_of
from burstlm.ngram.scoring import score_rows
from burstlm.ngram.trie import Trie


def suffix_links(trie: Trie) -> list[Indexes]:
    """For each level, every node's suffix in the level below, or -1 if that is not listed.

    Level 0 has no links. The suffixes of n-grams counted from text are always listed.
    """
    width = index_type(max(trie.sizes))
    links = [np.empty(size if level else 0, width) for level, size in enumerate(trie.sizes)]
    for level, parents in enumerate(trie.levels[:-1]):
        link_range = partial(_link_children, trie.address, level, links[level], links[level + 1])
        threads.run(link_range, parents.parent_ranges())
    return links


def shorter_logprobs(trie: Trie, level: int, links: Indexes, start: int, stop: int) -> Floats:
    """For the nodes `start..stop`: log10 P(word | its context without the first word)."""
    known = links[start:stop]
    logprobs = trie.levels[level - 1].logprobs[known]
    if (unlisted := known < 0).any():
        logprobs[unlisted] = score_rows(trie, trie.rows(level, start, stop)[unlisted, 1:])
    return logprobs


@kernel
def _link_children(
    trie: Address, level: int, parent_links: Indexes, links: Indexes, start: int, stop: int
) -> None:
    """A child's suffix is the child, by the same word, of its parent's suffix."""
    parents, words = stack_array(BATCH, np.int64), stack_array(BATCH, np.int64)
    found = stack_array(BATCH, np.int64)
    past_last = children_of(trie, level, start)[0]
    for parent in range(start, stop):
        first, count = children_of(trie, level, parent)
        past_last = first + count
        for child in range(first, past_last):
            links[child] = parent_links[parent] if level else word_of(trie, 1, child)
    for batch in range(children_of(trie, level, start)[0], past_last if level else 0, BATCH):
        size = min(BATCH, past_last - batch)
        for index in range(size):
            parents[index] = links[batch + index]
            words[index] = word_of(trie, level + 1, batch + index)
            prefetch_node(trie, level - 1, parents[index])
        find_children(trie, level - 1, parents, words, found, size)
        for index in range(size):
            links[batch + index] = found[index]
