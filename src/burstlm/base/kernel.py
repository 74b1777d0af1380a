"""How functions are compiled: lazily, without the GIL, and cached on disk."""

import functools
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numba
import xxhash
from numba.core.caching import FunctionCache, NullCache
from numba.core.runtime import rtsys

from burstlm.base.messages import notify

Function = TypeVar("Function", bound=Callable[..., Any])

_SOURCES = Path(__file__).parents[2]
_OWN_IMPORT = re.compile(rb"^from (burstlm[\w.]*) import (\w*)", re.MULTILINE)
_BASE = Path(__file__).parent
# The rest of base is never compiled.
_SEEN_BY_KERNELS = ("arrays", "borrowing", "kernel", "machine", "ranking", "table")


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    compiled._cache = _Cache(function)
    return compiled


def inline(function: Function) -> Function:
    """Compile a function that only kernels call, into each of them."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(error_model="numpy", **options)(function)


def direct(compiled: Function, *example: Any) -> Function:
    """A kernel's machine code for arguments typed exactly like `example`, with no type check."""
    dispatcher: Any = compiled
    return dispatcher.compile(tuple(map(numba.typeof, example)))


class _Cache(NullCache):  # type: ignore[misc]
    """Numba's disk cache, opened on first use and keyed on all the source a kernel can reach."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    @functools.cached_property
    def _disk(self) -> Any:
        try:
            cache = FunctionCache(self._function)
        except RuntimeError:  # No folder is writable.
            return None
        # Numba alone would miss an edit to a function or constant imported from another file.
        cache._cache_file._source_stamp = _source_digest(self._function.__code__.co_filename)
        return cache

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's public method first imports its whole compiler, which doubles our start-up.
        rtsys.initialize(context)
        loaded = None
        with suppress(OSError):
            loaded = self._disk and self._disk._load_overload(signature, context)
        if loaded is None:
            _announce_compiling()
        return loaded

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if self._disk:
            with suppress(OSError):
                self._disk.save_overload(signature, compiled)


@functools.cache
def _announce_compiling() -> None:
    notify("Compiling for this machine. This takes some seconds, the first time only.")


@functools.cache
def _source_digest(filename: str) -> str:
    """A digest of a file, of the burstlm modules that it imports, and of theirs."""
    sources: dict[Path, bytes] = {}
    pending = [Path(filename)]
    while pending:
        path = pending.pop()
        if path.parent == _BASE and path.stem not in _SEEN_BY_KERNELS:
            continue
        if path not in sources and path.is_file():
            sources[path] = path.read_bytes()
            for module, name in _OWN_IMPORT.findall(sources[path]):
                stem = _SOURCES.joinpath(*module.decode().split("."))
                pending += [stem.with_suffix(".py"), stem / f"{name.decode()}.py"]
    bounds = f"bounds checks: {numba.config.BOUNDSCHECK}".encode()
    return xxhash.xxh3_64_hexdigest(b"".join([bounds, *sources.values()]))
