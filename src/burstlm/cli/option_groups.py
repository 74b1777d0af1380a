"""Options that go together, declared once and handed to a command as one value."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple


class OptionGroup(NamedTuple):
    """In `Annotated`: the parameter stands for those of `build`, and gets what that returns."""

    build: Callable[..., Any]


def with_groups(command: Callable[..., Any]) -> Callable[..., Any]:
    """The command as Typer must see it, with each group spelled out in its place."""
    parameters: list[inspect.Parameter] = []
    groups: dict[str, tuple[Callable[..., Any], list[str]]] = {}
    for parameter in inspect.signature(command).parameters.values():
        match getattr(parameter.annotation, "__metadata__", ()):
            case [OptionGroup() as group]:
                build = with_groups(group.build)
                members = inspect.signature(build).parameters
                groups[parameter.name] = build, list(members)
                parameters += members.values()
            case _:
                parameters.append(parameter)

    @functools.wraps(command)
    def run(**values: Any) -> Any:
        for name, (build, members) in groups.items():
            values[name] = build(**{member: values.pop(member) for member in members})
        return command(**values)

    named = [each.replace(kind=each.KEYWORD_ONLY) for each in parameters]
    run.__signature__ = inspect.Signature(named)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in named}
    return run
