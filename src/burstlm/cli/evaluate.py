"""`burstlm eval`."""

from pathlib import Path
from typing import Annotated

import typer

from burstlm.base.errors import BurstlmError
from burstlm.cli import text_options as options
from burstlm.cli.figures import ByDocument, Intervals, UnseenWords, print_evaluation
from burstlm.cli.model_options import (
    ModelFile,
    Retokenizing,
    open_model,
)
from burstlm.cli.output import AsJson, print_json, print_table


def evaluate(
    model: ModelFile,
    text: Annotated[
        list[Path],
        typer.Argument(metavar="TEXT...", help="Files, folders, or - for standard input."),
    ],
    static: Annotated[bool, typer.Option("--static", help="The plain n-gram alone.")] = False,
    unseen_words: UnseenWords = None,
    intervals: Intervals = False,
    by_document: ByDocument = False,
    ablate: Annotated[
        bool, typer.Option("--ablate", help="Show what each part of the model is worth.")
    ] = False,
    *,
    retokenizing: Retokenizing,
    reading: options.Reading,
    as_json: AsJson = False,
) -> None:
    """Measure perplexity on a text."""
    opened = open_model(model, retokenizing)
    if ablate:
        if static or intervals or by_document or unseen_words is not None:
            raise BurstlmError("--ablate prints a table of its own. Give it without other figures.")
        rows = opened.ablate(text, reading=reading)
        if as_json:
            print_json({"ablation": rows})
        else:
            print_table(["model", "perplexity known"], rows)
        return
    result = opened.evaluate(
        text,
        static=static,
        unseen_words=unseen_words,
        intervals=intervals,
        by_document=by_document,
        reading=reading,
    )
    print_evaluation(result, as_json)
