"""Each order of a backoff model as a component of its own.

A listed word's own share is what it has beyond backing off: P(w | h) - backoff(h) P(w | h'), or
zero if that is negative. For an interpolated smoother this is its discounted count, and the
components at their starting weights add up to the model itself.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from burstlm.adapt.arithmetic import fill, log2
from burstlm.adapt.layout import PRIOR
from burstlm.adapt.lexicon import normalised, token_before
from burstlm.adapt.linking import stage
from burstlm.adapt.packing import Ints, Longs, Packed, RealRows, Reals, opener
from burstlm.base import threads
from burstlm.base.arrays import Floats, Indexes, starts_of
from burstlm.base.kernel import inline, kernel
from burstlm.base.machine import prefetch
from burstlm.base.table import Address
from burstlm.ngram.lookup import find_child
from burstlm.ngram.nodes import backoff_of, children_of, logprob_of, prefetch_node, word_of
from burstlm.ngram.suffixes import suffix_links
from burstlm.ngram.trie import Trie
from burstlm.text.markers import BEGIN, END, UNKNOWN

# The components: the unknown word alone, unigrams, bigrams and so on. The last takes all the
# longer n-grams too, so that one gate fits models of every order.
_UNKNOWN_ALONE, _UNIGRAMS, _BIGRAMS = range(3)
ORDER_COMPONENTS = 7

_LN_10 = math.log(10)
_LEAST_WEIGHT = 1e-4
_UNKNOWN_PRIOR = 0.01


class Shares(NamedTuple):
    trie: Address
    unigrams: Reals
    level_starts: Longs
    """Where each level's nodes begin in the next two."""
    own: Reals
    """Each node's own share, scaled to sum to one over its context."""
    contexts: RealRows
    """For each node below the top level, its children's total share, and the largest scaled."""


class Orders(NamedTuple):
    """A reader's place in the trie."""

    shares: Address
    nodes: Longs
    """By level, the context that ends here, or -1."""
    parts: Reals
    """Its part in its component."""


_open_shares, _open = opener(Shares), opener(Orders)


def unigram_probabilities(trie: Trie) -> Floats:
    return normalised(10 ** trie.levels[0].logprobs.astype(np.float64))


def own_shares(trie: Trie) -> Packed[Shares]:
    starts = starts_of(np.array(trie.sizes))
    own, contexts = np.zeros(starts[-1], np.float32), np.zeros((starts[-2], 2), np.float32)
    shares = Packed(Shares(trie.address, unigram_probabilities(trie), starts, own, contexts), trie)
    for level, links in enumerate(suffix_links(trie)[1:]):
        divide = partial(_divide, shares.address, level, links)
        threads.run(divide, trie.levels[level].parent_ranges())
    return shares


def start_orders(shares: Packed[Shares]) -> Packed[Orders]:
    levels = len(shares.record.level_starts) - 2
    record = Orders(shares.address, np.zeros(levels, np.int64), np.zeros(levels, np.float32))
    return Packed(record, shares)


@kernel
def _divide(address: Address, level: int, links: Indexes, start: int, stop: int) -> None:
    shares = _open_shares(address)
    own = shares.own[shares.level_starts[level + 1] :]
    for parent in range(start, stop):
        first, count = children_of(shares.trie, level, parent)
        backoff = backoff_of(shares.trie, level, parent)
        total = largest = 0.0
        for child in range(first, first + count):
            prefetch_node(shares.trie, level, links[min(child + 24, len(links) - 1)])
            share = math.exp(_LN_10 * logprob_of(shares.trie, level + 1, child))
            if links[child] >= 0:
                share -= math.exp(_LN_10 * (backoff + logprob_of(shares.trie, level, links[child])))
            if share > 1e-30 and word_of(shares.trie, level + 1, child) != BEGIN:
                own[child] = min(share, 1.0)
                total, largest = total + own[child], max(largest, own[child])
        if total > 0:
            for child in range(first, first + count):
                own[child] /= total
            shares.contexts[shares.level_starts[level] + parent, 0] = total
            shares.contexts[shares.level_starts[level] + parent, 1] = largest / total


@inline
def _component(level: int) -> int:
    return min(_BIGRAMS + level, ORDER_COMPONENTS - 1)


@stage
def look_orders(address: Address, tokens: Ints, position: int, clues: RealRows) -> None:
    orders = _open(address)
    shares = _open_shares(orders.shares)
    fill(orders.nodes, -1)
    for level in range(len(orders.nodes)):
        first = token_before(tokens, position, level + 1)
        node = BEGIN if first == END else first if first < len(shares.unigrams) else UNKNOWN
        for step in range(level):
            word = tokens[position - level + step]
            word = word if word < len(shares.unigrams) else UNKNOWN
            node = find_child(shares.trie, step, node, word)
        orders.nodes[level] = node
        prefetch(shares.contexts[0], 2 * (shares.level_starts[level] + node))
        if first == END:
            break
    left = 1.0
    for level in range(len(orders.nodes) - 1, -1, -1):
        node, row = orders.nodes[level], clues[_component(level)]
        if node < 0 or shares.contexts[shares.level_starts[level] + node, 0] == 0:
            orders.nodes[level] = -1
            continue
        context = shares.contexts[shares.level_starts[level] + node]
        backoff = math.exp(_LN_10 * backoff_of(shares.trie, level, node))
        backoff = max(_LEAST_WEIGHT, min(backoff, 1.0))
        orders.parts[level] = max(left * context[0], _LEAST_WEIGHT)
        if row[PRIOR] == 0:
            row[1], row[2] = log2(1 + children_of(shares.trie, level, node)[1]), log2(backoff)
            row[3], row[4] = context[1], log2(orders.parts[level])
        row[PRIOR] += orders.parts[level]
        left *= backoff
    for level in range(len(orders.nodes)):
        if orders.nodes[level] >= 0:
            orders.parts[level] /= clues[_component(level), PRIOR]
    clues[_UNKNOWN_ALONE, PRIOR] = _UNKNOWN_PRIOR
    clues[_UNIGRAMS, PRIOR] = max(left, _LEAST_WEIGHT)
    clues[_UNIGRAMS, 1] = log2(clues[_UNIGRAMS, PRIOR])


@stage
def probe_orders(address: Address, word: int, values: Reals) -> None:
    orders = _open(address)
    shares = _open_shares(orders.shares)
    if word >= len(shares.unigrams):
        return
    values[_UNKNOWN_ALONE], values[_UNIGRAMS] = word == UNKNOWN, shares.unigrams[word]
    for level in range(len(orders.nodes)):
        child = find_child(shares.trie, level, orders.nodes[level], word)
        if child >= 0:
            own = shares.own[shares.level_starts[level + 1] + child]
            values[_component(level)] += orders.parts[level] * own


@stage
def spread_orders(address: Address, weights: Reals, by_word: Reals) -> None:
    """Overwrites `by_word`, where the other sources add to it."""
    orders = _open(address)
    shares = _open_shares(orders.shares)
    unigram_weight = weights[_UNIGRAMS]
    for index in range(len(shares.unigrams)):
        by_word[index] = unigram_weight * shares.unigrams[index]
    by_word[UNKNOWN] += weights[_UNKNOWN_ALONE]
    for level in range(len(orders.nodes)):
        if orders.nodes[level] >= 0:
            first, count = children_of(shares.trie, level, orders.nodes[level])
            own = shares.own[shares.level_starts[level + 1] + first :]
            weight = weights[_component(level)] * orders.parts[level]
            for rank in range(count):
                word = np.uint32(word_of(shares.trie, level + 1, first + rank))
                by_word[word] += weight * own[rank]
