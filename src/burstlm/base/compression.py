"""Extensions that mean compression, and writing a file atomically as its own says."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from burstlm.base.files import PathLike, atomic_write

_COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")


def plain_suffix(path: Path) -> str:
    """The extension in small letters, apart from any for compression."""
    plain = path.with_suffix("") if path.suffix.lower() in _COMPRESSED_SUFFIXES else path
    return plain.suffix.lower()


@contextmanager
def compressed_write(path: PathLike) -> Iterator[BinaryIO]:
    suffix = Path(path).suffix.lower()
    with atomic_write(path) as file:
        if suffix not in _COMPRESSED_SUFFIXES:
            yield file
            return
        from xopen import xopen

        with xopen(file, "wb", format=suffix[1:], threads=0) as compressed:
            yield compressed
