"""Many arrays behind one integer.

A kernel that takes a table's address is several times cheaper to call than one that takes its
arrays, and compiles once for models of every order, mapped or in memory.
"""

from collections.abc import Sequence
from typing import Any, NewType

import numpy as np
from llvmlite import ir
from numba import types

from burstlm.base.arrays import Array
from burstlm.base.machine import flat_array, intrinsic

Address = NewType("Address", int)


class ArrayTable:
    """Keeps contiguous arrays alive. Its address is valid for as long as the table lives."""

    def __init__(self, arrays: Sequence[Array]) -> None:
        self._arrays = [np.ascontiguousarray(array) for array in arrays]
        places = [field for array in self._arrays for field in (array.ctypes.data, array.nbytes)]
        self._entries = np.array([len(arrays), *places], np.int64)
        self.address = Address(self._entries.ctypes.data)

    def __reduce__(self) -> tuple[Any, ...]:
        return ArrayTable, (self._arrays,)  # A copy has addresses of its own.


def _entry(builder: Any, address: Any, position: Any) -> Any:
    entries = builder.inttoptr(address, ir.IntType(64).as_pointer())
    value = builder.load(builder.gep(entries, [position]))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


@intrinsic
def table_size(typing: Any, address: Any) -> Any:
    """In a kernel: how many arrays the table holds."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _entry(builder, arguments[0], ir.IntType(64)(0))

    return types.int64(types.int64), generate


@intrinsic
def table_array(typing: Any, address: Any, index: Any, dtype: Any) -> Any:
    """In a kernel: the table's array number `index`, as a flat array of `dtype`."""
    kind = types.Array(dtype.instance_type, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        number = ir.IntType(64)
        twice = builder.mul(arguments[1], number(2))
        data, size = (_entry(builder, arguments[0], builder.add(twice, number(i))) for i in (1, 2))
        pointer = builder.inttoptr(data, context.get_data_type(kind.dtype).as_pointer())
        length = builder.udiv(size, number(kind.dtype.bitwidth // 8))
        return flat_array(context, builder, kind, pointer, length)

    return kind(types.int64, types.int64, dtype), generate
