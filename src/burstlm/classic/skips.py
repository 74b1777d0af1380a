"""Skip n-grams: the last few tokens, with one of them left out."""

import numpy as np

from burstlm.base.arrays import Ids, from_log10
from burstlm.classic.evidence import Evidence, Queries, of_text
from burstlm.classic.ngrams import kneser_ney
from burstlm.ngram.scoring import score_rows
from burstlm.text.corpus import Corpus


class Skips:
    """To a distance of 3, the contexts are `w _`, `w w _` and `w _ w`."""

    def __init__(self, corpus: Corpus, distance: int) -> None:
        text = of_text(corpus.tokens, corpus.document_starts, 0, len(corpus.tokens))
        rows, self._distance = text.ngrams(distance + 1), distance
        self._patterns = [
            _Pattern(rows, [back for back in range(far, -1, -1) if back != gap], corpus)
            for far in range(2, distance + 1)
            for gap in range(1, far)
        ]

    def evidence(self, queries: Queries) -> list[Evidence]:
        rows = queries.ngrams(self._distance + 1)
        return [pattern.evidence(rows) for pattern in self._patterns]


class _Pattern:
    """An ordinary n-gram over a stream that spells out each context and then its word.

    Each place in the context has symbols of its own, so only words follow a context. The unigrams
    still give those symbols some probability, which is left out of the mass.
    """

    def __init__(self, rows: Ids, distances: list[int], corpus: Corpus) -> None:
        self._columns, self._size = -1 - np.array(distances), len(corpus.vocabulary)
        self._offsets = np.arange(len(distances), dtype=np.int32)[::-1] * self._size
        symbols = self._spelled(rows).ravel()
        self._trie = kneser_ney(symbols, len(distances) * self._size, len(distances))
        unigrams = from_log10(self._trie.levels[0].logprobs[self._size :])
        self._strays_per_first = unigrams.sum() / unigrams[0]

    def evidence(self, rows: Ids) -> Evidence:
        symbols = self._spelled(rows)
        probabilities = from_log10(score_rows(self._trie, symbols))
        symbols[:, -1] = self._size
        strays = from_log10(score_rows(self._trie, symbols)) * self._strays_per_first
        return Evidence.whole(probabilities, 1 - strays)

    def _spelled(self, rows: Ids) -> Ids:
        return rows[:, self._columns] + self._offsets
