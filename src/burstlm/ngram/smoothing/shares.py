"""The smoothers that need nothing but a context's own counts. Each is a `Shares` function."""

from collections.abc import Sequence

import numpy as np

from burstlm.base.arrays import Floats, Indexes
from burstlm.base.kernel import kernel


def maximum_likelihood(counts: Indexes, starts: Indexes) -> tuple[Floats, Floats]:
    """c / N, which leaves nothing for unseen words."""
    totals, _ = tokens_and_types(counts, starts)
    return _over(totals, counts, starts), _left(np.zeros(len(totals)), totals)


def witten_bell(counts: Indexes, starts: Indexes) -> tuple[Floats, Floats]:
    """c / (N + T) for T different words: method C of Witten and Bell (1991)."""
    totals, types = tokens_and_types(counts, starts)
    return _over(totals + types, counts, starts), _left(types, totals + types)


def add_k(
    k: float, words: int, interpolated: bool, counts: Indexes, starts: Indexes
) -> tuple[Floats, Floats]:
    """(c + k) / (N + kV). Interpolated, all kV added counts follow the shorter context."""
    totals, types = tokens_and_types(counts, starts)
    totals = (totals + k * words) * (totals > 0)
    if interpolated:
        return _over(totals, counts, starts), _left(np.full(len(totals), k * words), totals)
    own = _over(totals, (counts + k) * (counts > 0), starts)
    return own, _left(k * (words - types), totals)


def weighted(weights: Sequence[float], counts: Indexes, starts: Indexes) -> tuple[Floats, Floats]:
    """Jelinek-Mercer's lambda * c / N, with a lambda for each of `count_buckets`."""
    totals, _ = tokens_and_types(counts, starts)
    lambdas = np.take(weights, count_buckets(totals), mode="clip")
    with np.errstate(divide="ignore", invalid="ignore"):
        return _over(totals / lambdas, counts, starts), _left(totals * (1 - lambdas), totals)


def count_buckets(totals: Floats) -> Indexes:
    """0 for contexts seen once, 1 for two or three times, 2 for four to seven... -1 for never."""
    return np.frexp(totals)[1] - 1


def tokens_and_types(counts: Indexes, starts: Indexes) -> tuple[Floats, Floats]:
    """For each context, how many words follow it (N) and how many different ones (T)."""
    totals, types = np.empty(len(starts) - 1), np.empty(len(starts) - 1)
    _sum_contexts(counts, starts, totals, types)
    return totals, types


def _over(denominators: Floats, counts: Indexes | Floats, starts: Indexes) -> Floats:
    own = np.empty(len(counts), np.float32)
    _divide(counts, starts, denominators, own)
    return own


def _left(unseen: Floats, denominators: Floats) -> Floats:
    weights = np.ones(len(denominators), np.float32)
    return np.divide(unseen, denominators, out=weights, where=denominators > 0)


@kernel
def _sum_contexts(counts: Indexes, starts: Indexes, totals: Floats, types: Floats) -> None:
    for context in range(len(totals)):
        total = different = 0
        for child in range(starts[context], starts[context + 1]):
            total += counts[child]
            different += counts[child] > 0
        totals[context], types[context] = total, different


@kernel
def _divide(counts: Indexes | Floats, starts: Indexes, denominators: Floats, own: Floats) -> None:
    for context in range(len(denominators)):
        scale = 1 / denominators[context] if denominators[context] > 0 else 0.0
        for child in range(starts[context], starts[context + 1]):
            own[child] = counts[child] * scale
