"""Thinning a corpus that is mostly copies, such as a small text repeated to give it weight.

Held-out text must be new to the model that reads it. If it is all among the counts too, the
networks learn that nothing new ever comes, and give real text next to no probability.
"""

import numpy as np

from burstlm.adapt.lexicon import mixed_in
from burstlm.adapt.texts import Text
from burstlm.base.arrays import Ids, Indexes, starts_of
from burstlm.base.kernel import kernel
from burstlm.base.messages import notify
from burstlm.text.markers import END


def without_copies(text: Text) -> Text:
    """If the median token's sentence comes n times, keep the first nth of each sentence's uses.

    So a text repeated n times becomes that text, with the repeats that are natural to it.
    """
    starts = np.append(0, np.flatnonzero(text.tokens == END) + 1)
    sizes, keys = np.diff(starts), np.zeros(len(starts) - 1, np.int64)
    _hash_sentences(text.tokens, starts, keys)
    _, groups, uses = np.unique(keys, return_inverse=True, return_counts=True)
    copies = int(np.bincount(uses[groups], sizes).cumsum().searchsorted(starts[-1] / 2))
    if copies < 2:
        return text
    earlier_uses = np.argsort(np.argsort(groups, kind="stable")) - starts_of(uses)[groups]
    kept = earlier_uses * copies < uses[groups]
    notify(f"Most of the text comes {copies:,} times or more. The adaptive parts use one copy.")
    documents = starts_of(sizes * kept)[starts.searchsorted(text.document_starts)]
    return Text(text.tokens[np.repeat(kept, sizes)], np.unique(documents))


@kernel
def _hash_sentences(tokens: Ids, starts: Indexes, keys: Indexes) -> None:
    for sentence in range(len(keys)):
        for position in range(starts[sentence], starts[sentence + 1]):
            keys[sentence] = mixed_in(keys[sentence], tokens[position])
