"""A few values that stand for all of a level's log probabilities, or all its backoff weights."""

import numpy as np

from burstlm.base.arrays import Array, Floats, Indexes
from burstlm.base.kernel import inline, kernel

# Values are first gathered in fine bins. Bin 0 is for minus infinity.
_BINS_PER_UNIT = 2048
_ZERO_BIN = 128 * _BINS_PER_UNIT
_BINS = 2 * _ZERO_BIN


def codebook(values: Floats, bits: int) -> tuple[Floats, Indexes]:
    """At most 2 ** bits values, and the code for each `bin_of`. Zero and -inf stay exact.

    Each is the mean of those that it stands for, so errors cancel and flatter no score.
    """
    counts, sums = np.zeros(_BINS), np.zeros(_BINS)
    _gather(values, counts, sums)
    used = np.flatnonzero(counts)
    counts, sums = counts[used], sums[used]
    sums[used == _ZERO_BIN] = 0
    # The root gives the tails a say: the extreme values belong to the commonest contexts.
    starts = _clusters(sums / counts, counts**0.25, np.isin(used, [0, _ZERO_BIN]), 1 << bits)
    codes = np.zeros(_BINS, np.int32)
    codes[used] = starts.searchsorted(np.arange(len(used)), "right") - 1
    means = np.add.reduceat(sums, starts) / np.add.reduceat(counts, starts)
    return means.astype(np.float32), codes


def _clusters(points: Floats, weights: Floats, alone: Array, most: int) -> Indexes:
    """Where each cluster of sorted points starts, by Ward's (1963) merging of neighbours."""
    starts, moments = np.arange(len(points)), np.where(alone, 0, points) * weights
    while len(starts) > most:
        masses = np.add.reduceat(weights, starts)
        gaps = np.diff(np.add.reduceat(moments, starts) / masses)
        costs = gaps**2 / (1 / masses[:-1] + 1 / masses[1:])
        costs[alone[starts[:-1]] | alone[starts[1:]]] = np.inf
        # Many of the cheapest merges at once, but never two that share a cluster.
        cheapest = np.argsort(costs, kind="stable")[: min(len(starts) - most, len(starts) // 8 + 1)]
        chosen = np.zeros(len(starts), bool)
        chosen[cheapest + 1] = True
        odd = np.flatnonzero(chosen[1::2]) * 2 + 1
        chosen[odd] = ~(chosen[odd - 1] | np.append(chosen, False)[odd + 1])
        starts = starts[~chosen]
    return starts


@inline
def bin_of(value: float) -> int:
    if not value > -np.inf:
        return 0
    return int(min(max(value * _BINS_PER_UNIT + _ZERO_BIN + 0.5, 1), _BINS - 1))


@kernel
def _gather(values: Floats, counts: Floats, sums: Floats) -> None:
    for value in values:
        counts[bin_of(value)] += 1
        sums[bin_of(value)] += value
