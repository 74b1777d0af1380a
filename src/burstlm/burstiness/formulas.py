"""Rates, intervals and tests from counts. A rate with no documents behind it is NaN."""

from statistics import NormalDist

import numpy as np

from burstlm.base.arrays import Array, Floats

RATES = ("prior", "positive", "negative")

CONFIDENCE = 0.95
Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


def ratio(part: Array, whole: Array) -> Floats:
    return part / np.where(whole > 0, whole, np.nan)


def _fractions(a: Array, b: Array, c: Array, d: Array) -> dict[str, tuple[Array, Array]]:
    """Church's three rates, each as successes and trials."""
    return {"prior": (a + c, a + b + c + d), "positive": (a, a + b), "negative": (c, c + d)}


def rates(a: Array, b: Array, c: Array, d: Array) -> dict[str, Floats]:
    """Pr(in test), Pr(in test | in history) and Pr(in test | not in history)."""
    return {name: ratio(*fraction) for name, fraction in _fractions(a, b, c, d).items()}


def contingency(a: Array, b: Array, c: Array, d: Array) -> dict[str, Array]:
    """The cells, their rates, and an interval for each rate."""
    columns: dict[str, Array] = {"a": a, "b": b, "c": c, "d": d, **rates(a, b, c, d)}
    for name, fraction in _fractions(a, b, c, d).items():
        columns[f"{name}_low"], columns[f"{name}_high"] = interval(*fraction)
    return columns


def neighbourhood_rates(e: Array, f: Array, g: Array, h: Array) -> dict[str, Floats]:
    """Pr(in test | in neighbourhood), Pr(in test | otherwise), and the first over the second."""
    near, otherwise = ratio(e, e + f), ratio(g, g + h)
    return {"neighbourhood": near, "otherwise": otherwise, "ratio": ratio(near, otherwise)}


def interval(successes: Array, trials: Array) -> tuple[Floats, Floats]:
    """Wilson's (1927) score interval, which holds for few trials and rates near 0 or 1."""
    centre = successes + Z**2 / 2
    spread = Z * np.sqrt(ratio(successes * (trials - 1.0 * successes), trials) + Z**2 / 4)
    low, high = (centre - spread) / (trials + Z**2), (centre + spread) / (trials + Z**2)
    return low * (successes > 0), np.maximum(np.minimum(high, 1), successes == trials)


def asymmetry_p(b: Array, c: Array, expected_b: Array) -> Floats:
    """McNemar's exact two-sided test of b against c, allowing for halves of unequal length."""
    from scipy.special import bdtr

    chance = expected_b / np.maximum(b + c, 1)
    tail = np.minimum(bdtr(b, b + c, chance), bdtr(c, b + c, 1 - chance))
    return np.minimum(2 * tail, 1)


def poisson_tails(mean: Floats, repeats: int) -> list[Floats]:
    """Pr(k >= j) for j from 1 to `repeats`."""
    from scipy.special import gammainc

    return [gammainc(j, mean) for j in range(1, repeats + 1)]


def negative_binomial_tails(mean: Floats, present: Floats, repeats: int) -> list[Floats]:
    """Pr(k >= j) under the negative binomial with this mean and this Pr(k >= 1).

    Neither says how repeats are shared out, so df2 and beyond are predictions. For a term no
    burstier than a Poisson, the fit is the Poisson, which is the family's limit.
    """
    from scipy.special import betainc

    tails = poisson_tails(mean, repeats)
    bursty = present < tails[0]
    # With spread = mean / r, Pr(k = 0) = (1 + spread)^-r. So solve log(1 + spread) / spread = goal.
    goal = -np.log1p(-present[bursty]) / mean[bursty]
    low, high = np.full(len(goal), -25.0), np.full(len(goal), 35.0)
    for _ in range(45):
        middle = (low + high) / 2
        spread = np.exp(middle)
        too_small = np.log1p(spread) > goal * spread
        low, high = np.where(too_small, middle, low), np.where(too_small, high, middle)
    for j, tail in enumerate(tails, 1):
        tail[bursty] = betainc(j, mean[bursty] / spread, spread / (1 + spread))
    return tails


def log_likelihood(successes: Array, failures: Array) -> Floats:
    """In bits, of these outcomes under their own rate."""
    trials = np.maximum(successes + failures, 1)
    return np.sum([n * np.log2(np.maximum(n, 1) / trials) for n in (successes, failures)], axis=0)
