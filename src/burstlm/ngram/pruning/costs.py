"""What it costs to leave out each n-gram alone: Stolcke (1998), section 3.

    D = P(h) * (P(w | h) * log(P(w | h) / (a' P(w | h'))) + unlisted(h) * log(a / a'))

where a and a' are the backoff weights of h with and without the n-gram. Costs are in nats a word.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Floats, Indexes, block_sums, from_log10
from burstlm.base.messages import progress
from burstlm.ngram.pruning.marginals import Marginals
from burstlm.ngram.suffixes import shorter_logprobs
from burstlm.ngram.trie import Trie
from burstlm.text.markers import BEGIN, END

_Terms: TypeAlias = Callable[[int, slice, Indexes], tuple[Floats, Floats, Floats]]
"""From a level, some of its nodes and their children's starts, to P(h), P(w | h), P(w | h')."""

_RANGE_SIZE = 1 << 15
_TINY = 1e-30  # Stands for zero under a logarithm.


def listed_costs(trie: Trie, links: Sequence[Indexes]) -> list[Floats]:
    """By the model's listed probabilities, with P(h) by the chain rule, as in SRILM."""
    histories = [from_log10(trie.levels[0].logprobs).astype(np.float32)]
    histories[0][BEGIN] = histories[0][END] or 1
    histories += [np.empty(size, np.float32) for size in trie.sizes[1:-1]]

    def terms(level: int, contexts: slice, starts: Indexes) -> tuple[Floats, Floats, Floats]:
        first, last = starts[0], starts[-1]
        predicted = trie.levels[level + 1].words[first:last] != BEGIN
        own = from_log10(trie.levels[level + 1].logprobs[first:last]) * predicted
        shorter = from_log10(shorter_logprobs(trie, level + 1, links[level + 1], first, last))
        if level + 1 < len(histories):
            histories[level + 1][first:last] = own * histories[level][contexts].repeat(
                np.diff(starts)
            )
        return histories[level][contexts], own, shorter * predicted

    return _costs(trie, terms)


def marginal_costs(trie: Trie, links: Sequence[Indexes], marginals: Marginals) -> list[Floats]:
    """By what each context would predict, once refitted, if it had no longer ones above it."""

    def terms(level: int, contexts: slice, starts: Indexes) -> tuple[Floats, Floats, Floats]:
        children, sizes = slice(starts[0], starts[-1]), np.diff(starts)
        history = marginals.contexts[level][contexts]
        own = marginals.ngrams[level + 1][children] / (history + _TINY).repeat(sizes)
        shorter = marginals.ngrams[level][links[level + 1][children]]
        if level:
            shorter /= (marginals.contexts[level - 1][links[level][contexts]] + _TINY).repeat(sizes)
        return history, own, shorter

    return _costs(trie, terms)


def _costs(trie: Trie, terms: _Terms) -> list[Floats]:
    costs = [np.full(size, np.inf, np.float32) for size in trie.sizes]

    def fill(level: int, start: int, stop: int) -> None:
        starts = trie.levels[level].child_starts(start, stop)
        history, own, shorter = terms(level, slice(start, stop), starts)
        first, sizes = starts[0], np.diff(starts)
        left, room = (
            np.maximum(1 - block_sums(each, starts - first), _TINY).repeat(sizes)
            for each in (own, shorter)
        )
        weight = (left + own) / (room + shorter)
        cost = own * np.log((own + _TINY) / (weight * shorter + _TINY))
        cost += left * np.log(left / (room * weight))
        costs[level + 1][first : starts[-1]] = np.maximum(cost, 0) * history.repeat(sizes)
        advance(len(cost))

    with progress("Pruning", sum(trie.sizes[1:])) as advance:
        for level, contexts in enumerate(trie.levels[:-1]):
            threads.run(partial(fill, level), contexts.parent_ranges(_RANGE_SIZE))
    return costs
