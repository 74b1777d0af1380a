"""The recursion that interpolated smoothers share.

    P(w | context) = own share of w + the context's weight * P(w | shorter context)

It ends in a uniform distribution. Chen and Goodman (1998), section 2.8.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from burstlm.base import spilling, threads
from burstlm.base.arrays import Floats, Indexes, block_sums
from burstlm.base.kernel import kernel
from burstlm.base.messages import progress
from burstlm.ngram.linked import linked_values
from burstlm.ngram.subset import Masks
from burstlm.ngram.trie import Trie
from burstlm.text.markers import BEGIN

Shares: TypeAlias = Callable[[Indexes, Indexes], tuple[Floats, Floats]]
"""From some contexts' counts, and where each context's start, to the words' own shares and the
contexts' weights, as float32. A context with no counts weighs 1."""

_RANGE_SIZE = 1 << 16


def interpolate(
    trie: Trie,
    links: Sequence[Indexes],
    counts: Sequence[Indexes],
    shares: Sequence[Shares],
    kept: Masks | None = None,
) -> None:
    """Fill in a trie's weights, given each level's suffix links, counts and smoother.

    An n-gram that is not `kept` gets what it would if it were not listed.
    """
    shorter, weight = shares[0](counts[0], np.array([0, len(counts[0])]))
    shorter += weight / (len(shorter) - 1)
    shorter[BEGIN] = 0
    _store_logs(shorter, trie.levels[0].logprobs)

    def fill(
        level: int, shorter: Callable[[slice], Floats], longer: Floats | None, start: int, stop: int
    ) -> None:
        contexts = trie.levels[level - 1]
        starts = contexts.child_starts(start, stop)
        children = slice(starts[0], starts[-1])
        starts -= starts[0]
        probabilities, weights = shares_after_cutoff(shares, counts, kept, level, children, starts)
        _add_shorter(probabilities, weights, starts, shorter(children))
        _store_logs(probabilities, trie.levels[level].logprobs[children])
        _store_logs(weights, contexts.backoffs[start:stop])
        if longer is not None:
            longer[children] = probabilities
        advance(len(probabilities))

    with progress("Smoothing", sum(trie.sizes[1:])) as advance:
        for level in range(1, trie.order):
            longer = (
                spilling.zeros(trie.sizes[level], np.float32) if level + 1 < trie.order else None
            )
            ranges = trie.levels[level - 1].parent_ranges(_RANGE_SIZE)
            with linked_values(shorter, links[level]) as of_suffixes:
                threads.run(partial(fill, level, of_suffixes, longer), ranges)
            shorter = shorter if longer is None else longer


def shares_after_cutoff(
    shares: Sequence[Shares],
    counts: Sequence[Indexes],
    kept: Masks | None,
    level: int,
    children: slice,
    starts: Indexes,
) -> tuple[Floats, Floats]:
    """The shares of some contexts' children. Those not kept give theirs to the shorter context."""
    own, weights = shares[level](counts[level][children], starts)
    if kept is not None:
        weights += block_sums(own * ~kept[level][children], starts)
        own *= kept[level][children]
    return own, weights


def _store_logs(values: Floats, column: Floats) -> None:
    with np.errstate(divide="ignore"):
        column[:] = np.log10(values)


@kernel
def _add_shorter(probabilities: Floats, weights: Floats, starts: Indexes, shorter: Floats) -> None:
    for context in range(len(weights)):
        for child in range(starts[context], starts[context + 1]):
            mixed = probabilities[child] + weights[context] * shorter[child]
            probabilities[child] = min(mixed, 1)  # Rounding must not give a positive logarithm.
