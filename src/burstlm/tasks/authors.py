"""Who wrote a text: the author whose n-gram model predicts it best (Peng et al. 2003)."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from burstlm.base.arrays import block_sums, from_log10
from burstlm.base.errors import BurstlmError
from burstlm.base.messages import progress, quietly
from burstlm.model import read_text
from burstlm.ngram.counting import count_ngrams
from burstlm.ngram.scoring import score_tokens
from burstlm.ngram.smoothing.methods import checked_smoothing, smooth
from burstlm.ngram.trie import MAX_ORDER, Trie
from burstlm.text.reading import DEFAULT_READING, Reading
from burstlm.text.sources import Source
from burstlm.text.tokenizer import Kind, Tokenizer
from burstlm.text.vocabulary import Vocabulary


class Attribution(NamedTuple):
    document: str
    author: str
    perplexities: dict[str, float]
    """Under each author's model, lowest first."""


class Authors:
    """`examples` has each author's known writing: paths, or lists of texts.

    The models share one vocabulary, so that their perplexities can be compared.
    """

    def __init__(
        self,
        examples: Mapping[str, Source],
        order: int = 2,
        *,
        tokens: Kind | Tokenizer = "text",
        reading: Reading = DEFAULT_READING,
    ) -> None:
        if not isinstance(examples, Mapping) or len(examples) < 2:
            raise BurstlmError("Give two authors or more, each with some of their writing.")
        if not 1 <= order <= MAX_ORDER:
            raise BurstlmError(f"The order is {order}. Give 1 to {MAX_ORDER}.")
        self.names = list(examples)
        self._tokenizer = Tokenizer(tokens) if isinstance(tokens, str) else tokens
        self._reading = reading
        corpora = [
            read_text(source, self._tokenizer, reading, purpose=f"writing of {name}")
            for name, source in examples.items()
        ]
        self._vocabulary = Vocabulary.of(w for each in corpora for w in each.vocabulary.words)
        self._tries: list[Trie] = []
        with quietly(), progress("Training", len(corpora)) as advance:
            for corpus in corpora:
                text = corpus.reindexed(self._vocabulary).tokens
                counts = count_ngrams(text, len(self._vocabulary), order)
                method = checked_smoothing("kneser-ney", order)
                self._tries.append(smooth(counts, method, text, None)[0])
                advance(1)

    def identify(self, texts: Source) -> list[Attribution]:
        """For each document that has words."""
        corpus = read_text(
            texts, self._tokenizer, self._reading, self._vocabulary, "text to identify"
        )
        starts, tokens = corpus.document_starts, corpus.tokens
        scores = (score_tokens(trie, tokens)[0] for trie in self._tries)
        logs = np.array([block_sums(each, starts) for each in scores])
        found = []
        for place, perplexities in enumerate(from_log10(-logs / np.diff(starts)).T.tolist()):
            pairs = sorted(zip(self.names, perplexities, strict=True), key=lambda pair: pair[1])
            found.append(Attribution(corpus.document_name(place), pairs[0][0], dict(pairs)))
        return found
