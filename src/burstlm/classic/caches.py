"""Caches: relative frequencies among the latest tokens.

`<unk>` stands for many different words, so no cache predicts it.
"""

import math
from dataclasses import dataclass

import numpy as np

from burstlm.base.arrays import Array, Floats, Ids, Indexes
from burstlm.base.kernel import kernel
from burstlm.classic.evidence import Evidence, Queries
from burstlm.text.markers import UNKNOWN

LONGEST_WINDOW = 100_000
_FAINTEST = 0.001


def flat_decay(window: int) -> Floats:
    """A decay is a token's weight by its age. The latest is of age 0."""
    return np.ones(window)


def linear_decay(window: int) -> Floats:
    return 1 - np.arange(window) / window


def exponential_decay(rate: float) -> Floats:
    """As if all counts were multiplied by `rate` before each token is added."""
    return rate ** np.arange(min(math.ceil(math.log(_FAINTEST, rate)), LONGEST_WINDOW))


@dataclass(frozen=True)
class Cache:
    """A distribution for each order up to `order`: Jelinek, Merialdo, Roukos and Strauss (1991)."""

    decay: Floats
    order: int = 1
    across_documents: bool = False

    def evidence(self, queries: Queries) -> list[Evidence]:
        queries = queries.within(len(self.decay) + self.order)
        if self.across_documents:
            queries = queries._replace(starts=np.zeros_like(queries.starts))
        everywhere = np.arange(len(queries.tokens) + 1)
        nothing = np.zeros(len(everywhere), np.int32)
        rows = Queries(queries.tokens, everywhere, nothing, nothing).ngrams(self.order)
        contexts, found = nothing.astype(np.int64), []
        for back in range(self.order):
            if back:
                contexts = np.unique(contexts << 32 | rows[:, -1 - back], return_inverse=True)[1]
            asked = contexts[queries.positions]
            found.append(Evidence.whole(*frequencies(queries, contexts[:-1], asked, self.decay)))
        return found


def frequencies(
    queries: Queries, contexts: Indexes | Ids, asked: Indexes | Ids, decay: Floats
) -> tuple[Floats, Array]:
    """Each word's share of the recent tokens that had the `asked` context, and whether any had.

    `contexts` numbers each token's context.
    """
    size = np.int64(max(queries.tokens.max(initial=UNKNOWN), queries.words.max()) + 1)
    pairs = _Occurrences(contexts * size + queries.tokens, queries, decay)
    totals = _Occurrences(contexts, queries, decay).weights(asked)
    totals -= pairs.weights(asked * size + UNKNOWN)
    present = totals > decay[-1] / 2
    counts = pairs.weights(asked * size + queries.words) * (queries.words != UNKNOWN)
    return counts / np.where(present, totals, np.inf), present


class _Occurrences:
    """A key for each token. Sorted by key and position, a window's matches are one run."""

    def __init__(self, keys: Indexes | Ids, queries: Queries, decay: Floats) -> None:
        self._span = np.int64(len(keys) + 1)
        self._entries = np.sort(keys * self._span + np.arange(len(keys)))
        self._positions, self._firsts = queries.positions, queries.firsts(len(decay))
        self._decay = decay

    def weights(self, asked: Indexes | Ids) -> Floats:
        """For each query, the summed weight of the tokens in its window that have its key."""
        now, oldest = (asked * self._span + each for each in (self._positions, self._firsts))
        lows, highs = self._entries.searchsorted(oldest), self._entries.searchsorted(now)
        if self._decay[-1] == 1:
            return (highs - lows).astype(np.float64)
        return _decayed(self._entries, lows, highs, now, self._decay, self._decay.cumsum())


@kernel
def _decayed(
    entries: Indexes, lows: Indexes, highs: Indexes, now: Indexes, decay: Floats, summed: Floats
) -> Floats:
    weights = np.zeros(len(now))
    for query in range(len(now)):
        run, total = entries[lows[query] : highs[query]], 0.0
        if len(run) and now[query] - run[0] == len(run):  # Every token since the first matches.
            total = summed[len(run) - 1]
        else:
            for entry in run:
                total += decay[np.uint64(now[query] - 1 - entry)]
        weights[query] = total
    return weights
