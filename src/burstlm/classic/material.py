"""A training text, and what several models need of it. Each part is made on first use."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from burstlm.adapt.clustering import cluster, count_pairs
from burstlm.adapt.layout import Clustering
from burstlm.adapt.lexicon import smoothed_burstiness
from burstlm.base.arrays import Bytes, Ids, Indexes
from burstlm.base.errors import BurstlmError
from burstlm.burstiness.counts import document_frequencies
from burstlm.classic.cases import Shares, word_kinds
from burstlm.classic.nearby import Nearby
from burstlm.classic.ngrams import kneser_ney
from burstlm.evaluate.folds import assign_folds
from burstlm.ngram.trie import Trie
from burstlm.retrieval.bags import chunk_starts
from burstlm.text.corpus import Corpus
from burstlm.text.parts import in_passages

_CHUNK = 400
_COMMON_SHARE = 0.2  # A word in more of the chunks says little about which are near.
_HELD_OUT_PASSAGE = 5000


@dataclass(frozen=True)
class Material:
    corpus: Corpus
    tags: Ids | None
    order: int
    seed: int

    @property
    def size(self) -> int:
        return len(self.corpus.vocabulary)

    @cached_property
    def counts(self) -> Indexes:
        return self.corpus.word_counts()

    @cached_property
    def trie(self) -> Trie:
        return kneser_ney(self.corpus.tokens, self.size, self.order)

    @cached_property
    def shares(self) -> Shares:
        return Shares.of(self.trie)

    @cached_property
    def kinds(self) -> Bytes:
        df1, df2 = document_frequencies(self.corpus.tokens, self._chunks, self.size)
        return word_kinds(self.counts / len(self.corpus.tokens), smoothed_burstiness(df1, df2))

    @cached_property
    def nearby(self) -> Nearby:
        return Nearby.of(self.corpus.tokens, self._chunks, self.size, _COMMON_SHARE)

    def clustered(self, classes: int) -> Ids:
        """Each token's class, by the exchange algorithm."""
        pairs = count_pairs(self.corpus.tokens, self.size, 1)
        by_word = cluster(pairs, self.counts, Clustering(classes), self.seed)
        return by_word.astype(np.int32)[self.corpus.tokens]

    def holding_out(self, most: int) -> tuple["Material", Corpus]:
        """The material of most of the text, and the rest: a tenth, or about `most` tokens."""
        length = len(self.corpus.tokens)
        passages = in_passages(self.corpus, min(_HELD_OUT_PASSAGE, max(length // 20, 1)))
        if passages.document_count < 2:
            raise BurstlmError("One sentence leaves nothing to fit weights on. Give --dev text.")
        parts = min(max(10, length // most), passages.document_count)
        held = assign_folds(passages, parts, "balanced", self.seed) == parts - 1
        rest, held_out = (passages.select(np.flatnonzero(each)) for each in (~held, held))
        kept = np.repeat(~held, np.diff(passages.document_starts))
        tags = None if self.tags is None else self.tags[kept]
        return replace(self, corpus=rest, tags=tags), held_out

    @property
    def _chunks(self) -> Indexes:
        return chunk_starts(self.corpus.document_starts, _CHUNK)
