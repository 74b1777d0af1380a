"""Kneser-Ney n-grams over words, or over any other symbols."""

from dataclasses import dataclass

import numpy as np

from burstlm.base.arrays import Floats, Ids, from_log10
from burstlm.base.messages import quietly
from burstlm.classic.evidence import Evidence, Queries
from burstlm.ngram.counting import count_ngrams
from burstlm.ngram.scoring import score_rows
from burstlm.ngram.smoothing.methods import smooth
from burstlm.ngram.smoothing.settings import Smoothing
from burstlm.ngram.trie import Trie


def kneser_ney(symbols: Ids, size: int, order: int) -> Trie:
    """The model of any stream of symbols in which END closes every sentence."""
    symbols = np.ascontiguousarray(symbols, np.int32)
    with quietly():  # Small streams often need the fallback discounts.
        return smooth(count_ngrams(symbols, size, order), Smoothing(), symbols)[0]


def probabilities_of(trie: Trie, queries: Queries) -> Floats:
    return from_log10(score_rows(trie, queries.ngrams(trie.order)))


@dataclass(frozen=True)
class Plain:
    trie: Trie

    def evidence(self, queries: Queries) -> list[Evidence]:
        return [Evidence.whole(probabilities_of(self.trie, queries), usual_weight=1)]
