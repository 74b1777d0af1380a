"""Large arrays: in memory while the budget allows, and after that in temporary files.

The system removes the files however the process ends.
"""

import math
import mmap
import os
import shutil
import sys
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

import numpy as np
from numpy.typing import DTypeLike

from burstlm.base import memory, threads
from burstlm.base.arrays import Array, Bytes
from burstlm.base.errors import BurstlmError

SMALL = 1 << 20
"""Bytes that are not worth a file."""
_CLAIM_STEP = 1 << 24


def zeros(shape: int | tuple[int, ...], dtype: DTypeLike, upper_bound: bool = False) -> Array:
    """With `upper_bound`, `claim` each part before writing it, and the rest takes no space."""
    size = math.prod(np.atleast_1d(shape).tolist()) * np.dtype(dtype).itemsize
    budget = memory.current()
    if budget is None or size <= SMALL:
        return np.zeros(shape, dtype)
    if budget.admits(size):
        array = np.zeros(shape, dtype)
        budget.charge(array, size)
        return array
    with _disk_errors(budget):
        file = _new_file(budget)
        if sys.platform != "win32":  # There, mapping extends the file and claims all its space.
            file.truncate(size)
        content = memory.Map(file.fileno(), size)
    weakref.finalize(content, file.close)
    if sys.platform == "linux":
        with suppress(OSError):
            content.madvise(mmap.MADV_HUGEPAGE)
    budget.adopt(content)
    content.unclaimed = None if sys.platform == "win32" else (file, 0)
    array = np.frombuffer(content, dtype).reshape(shape)
    if not upper_bound:
        claim(array)
    return array


def claim(part: Array) -> None:
    """Get disk space up to the end of `part`: writing to a map on a full disk is fatal."""
    content = memory.map_of(part)
    if content is None:
        return
    end = part.ctypes.data + part.nbytes - content.address
    with content.budget.lock, _disk_errors(content.budget):
        if content.unclaimed is None or end <= content.unclaimed[1]:
            return
        (file, start), stop = content.unclaimed, min(end + _CLAIM_STEP, len(content))
        if hasattr(os, "posix_fallocate"):
            os.posix_fallocate(file.fileno(), start, stop - start)
        else:
            file.seek(start)
            for first, past in threads.even_ranges(stop - start, _CLAIM_STEP):
                file.write(bytes(past - first))
            file.flush()
        content.unclaimed = (file, stop) if stop < len(content) else None
        if content.unclaimed is None:
            file.close()


def tabulated(size: int, dtype: DTypeLike, values: Callable[[slice], Any]) -> Array:
    """An array whose every part is `values` of that part."""
    array = zeros(size, dtype)

    def fill(start: int, stop: int) -> None:
        array[start:stop] = values(slice(start, stop))

    threads.run(fill, threads.even_ranges(size))
    return array


def copy_into(target: Array, source: Array) -> None:
    threads.run(lambda a, b: np.copyto(target[a:b], source[a:b]), threads.even_ranges(len(source)))


def mapped(file: IO[bytes]) -> Bytes:
    """A whole file, read-only, whose pages count against the budget if there is one."""
    budget = memory.current()
    content = (memory.Map if budget else mmap.mmap)(file.fileno(), 0, access=mmap.ACCESS_READ)
    if budget and isinstance(content, memory.Map):
        budget.adopt(content)
    return np.frombuffer(content, np.uint8)


def copied(file: IO[bytes]) -> Bytes:
    """`mapped`, for a file that is remote or about to be removed."""
    budget = memory.current() or memory.Budget(None, None)
    with _disk_errors(budget), _new_file(budget) as copy:
        file.seek(0)
        shutil.copyfileobj(file, copy, _CLAIM_STEP)
        copy.flush()
        return mapped(copy)


class Spool:
    """An array of unknown length, written from its start."""

    def __init__(self, dtype: DTypeLike, expected: int = 0) -> None:
        self.size = 0
        self._budget = memory.current()
        self._held, self._expected = np.empty(0, dtype), expected
        self._file: IO[bytes] | None = None

    def append(self, values: Array) -> None:
        size = self.size + len(values)
        if self._file is None and size > len(self._held):
            self._make_room(max(size + size // 8, self._expected))
        if self._budget and self._file:
            with _disk_errors(self._budget):
                self._file.write(np.ascontiguousarray(values, self._held.dtype).data)
        else:
            self._held[self.size : size] = values
        self.size = size

    def finish(self) -> Array:
        if not (self._budget and self._file):
            self._held.resize(self.size, refcheck=False)
            if self._budget:
                self._budget.charge(self._held, self._held.nbytes)
            return self._held
        with _disk_errors(self._budget), self._file:
            self._file.flush()
            content = memory.Map(self._file.fileno(), 0)
        self._budget.adopt(content)
        return np.frombuffer(content, self._held.dtype)

    def _make_room(self, length: int) -> None:
        size = length * self._held.itemsize
        added = size - self._held.nbytes
        if self._budget and size > SMALL and not self._budget.admits(added):
            with _disk_errors(self._budget):
                self._file = _new_file(self._budget)
                weakref.finalize(self, _discard, self._file)
                self._file.write(self._held[: self.size].data)
            self._held = self._held[:0].copy()
            return
        if self.size:
            self._held.resize(length, refcheck=False)
        else:
            self._held = np.empty(length, self._held.dtype)
        if self._budget:
            self._budget.charge(self, added)


class Shelf:
    """Many arrays that are written once, from any thread, and read back in small parts."""

    def __init__(self) -> None:
        self._budget = memory.current()
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def keep(self, array: Array) -> "Array | Shelved":
        if self._budget is None or not array.size:
            return array
        if self._budget.admits(array.nbytes):
            self._budget.charge(array, array.nbytes)
            return array
        with self._lock, _disk_errors(self._budget):
            if self._file is None:
                self._file = _new_file(self._budget)
                weakref.finalize(self, _discard, self._file)
            offset = self._file.seek(0, os.SEEK_END)
            self._file.write(np.ascontiguousarray(array).data)
            self._file.flush()
        return Shelved(self, offset, array)

    def read_into(self, array: Array, offset: int) -> None:
        file: Any = self._file
        with self._lock:
            file.seek(offset)
            file.readinto(array.data)


class Shelved:
    """Stands for an array on a shelf. A slice of its rows is read from the disk."""

    def __init__(self, shelf: Shelf, offset: int, array: Array) -> None:
        self._shelf, self._offset = shelf, offset
        self._shape, self._dtype, self._row_bytes = array.shape, array.dtype, array[:1].nbytes

    def __len__(self) -> int:
        return self._shape[0]

    def __getitem__(self, rows: slice) -> Array:
        start, stop, _ = rows.indices(len(self))
        part = np.empty((stop - start, *self._shape[1:]), self._dtype)
        if start < stop:
            self._shelf.read_into(part, self._offset + start * self._row_bytes)
        return part


def _new_file(budget: memory.Budget) -> IO[bytes]:
    return tempfile.TemporaryFile(prefix="burstlm-", dir=budget.folder)


def _discard(file: Any) -> None:
    file.raw.close()  # What is still in the buffer may not fit on the disk.


@contextmanager
def _disk_errors(budget: memory.Budget) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BurstlmError(
            f"Temporary files could not be written in {budget.folder}: {error.strerror or error}. "
            "Free some space, choose another --temp-dir, or allow more --memory."
        ) from error
