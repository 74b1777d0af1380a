"""Run kernels on all cores. Jobs are cut by size, so results never depend on the core count."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from itertools import chain, islice, pairwise
from typing import TypeVar

import numpy as np

from burstlm.base import memory
from burstlm.base.arrays import Indexes
from burstlm.base.errors import BurstlmError

Item = TypeVar("Item")
Result = TypeVar("Result")

RANGE_SIZE = 1 << 18


def thread_count() -> int:
    """BURSTLM_THREADS if it is set, otherwise the cores that this process may use."""
    if setting := os.environ.get("BURSTLM_THREADS"):
        if not setting.isdecimal() or int(setting) < 1:
            raise BurstlmError(f"BURSTLM_THREADS is {setting!r}. Set it to 1 or more, or unset it.")
        return int(setting)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def stream(
    function: Callable[[Item], Result], items: Iterable[Item], ahead: int | None = None
) -> Iterator[Result]:
    """`map` on threads: results come in order, and only a few items are read `ahead`."""
    remaining = iter(items)
    first = list(islice(remaining, 2))
    threads = min(thread_count(), memory.most_threads())

    def job(item: Item) -> Result:
        result = function(item)
        memory.relieve()
        return result

    if len(first) < 2 or threads == 1:
        yield from map(job, chain(first, remaining))
        return
    # A pool for each call survives forks and nesting, and costs only microseconds.
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Result]] = deque()
    try:
        for item in chain(first, remaining):
            pending.append(pool.submit(copy_context().run, job, item))
            if len(pending) > (ahead or 3 * threads):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def run(function: Callable[[int, int], Result], ranges: Iterable[tuple[int, int]]) -> list[Result]:
    """Call `function(start, stop)` for every range, on threads."""
    return list(stream(lambda bounds: function(*bounds), ranges))


def even_ranges(count: int, size: int | None = None) -> list[tuple[int, int]]:
    """Cut 0..count into ranges of `size`."""
    size = size or RANGE_SIZE
    return [(start, min(start + size, count)) for start in range(0, count, size)]


def block_ranges(starts: Indexes, size: int | None = None) -> list[tuple[int, int]]:
    """Cut blocks, given by their starts and final end, into ranges of about `size` items."""
    size = size or RANGE_SIZE
    targets = np.arange(int(starts[0]) + size, starts[-1], size).astype(starts.dtype)
    return list(pairwise(sorted({0, *np.searchsorted(starts, targets).tolist(), len(starts) - 1})))
