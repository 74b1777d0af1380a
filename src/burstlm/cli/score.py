"""`burstlm score`."""

import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from burstlm.cli import text_options as options
from burstlm.cli.model_options import (
    ModelFile,
    Retokenizing,
    open_model,
)
from burstlm.cli.output import AsJson, print_json, shown

if TYPE_CHECKING:
    from burstlm.model import Model


def score(
    model: ModelFile,
    text: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[TEXT]...", help="Files or folders; by default standard input."),
    ] = None,
    detail: Annotated[
        bool,
        typer.Option("--detail", help="Also each token, its score and its n-gram's length."),
    ] = False,
    *,
    retokenizing: Retokenizing,
    reading: options.RecordReading,
    as_json: AsJson = False,
) -> None:
    """Print the log10 probability of each line or record."""
    from burstlm.text.sources import read_lines

    opened = open_model(model, retokenizing)
    for lines in read_lines(text or "-", reading):
        totals = opened.score_many(lines).tolist()
        if detail:
            for line, total in zip(lines, totals, strict=True):
                _print_detail(opened, line, total, as_json)
        elif as_json:
            values = (f"{total:.6f}" if math.isfinite(total) else "null" for total in totals)
            sys.stdout.write("".join([f'{{"log10": {value}}}\n' for value in values]))
        else:
            sys.stdout.write("".join([f"{total:.6f}\n" for total in totals]))
        sys.stdout.flush()


def _print_detail(model: "Model", line: str, total: float, as_json: bool) -> None:
    terms = model.score_tokens(line)
    if as_json:
        print_json({"log10": total, "tokens": terms})
        return
    rows = [
        f"\t{shown(token)}\t{log10:.6f}\t{length}" + "\tunknown" * unknown
        for token, log10, length, unknown in terms
    ]
    print("\n".join([f"{total:.6f}", *rows]))
