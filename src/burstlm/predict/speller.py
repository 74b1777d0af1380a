"""How words that are not in the vocabulary are spelled."""

import numpy as np

from burstlm.base.arrays import Floats, Indexes, starts_of
from burstlm.predict.folding import codes_of
from burstlm.predict.index import WORD_END, WordIndex

_BITS = 21  # Of a code point.
_PADDING = chr(WORD_END) * 2


class Speller:
    """A Witten-Bell trigram over the letters of the known words."""

    def __init__(self, index: WordIndex) -> None:
        text = "".join([_PADDING + word for word in index.words if word]) + "\0"
        codes = codes_of(text).astype(np.int64)
        self.alphabet = np.unique(codes)
        grams = _ngrams(codes[:-2], codes[1:-1], codes[2:])
        real = grams[1] != 0  # Not the padding between two words.
        self._tables = []
        """For each order: its n-grams, sorted, and the summed counts of those before each."""
        for each in grams:
            distinct, counts = np.unique(each[real], return_counts=True)
            self._tables.append((distinct, starts_of(counts)))

    def distribution(self, prefix: str) -> Floats:
        """Over `alphabet`, in which WORD_END comes first."""
        older, old = map(ord, (_PADDING + prefix)[-2:])
        return self._probabilities(older, old, self.alphabet)

    def probability(self, prefix: str) -> float:
        """That an unknown word starts so."""
        codes = codes_of(_PADDING + prefix).astype(np.int64)
        return float(self._probabilities(codes[:-2], codes[1:-1], codes[2:]).prod())

    def _probabilities(self, older: Indexes | int, old: Indexes | int, new: Indexes) -> Floats:
        """P(new | context) = (count + kinds * P(new | shorter context)) / (total + kinds)."""
        probabilities = np.full(len(new), 1 / len(self.alphabet))
        for gram, (grams, sums) in zip(_ngrams(older, old, new), self._tables, strict=True):
            context = gram - new
            bounds = grams.searchsorted([context, context + (1 << _BITS), gram, gram + 1])
            first, past, before, after = sums[bounds]
            kinds = np.maximum(bounds[1] - bounds[0], 1)  # An unseen context changes nothing.
            probabilities = (after - before + kinds * probabilities) / (past - first + kinds)
        return probabilities


def _ngrams(older: Indexes | int, old: Indexes | int, new: Indexes) -> list[Indexes]:
    """The unigram, bigram and trigram that end at each letter, each as one number."""
    return [new, old << _BITS | new, (older << _BITS | old) << _BITS | new]
