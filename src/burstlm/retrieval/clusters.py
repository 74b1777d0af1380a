"""Topics: documents clustered by the cosine of their tf-idf vectors.

This is spherical k-means, which maximises the summed lengths of the clusters' total vectors.
Documents move one at a time, each by its exact effect on that sum. Comparing with fixed centroids
instead would favour the cluster that a document is already in, and stall early.
"""

import math
from dataclasses import dataclass

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Floats, Ids, Indexes
from burstlm.base.errors import BurstlmError, require_at_least
from burstlm.base.kernel import inline, kernel
from burstlm.base.messages import progress
from burstlm.retrieval.bags import Bags
from burstlm.retrieval.weights import document_weights, inverse_document_frequency

_MOST_PASSES = 20
_SETTLED_SHARE = 0.002  # Of the documents, moving in one pass.


@dataclass(frozen=True)
class Clusters:
    labels: Ids
    """Each document's cluster. None is empty."""
    words: Indexes
    """The words that tell clusters apart: those in two documents or more, and not in all."""
    totals: Floats
    """By entry of `words` and by cluster, the sum of the documents' unit vectors."""
    cohesion: float
    """The mean cosine between a document and its cluster."""


def cluster_documents(bags: Bags, count: int, seed: int = 0, tries: int = 2) -> Clusters:
    """The most cohesive of a few clusterings from random starts."""
    require_at_least(1, clusters=count, tries=tries)
    require_at_least(0, seed=seed)
    if count > len(bags):
        raise BurstlmError(
            f"{len(bags):,} documents cannot fill {count:,} clusters. Ask for fewer."
        )
    df = np.bincount(bags.words, minlength=bags.vocabulary_size)
    idf = inverse_document_frequency("tfidf", np.where(df > 1, df, 0), len(bags))
    words = np.flatnonzero(idf)
    weights = document_weights("tfidf", bags, idf)
    rows = np.maximum(np.cumsum(idf > 0, dtype=np.int32) - 1, 0)[bags.words]

    def attempt(number: int) -> Clusters:
        random = np.random.default_rng([seed, number])
        labels = (random.permutation(len(bags)) % count).astype(np.int32)
        cells = rows * np.int64(count) + np.repeat(labels, np.diff(bags.starts))
        totals = np.bincount(cells, weights, max(len(words), 1) * count).astype(np.float32)
        totals, sizes = totals.reshape(-1, count), np.bincount(labels)
        for _ in range(_MOST_PASSES):
            order, squares = random.permutation(len(bags)), _squared_lengths(totals)
            moved = _move_documents(
                bags.starts, rows, weights, order, labels, sizes, totals, squares
            )
            if moved <= _SETTLED_SHARE * len(bags):
                break
        advance(1)
        cohesion = float(np.sqrt(_squared_lengths(totals)).sum() / len(bags))
        return Clusters(labels, words, totals[: len(words)], cohesion)

    with progress("Clustering documents", tries) as advance:
        return max(threads.stream(attempt, range(tries)), key=lambda found: found.cohesion)


def _squared_lengths(totals: Floats) -> Floats:
    return np.square(totals).sum(axis=0, dtype=np.float64)


@inline
def _growth(square: float, product: float, own_square: float) -> float:
    """|total + x| - |total|, from |total|^2, total . x and |x|^2."""
    return math.sqrt(max(square + 2 * product + own_square, 0)) - math.sqrt(max(square, 0))


@kernel
def _move_documents(
    starts: Indexes,
    rows: Ids,
    weights: Floats,
    order: Indexes,
    labels: Ids,
    sizes: Indexes,
    totals: Floats,
    squares: Floats,
) -> int:
    moved = 0
    for document in order:
        products, own_square = np.zeros(len(sizes), np.float32), 0.0
        for entry in range(starts[document], starts[document + 1]):
            weight, row = weights[entry], totals[rows[entry]]
            own_square += weight * weight
            for cluster in range(len(row)):
                products[cluster] += weight * row[cluster]
        home = best = labels[document]
        most = 1e-6 - _growth(squares[home], -products[home], own_square)
        for cluster in range(len(sizes)):
            gain = _growth(squares[cluster], products[cluster], own_square)
            if cluster != home and gain > most:
                best, most = cluster, gain
        if best != home and sizes[home] > 1:
            for changed, sign in ((np.int64(home), -1), (np.int64(best), 1)):
                squares[changed] += 2 * sign * products[changed] + own_square
                sizes[changed] += sign
                for entry in range(starts[document], starts[document + 1]):
                    totals[rows[entry], changed] += sign * weights[entry]
            labels[document] = best
            moved += 1
    return moved
