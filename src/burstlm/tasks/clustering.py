"""Groups of documents that use the same n-grams."""

from typing import NamedTuple

import numpy as np

from burstlm.retrieval.clusters import cluster_documents
from burstlm.tasks.collection import WORDS, Collection
from burstlm.text.reading import DEFAULT_READING, Reading
from burstlm.text.sources import Source
from burstlm.text.tokenizer import Kind, Tokenizer

_TERMS_SHOWN = 8


class Cluster(NamedTuple):
    terms: list[str]
    """The n-grams that most set it apart from the other documents."""
    documents: list[str]
    numbers: list[int]
    """Their places, from 0, among the documents that have words."""


def cluster(
    documents: Source,
    count: int,
    order: int = 1,
    *,
    seed: int = 0,
    tokens: Kind | Tokenizer = WORDS,
    reading: Reading = DEFAULT_READING,
) -> list[Cluster]:
    """`count` clusters, largest first, by the cosine of the n-grams up to `order` words long."""
    collection = Collection(documents, order, tokens, reading)
    found = cluster_documents(collection.bags, count, seed)
    sizes, everywhere = np.bincount(found.labels), found.totals.sum(axis=1)
    terms = []
    for totals, size in zip(found.totals.T, sizes.tolist(), strict=True):
        excess = totals - everywhere * (size / sizes.sum()) if count > 1 else totals
        ahead = np.flatnonzero(excess > 0)
        terms.append(found.words[ahead[np.argsort(-excess[ahead], kind="stable")[:_TERMS_SHOWN]]])
    spellings, clusters = collection.spell(np.concatenate(terms)), []
    for label in np.argsort(-sizes, kind="stable").tolist():
        numbers = np.flatnonzero(found.labels == label).tolist()
        names = list(map(collection.corpus.document_name, numbers))
        clusters.append(Cluster([spellings[term] for term in terms[label]], names, numbers))
    return clusters
