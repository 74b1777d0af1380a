"""N-grams of word classes or of parts of speech.

    P(w) = the sum over w's classes c of  P(c | the classes before) P(w | c)

A word with several tags is given its likeliest as it is read, so the text needs no tags and later
words have no say. The cache for each tag follows Kuhn and De Mori (1990).
"""

import numpy as np

from burstlm.base.arrays import Floats, Ids, Indexes, block_sums, starts_of
from burstlm.base.kernel import kernel
from burstlm.base.table import Address
from burstlm.classic.caches import frequencies
from burstlm.classic.evidence import Evidence, Queries
from burstlm.classic.ngrams import kneser_ney, probabilities_of
from burstlm.ngram.scoring import score_range
from burstlm.text.markers import END, FIRST_WORD, UNKNOWN

_RUN_UP = 256  # Tokens tagged before those that are needed, so that the guesses have settled.


class Classes:
    """`labels` gives each token's class. A marker's is itself, and the others' come after those."""

    def __init__(
        self, tokens: Ids, labels: Ids, size: int, order: int, decay: Floats | None = None
    ) -> None:
        used = np.union1d(labels, range(FIRST_WORD))
        labels = used.searchsorted(labels).astype(np.int32)
        self._trie, self._decay = kneser_ney(labels, len(used), order), decay
        # Words that never occur share the class of <unk>.
        absent = np.flatnonzero(np.bincount(tokens, minlength=size) == 0)
        words = np.concatenate([tokens, absent], dtype=np.int64)
        keys = words << 32 | np.concatenate([labels, np.minimum(absent, UNKNOWN)])
        keys, counts = np.unique(keys, return_counts=True)
        self._starts = starts_of(np.bincount(keys >> 32))
        self._classes = keys.astype(np.int32)
        self._emissions = counts / np.bincount(self._classes, counts)[self._classes]

    def evidence(self, queries: Queries) -> list[Evidence]:
        queries = queries.within(_RUN_UP + (0 if self._decay is None else len(self._decay)))
        tags = self.guess(queries.tokens)
        # Each query becomes one for each class that its word can have.
        firsts = self._starts[queries.words]
        sizes = self._starts[queries.words + 1] - firsts
        groups, owners = starts_of(sizes), np.repeat(np.arange(len(sizes)), sizes)
        entries = np.arange(len(owners)) + (firsts - groups[:-1])[owners]
        pairs, classes = queries.subset(owners), self._classes[entries]
        of_class = probabilities_of(self._trie, pairs._replace(tokens=tags, words=classes))
        of_word = [self._emissions[entries]]
        if self._decay is not None:
            cached, present = frequencies(pairs, tags, classes, self._decay)
            of_word.append(np.where(present, cached, of_word[0]))
        return [Evidence.whole(block_sums(of_class * each, groups)) for each in of_word]

    def guess(self, tokens: Ids) -> Ids:
        """Each token's class, from itself and the guesses before it."""
        logs = np.log10(self._emissions)
        return _guess(self._trie.address, tokens, self._starts, self._classes, logs)


@kernel
def _guess(trie: Address, tokens: Ids, starts: Indexes, classes: Ids, emissions: Floats) -> Ids:
    tags = np.full(len(tokens), END, np.int32)
    scores, lengths = np.empty(len(tokens), np.float32), np.empty(len(tokens), np.uint8)
    for position, word in enumerate(tokens):
        best, most = starts[word], -np.inf
        if starts[word + 1] - starts[word] > 1:
            for entry in range(starts[word], starts[word + 1]):
                tags[position] = classes[entry]
                score_range(trie, tags, scores, lengths, position, position + 1)
                if scores[position] + emissions[entry] > most:
                    best, most = entry, scores[position] + emissions[entry]
        tags[position] = classes[best]
    return tags
