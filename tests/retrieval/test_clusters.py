import numpy as np
import pytest
from pytest import approx
from topical import documents

from burstlm import BurstlmError, Tokenizer
from burstlm.retrieval.bags import Bags
from burstlm.retrieval.clusters import cluster_documents
from burstlm.text.corpus import read_corpus


def bags_of(texts):
    corpus = read_corpus(texts, Tokenizer("whitespace"))
    starts = corpus.document_starts
    return corpus.vocabulary, Bags.of(
        corpus.tokens, starts[:-1], starts[1:], len(corpus.vocabulary)
    )


def test_topics_are_found_and_named():
    vocabulary, bags = bags_of(documents(80))
    found = cluster_documents(bags, 4)
    assert sorted(found.labels[:4]) == [0, 1, 2, 3]
    assert (found.labels == np.tile(found.labels[:4], 20)).all()
    for topic, label in enumerate(found.labels[:4]):
        heaviest = found.words[np.argsort(found.totals[:, label])[-3:]]
        assert all(vocabulary[word].startswith(f"t{topic}") for word in heaviest)


def test_copies_have_a_cohesion_of_one():
    assert cluster_documents(bags_of(["a b", "c d"] * 3)[1], 2).cohesion == approx(1)


@pytest.mark.parametrize("texts", [["a"] * 5, list("abcde"), ["a b", "a b", "c", "c", "<unk>"]])
def test_no_cluster_is_empty(texts):
    assert set(cluster_documents(bags_of(texts)[1], 4).labels) == {0, 1, 2, 3}
    with pytest.raises(BurstlmError, match="cannot fill 6"):
        cluster_documents(bags_of(texts)[1], 6)
