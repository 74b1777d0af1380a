"""Whether counts from elsewhere could have come from a text, as the smoothers assume."""

from functools import partial

import numpy as np

from burstlm.base import threads
from burstlm.base.errors import BurstlmError
from burstlm.ngram.counting import Counts
from burstlm.ngram.suffixes import suffix_links
from burstlm.text.markers import BEGIN
from burstlm.text.vocabulary import Vocabulary


def require_consistent(counts: Counts, vocabulary: Vocabulary) -> None:
    """Counts with the rare n-grams cut off pass, if the cut-offs do not fall with the order."""
    trie, links = counts.trie, suffix_links(counts.trie)

    def check(level: int, start: int, stop: int) -> None:
        starts = trie.levels[level - 1].child_starts(start, stop)
        children = slice(starts[0], starts[-1])
        limits = counts.occurrences[level - 1][start:stop].astype(np.int64)
        if level == 1 and start == BEGIN:
            limits[BEGIN] = np.iinfo(np.int64).max
        too_common = counts.occurrences[level][children] > limits.repeat(np.diff(starts))
        for faults, part in (too_common, slice(-1)), (links[level][children] < 0, slice(1, None)):
            if faults.any():
                node = int(starts[0] + faults.argmax())
                words = [vocabulary[word] for word in trie.rows(level, node, node + 1)[0]]
                raise BurstlmError(
                    f"{' '.join(words)!r} is counted more often than {' '.join(words[part])!r}, "
                    "which is part of it. Give plain counts of every order, as ngram-count "
                    "-write makes them."
                )

    for level in range(1, trie.order):
        threads.run(partial(check, level), trie.levels[level - 1].parent_ranges())
