"""`burstlm filter`."""

from typing import Annotated

import typer

import burstlm
from burstlm.base.errors import BurstlmError
from burstlm.base.messages import notify
from burstlm.cli import scale_options as scale
from burstlm.cli import text_options as options
from burstlm.cli.model_options import (
    ModelAnywhere,
    Retokenizing,
    open_model,
)
from burstlm.cli.output import print_json


def filter_documents(
    model: ModelAnywhere,
    data: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[DATA]...",
            help="JSON Lines or Parquet files, or folders of them; by default standard input.",
        ),
    ] = None,
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            help="A file, or a folder for several inputs; by default standard output.",
        ),
    ] = None,
    min_perplexity: Annotated[float | None, typer.Option(help="Drop records below this.")] = None,
    max_perplexity: Annotated[float | None, typer.Option(help="Drop records above this.")] = None,
    field: Annotated[
        str, typer.Option(metavar="NAME", help="The field to add for the perplexity.")
    ] = "perplexity",
    annotate: Annotated[bool, typer.Option(help="Add that field or not.")] = True,
    *,
    retokenizing: Retokenizing,
    reading: options.RecordReading,
    scheduler: scale.Scheduler = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the counts as JSON. Needs --output.")
    ] = False,
) -> None:
    """Add each record's perplexity to it, and keep the records within bounds."""
    if as_json and str(output or "-") == "-":
        raise BurstlmError("--json would mix the counts with the records. Give --output too.")
    tally = burstlm.filter_documents(
        open_model(model, retokenizing),
        scale.locations(data) or "-",
        output or "-",
        min_perplexity=min_perplexity,
        max_perplexity=max_perplexity,
        field=field if annotate else None,
        reading=reading,
        scheduler=scheduler,
    )
    if as_json:
        print_json(tally)
    else:
        notify(f"Kept {tally.kept:,} of {tally.read:,} records.")
