"""Search by query likelihood: the documents whose own models would most readily write the query.

With Dirichlet smoothing (Zhai and Lafferty 2001), where p is a term's share of the collection,

    P(term | d) = (count + strength * p) / (|d| + strength)
                = p * (1 + count / (strength * p)) * strength / (|d| + strength)

so only the documents that hold a term need be visited for it. Longer n-grams are terms too, with
less weight, as in Metzler and Croft's (2005) sequential dependence model.
"""

import math
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from burstlm.base import threads
from burstlm.base.arrays import Floats, Ids, Indexes, block_sums
from burstlm.base.errors import BurstlmError, require_at_least
from burstlm.base.kernel import kernel
from burstlm.retrieval.index import NO_DOCUMENT, add_postings, keep_best
from burstlm.tasks.collection import WORDS, Collection
from burstlm.text.numbering import numbered
from burstlm.text.reading import DEFAULT_READING, Reading
from burstlm.text.sources import Source
from burstlm.text.tokenizer import Kind, Tokenizer

_QUERIES_AT_ONCE = 256


class Hit(NamedTuple):
    document: str
    score: float
    """log10 P(query | document). Words that no document has are left out."""
    number: int
    """Its place, from 0, among the documents that have words."""


class Search:
    """An index of documents, in memory. Threads can share it.

    `strength` is in words, and is by default twice a document's mean length.
    """

    def __init__(
        self,
        documents: Source,
        order: int = 2,
        *,
        strength: float | None = None,
        phrase_weight: float = 0.1,
        tokens: Kind | Tokenizer = WORDS,
        reading: Reading = DEFAULT_READING,
    ) -> None:
        if strength is not None and not 0 < strength < math.inf:
            raise BurstlmError(f"The strength is {strength}. Give a number above 0.")
        if not 0 < phrase_weight <= 1:
            raise BurstlmError(f"The phrase weight is {phrase_weight}. Give above 0, up to 1.")
        self._collection = collection = Collection(documents, order, tokens, reading)
        self._name = cache(collection.corpus.document_name)
        bags, self._phrase_weight = collection.bags, phrase_weight
        lengths = block_sums(bags.counts * (bags.words < collection.firsts[1]), bags.starts)
        strength = strength or max(2 * float(lengths.mean()), 1)
        shares = np.bincount(bags.words, bags.counts, bags.vocabulary_size) / max(lengths.sum(), 1)
        gains = np.log10(1 + bags.counts / (strength * shares[bags.words])).astype(np.float32)
        by_term = csr_array((gains, bags.words, bags.starts), (len(bags), len(shares))).tocsc()
        starts, holders = by_term.indptr.astype(np.int64), by_term.indices.astype(np.int32)
        self._postings = starts, holders, by_term.data
        self._shares = shares
        # Each document's factor, as a gain over the longest document's.
        self._least = math.log10(strength / (lengths.max() + strength))
        self._brevity = np.log10(
            (lengths.max() + strength) / (lengths + strength), dtype=np.float32
        )

    def find(self, query: str, k: int = 10) -> list[Hit]:
        """Up to k documents that share a word with the query, best first."""
        return self.find_many([query], k)[0]

    def find_many(self, queries: Iterable[str], k: int = 10) -> list[list[Hit]]:
        numbers, scores = self.rank(queries, k)
        return [
            [Hit(self._name(n), score, n) for n, score in zip(*row, strict=True) if n >= 0]
            for row in zip(numbers.tolist(), scores.tolist(), strict=True)
        ]

    def rank(self, queries: Iterable[str], k: int = 10) -> tuple[Ids, Floats]:
        """`find_many` as arrays of numbers and scores. A short row ends in -1 and -inf."""
        require_at_least(1, k=k)
        if isinstance(queries, str):
            raise BurstlmError("Give a list of queries. For one query, use find.")
        collection = self._collection
        text = numbered(collection.tokenizer.spaced_many([*queries]), collection.corpus.vocabulary)
        bags = collection.bags_of(text.tokens, np.append(0, text.marks[text.ends_document == 1]))
        factors = np.where(bags.words < collection.firsts[1], 1, self._phrase_weight)
        weights: Floats = (bags.counts * factors).astype(np.float32)
        found = np.full((len(bags), min(k, len(self._brevity))), NO_DOCUMENT, np.int32)
        gains = np.zeros(found.shape, np.float32)

        def search(first: int, past: int) -> None:
            asked = bags.starts[first : past + 1], bags.words, weights
            _search(self._postings, self._brevity, asked, found[first:past], gains[first:past])

        threads.run(search, threads.even_ranges(len(bags), _QUERIES_AT_ONCE))
        base = block_sums(weights * (np.log10(self._shares[bags.words]) + self._least), bags.starts)
        return found, np.where(found >= 0, gains + base[:, None], -np.inf)

    def opening(self, hit: Hit) -> str:
        """The first few words of a document, as they were indexed."""
        return self._collection.opening(hit.number)


@kernel
def _search(
    postings: tuple[Indexes, Ids, Floats],
    brevity: Floats,
    queries: tuple[Indexes, Ids, Floats],
    found: Ids,
    gains: Floats,
) -> None:
    starts, documents, weights = postings
    query_starts, terms, factors = queries
    scores = np.empty(len(brevity), np.float32)
    for query in range(len(found)):
        scores[:] = 0
        length = np.float32(0)
        for entry in range(query_starts[query], query_starts[query + 1]):
            first, past = starts[terms[entry]], starts[terms[entry] + 1]
            add_postings(documents[first:past], weights[first:past], factors[entry], scores)
            length += factors[entry]
        for document in range(len(scores)):
            scores[document] += length * brevity[document] * np.float32(scores[document] > 0)
        keep_best(scores, found[query], gains[query])
