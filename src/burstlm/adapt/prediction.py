"""The adaptive model behind the same two methods as the plain n-gram's `NextWord`."""

import threading

import numpy as np

from burstlm.adapt.reader import AdaptiveModel, Reader
from burstlm.base.arrays import Floats, Ids


class AdaptiveNextWord:
    """Each thread keeps a reader, so a text that grows from call to call is not read again."""

    def __init__(self, model: AdaptiveModel) -> None:
        self._model, self._local = model, threading.local()

    def reader_after(self, tokens: Ids) -> Reader:
        if not hasattr(self._local, "reader"):
            self._local.reader = self._model.reader()
        self._local.reader.read(tokens)
        return self._local.reader

    def distribution(self, tokens: Ids) -> Floats:
        return self.reader_after(tokens).distribution(new_words=False).astype(np.float64)

    def top(self, tokens: Ids, candidates: range, k: int) -> tuple[Ids, Floats]:
        whole = self.reader_after(tokens).distribution(new_words=False)
        probabilities = whole[candidates.start : candidates.stop]
        places = np.arange(len(probabilities))
        if 0 < k < len(places):
            places = places[probabilities >= np.partition(probabilities, -k)[-k]]
        places = places[np.argsort(-probabilities[places], kind="stable")[:k]]
        return (candidates.start + places).astype(np.int32), probabilities[places]
