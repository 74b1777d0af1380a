"""The columns of Church's methods 1 and 2."""

from collections.abc import Callable

import numpy as np

from burstlm.base.arrays import Array, Indexes
from burstlm.burstiness import formulas
from burstlm.burstiness.counts import Counts


def method_one(counts: Counts) -> dict[str, Array]:
    return {
        **formulas.contingency(counts.a, counts.b, counts.c, counts.d),
        "asymmetry": formulas.ratio(counts.b - counts.c, counts.b + counts.c),
        "asymmetry_p": formulas.asymmetry_p(counts.b, counts.c, counts.expected_b),
    }


def method_two(counts: Counts) -> dict[str, Array]:
    """df_j, and Pr(k >= j | k >= j - 1) as counted and as two models predict it."""
    df = [counts.df(j) for j in range(1, counts.repeats + 1)]
    columns: dict[str, Array] = {"count": counts.tokens}
    columns |= {f"df{j}": column for j, column in enumerate(df, 1)}
    models = _once_for_each_pair(
        counts.tokens,
        df[0],
        lambda tokens, df1: [
            *formulas.poisson_tails(tokens / counts.documents, counts.repeats),
            *formulas.negative_binomial_tails(
                tokens / counts.documents, df1 / counts.documents, counts.repeats
            ),
        ],
    )
    tails = {"positive": df, "poisson": models[: len(df)], "negative_binomial": models[len(df) :]}
    for name, tail in tails.items():
        columns |= {
            f"{name}{j + 1}": formulas.ratio(tail[j], tail[j - 1]) for j in range(1, len(df))
        }
    columns["positive2_low"], columns["positive2_high"] = formulas.interval(df[1], df[0])
    return columns


def _once_for_each_pair(
    first: Indexes, second: Indexes, function: Callable[[Indexes, Indexes], list[Array]]
) -> list[Array]:
    """Most of a vocabulary shares a few small counts, and fitting is the slow part."""
    base = second.max(initial=0) + 1
    pairs, places = np.unique(first * base + second, return_inverse=True)
    return [column[places] for column in function(*np.divmod(pairs, base))]
