"""The inverted index: for each word, the documents that hold it and its weight in each."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Array, Floats, Ids, Indexes, starts_of
from burstlm.base.kernel import inline, kernel
from burstlm.base.messages import progress
from burstlm.base.ranking import offer
from burstlm.retrieval.bags import Bags
from burstlm.retrieval.weights import (
    Weighting,
    document_weights,
    inverse_document_frequency,
    query_weights,
)

NO_DOCUMENT = -1

_SECTIONS = ("starts", "documents", "weights", "idf")
_QUERIES_AT_ONCE = 64


@dataclass(frozen=True)
class Index:
    """A "document" is any bag of words: a whole document, or a chunk of one."""

    weighting: Weighting
    document_count: int
    starts: Indexes
    """Word w's postings are entries `starts[w]` to `starts[w + 1]` of the next two. int64."""
    documents: Ids
    """Ascending for each word."""
    weights: Floats
    """float32."""
    idf: Floats
    """float32, by word. Zero for a word with no postings."""

    def __post_init__(self) -> None:
        # As in a mapped file, so that kernels compile once for both.
        for array in self.sections.values():
            array.flags.writeable = False

    @classmethod
    def build(cls, bags: Bags, weighting: Weighting = "tfidf", max_share: float = 1) -> "Index":
        """Index the bags, ignoring words that are in more than `max_share` of them."""
        df = np.bincount(bags.words, minlength=bags.vocabulary_size)
        df[df > max_share * len(bags)] = 0
        idf = inverse_document_frequency(weighting, df, len(bags))
        starts = starts_of(np.where(idf > 0, df, 0))
        documents, weights = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
        by_bag = document_weights(weighting, bags, idf)
        _invert(bags.starts, bags.words, by_bag, idf, starts.copy(), documents, weights)
        return cls(weighting, len(bags), starts, documents, weights, idf)

    @classmethod
    def restore(cls, settings: Mapping[str, Any], sections: Mapping[str, Array]) -> "Index":
        """The index that had these `settings` and `sections`."""
        return cls(
            settings["weighting"], settings["documents"], *map(sections.__getitem__, _SECTIONS)
        )

    @property
    def settings(self) -> dict[str, Any]:
        return {"weighting": self.weighting, "documents": self.document_count}

    @property
    def sections(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in _SECTIONS}

    def nearest(self, queries: Bags, k: int) -> tuple[Ids, Floats]:
        """Each query's k best documents, best first, and their scores.

        Of equals, the earlier document wins. Where fewer than k share a word with the query, the
        row ends in NO_DOCUMENT.
        """
        if k < 1 or queries.vocabulary_size != len(self.idf):
            raise ValueError("k must be positive, and queries must use the index's vocabulary")
        weights = query_weights(self.weighting, queries, self.idf)
        found = np.full((len(queries), k), NO_DOCUMENT, np.int32)
        found_scores = np.zeros((len(queries), k), np.float32)

        def search(bounds: tuple[int, int]) -> int:
            first, past = bounds
            _search(
                (self.starts, self.documents, self.weights),
                (queries.starts[first : past + 1], queries.words, weights),
                np.zeros(self.document_count, np.float32),
                found[first:past],
                found_scores[first:past],
            )
            return past - first

        with progress("Finding neighbours", len(queries)) as advance:
            for done in threads.stream(search, threads.even_ranges(len(queries), _QUERIES_AT_ONCE)):
                advance(done)
        return found, found_scores


@inline
def add_postings(documents: Ids, weights: Floats, factor: float, scores: Floats) -> None:
    """Add one word's postings, times its weight in the query, to the documents' scores."""
    for entry in range(len(documents)):
        # An unsigned index spares Numba's test for negative ones.
        scores[np.uint32(documents[entry])] += factor * weights[entry]


@inline
def keep_best(scores: Floats, best: Ids, best_scores: Floats) -> None:
    """Put the highest positive scores, in order, into `best_scores`, which starts as zeros."""
    cutoff = best_scores[-1]
    for document in range(len(scores)):
        score = scores[document]
        if score > cutoff:
            offer(best, best_scores, document, score)
            cutoff = best_scores[-1]


@kernel
def _invert(
    bag_starts: Indexes,
    words: Ids,
    by_bag: Floats,
    idf: Floats,
    free: Indexes,
    documents: Ids,
    weights: Floats,
) -> None:
    for bag in range(len(bag_starts) - 1):
        for entry in range(bag_starts[bag], bag_starts[bag + 1]):
            word = words[entry]
            if idf[word] > 0:
                documents[free[word]], weights[free[word]] = bag, by_bag[entry]
                free[word] += 1


@kernel
def _search(
    postings: tuple[Indexes, Ids, Floats],
    queries: tuple[Indexes, Ids, Floats],
    scores: Floats,
    found: Ids,
    found_scores: Floats,
) -> None:
    starts, documents, weights = postings
    query_starts, words, factors = queries
    for query in range(len(found)):
        for entry in range(query_starts[query], query_starts[query + 1]):
            first, past = starts[words[entry]], starts[words[entry] + 1]
            add_postings(documents[first:past], weights[first:past], factors[entry], scores)
        keep_best(scores, found[query], found_scores[query])
        scores[:] = 0
