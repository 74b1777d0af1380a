"""Keeping the process within a memory budget. docs/large-corpora.md describes the method.

What does not fit is mapped from files (spilling.py). The pages of a map can be given back at any
moment and nothing is lost, so work that goes through its arrays in order only has to call `relieve`
now and then, as `threads` does after every job. Work that jumps about takes one of `windows` at a
time. No result depends on any of this.
"""

import mmap
import re
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import IO, TypeAlias

import numpy as np
from numpy.lib.array_utils import byte_bounds

from burstlm.base.arrays import Array
from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike

Size: TypeAlias = int | str
"""Bytes, or text such as "500M", "2G" or "80%"."""

LEAST_BUDGET = 200 << 20
LEAST_WINDOW = 16 << 20
RUNTIME = 150 << 20  # Python, Numba and the kernels.
_PER_THREAD = 96 << 20
_MANY_MAPS = 32
_SIZE = re.compile(r"(\d{1,18}(?:\.\d*)?|\.\d+) *(%|[kmgt]?)(?:i?b)?", re.IGNORECASE)


class Map(mmap.mmap):
    """A mapped file whose pages a budget may give back."""

    budget: "Budget"
    address: int
    unclaimed: tuple[IO[bytes], int] | None = None
    """The file, and from where on it has no disk space yet."""

    def give_back(self, kept: list[tuple[int, int]]) -> None:
        """Every page that lies outside some sorted ranges of addresses."""
        if sys.platform != "win32":  # Windows takes them itself when memory runs short.
            done, page = 0, mmap.PAGESIZE
            for first, past in kept:
                stop = min((first - self.address) // page * page, len(self))
                if done < stop:
                    self.madvise(mmap.MADV_DONTNEED, done, stop - done)
                done = max(done, (past - self.address + page - 1) // page * page)
            if done < len(self):
                self.madvise(mmap.MADV_DONTNEED, done)


class Budget:
    """Arrays may take a third of the room. The rest is for a window and the jobs under way."""

    def __init__(self, limit: int | None, folder: PathLike | None) -> None:
        from burstlm.base import system  # Importing psutil would slow every command's start.

        self._system, self._usage = system, system.Usage()
        self.limit = limit
        self.folder = system.scratch_folder(folder)
        self.room = system.usual_budget() if limit is None else limit - RUNTIME
        """For data. What the calling program already holds is not counted."""
        self.admitted = 0
        """The bytes of arrays that are in memory."""
        self.spilling = False
        self.lock = threading.RLock()
        self._start = max(self._usage.now()[0], RUNTIME)
        self._maps: weakref.WeakSet[Map] = weakref.WeakSet()
        self._kept: list[tuple[int, int]] = []
        self._most_mapped = self._most_heap = 0  # Past these, `relieve` acts.

    def admits(self, size: int) -> bool:
        """Whether so many more bytes may stay in memory. After one refusal, none may."""
        self.spilling |= self.admitted + size > self.room // 3
        return not self.spilling

    def charge(self, owner: object, size: int) -> None:
        """Count bytes as in memory for as long as their owner lives."""
        self._add(size)
        weakref.finalize(owner, self._add, -size)

    def adopt(self, content: Map) -> None:
        content.budget, content.address = self, np.frombuffer(content, np.uint8).ctypes.data
        with self.lock:
            self._maps.add(content)
            if len(self._maps) == _MANY_MAPS:
                self._system.allow_open_files()

    def free(self) -> int:
        """The bytes left for a window and for the jobs under way."""
        self.give_back(trim=self.spilling)
        if self._system.RETURNS_PAGES:
            other = max(self._usage.now()[0] - self.admitted - self._start, 0)
        else:  # Idle pages look just like those in use, and would seem to leave no room.
            other = sum(past - first for first, past in self._kept)
        return self.room - other - (self.admitted if self.spilling else self.room // 3)

    def relieve(self) -> None:
        if self.spilling or self._maps:
            resident, mapped = self._usage.now()
            tight = resident > self._start + self.room * 2 // 3
            trim = tight and resident - mapped > self._most_heap
            if trim or mapped > self._most_mapped:
                self.give_back(trim)

    def give_back(self, trim: bool = False) -> None:
        """Every mapped page but for those being kept and, with `trim`, the heap's free ones."""
        with self.lock:
            for content in list(self._maps):
                content.give_back(sorted(self._kept))
            if trim:
                self._system.trim_heap()
            resident, mapped = self._usage.now()
            self._most_mapped = mapped + self.room // 10
            if trim:
                self._most_heap = resident - mapped + self.room // 10

    @contextmanager
    def keeping(self, arrays: tuple[Array, ...]) -> Iterator[None]:
        bounds = [byte_bounds(array) for array in arrays if map_of(array)]
        with self.lock:
            self._kept += bounds
        try:
            self.give_back()
            yield
        finally:
            with self.lock:
                for each in bounds:
                    self._kept.remove(each)
            self.give_back()

    def _add(self, size: int) -> None:
        with self.lock:
            self.admitted += size


_current: ContextVar[Budget | None] = ContextVar("budget", default=None)


def current() -> Budget | None:
    return _current.get()


@contextmanager
def memory_limit(memory: Size | None = None, temp_dir: PathLike | None = None) -> Iterator[None]:
    """Keep the work inside the block within `memory`, spilling to `temp_dir`.

    None continues an enclosing limit or, without one, follows the memory available.
    """
    budget = current()
    if budget is None or memory is not None or temp_dir is not None:
        limit = parse_size(memory) if memory is not None else budget.limit if budget else None
        budget = Budget(limit, temp_dir or (budget.folder if budget else None))
    with _within(budget):
        yield


@contextmanager
def limit_of(*arrays: Array) -> Iterator[None]:
    """`memory_limit` that, outside any other, resumes the one under which arrays were mapped."""
    content = next(filter(None, map(map_of, arrays)), None)
    with _within(current() or (content.budget if content else Budget(None, None))):
        yield


@contextmanager
def whole_room() -> Iterator[int]:
    """The bytes for work that cannot spill. Inside the block, it must keep to them by itself."""
    budget = current() or Budget(None, None)
    budget.give_back(trim=budget.spilling)
    with _within(None):
        yield budget.room - budget.admitted


@contextmanager
def _within(budget: Budget | None) -> Iterator[None]:
    before = _current.set(budget)
    try:
        yield
    finally:
        _current.reset(before)


def parse_size(memory: Size) -> int:
    parts = _SIZE.fullmatch(str(memory).strip())
    if not parts:
        raise BurstlmError(f"The memory is {memory!r}. Give a size such as 500M, 4G or 50%.")
    if parts[2] == "%":
        from burstlm.base.system import total_memory

        size = int(float(parts[1]) / 100 * total_memory())
    else:
        size = int(float(parts[1]) * 1024 ** " kmgt".index(parts[2].lower() or " "))
    if size < LEAST_BUDGET:
        raise BurstlmError(
            f"The memory is {memory}, and Python and Numba alone take about {RUNTIME >> 20}M. "
            f"Give {LEAST_BUDGET >> 20}M or more, with its unit."
        )
    return size


def map_of(array: Array) -> Map | None:
    owner: object = array
    while isinstance(owner, np.ndarray):
        owner = owner.base
    owner = owner.obj if isinstance(owner, memoryview) else owner
    return owner if isinstance(owner, Map) else None


def relieve() -> None:
    """Give mapped pages back, if many have gathered."""
    if budget := current():
        budget.relieve()


def window_bytes() -> int:
    """How much may be in use at once, for work that jumps about."""
    budget = current()
    return max(budget.free() * 3 // 5, LEAST_WINDOW) if budget else 1 << 62


def require(size: int, what: str, remedy: str) -> None:
    """Refuse work that cannot spill, and is sure not to fit."""
    budget = current()
    if budget and size > max(budget.room, LEAST_WINDOW):
        raise BurstlmError(
            f"{what} would take at least {(size + RUNTIME) >> 20:,}M of memory, and the limit is "
            f"{(budget.room + RUNTIME) >> 20:,}M. {remedy}, or allow more --memory."
        )


def most_threads() -> int:
    budget = current()
    return max(budget.room // _PER_THREAD, 1) if budget else 1 << 20


@contextmanager
def keeping(*arrays: Array) -> Iterator[None]:
    """`relieve` spares these inside the block. Together they must fit in `window_bytes`."""
    budget = current()
    if budget is None:
        yield
        return
    with budget.keeping(arrays):
        yield


def window_count(*arrays: Array) -> int:
    """In how many parts these must be taken. Arrays that are not mapped need no room."""
    size = sum(len(array) * array.strides[0] for array in arrays if map_of(array))
    return -(-size // window_bytes()) if size else 1


def windows(array: Array) -> Iterator[tuple[int, int]]:
    """Ranges that cover an array, each kept in memory until the next is asked for."""
    count = window_count(array)
    for index in range(count):
        start, stop = len(array) * index // count, len(array) * (index + 1) // count
        with keeping(array[start:stop]):
            yield start, stop
