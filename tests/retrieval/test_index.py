from collections import Counter
from itertools import pairwise
from math import hypot, log

import numpy as np
import pytest
from pytest import approx

from burstlm.base.arrays import starts_of
from burstlm.base.container import read_container, write_container
from burstlm.base.errors import BurstlmError
from burstlm.retrieval.bags import Bags, chunk_starts
from burstlm.retrieval.index import NO_DOCUMENT, Index

SIZE = 60


def bags(documents):
    starts = starts_of(np.array([len(document) for document in documents], np.int64))
    tokens = np.array([word for document in documents for word in document], np.int32)
    return Bags.of(tokens, starts[:-1], starts[1:], SIZE)


def random_documents(seed, count):
    random = np.random.default_rng(seed)
    lengths = random.integers(1, 40, count)
    return [(3 + random.zipf(1.3, length) % (SIZE - 3)).tolist() for length in lengths]


def plain_scores(weighting, documents, query):
    df = Counter(word for document in documents for word in set(document))
    total = len(documents)
    mean_length = sum(map(len, documents)) / total

    def vector(text):
        raw = {w: (1 + log(n)) * log(total / df[w]) for w, n in Counter(text).items() if df[w]}
        return {w: weight / (hypot(*raw.values()) or 1) for w, weight in raw.items()}

    def cosine(document):
        other = vector(document)
        return sum(weight * other.get(w, 0) for w, weight in vector(query).items())

    def bm25(document):
        tf, damping = Counter(document), 1.5 * (0.25 + 0.75 * len(document) / mean_length)
        return sum(
            log(1 + (total - df[w] + 0.5) / (df[w] + 0.5)) * tf[w] / (tf[w] + damping)
            for w in query
        )

    return np.array(list(map(cosine if weighting == "tfidf" else bm25, documents)))


def test_bags_hold_each_word_once_and_no_markers():
    found = bags([[5, 1, 4, 5, 2], [], [1], [4]])
    assert found.starts.tolist() == [0, 2, 2, 2, 3]
    assert (found.words.tolist(), found.counts.tolist()) == ([5, 4, 4], [2, 1, 1])


@pytest.mark.parametrize("weighting", ["tfidf", "bm25"])
def test_search_agrees_with_the_formula(weighting):
    documents, queries = random_documents(1, 50), random_documents(2, 70)
    found, scores = Index.build(bags(documents), weighting).nearest(bags(queries), 5)
    for query, row, row_scores in zip(queries, found, scores, strict=True):
        expected = plain_scores(weighting, documents, query)
        assert row_scores == approx(np.sort(expected)[::-1][:5], rel=1e-4)
        assert expected[row[row >= 0]] == approx(row_scores[row >= 0], rel=1e-4)


def test_bm25_agrees_with_bm25s():
    bm25s = pytest.importorskip("bm25s")
    documents, queries = random_documents(3, 40), random_documents(4, 5)
    peer = bm25s.BM25(backend="numpy", csc_backend="numpy")
    peer.index([list(map(str, document)) for document in documents], show_progress=False)
    _, scores = Index.build(bags(documents), "bm25").nearest(bags(queries), 3)
    for query, row in zip(queries, scores, strict=True):
        assert row == approx(np.sort(peer.get_scores(list(map(str, query))))[::-1][:3], rel=1e-4)


def test_only_documents_that_share_a_word_are_found_and_ties_go_to_the_earlier():
    index = Index.build(bags([[3, 4], [5], [3, 4], []]))
    found, _ = index.nearest(bags([[3], [9], []]), 3)
    assert found.tolist() == [[0, 2, NO_DOCUMENT], [NO_DOCUMENT] * 3, [NO_DOCUMENT] * 3]


def test_common_words_can_be_ignored():
    index = Index.build(bags([[3, 4], [3, 5], [3, 6], [7]]), max_share=0.5)
    assert np.diff(index.starts)[3:8].tolist() == [0, 1, 1, 1, 1]
    assert index.weights == approx(1)


@pytest.mark.parametrize("weighting", ["tfidf", "bm25"])
def test_an_empty_index_finds_nothing(weighting):
    found, _ = Index.build(bags([]), weighting).nearest(bags([[3]]), 1)
    assert found.tolist() == [[NO_DOCUMENT]]


def test_an_index_survives_a_file(tmp_path):
    documents = bags(random_documents(5, 20))
    index = Index.build(documents, "bm25")
    write_container(tmp_path / "index", index.settings, index.sections)
    stored = read_container(tmp_path / "index")
    restored = Index.restore(stored.settings, stored.sections)
    np.testing.assert_equal(restored.nearest(documents, 4), index.nearest(documents, 4))


def test_an_unknown_weighting_is_refused():
    with pytest.raises(BurstlmError, match="tfidf or bm25"):
        Index.build(bags([[3]]), "cosine")


def test_chunks_are_even_and_never_cross_documents():
    starts = chunk_starts(np.array([0, 3, 34, 48]), 10)
    assert list(pairwise(starts.tolist())) == [(0, 3), (3, 13), (13, 23), (23, 34), (34, 48)]
