"""Tagged text, in which every token is `word/TAG`, as in the Brown corpus."""

from dataclasses import replace

import numpy as np

from burstlm.base.arrays import Ids
from burstlm.base.errors import BurstlmError
from burstlm.text.corpus import Corpus
from burstlm.text.markers import FIRST_WORD, MARKERS, UNKNOWN
from burstlm.text.vocabulary import Vocabulary


def split_tags(tagged: Corpus, purpose: str) -> tuple[Corpus, Ids]:
    """The words, and each token's tag as a number. A marker is its own tag."""
    pairs = [entry.rpartition("/")[::2] for entry in tagged.vocabulary.words[FIRST_WORD:]]
    if bare := [number for number, pair in enumerate(pairs, FIRST_WORD) if not all(pair)]:
        position = np.isin(tagged.tokens, bare).argmax()
        document = int(tagged.document_starts.searchsorted(position, "right")) - 1
        raise BurstlmError(
            f"In the {purpose}, {tagged.document_name(document)} has "
            f"{tagged.vocabulary[tagged.tokens[position]]!r}, which is not word/TAG. "
            "Tag every token, or leave out --tagged."
        )
    vocabulary = Vocabulary.of(word for word, _ in pairs)
    numbers = {word: number for number, word in enumerate(vocabulary.words)}
    numbers |= dict.fromkeys(MARKERS, UNKNOWN)
    words = np.array([*range(FIRST_WORD), *(numbers[word] for word, _ in pairs)], np.int32)
    tags = words.copy()
    tags[FIRST_WORD:] = FIRST_WORD + np.unique([tag for _, tag in pairs], return_inverse=True)[1]
    tags[words == UNKNOWN] = UNKNOWN
    return replace(tagged, vocabulary=vocabulary, tokens=words[tagged.tokens]), tags[tagged.tokens]
