"""Kernels that call each other by name, as the parts of a compiled program do.

Numba copies a callee into each of its callers and compiles it again there, so a deep tree of calls
compiles its leaves many times over. A stage has one signature, and is compiled once.
"""

import functools
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from llvmlite import binding
from numba.core import cgutils, types
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import lower_builtin

from burstlm.adapt.packing import compiled_types
from burstlm.base.kernel import kernel

Function = TypeVar("Function", bound=Callable[..., Any])

_unlinked: list[tuple[str, Any, Any]] = []
_lock = threading.Lock()


def stage(function: Function) -> Function:
    """Compile a function for the types that it is annotated with. See `link_stages`."""
    *parameters, result = compiled_types(function).values()
    signature, compiled = result(*parameters), kernel(function)
    name = f"{function.__module__}.{function.__name__}"
    _unlinked.append((name, compiled, signature))

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        return compiled(*arguments)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        convention = context.call_conv
        kind = convention.get_function_type(result, parameters)
        callee = cgutils.get_or_insert_function(builder.module, kind, name)
        status, value = convention.call_function(builder, callee, result, parameters, arguments)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return value

    template = type(name, (ConcreteTemplate,), {"key": call, "cases": [signature]})
    infer_global(call, types.Function(template))
    lower_builtin(call, *parameters)(generate)
    return call  # type: ignore[return-value]


def link_stages() -> None:
    """Must come before any use of a stage. Each stage may call those defined before it."""
    with _lock:
        while _unlinked:
            name, compiled, signature = _unlinked[0]
            compiled.compile(signature)
            compiled.disable_compile()
            code = compiled.overloads[signature.args]
            address = code.library.get_pointer_to_function(code.fndesc.llvm_func_name)
            binding.add_symbol(name, address)
            del _unlinked[0]
