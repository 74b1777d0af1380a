"""What the model expects next in a document, before the profile has its say."""

from functools import cached_property

import numpy as np

from burstlm.adapt.reader import Reader
from burstlm.base.arrays import Floats, Ids
from burstlm.base.kernel import kernel
from burstlm.predict.document import TOKEN, WINDOW, Document
from burstlm.predict.language import Language
from burstlm.text.markers import END

# A static model gives a new word this much for each use, less with distance, and more if the use
# followed the same token.
_NEW_WORD_USE, _HALF_DISTANCE, _SAME_CONTEXT = 0.001, 100.0, 30.0
_MOST_FOR_NEW_WORDS = 0.5


class General:
    """Follows one Document. Probabilities are by its ids: the model's, then its new words'."""

    def __init__(self, language: Language, document: Document) -> None:
        self._language, self._document = language, document
        self._size = language.lexicon.size
        self.trie = language.model.parts.trie.address

    @cached_property
    def reader(self) -> Reader | None:
        """It takes megabytes, which a predictor that only corrects or learns does without."""
        adaptive = self._language.model.adaptive
        return adaptive.reader() if adaptive else None

    def distribution(self) -> Floats:
        document = self._document
        if self.reader is None:
            return self._static_distribution()
        held = len(self.reader)
        if document.unchanged < held:
            self.reader.rewind(held := document.unchanged)
        self.reader.extend(document.rows[TOKEN, held : document.length])
        document.unchanged = document.length
        return self.reader.distribution()[: self._size + len(document.new_words.words)]

    def _static_distribution(self) -> Floats:
        context = self._document.context(self._language.model.order)
        plain = self._language.next_word.distribution(context)
        probabilities = np.zeros(self._size + len(self._document.new_words), np.float32)
        probabilities[: self._size] = plain
        if self._document.new_words:
            _add_new_words(probabilities, self._size, self._document.tokens[-WINDOW:])
        return probabilities


@kernel
def _add_new_words(probabilities: Floats, vocabulary_size: int, recent: Ids) -> None:
    total = 0.0
    for position, token in enumerate(recent):
        if token >= vocabulary_size:
            weight = _NEW_WORD_USE / (1 + (len(recent) - position) / _HALF_DISTANCE)
            if position and recent[position - 1] == recent[-1] != END:
                weight *= _SAME_CONTEXT
            probabilities[token] += weight
            total += weight
    share = min(total, _MOST_FOR_NEW_WORDS)
    if share:
        old, new = probabilities[:vocabulary_size], probabilities[vocabulary_size:]
        for token in range(len(old)):
            old[token] *= np.float32(1 - share)
        for token in range(len(new)):
            new[token] *= np.float32(share / total)
