"""Compiled functions that CPython calls as it calls its own built-ins.

Numba's usual way in costs more than scoring a word does. These functions hold the GIL, see Python
objects as addresses, and use CPython's C API, which is documented at docs.python.org/3/c-api.
"""

import ctypes
import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.ccallback import CFunc

from burstlm.base.kernel import kernel
from burstlm.base.machine import flat_array, intrinsic

_POINTER = types.intp
_METH_FASTCALL_WITH_KEYWORDS = 0x80 | 0x02

TYPE_CELL = object.__basicsize__ // 8 - 1
"""Where an object keeps the address of its type."""


def _api(name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
    return types.ExternalFunction(name, result(*parameters))


bytes_data = _api("PyBytes_AsString", _POINTER, _POINTER)
bytes_size = _api("PyBytes_Size", types.intp, _POINTER)
bytearray_data = _api("PyByteArray_AsString", _POINTER, _POINTER)
bytearray_size = _api("PyByteArray_Size", types.intp, _POINTER)
resize_bytearray = _api("PyByteArray_Resize", types.intc, _POINTER, types.intp)
str_data = _api("PyUnicode_AsUTF8AndSize", _POINTER, _POINTER, _POINTER)
is_subtype = _api("PyType_IsSubtype", types.intc, _POINTER, _POINTER)
new_float = _api("PyFloat_FromDouble", _POINTER, types.float64)
new_int = _api("PyLong_FromSsize_t", _POINTER, types.intp)
new_bool = _api("PyBool_FromLong", _POINTER, types.long_)
new_tuple = _api("PyTuple_New", _POINTER, types.intp)
set_tuple_item = _api("PyTuple_SetItem", types.intc, _POINTER, types.intp, _POINTER)
call = _api("PyObject_Vectorcall", _POINTER, _POINTER, _POINTER, types.intp, _POINTER)


@intrinsic
def array_at(typing: Any, address: Any, length: Any, dtype: Any) -> Any:
    """In a kernel: the memory at an address, as a flat array."""
    kind = types.Array(dtype.instance_type, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = builder.inttoptr(arguments[0], context.get_data_type(kind.dtype).as_pointer())
        return flat_array(context, builder, kind, pointer, arguments[1])

    return kind(types.int64, types.int64, dtype), generate


@intrinsic
def address_of(typing: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        return builder.ptrtoint(data, ir.IntType(64))

    return types.int64(array), generate


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


class _Settings(bytes):
    owners: object


def builtin(
    function: Callable[[int, int, int, int], int], settings: Sequence[int], owners: object
) -> Callable[..., Any]:
    """`function(settings, arguments, count, keyword_names)` as a Python callable.

    It gets the settings as a bytes object of int64, and returns a new reference, or 0 with an
    exception set. `owners` is kept alive, for the sake of any addresses among the settings.
    """
    bound = _Settings(np.array(settings, np.int64).tobytes())
    bound.owners = owners
    prototype = ctypes.PYFUNCTYPE(
        ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
    )
    new_function = prototype(("PyCFunction_NewEx", ctypes.pythonapi))
    return new_function(ctypes.addressof(_definition(function)), bound, None)


_DEFINITIONS: list[Any] = []  # CPython keeps their addresses, so none may ever be freed.


@functools.cache
def _definition(function: Any) -> _MethodDefinition:
    compiled: Any = CFunc(function, ((_POINTER,) * 4, _POINTER), {}, {"error_model": "numpy"})
    compiled._cache = kernel(function)._cache
    compiled.compile()
    name = function.__name__.strip("_").encode()
    definition = _MethodDefinition(name, compiled.address, _METH_FASTCALL_WITH_KEYWORDS, None)
    _DEFINITIONS.append((compiled, definition))
    return definition
