"""Writing a file atomically, compressed as its extension says."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from burstlm.base.files import PathLike, atomic_write

COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")


@contextmanager
def compressed_write(path: PathLike) -> Iterator[BinaryIO]:
    suffix = Path(path).suffix.lower()
    with atomic_write(path) as file:
        if suffix not in COMPRESSED_SUFFIXES:
            yield file
            return
        from xopen import xopen

        with xopen(file, "wb", format=suffix[1:], threads=0) as compressed:
            yield compressed
