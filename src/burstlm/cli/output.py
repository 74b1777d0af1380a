"""Results on standard output, for people or as JSON."""

import dataclasses
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

# A word from a corpus must not be able to move the cursor or recolour the terminal.
_VISIBLE = {code: f"\\x{code:02x}" for code in [*range(32), *range(127, 160)]}


def print_json(result: Any) -> None:
    """One line. Infinite and undefined numbers are null."""
    print(json.dumps(_plain(result), ensure_ascii=False, allow_nan=False))


def print_report(result: Any, as_json: bool) -> None:
    """A dataclass or mapping, a field to a line."""
    if as_json:
        print_json(result)
        return
    fields = result if isinstance(result, Mapping) else dataclasses.asdict(result)
    width = max(map(len, fields))
    for name, value in fields.items():
        print(f"{name.replace('_', ' '):{width}}  {shown(value)}")


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Aligned columns: text to the left and numbers to the right."""
    from rich.cells import cell_len

    table = [header, *rows]
    cells = [[shown(value) for value in row] for row in table]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    to_left = [isinstance(value, str) for value in table[-1]]
    for row in cells:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        columns = zip(row, gaps, to_left, strict=True)
        print("  ".join(cell + gap if left else gap + cell for cell, gap, left in columns).rstrip())


def shown(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:,.2f}" if abs(value) >= 1e4 else f"{value:.6g}"
    if isinstance(value, Mapping):
        return ", ".join(f"{name} {shown(each)}" for name, each in value.items())
    if isinstance(value, list | tuple):
        nested = any(isinstance(each, list | tuple | Mapping) for each in value)
        return ("; " if nested else " ").join(map(shown, value))
    return "-" if value is None else str(value).translate(_VISIBLE)


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {name: _plain(each) for name, each in value.items()}
    if hasattr(value, "_asdict"):
        return _plain(value._asdict())
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if dataclasses.is_dataclass(value):
        return {f.name: _plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
    return _plain(value.tolist()) if hasattr(value, "tolist") else value
