"""How words that are not in the vocabulary are spelled."""

import numpy as np

from burstlm.base.arrays import Floats
from burstlm.predict.folding import codes_of
from burstlm.predict.index import WORD_END, WordIndex

_BITS = 21  # Of a code point.
_HISTORY = 2


class Speller:
    """A Witten-Bell trigram over the letters of the known words."""

    def __init__(self, index: WordIndex) -> None:
        text = "".join(["\0" * _HISTORY + word for word in index.words if word]) + "\0"
        codes = codes_of(text).astype(np.int64)
        older, old, new = codes[:-2], codes[1:-1], codes[2:]
        real = (old != WORD_END) | (new != WORD_END)
        self.alphabet = np.unique(codes)
        grams = [new, old << _BITS | new, (older << _BITS | old) << _BITS | new]
        self._tables = [np.unique(each[real], return_counts=True) for each in grams]

    def distribution(self, prefix: str) -> Floats:
        """Over `alphabet`, in which WORD_END comes first."""
        older, old = map(ord, ("\0" * _HISTORY + prefix)[-_HISTORY:])
        probabilities = np.full(len(self.alphabet), 1 / len(self.alphabet))
        for context, (grams, counts) in zip(
            (0, old, older << _BITS | old), self._tables, strict=True
        ):
            first, past = grams.searchsorted([context << _BITS, (context + 1) << _BITS]).tolist()
            if past > first:
                probabilities *= past - first
                letters = grams[first:past] - (context << _BITS)
                probabilities[self.alphabet.searchsorted(letters)] += counts[first:past]
                probabilities /= probabilities.sum()
        return probabilities

    def probability(self, prefix: str) -> float:
        """That an unknown word starts so."""
        places = self.alphabet.searchsorted(codes_of(prefix)).clip(0, len(self.alphabet) - 1)
        terms = [self.distribution(prefix[:size])[place] for size, place in enumerate(places)]
        return float(np.prod(terms))
