"""Backoff weights that make every context sum to one, whatever its listed probabilities.

backoff(h) = (1 - sum P(w | h)) / (1 - sum P(w | h')), over the words listed after h
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Floats, Indexes, from_log10
from burstlm.ngram.normalisation import listed_masses
from burstlm.ngram.trie import Trie
from burstlm.text.markers import BEGIN

ROUNDING = 1e-6
"""A sum of float32 probabilities may miss one by this much."""


def renormalise(trie: Trie, links: Sequence[Indexes]) -> None:
    """Set every backoff weight. Listed probabilities change only where no weight would do."""
    unigrams = trie.levels[0].logprobs[BEGIN + 1 :]
    total = float(from_log10(unigrams).sum())
    if total and abs(total - 1) > ROUNDING:
        unigrams -= np.log10(total)
        total = float(from_log10(unigrams).sum())

    def fill(level: int, start: int, stop: int) -> None:
        listed, shorter = listed_masses(trie, links, level, start, stop)
        left, room = 1 - listed, (1 if level else total) - shorter
        room[shorter == 0] = 1  # Exactly, so that </s> gets no weight: OpenGrm refuses one.
        backoffs = trie.levels[level].backoffs[start:stop]
        # A remainder lost in rounding may be a true zero. The weight so far knows.
        lost = np.flatnonzero(left < ROUNDING)
        left[lost] = np.minimum(from_log10(backoffs[lost]) * room[lost], ROUNDING)
        with np.errstate(divide="ignore", invalid="ignore"):
            np.copyto(backoffs, np.log10(left / room), "same_kind", where=room > ROUNDING)
        beyond_weights = (listed > 1 + ROUNDING) | ((room <= ROUNDING) & (listed < 1 - ROUNDING))
        if (beyond_weights := beyond_weights & (listed > 0)).any():
            _divide_children(trie, level, start, stop, np.where(beyond_weights, listed, 1))

    for level, contexts in enumerate(trie.levels[:-1]):
        threads.run(partial(fill, level), contexts.parent_ranges(1 << 16))


def _divide_children(trie: Trie, level: int, start: int, stop: int, divisors: Floats) -> None:
    starts = trie.levels[level].child_starts(start, stop)
    logprobs = trie.levels[level + 1].logprobs[starts[0] : starts[-1]]
    logprobs[:] = np.minimum(logprobs - np.repeat(np.log10(divisors), np.diff(starts)), 0)
