"""Topic models after Florian and Yarowsky (1999): an n-gram for each cluster of documents."""

from itertools import pairwise

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import starts_of
from burstlm.classic.evidence import Evidence, Queries
from burstlm.classic.nearby import Nearby
from burstlm.classic.ngrams import kneser_ney, probabilities_of
from burstlm.retrieval.bags import Bags
from burstlm.retrieval.clusters import cluster_documents
from burstlm.text.corpus import Corpus
from burstlm.text.parts import in_passages

_PASSAGE = 500
_TOPICS_AT_ONCE = 6


class Topics:
    """The nearest few topics are mixed, each by how far its cosine passes the next topic's."""

    def __init__(self, corpus: Corpus, count: int, order: int, seed: int) -> None:
        passages, size = in_passages(corpus, _PASSAGE), len(corpus.vocabulary)
        bounds = passages.document_starts
        bags = Bags.of(passages.tokens, bounds[:-1], bounds[1:], size)
        labels = cluster_documents(bags, min(count, len(bags)), seed).labels
        grouped = passages.select(np.argsort(labels, kind="stable"))
        starts = grouped.document_starts[starts_of(np.bincount(labels))]
        self._nearby = Nearby.of(grouped.tokens, starts, size)
        self._tries = threads.run(
            lambda start, stop: kneser_ney(grouped.tokens[start:stop], size, order),
            pairwise(starts.tolist()),
        )

    def evidence(self, queries: Queries) -> list[Evidence]:
        searches, nearest, cosines = self._nearby.search(queries, _TOPICS_AT_ONCE + 1)
        leads = cosines.astype(np.float64) - cosines[:, -1:]
        totals = leads.sum(axis=1)
        rows, ranks = np.nonzero(leads)
        shares = np.zeros((len(self._tries), len(leads)))
        shares[nearest[rows, ranks], rows] = leads[rows, ranks] / totals[rows]
        probabilities = np.zeros(len(searches))
        for topic in np.flatnonzero(shares.any(axis=1)):
            share = shares[topic, searches]
            asked = np.flatnonzero(share)
            own = probabilities_of(self._tries[topic], queries.subset(asked))
            probabilities[asked] += share[asked] * own
        return [Evidence.whole(probabilities, totals[searches] > 0)]
