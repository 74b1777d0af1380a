"""Paths in other file systems, such as s3://bucket/corpus, which fsspec reaches."""

import os
import re
from pathlib import Path
from typing import Any

from burstlm.base.errors import BurstlmError, import_extra

_URL = re.compile(r"([a-z][a-z0-9+]*::)*[a-z][a-z0-9+]+://\S[^\n]*")
_reached: set[Any] = set()


class Url(str):
    """What `Path` is to a local file: in a list of documents it stands for a path, not for text."""

    def __fspath__(self) -> str:
        return str(self)


def is_url(path: object) -> bool:
    return isinstance(path, str) and bool(_URL.fullmatch(path))


def location(path: str | os.PathLike[str]) -> Path | Url:
    """Takes text, or whatever `as_path` returned. `Path` alone would spoil a URL's slashes."""
    return Url(path) if is_url(str(path)) else Path(path)


def as_path(path: str | os.PathLike[str]) -> Path:
    """A `Path` or, for a URL, an object with the same methods."""
    if not is_url(path):
        return Path(path)
    upath = import_extra("upath", "dask", f"Reaching {path}")
    try:
        # A worker outlives many runs, and other processes write where it reads.
        remote: Any = upath.UPath(str(path), use_listings_cache=False)
        if remote.fs not in _reached:
            remote.exists()
            _reached.add(remote.fs)
    except Exception as error:  # Each driver has errors of its own, as for missing credentials.
        raise BurstlmError(
            f"{path} cannot be reached: {str(error).rstrip('.')}. "
            "Check the address, and that its fsspec driver is installed and configured."
        ) from error
    return remote


def absolute(path: str | os.PathLike[str]) -> Path | Url:
    """The same place to a process in another folder."""
    return Url(path) if is_url(path) else Path(path).absolute()
