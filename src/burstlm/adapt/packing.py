"""Named arrays and integers behind one address.

A record is a NamedTuple whose fields have the types below, `int` or `Address`. Python packs it
once, and a kernel that is given the address reads the fields by name, at no cost.
"""

import functools
from collections.abc import Callable
from typing import Annotated, Any, Generic, TypeAlias, TypeVar, get_type_hints

import numpy as np
from llvmlite import ir
from numba import types

from burstlm.base.arrays import Array
from burstlm.base.machine import intrinsic
from burstlm.base.table import Address

Reals: TypeAlias = Annotated[Array, types.float32[::1]]
RealRows: TypeAlias = Annotated[Array, types.float32[:, ::1]]
Ints: TypeAlias = Annotated[Array, types.int32[::1]]
IntRows: TypeAlias = Annotated[Array, types.int32[:, ::1]]
Longs: TypeAlias = Annotated[Array, types.int64[::1]]
LongRows: TypeAlias = Annotated[Array, types.int64[:, ::1]]
ShortRows: TypeAlias = Annotated[Array, types.uint16[:, ::1]]
ByteRows: TypeAlias = Annotated[Array, types.int8[:, ::1]]
Cells: TypeAlias = Annotated[Array, types.uint32[::1]]

Record = TypeVar("Record", bound=tuple[Any, ...])

_PLAIN_TYPES = {
    int: types.int64,
    Address: types.int64,
    float: types.float64,
    tuple[float, float]: types.UniTuple(types.float64, 2),
    type(None): types.none,
}
_CELLS_PER_FIELD = 3  # An integer or a pointer, then up to two lengths.


class Packed(Generic[Record]):
    """Keeps a record alive, and `owners`, which its addresses point into."""

    def __init__(self, record: Record, *owners: object) -> None:
        self.record, self._owners = record, owners
        self._entries = np.zeros((len(record), _CELLS_PER_FIELD), np.int64)
        kinds = compiled_types(type(record))
        for entry, value, (name, kind) in zip(self._entries, record, kinds.items(), strict=True):
            if kind is types.int64:
                entry[0] = value
            elif (value.dtype, value.ndim, value.flags.c_contiguous) == _form(kind):
                entry[: 1 + value.ndim] = value.ctypes.data, *value.shape
            else:
                raise ValueError(f"its {name} have the wrong type")
        self.address = Address(self._entries.ctypes.data)

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("Addresses cannot be copied. Pack the record again.")


def opener(record_type: type[Record]) -> Callable[[Address], Record]:
    """The function by which kernels get such a record from its address."""
    kinds = list(compiled_types(record_type).values())
    result = types.BaseTuple.from_types(kinds, record_type)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        from numba.np.arrayobj import populate_array  # Slow to import, and only for compiling.

        number = ir.IntType(64)
        entries = builder.inttoptr(arguments[0], number.as_pointer())

        def cell(field: int, place: int) -> Any:
            value = builder.load(builder.gep(entries, [number(_CELLS_PER_FIELD * field + place)]))
            value.set_metadata("invariant.load", builder.module.add_metadata([]))
            return value

        def value(field: int, kind: Any) -> Any:
            if kind is types.int64:
                return cell(field, 0)
            view = context.make_array(kind)(context, builder)
            step = number(kind.dtype.bitwidth // 8)
            shape = [cell(field, 1 + axis) for axis in range(kind.ndim)]
            strides = [builder.mul(length, step) for length in shape[1:]] + [step]
            data = builder.inttoptr(cell(field, 0), view.data.type)
            populate_array(view, data, shape, strides, step, meminfo=None)
            return view._getvalue()

        return context.make_tuple(builder, result, [value(*each) for each in enumerate(kinds)])

    return intrinsic(lambda typing, address: (result(types.int64), generate))


def _form(kind: Any) -> tuple[Any, int, bool]:
    return np.dtype(kind.dtype.name), kind.ndim, True


@functools.cache
def compiled_types(annotated: Any) -> dict[str, Any]:
    """Numba's types for a record's fields, or for a function's parameters and result."""
    hints = get_type_hints(annotated, include_extras=True)
    return {name: _PLAIN_TYPES.get(hint) or hint.__metadata__[0] for name, hint in hints.items()}
