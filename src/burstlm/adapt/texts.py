"""Text as the adaptive model reads it: words that the vocabulary lacks stay distinct."""

from typing import NamedTuple

import numpy as np

from burstlm.base.arrays import Array, Ids, Indexes, starts_of
from burstlm.retrieval.bags import chunk_starts
from burstlm.text.corpus import Corpus
from burstlm.text.markers import END, FIRST_WORD, UNKNOWN
from burstlm.text.numbering import WordTable, numbered
from burstlm.text.vocabulary import Vocabulary


class Text(NamedTuple):
    tokens: Ids
    """Ids from the vocabulary's size on are new words."""
    document_starts: Indexes

    @classmethod
    def of(cls, corpus: Corpus, vocabulary: Vocabulary) -> "Text":
        """A corpus that was read with a vocabulary of its own, in the ids of a model's."""
        ids = corpus.vocabulary.ids_in(vocabulary)
        return cls(with_new_ids(ids, len(vocabulary))[corpus.tokens], corpus.document_starts)

    def listed(self, vocabulary_size: int) -> Ids:
        """The tokens as a plain n-gram reads them, with UNKNOWN for every new word."""
        return np.where(self.tokens < vocabulary_size, self.tokens, np.int32(UNKNOWN))

    def pieces(self, size: int) -> Indexes:
        """Where pieces of about `size` tokens start, and the end.

        Short documents are joined. Long ones are cut after a sentence, if one ends nearby.
        """
        cuts = chunk_starts(self.document_starts, size)
        for index in np.flatnonzero(self.tokens[cuts - 1] != END):
            cuts[index] += np.argmax(self.tokens[cuts[index] - 1 :][: size // 4] == END)
        wanted = np.append(np.arange(0, len(self.tokens), size), len(self.tokens))
        return np.unique(cuts[cuts.searchsorted(wanted)])

    def select(self, pieces: Indexes, chosen: Array) -> "Text":
        """The pieces that `chosen` marks. A document ends where a piece is left out."""
        sizes = np.diff(pieces) * chosen
        new_starts = starts_of(sizes)
        owners = pieces.searchsorted(self.document_starts[:-1], "right") - 1
        moved = (self.document_starts[:-1] - pieces[owners] + new_starts[owners])[chosen[owners]]
        starts = np.concatenate([[0], moved, new_starts[:-1][~chosen], new_starts[-1:]])
        return Text(self.tokens[np.repeat(chosen, np.diff(pieces))], np.unique(starts))

    def sample(self, tokens: int, size: int, seed: int) -> "Text":
        """About so many tokens, in random pieces of about `size`."""
        if len(self.tokens) <= tokens:
            return self
        pieces = self.pieces(size)
        return self.select(pieces, shuffled_offsets(pieces, seed) < tokens)


def shuffled_offsets(pieces: Indexes, seed: int) -> Indexes:
    """Where each piece would start if they were all put in a random order."""
    order = np.random.default_rng(seed).permutation(len(pieces) - 1)
    return starts_of(np.diff(pieces)[order])[np.argsort(order)]


def with_new_ids(ids: Ids, vocabulary_size: int) -> Ids:
    """Number the words that a table of ids turns into UNKNOWN, from the vocabulary's size on."""
    lacking = FIRST_WORD + np.flatnonzero(ids[FIRST_WORD:] == UNKNOWN)
    ids = ids.copy()
    ids[lacking] = vocabulary_size + np.arange(len(lacking))
    return ids


def encode(spaced: bytes, vocabulary: Vocabulary) -> Ids:
    """Ids for spaced text. New words are numbered in order of arrival, past the vocabulary."""
    tokens = numbered(spaced, vocabulary).tokens
    lacking = tokens == UNKNOWN
    if lacking.any():
        own = numbered(spaced, WordTable()).tokens
        lacking &= own != UNKNOWN
        tokens[lacking] = len(vocabulary) + np.unique(own[lacking], return_inverse=True)[1]
    return tokens
