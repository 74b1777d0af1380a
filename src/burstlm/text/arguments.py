"""Refusing an argument of the wrong type at the door, by the annotations of a public function."""

import functools
import inspect
import numbers
import os
from collections import abc
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin

from burstlm.base.errors import BurstlmError

Function = TypeVar("Function", bound=abc.Callable[..., Any])

# So that NumPy's numbers and arrays pass for Python's.
_WIDER: dict[Any, type] = {
    int: numbers.Integral,
    float: numbers.Real,
    abc.Sequence: abc.Collection,
    Literal: str,
    bool: object,
    Any: object,
}
_CONTAINERS = (list, tuple, set, dict, bytes)
_NAMES: dict[type, str] = {
    str: "a string",
    numbers.Integral: "a whole number",
    numbers.Real: "a number",
    os.PathLike: "a path",
    abc.Iterable: "a list",
    abc.Collection: "a list",
    abc.Mapping: "a dict",
    NoneType: "None",
}


def type_checked(function: Function) -> Function:
    """Looks at each argument, and at the first item of a list or dict of one type.

    It adds a microsecond or two, so what is called for each sentence or key checks for itself.
    """
    name = function.__qualname__.removesuffix(".__init__")
    positional = function.__code__.co_varnames[: function.__code__.co_argcount]
    annotations = inspect.get_annotations(function)

    @functools.wraps(function)
    def checked(*arguments: Any, **named: Any) -> Any:
        for parameter, value in (*zip(positional, arguments, strict=False), *named.items()):
            if parameter in annotations and (fault := _fault(value, annotations[parameter])):
                raise BurstlmError(f"{name}: {parameter} {fault}")
        return function(*arguments, **named)

    return cast(Function, checked)


def _fault(value: Any, annotation: Any) -> str | None:
    """It never quotes the value, which may be what a person typed."""
    choices = _choices(annotation)
    fitting = {kind: item for kind, item in choices if isinstance(value, kind)}
    if not fitting:
        names = dict.fromkeys(_NAMES.get(kind, f"a {kind.__name__}") for kind, _ in choices)
        return f"is of type {type(value).__name__}. Give {' or '.join(names)}."
    if len(fitting) > 1 or not isinstance(value, _CONTAINERS) or not value:
        return None
    ((kind, item),) = fitting.items()
    first = next(iter(value.values() if kind is abc.Mapping else value))  # type: ignore[union-attr]
    return (fault := _fault(first, item)) and f"has an item that {fault}"


@functools.cache
def _choices(annotation: Any) -> list[tuple[type, Any]]:
    """Each class that is allowed, and the type of its items if they have just one."""
    choices = []
    for choice in get_args(annotation) if _is_union(annotation) else [annotation]:
        origin = get_origin(choice) or choice
        # Anything passes for a name in quotes, whose module has not been imported.
        kind = _WIDER.get(origin) or (origin if isinstance(origin, type) else object)
        item = get_args(choice)[-1] if issubclass(kind, abc.Iterable) and get_args(choice) else Any
        choices.append((kind, Any if origin is Literal or _is_union(item) else item))
    return choices


def _is_union(annotation: Any) -> bool:
    return get_origin(annotation) in (Union, UnionType)
