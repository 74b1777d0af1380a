"""The arguments of every command that opens or writes a model."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

import burstlm
from burstlm.base.errors import BurstlmError
from burstlm.cli.option_groups import OptionGroup

if TYPE_CHECKING:
    from burstlm.model import Model

_PANEL = "Tokens (by default the model's own; whitespace for ARPA)"

_MODEL = typer.Argument(metavar="MODEL", help="A .blm or ARPA file.")
ModelFile = Annotated[Path, _MODEL]
ModelAnywhere = Annotated[str, _MODEL]  # A Path would spoil a URL.
Output = Annotated[
    Path,
    typer.Option("--output", "-o", metavar="FILE", help="Ends in .blm, .arpa or .arpa.gz."),
]
Dev = Annotated[
    list[Path] | None,
    typer.Option("--dev", metavar="TEXT", help="Text to tune on, which is not in the corpus."),
]
Seed = Annotated[int, typer.Option(help="The same seed gives the same model.")]
OtherTokens = Annotated[
    Literal["text", "whitespace", "chars"] | None,
    typer.Option("--tokens", help="How to cut text into tokens.", rich_help_panel=_PANEL),
]
OtherCase = Annotated[
    bool | None,
    typer.Option("--lowercase/--keep-case", help="Fold case or not.", rich_help_panel=_PANEL),
]
OtherPunctuation = Annotated[
    bool | None,
    typer.Option(
        "--punctuation/--no-punctuation", help="Keep or drop punctuation.", rich_help_panel=_PANEL
    ),
]


def _changes(
    tokens: OtherTokens = None, lowercase: OtherCase = None, punctuation: OtherPunctuation = None
) -> dict[str, Any]:
    asked = {"kind": tokens, "lowercase": lowercase, "punctuation": punctuation}
    return {name: value for name, value in asked.items() if value is not None}


Retokenizing = Annotated[dict[str, Any], OptionGroup(_changes)]
"""The fields of a model's tokenizer to replace."""


def open_model(path: str | Path, retokenizing: Retokenizing | None = None) -> "Model":
    model = burstlm.load(path)
    return model.with_tokenizer(replace(model.tokenizer, **retokenizing or {}))


def numbers(text: str, option: str) -> list[float]:
    """The value of an option that takes numbers between commas."""
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise BurstlmError(f"{option} is {text!r}. Give numbers between commas.") from None
