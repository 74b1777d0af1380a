"""Array types, and the integer width that a job needs."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Bytes: TypeAlias = NDArray[np.uint8]
Ids: TypeAlias = NDArray[np.int32]
Indexes: TypeAlias = NDArray[np.signedinteger[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]

NARROW_LIMIT = 2**31 - 1
KEY_BITS = 63


def index_type(largest: int) -> type[np.signedinteger[Any]]:
    """The narrowest type for counts or positions up to `largest`."""
    return np.int32 if largest <= NARROW_LIMIT else np.int64


def starts_of(sizes: Array, dtype: Any = np.int64) -> Indexes:
    """Where each of a row of blocks starts, and where the last one ends."""
    starts = np.empty(len(sizes) + 1, dtype)
    starts[0] = 0
    np.cumsum(sizes, dtype=dtype, out=starts[1:])
    return starts


def block_sums(values: Array, starts: Indexes) -> Floats:
    """The sum of each block of `values`, given the blocks' starts from zero. Some may be empty."""
    sums = np.zeros(len(starts) - 1)
    filled = starts[:-1] < starts[1:]
    sums[filled] = np.add.reduceat(values, starts[:-1][filled], dtype=np.float64)
    return sums


def stable_ranks(keys: Indexes, key_bits: int) -> Indexes:
    """A stable argsort, by the far faster plain sort wherever a key and its place fit together."""
    place_bits = len(keys).bit_length()
    if key_bits + place_bits > KEY_BITS:
        return np.argsort(keys, kind="stable")
    packed = keys << place_bits
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= (1 << place_bits) - 1
    return packed


def from_log10(logs: Floats) -> Floats:
    return np.exp(logs * np.float64(np.log(10)))
