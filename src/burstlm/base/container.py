"""The model file: named arrays and JSON settings, checksummed and memory-mapped.

docs/model-file.md gives the layout.
"""

import json
import math
import re
import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import xxhash

from burstlm.base import memory, spilling, threads
from burstlm.base.arrays import Array, Bytes
from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike, atomic_write
from burstlm.base.urls import as_path, is_url

MAGIC = b"\x89BLM\r\n\x1a\n"
FORMAT_VERSION = 1

_HEADER = struct.Struct("<8sQQQQ24x")  # Magic, version, and the index's offset, size and checksum.
_NUMBER_TYPE = re.compile("[<|][biuf][1248]")
_ALIGNMENT = 64
_BLOCK_BYTES = 1 << 23


@dataclass(frozen=True)
class Container:
    settings: dict[str, Any]
    sections: dict[str, Array]
    checksum: str
    """Of the whole content: two files with the same checksum hold the same model."""


def is_container(path: PathLike) -> bool:
    with as_path(path).open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def sections_under(prefix: str, sections: Mapping[str, Array]) -> dict[str, Array]:
    """The sections named `prefix/...`, under the rest of their names."""
    start = f"{prefix}/"
    return {name[len(start) :]: array for name, array in sections.items() if name.startswith(start)}


def with_prefix(prefix: str, sections: Mapping[str, Array]) -> dict[str, Array]:
    return {f"{prefix}/{name}": array for name, array in sections.items()}


def content_checksum(settings: Mapping[str, Any], sections: Mapping[str, Array]) -> str:
    """The checksum that a file with this content has."""
    return xxhash.xxh3_64_hexdigest(_index(settings, sections, _checksum))


def write_container(
    path: PathLike, settings: Mapping[str, Any], sections: Mapping[str, Array]
) -> str:
    """Returns the checksum. The arrays may be larger than memory, so they are read only once."""

    def header(index: bytes) -> bytes:
        size = sum(each.nbytes + _padding(each.nbytes) for each in sections.values())
        checksum = xxhash.xxh3_64_intdigest(index)
        return _HEADER.pack(MAGIC, FORMAT_VERSION, _HEADER.size + size, len(index), checksum)

    def write(array: Array) -> str:
        raw, digests = _raw(array), []
        for start, stop in threads.even_ranges(len(raw), _BLOCK_BYTES):
            file.write(raw[start:stop].data)
            digests.append(xxhash.xxh3_64_digest(raw[start:stop].data))
            memory.relieve()
        file.write(bytes(_padding(array.nbytes)))
        return xxhash.xxh3_64_hexdigest(b"".join(digests))

    with atomic_write(path) as file:
        # An upload cannot go back to its header.
        file.write(header(_index(settings, sections, _checksum) if is_url(path) else b""))
        file.write(index := _index(settings, sections, write))
        if not is_url(path):
            file.seek(0)
            file.write(header(index))
    return xxhash.xxh3_64_hexdigest(index)


def read_container(path: PathLike, copy: bool = False) -> Container:
    """Map a file, or with `copy` a temporary copy, and verify it. The arrays are read-only."""
    with as_path(path).open("rb") as file:
        header = file.read(_HEADER.size)
        if len(header) < _HEADER.size or not header.startswith(MAGIC):
            raise damaged(path, "its header is incomplete")
        content = spilling.copied(file) if copy or is_url(path) else spilling.mapped(file)
    _, version, index_offset, index_size, checksum = _HEADER.unpack(header)
    if version != FORMAT_VERSION:
        raise BurstlmError(
            f"{path} has format version {version}, and this burstlm reads version "
            f"{FORMAT_VERSION}. Upgrade burstlm or, if the file is damaged, copy it again."
        )
    if index_offset + index_size != len(content):
        promised = index_offset + index_size
        raise damaged(path, f"it has {len(content):,} bytes but its header promises {promised:,}")
    if xxhash.xxh3_64_intdigest(content[index_offset:].data) != checksum:
        raise damaged(path, "its index fails the checksum")
    try:
        index = json.loads(content[index_offset:].tobytes())
        entries, settings = index["sections"], dict(index["settings"])
        sections = {entry["name"]: _view(content[:index_offset], entry) for entry in entries}
        checksums = {entry["name"]: entry["checksum"] for entry in entries}
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise damaged(path, "its index is malformed") from error
    for name, array in sections.items():
        if _checksum(array) != checksums[name]:
            raise damaged(path, f"its section {name} fails the checksum")
    return Container(settings, sections, f"{checksum:016x}")


def damaged(path: PathLike, cause: str) -> BurstlmError:
    return BurstlmError(f"{path} is damaged: {cause}. Copy it again, or train it again.")


def _index(
    settings: Mapping[str, Any], sections: Mapping[str, Array], checksum: Callable[[Array], str]
) -> bytes:
    entries = []
    offset = _HEADER.size
    for name, array in sections.items():
        place = {"name": name, "type": array.dtype.str, "shape": array.shape, "offset": offset}
        entries.append({**place, "checksum": checksum(array)})
        offset += array.nbytes + _padding(array.nbytes)
    return json.dumps({"settings": settings, "sections": entries}, sort_keys=True).encode()


def _view(content: Bytes, entry: dict[str, Any]) -> Array:
    if not isinstance(entry["name"], str) or not _NUMBER_TYPE.fullmatch(entry["type"]):
        raise ValueError("not a named array of numbers")
    dtype, shape, offset = np.dtype(entry["type"]), entry["shape"], entry["offset"]
    if not dtype.isnative or offset % _ALIGNMENT:
        raise ValueError("not an aligned array of numbers")
    if min([offset, *shape]) < 0:
        raise ValueError("a negative size")
    return content[offset : offset + math.prod(shape) * dtype.itemsize].view(dtype).reshape(shape)


def _raw(array: Array) -> Bytes:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)


def _padding(size: int) -> int:
    return -size % _ALIGNMENT


def _checksum(array: Array) -> str:
    """XXH3 of the XXH3 digests of each block, so that all cores can share one section."""
    raw = _raw(array)
    digests = threads.run(
        lambda start, stop: xxhash.xxh3_64_digest(raw[start:stop].data),
        threads.even_ranges(len(raw), _BLOCK_BYTES),
    )
    return xxhash.xxh3_64_hexdigest(b"".join(digests))
