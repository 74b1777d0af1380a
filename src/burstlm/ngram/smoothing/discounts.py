"""What absolute discounting, Katz and Good-Turing take from counts of 1, 2, 3 and so on.

In each list the last entry serves all larger counts. None means that the counts are too few.
"""

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Floats, Indexes
from burstlm.ngram.smoothing.kneser_ney import counts_of_counts

_LONGEST_LIST = 1 << 16  # By this count, Good-Turing's discount is constant to five figures.


def absolute_discounts(counts: Indexes) -> list[float] | None:
    """D = n1 / (n1 + 2 n2): Ney, Essen and Kneser (1994)."""
    n1, n2 = counts_of_counts(counts, 2)
    return [n1 / (n1 + 2 * n2)] if n1 and n2 else None


def katz_discounts(counts: Indexes, k: int) -> list[float] | None:
    """Katz (1987): counts above k are reliable, and the others give up n1 between them.

    Where some ratio falls outside (0, 1], k is lowered until none does.
    """
    n = [0, *counts_of_counts(counts, k + 1)]
    for largest in range(k, 1, -1):
        if all(n[1 : largest + 1]) and (reliable := (largest + 1) * n[largest + 1] / n[1]) < 1:
            turing = [(r + 1) * n[r + 1] / (r * n[r]) for r in range(1, largest + 1)]
            ratios = [(each - reliable) / (1 - reliable) for each in turing]
            if all(0 < ratio <= 1 for ratio in ratios):
                return [r * (1 - ratio) for r, ratio in enumerate(ratios, 1)] + [0.0]
    return None


def good_turing_counts(counts: Indexes, capped: bool) -> tuple[Floats, float] | None:
    """Simple Good-Turing, of Gale and Sampson (1995): r* for r = 1, 2..., and the line's slope.

    With `capped`, the line also replaces a Turing estimate that would take nothing from r.
    """
    r, n = _spectrum(counts)
    if len(r) < 2 or r[0] != 1:
        return None
    before, after = np.append(0, r[:-1]), np.append(r[1:], 2 * r[-1] - r[-2])
    slope = float(np.polyfit(np.log(r), np.log(2 * n / (after - before)), 1)[0])
    if slope >= -1 - 1e-6:
        return None
    estimates = _on_line(np.arange(1, min(r[-1], _LONGEST_LIST) + 1), slope)
    for index in range(min(len(r), len(estimates)) - 1):
        count, ratio = index + 1, n[index + 1] / n[index]
        turing = (count + 1) * ratio
        deviation = (count + 1) * np.sqrt(ratio / n[index] * (1 + ratio))
        if r[index + 1] != count + 1 or abs(turing - estimates[index]) <= 1.96 * deviation:
            break
        if turing < count or not capped:
            estimates[index] = turing
    return estimates, slope


def good_turing_discounts(counts: Indexes) -> list[float] | None:
    if (fitted := good_turing_counts(counts, capped=True)) is None:
        return None
    return (np.arange(1, len(fitted[0]) + 1) - fitted[0]).tolist()


def good_turing_unigrams(counts: Indexes) -> tuple[Floats, Floats] | None:
    """The shares of a single distribution, scaled so that unseen words get exactly n1 / N."""
    if (fitted := good_turing_counts(counts, capped=False)) is None:
        return None
    estimates, slope = fitted
    own = np.take(np.append(0, estimates), counts, mode="clip")
    own[counts > len(estimates)] = _on_line(counts[counts > len(estimates)], slope)
    unseen = np.count_nonzero(counts == 1) / counts.sum(dtype=np.int64)
    return (own * (1 - unseen) / own.sum()).astype(np.float32), np.array([unseen], np.float32)


def _on_line(r: Indexes, slope: float) -> Floats:
    return (r + 1.0) * (1 + 1 / r) ** slope


def _spectrum(counts: Indexes) -> tuple[Indexes, Floats]:
    """The counts that occur, and how often each does."""

    def tally(start: int, stop: int) -> tuple[Indexes, Indexes]:
        part = counts[start:stop]
        values, tallies = np.unique(part[part > 1], return_counts=True)
        return np.append(1, values), np.append(np.count_nonzero(part == 1), tallies)

    parts = threads.run(tally, threads.even_ranges(len(counts)) or [(0, 0)])
    values, tallies = map(np.concatenate, zip(*parts, strict=True))
    r, places = np.unique(values, return_inverse=True)
    n = np.bincount(places, tallies)
    return r[n > 0], n[n > 0].astype(np.float64)
