"""The recursion that backoff smoothers share: Katz (1987).

    P(w | h) = w's own share if it has one, and otherwise backoff(h) * P(w | h')

The weight is normalised, so that unseen words get exactly what the seen ones gave up.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Floats, Indexes, from_log10
from burstlm.base.kernel import kernel
from burstlm.base.messages import progress
from burstlm.ngram.linked import linked_values
from burstlm.ngram.renormalising import ROUNDING
from burstlm.ngram.smoothing.interpolation import Shares, shares_after_cutoff
from burstlm.ngram.subset import Masks
from burstlm.ngram.trie import Trie
from burstlm.text.markers import BEGIN

_RANGE_SIZE = 1 << 16


def back_off(
    trie: Trie,
    links: Sequence[Indexes],
    counts: Sequence[Indexes],
    shares: Sequence[Shares],
    kept: Masks | None = None,
) -> None:
    """Fill in a trie's weights. The arguments are those of `interpolate`."""
    whole = np.array([0, len(counts[0])])
    uniform = np.full(len(counts[0]), 1 / (len(counts[0]) - 1))
    uniform[BEGIN] = 0
    unigrams = trie.levels[0].logprobs
    unigrams[:], _ = _logs(*shares[0](counts[0], whole), whole, uniform, 1.0)
    unigram_total = float(from_log10(unigrams).sum())

    def fill(level: int, shorter_logs: Callable[[slice], Floats], start: int, stop: int) -> None:
        contexts = trie.levels[level - 1]
        starts = contexts.child_starts(start, stop)
        children = slice(starts[0], starts[-1])
        starts -= starts[0]
        own, weights = shares_after_cutoff(shares, counts, kept, level, children, starts)
        shorter = from_log10(shorter_logs(children))
        logprobs, backoffs = _logs(own, weights, starts, shorter, 1 if level > 1 else unigram_total)
        trie.levels[level].logprobs[children], contexts.backoffs[start:stop] = logprobs, backoffs
        advance(len(own))

    with progress("Smoothing", sum(trie.sizes[1:])) as advance:
        for level in range(1, trie.order):
            contexts = trie.levels[level - 1]
            with linked_values(contexts.logprobs, links[level]) as of_suffixes:
                threads.run(partial(fill, level, of_suffixes), contexts.parent_ranges(_RANGE_SIZE))


def _logs(
    own: Floats, weights: Floats, starts: Indexes, shorter: Floats, shorter_total: float
) -> tuple[Floats, Floats]:
    with np.errstate(divide="ignore"):
        logprobs = np.log10(own)
        # Weights come from the probabilities as stored. A large one would magnify the rounding.
        _normalise(logprobs, from_log10(logprobs), weights, starts, shorter, float(shorter_total))
        return logprobs, np.log10(weights)


@kernel
def _normalise(
    logprobs: Floats, own: Floats, weights: Floats, starts: Indexes, shorter: Floats, total: float
) -> None:
    for context in range(len(weights)):
        left, room = 1.0, total
        for child in range(starts[context], starts[context + 1]):
            left -= own[child]
            room -= shorter[child] * (own[child] > 0)
        # Where every word has been seen, they share what is left, as in interpolation.
        full = room < ROUNDING
        # With no words of its own, a context weighs exactly 1. OpenGrm requires that of </s>.
        if not full and starts[context] < starts[context + 1]:
            weights[context] = (left if left > ROUNDING else weights[context]) / room
        for child in range(starts[context], starts[context + 1]):
            if full or own[child] == 0:
                logprobs[child] = min(np.log10(own[child] + weights[context] * shorter[child]), 0)
