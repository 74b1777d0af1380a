"""A weighted sum of backoff models, as one backoff model.

Every n-gram that any of them lists gets exactly the weighted sum. The others back off, with
normalised weights, as in SRILM (Stolcke, 2002). A model gives nothing to a word that it lacks,
and reads it as <unk> in a context.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Floats, Ids, Indexes, from_log10, index_type
from burstlm.base.kernel import kernel
from burstlm.base.machine import stack_array
from burstlm.base.messages import progress
from burstlm.base.table import Address
from burstlm.ngram.lookup import BATCH, find_children
from burstlm.ngram.nodes import backoff_of, logprob_of, prefetch_node
from burstlm.ngram.renormalising import renormalise
from burstlm.ngram.scoring import score_rows, score_tokens
from burstlm.ngram.suffixes import suffix_links
from burstlm.ngram.trie import Trie
from burstlm.ngram.union import union
from burstlm.text.markers import BEGIN, UNKNOWN
from burstlm.text.vocabulary import Vocabulary

_RANGE_SIZE = 1 << 16
_MOST_ROUNDS = 1000


class Component:
    """A model, seen through the ids of a vocabulary that has all its words."""

    def __init__(self, trie: Trie, vocabulary: Vocabulary, joint: Vocabulary) -> None:
        self.trie = trie
        self.joint_ids, self.own_ids = vocabulary.ids_in(joint), joint.ids_in(vocabulary)
        self.known = self.own_ids != UNKNOWN
        self.known[UNKNOWN] = True

    def probabilities(self, tokens: Ids) -> Floats:
        scores, lengths = score_tokens(self.trie, self.own_ids[tokens])
        return from_log10(scores) * (self.known[tokens] & (lengths > 0))


def best_weights(components: Sequence[Component], tokens: Ids) -> list[float]:
    """The weights under which `tokens` are likeliest, by expectation-maximisation."""
    probabilities = np.stack([each.probabilities(tokens) for each in components], axis=1)
    probabilities = probabilities[probabilities.any(axis=1)]
    weights = np.full(len(components), 1 / len(components))
    for _ in range(_MOST_ROUNDS if len(probabilities) else 0):
        before = weights
        weights = before * ((1 / (probabilities @ before)) @ probabilities) / len(probabilities)
        if np.abs(weights - before).max() < 1e-6:
            break
    # A weight of zero would make the words that only this model knows impossible.
    weights = np.maximum(weights, 1e-6)
    return (weights / weights.sum()).tolist()


def mixed(components: Sequence[Component], weights: Sequence[float]) -> Trie:
    size = len(components[0].own_ids)
    trie = union([each.trie for each in components], [each.joint_ids for each in components], size)
    links = suffix_links(trie)
    with progress("Mixing", len(components) + 1) as advance:
        # Until all are added, the trie holds probabilities, not their logarithms.
        for component, weight in zip(components, weights, strict=True):
            _add(trie, links, component, weight)
            advance(1)
        for level, nodes in enumerate(trie.levels):
            threads.run(partial(_take_logs, trie, level), threads.even_ranges(len(nodes)))
        trie.levels[0].logprobs[BEGIN] = -np.inf
        renormalise(trie, links)
    return trie


def _add(trie: Trie, links: Sequence[Indexes], component: Component, weight: float) -> None:
    """Level by level: the component's node for each joint n-gram, and its probability."""
    own, width = component.trie, index_type(max(component.trie.sizes))
    nodes = [component.own_ids.astype(width)]
    logprobs = [np.where(component.known, own.levels[0].logprobs[nodes[0]], np.float32(-np.inf))]
    trie.levels[0].logprobs[:] += weight * from_log10(logprobs[0])

    def fill(level: int, start: int, stop: int) -> None:
        starts = trie.levels[level].child_starts(start, stop)
        first, last = int(starts[0]), int(starts[-1])
        words, suffixes = trie.levels[level + 1].words[first:last], links[level + 1][first:last]
        scores, found = logprobs[0][suffixes], np.full(last - first, -1, width)
        backoffs = np.zeros(stop - start, np.float32)
        if level + 1 < own.order:
            parents = nodes[0][start:stop]
            _backoffs_of(own.address, level, parents, backoffs)
            scores += backoffs.repeat(np.diff(starts))
            parents = parents.repeat(np.diff(starts))
            _take_listed(own.address, level, parents, component.own_ids[words], found, scores)
        if (unlinked := suffixes < 0).any():
            rows = trie.rows(level + 1, first, last)[unlinked]
            scores[unlinked] = score_rows(own, component.own_ids[rows])
        scores[~component.known[words]] = -np.inf
        trie.levels[level + 1].logprobs[first:last] += weight * from_log10(scores)
        trie.levels[level].backoffs[start:stop] += weight * from_log10(backoffs)
        if level + 2 < trie.order:
            nodes[1][first:last], logprobs[1][first:last] = found, scores

    for level, contexts in enumerate(trie.levels[:-1]):
        nodes.append(np.empty(trie.sizes[level + 1], width))
        logprobs.append(np.empty(trie.sizes[level + 1], np.float32))
        threads.run(partial(fill, level), contexts.parent_ranges(_RANGE_SIZE))
        del nodes[0], logprobs[0]


def _take_logs(trie: Trie, level: int, start: int, stop: int) -> None:
    nodes = trie.levels[level]
    with np.errstate(divide="ignore"):
        nodes.logprobs[start:stop] = np.log10(np.minimum(nodes.logprobs[start:stop], 1))
        if level + 1 < trie.order:
            nodes.backoffs[start:stop] = np.log10(nodes.backoffs[start:stop])


@kernel
def _backoffs_of(trie: Address, level: int, nodes: Indexes, backoffs: Floats) -> None:
    for index in range(len(nodes)):
        if nodes[index] >= 0:
            backoffs[index] = backoff_of(trie, level, np.int64(nodes[index]).item())


@kernel
def _take_listed(
    trie: Address, level: int, parents: Indexes, words: Ids, nodes: Indexes, logprobs: Floats
) -> None:
    """Where the trie lists a parent's word, note its node and its probability."""
    contexts, wanted = stack_array(BATCH, np.int64), stack_array(BATCH, np.int64)
    found = stack_array(BATCH, np.int64)
    for batch in range(0, len(parents), BATCH):
        size = min(BATCH, len(parents) - batch)
        for index in range(size):
            contexts[index], wanted[index] = parents[batch + index], words[batch + index]
            prefetch_node(trie, level, contexts[index])
        find_children(trie, level, contexts, wanted, found, size)
        for index in range(size):
            nodes[batch + index] = found[index]
            if found[index] >= 0:
                logprobs[batch + index] = logprob_of(trie, level + 1, found[index])
