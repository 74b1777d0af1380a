"""The weights of Jelinek and Mercer's (1980) interpolation: given, or learned on held-out text."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from burstlm.base import memory
from burstlm.base.arrays import Floats, Ids, Indexes
from burstlm.base.kernel import kernel
from burstlm.base.table import Address
from burstlm.ngram.counting import Counts
from burstlm.ngram.linked import linked_values
from burstlm.ngram.lookup import find_child
from burstlm.ngram.smoothing.shares import count_buckets
from burstlm.ngram.suffixes import lookup_windows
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
    estimates, buckets = _events(counts, parts, deleted=dev is None)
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
        parts.append(tokens[_sentence_start(tokens, start) : _sentence_start(tokens, stop)].copy())
        memory.relieve()
    return [part for part in parts if len(part)]


@kernel
def _sentence_start(tokens: Ids, position: int) -> int:
    while position and tokens[position - 1] != END:
        position += 1
    return position


def _events(counts: Counts, parts: Sequence[Ids], deleted: bool) -> tuple[Floats, Indexes]:
    """For each token and order: c / N, and the bucket of N."""
    order, tokens = counts.trie.order, np.concatenate(parts)
    cuts = np.cumsum([len(part) for part in parts[:-1]], dtype=np.int64)
    contexts, ngrams = np.full((2, order, len(tokens)), -1, np.int64)
    ngrams[0] = tokens
    for level in range(1, order):
        contexts[level, 1:] = ngrams[level - 1, :-1]
        contexts[level, np.append(True, tokens[:-1] == END)] = BEGIN if level == 1 else -1
        for window in lookup_windows(counts.trie, level - 1):
            _follow(counts.trie.address, level - 1, contexts[level], tokens, *window, ngrams[level])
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
            own, totals = own - _repeats(ngrams[level], cuts), totals - _repeats(after, cuts)
        estimates[:, level], buckets[:, level] = own / np.maximum(totals, 1), count_buckets(totals)
    return estimates, buckets


def _counts_at(occurrences: Indexes, nodes: Indexes) -> Floats:
    with linked_values(occurrences, nodes) as found:
        return found(slice(None)).astype(np.float64)


def _repeats(nodes: Indexes, cuts: Indexes) -> Indexes:
    """How often each node occurs in its own part."""
    found = [
        np.unique(part, return_inverse=True, return_counts=True) for part in np.split(nodes, cuts)
    ]
    return np.concatenate([tallies[places] for _, places, tallies in found]) * (nodes >= 0)


@kernel
def _follow(
    trie: Address, level: int, contexts: Indexes, tokens: Ids, low: int, high: int, ngrams: Indexes
) -> None:
    """The node that extends each context, if that is within `low..high`, by its token."""
    for place in range(len(tokens)):
        if low <= contexts[place] < high:
            ngrams[place] = find_child(trie, level, contexts[place], np.int64(tokens[place]).item())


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
