"""`burstlm classics`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import burstlm
from burstlm.classic.names import TRIED
from burstlm.cli import text_options as text
from burstlm.cli.comparing import Corpus, Seed, Test
from burstlm.cli.figures import print_comparison
from burstlm.cli.model_options import Dev
from burstlm.cli.output import AsJson


def classics(
    corpus: Corpus,
    test: Test,
    dev: Dev = None,
    models: Annotated[
        str | None,
        typer.Option(
            metavar="NAME,...",
            help=f"By default all of {', '.join(TRIED)}. Join models with +, and fix a setting "
            "as in flat:window=300.",
        ),
    ] = None,
    beside: Annotated[
        list[Path] | None,
        typer.Option(metavar="MODEL", help="A trained model to add to the table. Can be repeated."),
    ] = None,
    order: Annotated[int, typer.Option(help="Of the n-gram that every model builds on.")] = 5,
    tagged: Annotated[
        bool, typer.Option("--tagged", help="Every text holds word/TAG between spaces.")
    ] = False,
    seed: Seed = 0,
    tokens: Annotated[
        Literal["text", "whitespace", "chars"] | None,
        typer.Option(help="By default text, or whitespace if tagged.", rich_help_panel="Tokens"),
    ] = None,
    lowercase: text.Lowercase = False,
    punctuation: text.Punctuation = True,
    *,
    reading: text.Reading,
    as_json: AsJson = False,
) -> None:
    """Compare the classic caches, topic models, and skip, class and part-of-speech n-grams."""
    others = {str(path): burstlm.load(path) for path in beside or []}
    kind = tokens or ("whitespace" if tagged else "text")
    fitter = burstlm.Classics(
        corpus,
        order,
        dev=dev,
        tagged=tagged,
        tokens=burstlm.Tokenizer(kind, lowercase, punctuation),
        seed=seed,
        reading=reading,
    )
    names = None if models is None else models.split(",")
    print_comparison(fitter.compare(test, names, beside=others), as_json)
