"""The stretches of training text, or the topics, that are most like the document so far."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from burstlm.base.arrays import Floats, Ids, Indexes
from burstlm.classic.evidence import Queries
from burstlm.retrieval.bags import Bags
from burstlm.retrieval.index import Index

_REFRESH = 16  # Tokens between searches.
_HISTORY = 200


class Found(NamedTuple):
    searches: Indexes
    """For each query, its row in the other two: the latest search before it."""
    nearest: Ids
    cosines: Floats


@dataclass(frozen=True)
class Nearby:
    bags: Bags
    index: Index

    @classmethod
    def of(cls, tokens: Ids, starts: Indexes, size: int, max_share: float = 1) -> "Nearby":
        bags = Bags.of(tokens, starts[:-1], starts[1:], size)
        return cls(bags, Index.build(bags, max_share=max_share))

    def search(self, queries: Queries, k: int) -> Found:
        stops = queries.positions - (queries.positions - queries.starts) % _REFRESH
        stops, first_asked, searches = np.unique(stops, return_index=True, return_inverse=True)
        starts = np.maximum(queries.starts[first_asked], stops - _HISTORY)
        histories = Bags.of(queries.tokens, starts, stops, self.bags.vocabulary_size)
        return Found(searches, *self.index.nearest(histories, k))
