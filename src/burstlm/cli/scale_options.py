"""The options of the commands that take corpora larger than memory."""

from typing import Annotated, Any

import typer


def _option(name: str, metavar: str, description: str) -> Any:
    return typer.Option(name, metavar=metavar, help=description, rich_help_panel="Large corpora")


Memory = Annotated[
    str | None,
    _option(
        "--memory",
        "SIZE",
        "The most memory to use, such as 500M, 4G or 50%. By default most of what is available.",
    ),
]
TempDir = Annotated[
    str | None, _option("--temp-dir", "FOLDER", "Where to put what does not fit in memory.")
]
