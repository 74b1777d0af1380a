"""How close each word is to the recent text's topic: latent semantic analysis.

Words that occur in the same chunks of the corpus get similar vectors. The text's vector is a
decayed sum of its words', and closeness is the cosine.
"""

import math
from typing import NamedTuple

import numpy as np

from burstlm.adapt.arithmetic import dot, fill, single
from burstlm.adapt.linking import stage
from burstlm.adapt.packing import ByteRows, Ints, Longs, Packed, RealRows, Reals, opener
from burstlm.adapt.vectors import DIMENSIONS, dot_bytes
from burstlm.base.arrays import Floats, Ids, Indexes
from burstlm.base.table import Address
from burstlm.retrieval.bags import Bags, chunk_starts
from burstlm.retrieval.weights import inverse_document_frequency

# The text's vectors: of the last few words, of the last hundreds, and of those at the last survey.
SHORT, LONG, _SURVEYED = range(3)
_SHORT_DECAY = (0.8 ** np.arange(24)).astype(np.float32)
_LONG_DECAY = (0.96 ** np.arange(400) + 0.15 * 0.993 ** np.arange(400)).astype(np.float32)

_CHUNK_SIZE = 64
_UNIT = 127
_SPARE_DIMENSIONS, _POWER_STEPS = 8, 2


class Topics(NamedTuple):
    vectors: ByteRows
    """Each word's has length _UNIT, or zero. A model without a corpus has none."""
    idf: Reals


class Subject(NamedTuple):
    """What one reader's text is about."""

    topics: Address
    queries: RealRows
    closeness: Reals
    """Every word's, as of the last survey."""
    survey: Longs


open_topics, open_subject = opener(Topics), opener(Subject)


def no_topics() -> Topics:
    return Topics(np.zeros((0, DIMENSIONS), np.int8), np.zeros(0, np.float32))


def find_topics(tokens: Ids, document_starts: Indexes, words: int, seed: int) -> Topics:
    """By the randomised SVD of Halko, Martinsson and Tropp (2011)."""
    from scipy.sparse import csr_array
    from threadpoolctl import threadpool_limits

    starts = chunk_starts(document_starts, _CHUNK_SIZE)
    bags = Bags.of(tokens, starts[:-1], starts[1:], words)
    df = np.bincount(bags.words, minlength=words)
    idf = inverse_document_frequency("tfidf", df, len(bags))
    weights = np.log1p(bags.counts) * (idf / np.maximum(df, 1) ** 0.25)[bags.words]
    chunks = csr_array((weights.astype(np.float32), bags.words, bags.starts), (len(bags), words))
    shape = words, DIMENSIONS + _SPARE_DIMENSIONS
    basis = np.random.default_rng(seed).standard_normal(shape, np.float32)
    with threadpool_limits(1, "blas"):  # One thread adds in one order.
        for _ in range(_POWER_STEPS + 1):
            basis = np.linalg.qr(chunks.T @ (chunks @ basis)).Q
        projected = chunks @ basis
        squares, axes = np.linalg.eigh(projected.T @ projected)
        # The first axis tells only how common a word is.
        found = (basis @ (axes * np.abs(squares) ** 0.25))[:, ::-1][:, 1 : 1 + DIMENSIONS]
    lengths = np.linalg.norm(found, axis=1, keepdims=True) + 1e-12
    vectors = np.zeros((words, DIMENSIONS), np.int8)
    vectors[:, : found.shape[1]] = np.round(_UNIT * found / lengths) * (idf > 0)[:, None]
    return Topics(vectors, idf)


def start_subject(topics: Packed[Topics]) -> Packed[Subject]:
    queries: Floats = np.zeros((_SURVEYED + 1, DIMENSIONS), np.float32)
    closeness = np.zeros(len(topics.record.idf), np.float32)
    return Packed(Subject(topics.address, queries, closeness, np.array([-1], np.int64)), topics)


@stage
def _sum_up(address: Address, tokens: Ints, row: int) -> None:
    subject = open_subject(address)
    topics, query = open_topics(subject.topics), subject.queries[row]
    decay = _SHORT_DECAY if row == SHORT else _LONG_DECAY
    fill(query, 0)
    for back in range(min(len(tokens), len(decay))):
        word = tokens[len(tokens) - 1 - back]
        if word < len(topics.idf):
            weight, vector = decay[back] * topics.idf[word], topics.vectors[word]
            for index in range(len(query)):
                query[index] += weight * single(vector[index])
    # The constant leaves the vector of a text with few telling words short.
    scale = single(1 / (_UNIT * math.sqrt(dot(query, query) + (2 * _UNIT) ** 2)))
    for index in range(len(query)):
        query[index] *= scale


@stage
def follow_subject(address: Address, tokens: Ints, anchor: int, survey: int) -> None:
    """`tokens` is the text so far. All words are surveyed, as of `anchor`, when `survey` is new."""
    subject = open_subject(address)
    _sum_up(address, tokens, SHORT)
    _sum_up(address, tokens, LONG)
    if survey != subject.survey[0]:
        subject.survey[0] = survey
        _sum_up(address, tokens[:anchor], _SURVEYED)
        vectors, query = open_topics(subject.topics).vectors, subject.queries[_SURVEYED]
        for word in range(len(vectors)):
            subject.closeness[word] = dot_bytes(vectors[word], query)
