"""The weights of Jelinek and Mercer's (1980) interpolation: given, or learned on held-out text."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Floats, Ids, Indexes
from burstlm.base.kernel import kernel
from burstlm.base.table import Address
from burstlm.ngram.counting import Counts
from burstlm.ngram.lookup import find_child
from burstlm.ngram.smoothing.shares import count_buckets
from burstlm.text.markers import BEGIN, END

_PARTS = 10
_PART_TOKENS = 20_000  # Ten such parts settle the few dozen weights to two figures.
_MOST_ROUNDS = 100


def given_lambdas(weights: Sequence[float], order: int) -> list[list[float]]:
    """From the weights of a flat sum to each order's share of itself and all below it."""
    weights = [0.0] * (order + 1 - len(weights)) + list(weights)
    pairs = list(zip(weights, accumulate(weights), strict=True))
    return [[weight / so_far if so_far else 1.0] for weight, so_far in pairs[1:]]


def learned_lambdas(counts: Counts, tokens: Ids, dev: Ids | None) -> list[list[float]]:
    """For each order, a lambda for each of `count_buckets`, by expectation-maximisation.

    Without `dev` this is deleted interpolation: each of some parts of the training `tokens` is
    predicted in turn, by the counts less its own.
    """
    parts = _spread_parts(tokens if dev is None else dev)
    events = threads.stream(lambda part: _events(counts, part, deleted=dev is None), parts)
    estimates, buckets = map(np.concatenate, zip(*events, strict=True))
    lambdas = np.full((counts.trie.order, max(int(buckets.max()), 0) + 1), 0.5)
    uniform, before = 1 / (counts.trie.sizes[0] - 1), -np.inf
    for _ in range(_MOST_ROUNDS):
        chosen, reached = np.zeros_like(lambdas), np.zeros_like(lambdas)
        likelihood = _expect(estimates, buckets, lambdas, uniform, chosen, reached)
        lambdas = (chosen + 0.5) / (reached + 1)  # The prior keeps every word possible.
        if likelihood - before < 2e-5 * len(estimates):
            break
        before = likelihood
    return [_filled(row, seen > 0) for row, seen in zip(lambdas, reached, strict=True)]


def _filled(lambdas: Floats, seen: Floats) -> list[float]:
    """A bucket that no held-out word fell in takes after its neighbours."""
    known = np.flatnonzero(seen)
    if not len(known):
        return [0.5]
    return np.interp(np.arange(known[-1] + 1), known, lambdas[known]).tolist()


def _spread_parts(tokens: Ids) -> list[Ids]:
    """Runs of whole sentences, evenly spread. Of a small text they are all of it."""
    parts = []
    for start, stop in pairwise(np.linspace(0, len(tokens), _PARTS + 1).astype(np.int64)):
        stop = min(stop, start + _PART_TOKENS)
        parts.append(tokens[_sentence_start(tokens, start) : _sentence_start(tokens, stop)])
    return [part for part in parts if len(part)]


@kernel
def _sentence_start(tokens: Ids, position: int) -> int:
    while position and tokens[position - 1] != END:
        position += 1
    return position


def _events(counts: Counts, tokens: Ids, deleted: bool) -> tuple[Floats, Indexes]:
    """For each token and order: c / N, and the bucket of N."""
    order = counts.trie.order
    contexts, ngrams = np.full((2, order, len(tokens)), -1, np.int64)
    _follow(counts.trie.address, tokens, contexts, ngrams)
    estimates, buckets = np.empty((len(tokens), order)), np.empty((len(tokens), order), np.int8)
    for level, occurrences in enumerate(counts.occurrences):
        if level:
            # A context is followed as often as it occurs, and <s> as often as a sentence ends.
            after = contexts[level]
            same_count = np.where(after == BEGIN, END, after) if level == 1 else after
            totals = _counts_at(counts.occurrences[level - 1], same_count)
        else:
            after = np.zeros(len(tokens), np.int64)
            totals = np.full(len(tokens), occurrences.sum(dtype=np.float64))
        own = _counts_at(occurrences, ngrams[level])
        if deleted:
            own, totals = own - _repeats(ngrams[level]), totals - _repeats(after)
        estimates[:, level], buckets[:, level] = own / np.maximum(totals, 1), count_buckets(totals)
    return estimates, buckets


def _counts_at(occurrences: Indexes, nodes: Indexes) -> Floats:
    found = np.zeros(len(nodes))
    found[nodes >= 0] = occurrences[nodes[nodes >= 0]]
    return found


def _repeats(nodes: Indexes) -> Indexes:
    _, places, tallies = np.unique(nodes, return_inverse=True, return_counts=True)
    return tallies[places] * (nodes >= 0)


@kernel
def _follow(trie: Address, tokens: Ids, contexts: Indexes, ngrams: Indexes) -> None:
    """At each level, the node of the n-gram that ends in each token, and of its context."""
    for place in range(len(tokens)):
        word = np.int64(tokens[place]).item()
        ngrams[0, place] = word
        for level in range(1, len(ngrams)):
            if place and tokens[place - 1] != END:
                contexts[level, place] = ngrams[level - 1, place - 1]
            elif level == 1:
                contexts[level, place] = BEGIN
            ngrams[level, place] = find_child(trie, level - 1, contexts[level, place], word)


@kernel
def _expect(
    estimates: Floats,
    buckets: Indexes,
    lambdas: Floats,
    uniform: float,
    chosen: Floats,
    reached: Floats,
) -> float:
    """Add up how often each bucket is reached from above and gives the word. Returns the fit."""
    order = len(lambdas)
    mixed, likelihood = np.empty(order), 0.0
    for event in range(len(estimates)):
        probability = uniform
        for level in range(order):
            if buckets[event, level] >= 0:
                weight = lambdas[level, buckets[event, level]]
                probability = weight * estimates[event, level] + (1 - weight) * probability
            mixed[level] = probability
        likelihood += np.log(probability)
        above = 1 / probability
        for level in range(order - 1, -1, -1):
            bucket = buckets[event, level]
            if bucket >= 0:
                reached[level, bucket] += above * mixed[level]
                chosen[level, bucket] += above * lambdas[level, bucket] * estimates[event, level]
                above *= 1 - lambdas[level, bucket]
    return likelihood
