"""Documents as bags of their words and their longer n-grams, numbered in one series."""

import numpy as np

from burstlm.base.arrays import Ids, Indexes, starts_of
from burstlm.base.errors import BurstlmError
from burstlm.burstiness.terms import NO_TERM, terms_of
from burstlm.model import read_text
from burstlm.retrieval.bags import Bags
from burstlm.text.markers import FIRST_WORD
from burstlm.text.reading import Reading
from burstlm.text.sources import Source
from burstlm.text.tokenizer import Kind, Tokenizer

WORDS: Tokenizer = Tokenizer("text", lowercase=True, punctuation=False)
_LONGEST = 8
_OPENING_TOKENS = 12


class Collection:
    def __init__(self, source: Source, order: int, tokens: Kind | Tokenizer, reading: Reading):
        if not 1 <= order <= _LONGEST:
            raise BurstlmError(f"The order is {order}. Give 1 to {_LONGEST}.")
        self.tokenizer = Tokenizer(tokens) if isinstance(tokens, str) else tokens
        self.corpus = corpus = read_text(source, self.tokenizer, reading, purpose="collection")
        found = [terms_of([corpus], length) for length in range(1, order + 1)]
        self._terms = [terms for terms, _ in found]
        self.firsts = starts_of(np.array(list(map(len, self._terms))))
        """Where the numbers of each length of n-gram start, and where the last end."""
        self.bags = self._bags([stream for _, (stream,) in found], corpus.document_starts)

    def bags_of(self, tokens: Ids, starts: Indexes) -> Bags:
        """Other texts in the corpus's ids, less the n-grams that it lacks."""
        streams = [tokens]
        for keys in self._terms[-1].levels:
            wanted = np.roll(streams[-1], 1) * np.int64(len(self.corpus.vocabulary)) + tokens
            places = keys.searchsorted(wanted)
            held = keys.take(places, mode="clip") == wanted if len(keys) else False
            streams.append(np.where(held, FIRST_WORD + places, NO_TERM).astype(np.int32))
        return self._bags(streams, starts)

    def spell(self, terms: Indexes) -> dict[int, str]:
        spellings = {}
        for of_length, first in zip(self._terms, self.firsts.tolist(), strict=False):
            own = terms[(terms >= first) & (terms < first + len(of_length))]
            for term, spaced in zip(own.tolist(), of_length.spell(own - first), strict=True):
                spellings[term] = self.tokenizer.join(spaced.split(" "))
        return spellings

    def opening(self, document: int) -> str:
        start, stop = self.corpus.document_starts[document : document + 2].tolist()
        tokens = self.corpus.tokens[start : min(stop, start + _OPENING_TOKENS)].tolist()
        return self.tokenizer.join(self.corpus.vocabulary[t] for t in tokens if t >= FIRST_WORD)

    def _bags(self, streams: list[Ids], starts: Indexes) -> Bags:
        table = np.empty((len(streams[0]), len(streams)), np.int32)
        for column, stream, first in zip(table.T, streams, self.firsts.tolist(), strict=False):
            column[:] = np.where(stream >= FIRST_WORD, stream + first, NO_TERM)
        starts = starts.astype(np.int64) * len(streams)
        return Bags.of(table.ravel(), starts[:-1], starts[1:], int(self.firsts[-1]))
