"""Reading and counting along suffix links, which jump about in the level below."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
from numpy.typing import DTypeLike

from burstlm.base import memory, spilling, threads
from burstlm.base.arrays import Array, Indexes
from burstlm.base.kernel import kernel
from burstlm.base.machine import atomic_add, prefetch


@contextmanager
def linked_values(values: Array, links: Indexes) -> Iterator[Callable[[slice], Array]]:
    """A function for `values[links[part]]`. A link of -1 gives zero."""

    def gather(part: slice) -> Array:
        found = np.zeros(len(links[part]), values.dtype)
        _gather(values, links[part], found, 0, len(values), 0, len(found))
        return found

    if memory.window_count(values) == 1:
        with memory.keeping(values):
            yield gather
        return
    whole = spilling.zeros(len(links), values.dtype)
    for window in memory.windows(values):
        threads.run(
            partial(_gather, values, links, whole, *window), threads.even_ranges(len(links))
        )
    yield whole.__getitem__


def link_counts(links: Indexes, size: int, width: DTypeLike) -> Indexes:
    """How many links lead to each of so many nodes."""
    totals = spilling.zeros(size, width)
    for window in memory.windows(totals):
        threads.run(partial(_count, links, totals, *window), threads.even_ranges(len(links)))
    return totals


@kernel
def _gather(
    values: Array, links: Indexes, found: Array, low: int, high: int, start: int, stop: int
) -> None:
    for node in range(start, stop):
        prefetch(values, min(max(links[min(node + 48, stop - 1)], low), high))
        if low <= links[node] < high:
            found[node] = values[links[node]]


@kernel
def _count(links: Indexes, totals: Indexes, low: int, high: int, start: int, stop: int) -> None:
    for node in range(start, stop):
        prefetch(totals, min(max(links[min(node + 48, stop - 1)], low), high))
        if low <= links[node] < high:
            atomic_add(totals, links[node], 1)
