"""The probabilities that bring a pruned model closest to the full one, in relative entropy.

The objective is that of Suresh, Roark, Riley and Schogol (2021). A context h sees the words that
reach it, but those that come from a longer context are drawn from a truncated distribution: they
cannot be among its listed words. Expectation-maximisation fills those missing draws in.
"""

from collections.abc import Sequence

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Floats, Indexes, block_sums
from burstlm.base.kernel import kernel
from burstlm.ngram.pruning.marginals import Marginals, add_at
from burstlm.ngram.trie import Trie

_ROUNDS = 5
_LEAST_ROOM = 1e-9


def refit(trie: Trie, links: Sequence[Indexes], marginals: Marginals) -> None:
    """Set the listed probabilities, given the full model's marginals for the n-grams kept."""
    starts_above, leaving_above = np.zeros(1, np.int64), np.zeros(0)
    for level in reversed(range(trie.order)):
        joint = marginals.ngrams[level]
        if level:
            starts = trie.levels[level - 1].child_starts(0, trie.sizes[level - 1])
            history = marginals.contexts[level - 1]
        else:
            starts, history = np.array([0, len(joint)]), joint.sum(keepdims=True)
        leaving = np.maximum(history - block_sums(joint, starts), 0)
        shares, drawn = np.zeros(len(joint)), joint.copy()
        _share_out(starts, joint, leaving, shares)
        if level + 1 < trie.order:
            add_at(drawn, links[level + 1], -marginals.ngrams[level + 1])
            np.maximum(drawn, 0, out=drawn)
            for _ in range(_ROUNDS):
                expected = drawn.copy()
                _add_missing_draws(starts_above, leaving_above, links[level + 1], shares, expected)
                _share_out(starts, expected, leaving, shares)
        _store(shares, trie.levels[level].logprobs)
        starts_above, leaving_above = starts, leaving


def _store(shares: Floats, logprobs: Floats) -> None:
    """What the full model never reaches stays as it was."""
    for start, stop in threads.even_ranges(len(shares)):
        part = shares[start:stop]
        np.log10(part, out=logprobs[start:stop], where=part > 0)


@kernel
def _share_out(starts: Indexes, masses: Floats, leaving: Floats, shares: Floats) -> None:
    for context in range(len(leaving)):
        total = leaving[context]
        for child in range(starts[context], starts[context + 1]):
            total += masses[child]
        for child in range(starts[context], starts[context + 1]):
            shares[child] = masses[child] / total if total else 0


@kernel
def _add_missing_draws(
    starts: Indexes, leaving: Floats, links: Indexes, shares: Floats, expected: Floats
) -> None:
    for context in range(len(leaving)):
        room = 1.0
        for child in range(starts[context], starts[context + 1]):
            room -= shares[links[child]]
        draws = leaving[context] / max(room, _LEAST_ROOM)
        for child in range(starts[context], starts[context + 1]):
            expected[links[child]] += draws * shares[links[child]]
