"""Weighing evidence, and finding the weights under which held-out text is likeliest."""

from collections.abc import Sequence

import numpy as np

from burstlm.base.arrays import Array, Floats, starts_of
from burstlm.classic.evidence import Evidence

_MOST_STEPS = 60
_PULL = 0.5  # The precision of a normal prior on each log weight, around the usual weight.


def weighed(evidence: Sequence[Evidence], weights: Sequence[Floats]) -> Floats:
    """Each query's probability."""
    pairs = list(zip(evidence, weights, strict=True))
    found = [weight[each.cells] * each.probabilities for each, weight in pairs]
    totals = [np.einsum("qc,c", each.masses, weight.astype(np.float32)) for each, weight in pairs]
    return np.sum(found, axis=0) / np.sum(totals, axis=0)


def joined(batches: Sequence[Evidence], kept: Array) -> Evidence:
    """One distribution's answers to several batches, for the queries that `kept` marks."""
    *columns, usual = zip(*batches, strict=True)
    probabilities, cells, masses = (np.concatenate(column)[kept] for column in columns)
    return Evidence(probabilities, cells, masses, usual[0])


def best_weights(evidence: Sequence[Evidence]) -> list[Floats]:
    """A weight for each cell of each distribution, by L-BFGS on their logarithms."""
    from scipy.optimize import minimize
    from threadpoolctl import threadpool_limits

    sizes = np.array([each.masses.shape[1] for each in evidence])
    firsts = starts_of(sizes)
    cells = np.stack([each.cells for each in evidence]) + firsts[:-1, None]
    probabilities = np.stack([each.probabilities for each in evidence])
    masses = np.hstack([each.masses for each in evidence])
    usual = np.repeat([each.usual_weight for each in evidence], sizes)

    def tallies(weights: Floats) -> tuple[float, Array, Array]:
        """The log likelihood, and how many tokens each cell explains and expects."""
        terms = weights[cells] * probabilities
        found, totals = terms.sum(axis=0), masses @ weights.astype(np.float32)
        explained = np.bincount(cells.ravel(), (terms / found).ravel(), len(weights))
        return np.log(found / totals).sum(), explained, weights * ((1 / totals) @ masses)

    def loss(steps: Floats) -> tuple[float, Floats]:
        logs = steps * scales
        likelihood, explained, expected = tallies(usual * np.exp(logs))
        return _PULL / 2 * logs @ logs - likelihood, (_PULL * logs + expected - explained) * scales

    with threadpool_limits(1):  # The products are too small to share.
        # Steps in units of each weight's standard error make rare and common cells move alike.
        scales = (_PULL + np.maximum(*tallies(usual)[1:])) ** -0.5
        options = {"maxiter": _MOST_STEPS, "ftol": 1e-7}
        limits = np.outer(1 / scales, [-20, 20])
        best = minimize(loss, np.zeros(len(usual)), jac=True, bounds=limits, options=options).x
    return np.split(usual * np.exp(best * scales), firsts[1:-1])
