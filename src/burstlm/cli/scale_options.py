"""What the commands for corpora larger than memory, or than one machine, share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

import burstlm
from burstlm.base.messages import notify
from burstlm.base.urls import Url, location
from burstlm.cli import text_options as text
from burstlm.cli.option_groups import OptionGroup
from burstlm.cli.output import print_json


def _option(name: str, metavar: str, description: str) -> Any:
    return typer.Option(name, metavar=metavar, help=description, rich_help_panel="Large corpora")


# Paths are taken as text, since a Path would spoil a URL.
TextOrCounts = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="CORPUS...",
        help="Files, folders, URLs, or - for standard input. .blc and .counts files hold counts.",
    ),
]
Order = Annotated[
    int | None,
    typer.Option(help="The length of the longest n-grams. By default 5, or that of the counts."),
]
Counts = Annotated[
    list[str] | None,
    _option("--counts", "FILE", "Counts to add, under any name. Repeat it for more files."),
]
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
Scheduler = Annotated[
    str | None,
    _option("--scheduler", "local|ADDRESS", "Run on Dask: in local processes, or on a cluster."),
]


def locations(paths: Sequence[str] | None) -> list[Path | Url] | None:
    return list(map(location, paths)) if paths else None


def _tokenizer_if_given(
    context: typer.Context,
    tokens: text.Tokens = "text",
    lowercase: text.Lowercase = False,
    punctuation: text.Punctuation = True,
) -> "burstlm.Tokenizer | None":
    names = "tokens", "lowercase", "punctuation"
    sources: list[Any] = list(map(context.get_parameter_source, names))
    if all(source.name == "DEFAULT" for source in sources):
        return None
    return burstlm.Tokenizer(tokens, lowercase, punctuation)


TokenizerIfGiven = Annotated["burstlm.Tokenizer | None", OptionGroup(_tokenizer_if_given)]
"""None lets saved counts choose."""


def report(output: str, info: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(info)
    else:
        notify(f"Wrote {output}: order {info['order']}, {sum(info['ngrams']):,} n-grams.")
