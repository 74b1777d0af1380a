"""Growing a tree of n-grams in order, in pieces of bounded size, from text or from other trees."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import DTypeLike

from burstlm.base import memory, threads
from burstlm.base.arrays import Ids, Indexes
from burstlm.base.messages import Advance

_LOAD_PER_BRANCH = 1 << 16  # A branch's working arrays then stay in the processor's cache.
_BYTES_PER_LOAD = 1500  # At each level, for all the branches under way and with room to spare.


class Branch(NamedTuple):
    """The next nodes of some levels, from `level` up. The top level has no child counts."""

    level: int
    words: list[Ids]
    occurrences: list[Indexes]
    child_counts: list[Indexes]


class Growth(NamedTuple):
    """A tree that is yet to be stored."""

    branches: Iterator[Branch]
    most_nodes: list[int]
    """A bound on each level's size."""
    width: DTypeLike
    """Of the occurrences."""


class Frontier(Protocol):
    """Neighbouring nodes of one level, which can work out their descendants."""

    @property
    def words(self) -> Ids: ...

    @property
    def occurrences(self) -> Indexes: ...

    @property
    def load_starts(self) -> Indexes:
        """A running total of about how many descendants each node has at one level."""

    def part(self, start: int, stop: int) -> Self: ...

    def extended(self) -> tuple[Indexes, Self]:
        """How many children each node has, and those children."""


def grow(root: Frontier, order: int, advance: Advance) -> Iterator[Branch]:
    """The unigrams `root` and their descendants, on all cores. `advance` is told of the load."""
    heavy = max(memory.window_bytes() // (_BYTES_PER_LOAD * order), _LOAD_PER_BRANCH)

    def plan(nodes: Frontier, level: int) -> Iterator[Branch | tuple[Frontier, int]]:
        if level + 1 == order:
            yield nodes, level
            return
        starts = nodes.load_starts
        alone = set(np.flatnonzero(np.diff(starts) > heavy).tolist())
        cuts = {start for start, _ in threads.block_ranges(starts, _LOAD_PER_BRANCH)}
        cuts |= {*alone, *(node + 1 for node in alone), len(nodes.words)}
        # Nodes such as "the" are extended by one level, and their children shared out in turn.
        extensions = threads.stream(
            lambda node: nodes.part(node, node + 1).extended(), sorted(alone), ahead=1
        )
        for start, stop in pairwise(sorted(cuts)):
            part = nodes.part(start, stop)
            if start in alone:
                child_counts, children = next(extensions)
                yield Branch(level, [part.words], [part.occurrences], [child_counts])
                yield from plan(children, level + 1)
            else:
                yield part, level
            if level == 0:
                advance(int(starts[stop] - starts[start]))

    def complete(job: Branch | tuple[Frontier, int]) -> Branch:
        if isinstance(job, Branch):
            return job
        nodes, level = job
        branch = Branch(level, [nodes.words], [nodes.occurrences], [])
        for _ in range(level + 1, order):
            child_counts, nodes = nodes.extended()
            branch.child_counts.append(child_counts)
            branch.words.append(nodes.words)
            branch.occurrences.append(nodes.occurrences)
        return branch

    return threads.stream(complete, plan(root, 0))
