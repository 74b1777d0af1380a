"""Keeping the networks from learning on copies of the text that was counted.

What they learn from must be new to the model that reads it. Otherwise they learn that nothing new
ever comes, and give real text next to no probability.
"""

import numpy as np

from burstlm.adapt.lexicon import mixed_in
from burstlm.adapt.texts import Text
from burstlm.base.arrays import Ids, Indexes, starts_of
from burstlm.base.kernel import kernel
from burstlm.base.messages import notify
from burstlm.ngram.scoring import score_tokens
from burstlm.ngram.trie import Trie
from burstlm.text.markers import END, UNKNOWN

_LEAST_COPIED = 0.25
_LEAST_UNLISTED = 0.01
_SMALL_VOCABULARY = 1000


def is_new(dev: Text, trie: Trie) -> bool:
    """Whether the model seems not to have counted this text. If it has, the user is told."""
    tokens = dev.listed(trie.sizes[0])
    if trie.sizes[0] < _SMALL_VOCABULARY:  # Such as letters, of which only long runs are new.
        new = trie.order == 1 or _unlisted_share(tokens, trie, trie.order) >= _LEAST_UNLISTED
    else:  # Pruning hides that n-grams were counted, but it keeps the words.
        new = UNKNOWN in tokens and (
            trie.order == 1 or _unlisted_share(tokens, trie, 2) >= _LEAST_UNLISTED
        )
    if not new:
        notify(
            "The dev text has too little that is new to the model, as if it were training text. "
            "The adaptive parts leave it out."
        )
    return new


def _unlisted_share(tokens: Ids, trie: Trie, order: int) -> float:
    """Of the text's n-grams of this order, which are shorter at the start of a sentence."""
    places, ends = np.arange(len(tokens)), np.append(-1, np.flatnonzero(tokens == END))
    longest = np.minimum(places - ends[ends.searchsorted(places) - 1] + 1, order)
    _, lengths = score_tokens(trie, tokens)
    return float(np.mean((lengths > 0) & (lengths < longest)))


def without_copies(text: Text) -> Text:
    """If much of the text comes exactly n times, keep the first nth of each sentence's uses.

    So a text repeated n times becomes that text, with the repeats that are natural to it. Logs and
    commands repeat by chance, at many different counts, and stay whole: so will their new text.
    """
    starts = np.append(0, np.flatnonzero(text.tokens == END) + 1)
    sizes, keys = np.diff(starts), np.zeros(len(starts) - 1, np.int64)
    _hash_sentences(text.tokens, starts, keys)
    _, groups, uses = np.unique(keys, return_inverse=True, return_counts=True)
    tokens_by_uses = np.bincount(uses[groups], sizes, 1)
    copies = int(tokens_by_uses.argmax())
    if copies < 2 or tokens_by_uses[copies] < _LEAST_COPIED * len(text.tokens):
        return text
    earlier_uses = np.argsort(np.argsort(groups, kind="stable")) - starts_of(uses)[groups]
    kept = earlier_uses * copies < uses[groups]
    notify(f"Much of the text comes {copies:,} times over. The adaptive parts use one copy.")
    documents = starts_of(sizes * kept)[starts.searchsorted(text.document_starts)]
    return Text(text.tokens[np.repeat(kept, sizes)], np.unique(documents))


@kernel
def _hash_sentences(tokens: Ids, starts: Indexes, keys: Indexes) -> None:
    for sentence in range(len(keys)):
        for position in range(starts[sentence], starts[sentence + 1]):
            keys[sentence] = mixed_in(keys[sentence], tokens[position])
