"""Text in a model's own tokens, for the decoder."""

import numpy as np

from burstlm.decode.decoder import Decoder, Option
from burstlm.model import Model
from burstlm.text.markers import END, MARKERS, UNKNOWN

# <unk> stands for all unknown words together, and many models give it nothing or far too much.
_ONE_UNKNOWN_WORD = 1e-7


class Transcript:
    """A document that grows. Words that the model lacks become predictable once they are in it."""

    def __init__(self, model: Model, static: bool) -> None:
        self.decoder = Decoder(model, static)
        self._tokenizer, words = model.tokenizer, model.parts.vocabulary.words
        self._known = dict(zip(words, range(len(words)), strict=True))
        self._new: dict[str, int] = {}

    def restart(self) -> None:
        self._new = {}
        self.decoder.follow(np.empty(0, np.int32))

    def option(self, text: str, channel: float = 0.0, ends: bool = False) -> Option:
        """With `ends`, it is the end of its sentence."""
        known, new = self._known, self._new
        words = self._words(text, ends)
        tokens = tuple([known.get(word) or new.get(word, UNKNOWN) for word in words])
        if UNKNOWN not in tokens and not new:
            return Option(text, tokens, channel)
        extras = [_ONE_UNKNOWN_WORD * (each == UNKNOWN or each >= len(known)) for each in tokens]
        return Option(text, tokens, channel, tuple(extras))

    def accept(self, text: str) -> None:
        """Add finished sentences to the document."""
        for word in self._words(text, ends=True):
            if word not in self._known:
                self._new.setdefault(word, len(self._known) + len(self._new))
        self.decoder.accept(self.option(text, ends=True).tokens)

    def _words(self, text: str, ends: bool) -> list[str]:
        sentences = self._tokenizer.sentences(text) or [[]]
        words = [word for sentence in sentences for word in (*sentence, MARKERS[END])]
        return words if ends else words[:-1]
