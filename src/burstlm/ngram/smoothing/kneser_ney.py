"""Interpolated modified Kneser-Ney: Chen and Goodman (1998), section 3."""

from collections.abc import Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from burstlm.base import spilling, threads
from burstlm.base.arrays import Floats, Indexes
from burstlm.base.errors import BurstlmError
from burstlm.base.kernel import kernel
from burstlm.ngram.counting import Counts
from burstlm.ngram.linked import link_counts
from burstlm.ngram.smoothing.interpolation import interpolate
from burstlm.ngram.suffixes import suffix_links
from burstlm.text.markers import BEGIN

Discounts: TypeAlias = tuple[float, float, float]
"""What is taken from a count of one, of two, and of three or more."""

FALLBACK_DISCOUNTS: Discounts = (0.5, 1.0, 1.5)


def kneser_ney(counts: Counts, discounts: Discounts | None = None) -> list[Discounts]:
    """Fill in the weights of `counts.trie`, and return the discounts used at each order."""
    links = suffix_links(counts.trie)
    adjusted = continuation_counts(counts, links)
    used = [discounts or estimate_discounts(level) or FALLBACK_DISCOUNTS for level in adjusted]
    interpolate(counts.trie, links, adjusted, [partial(discounted_shares, each) for each in used])
    return used


def checked_discounts(given: float | Sequence[float]) -> Discounts:
    """One discount for every count, or three."""
    values = np.ravel(np.asarray(given, float))
    if len(values) not in (1, 3) or not np.all((values > 0) & (values <= [1, 2, 3])):
        raise BurstlmError(
            f"The discounts {values.tolist()} cannot be used. Give one above 0 and at most 1, "
            "or three above 0 and at most 1, 2 and 3."
        )
    one, two, more = np.broadcast_to(values, 3).tolist()
    return one, two, more


def continuation_counts(counts: Counts, links: Sequence[Indexes]) -> list[Indexes]:
    """Below the top order, count the different words that come before each n-gram."""
    adjusted = []
    after_begin = BEGIN + 1
    for level, occurrences in enumerate(counts.occurrences[:-1]):
        totals = link_counts(links[level + 1], len(occurrences), occurrences.dtype)
        # Nothing can come before <s>, so the n-grams that start with it keep their own counts.
        spilling.copy_into(totals, occurrences[:after_begin])
        after_begin = counts.trie.levels[level].first_child(after_begin)
        adjusted.append(totals)
    return [*adjusted, counts.occurrences[-1]]


def counts_of_counts(counts: Indexes, largest: int) -> list[int]:
    """How many counts are 1, 2 and so on up to `largest`."""
    tallies = threads.run(
        lambda start, stop: [
            np.count_nonzero(counts[start:stop] == count) for count in range(1, largest + 1)
        ],
        threads.even_ranges(len(counts)),
    )
    return np.array(tallies, np.int64).reshape(-1, largest).sum(axis=0).tolist()


def estimate_discounts(counts: Indexes) -> Discounts | None:
    """Chen and Goodman's equation 26, or None where too few counts make it meaningless."""
    n1, n2, n3, n4 = counts_of_counts(counts, 4)
    if not (n1 and n2 and n3):
        return None
    y = n1 / (n1 + 2 * n2)
    discounts = (1 - 2 * y * n2 / n1, 2 - 3 * y * n3 / n2, 3 - 4 * y * n4 / n3)
    return discounts if min(discounts) > 1e-9 else None


def discounted_shares(
    discounts: Sequence[float] | Floats, counts: Indexes, starts: Indexes
) -> tuple[Floats, Floats]:
    """A word keeps its count less a discount. The shorter context gets what was taken.

    The discounts are for counts of 1, 2 and so on, and the last serves all larger ones.
    """
    own, weights = np.empty(len(counts), np.float32), np.empty(len(starts) - 1, np.float32)
    _discount(np.append(0.0, discounts), counts, starts, own, weights)
    return own, weights


@kernel
def _discount(
    discounts: Floats, counts: Indexes, starts: Indexes, own: Floats, weights: Floats
) -> None:
    last = len(discounts) - 1
    for context in range(len(weights)):
        total, taken = 0, 0.0
        for child in range(starts[context], starts[context + 1]):
            total += counts[child]
            taken += discounts[min(counts[child], last)]
        if taken == 0:  # As in SRILM, one more count then keeps unseen words possible.
            total, taken = total + 1, 1.0
        scale = 1 / total
        for child in range(starts[context], starts[context + 1]):
            own[child] = (counts[child] - discounts[min(counts[child], last)]) * scale
        weights[context] = taken * scale
