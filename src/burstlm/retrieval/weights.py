"""Term weights. A document's score is the sum, over words, of query weight times its own."""

from typing import Literal, TypeAlias, get_args

import numpy as np

from burstlm.base.arrays import Floats, Indexes, block_sums
from burstlm.base.errors import BurstlmError
from burstlm.retrieval.bags import Bags

Weighting: TypeAlias = Literal["tfidf", "bm25"]
WEIGHTINGS: tuple[Weighting, ...] = get_args(Weighting)

BM25_SATURATION = 1.5  # k1
BM25_LENGTH_EFFECT = 0.75  # b


def inverse_document_frequency(weighting: Weighting, df: Indexes, documents: int) -> Floats:
    """ln(D / df), or for BM25 Lucene's form, which is never negative. Zero for an absent word."""
    if weighting not in WEIGHTINGS:
        raise BurstlmError(f"There is no retrieval method {weighting!r}. Use tfidf or bm25.")
    ratio = (documents + 1) / (df + 0.5) if weighting == "bm25" else documents / np.maximum(df, 1)
    return np.log(np.where(df > 0, ratio, 1)).astype(np.float32)


def document_weights(weighting: Weighting, bags: Bags, idf: Floats) -> Floats:
    """A weight for each entry of the bags. BM25's idf is on the query's side."""
    if weighting == "tfidf":
        return _unit_vectors(bags, idf)
    counts = bags.counts.astype(np.float32)
    lengths = block_sums(counts, bags.starts)
    relative = lengths * len(bags) / max(lengths.sum(), 1)
    damping = BM25_SATURATION * (1 - BM25_LENGTH_EFFECT + BM25_LENGTH_EFFECT * relative)
    return counts / (counts + np.repeat(damping.astype(np.float32), np.diff(bags.starts)))


def query_weights(weighting: Weighting, bags: Bags, idf: Floats) -> Floats:
    if weighting == "tfidf":
        return _unit_vectors(bags, idf)
    return bags.counts.astype(np.float32) * idf[bags.words]


def _unit_vectors(bags: Bags, idf: Floats) -> Floats:
    """(1 + ln tf) * idf, scaled to length one: SMART's ltc, whose dot product is a cosine."""
    weights = (1 + np.log(bags.counts, dtype=np.float32)) * idf[bags.words]
    norms = np.sqrt(block_sums(weights * weights, bags.starts)).astype(np.float32)
    return weights / np.repeat(np.where(norms > 0, norms, 1), np.diff(bags.starts))
