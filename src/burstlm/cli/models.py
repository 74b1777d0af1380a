"""Commands on a model file alone: `convert`, `info` and `check`."""

from dataclasses import asdict
from typing import Annotated

import typer

import burstlm
from burstlm.cli import scale_options as scale
from burstlm.cli.model_options import (
    ModelAnywhere,
    ModelFile,
    Retokenizing,
    open_model,
)
from burstlm.cli.output import AsJson, print_report


def convert(
    model: ModelAnywhere,
    output: Annotated[str, typer.Argument(metavar="OUT", help="Ends in .blm, .arpa or .arpa.gz.")],
    *,
    retokenizing: Retokenizing,
    memory: scale.Memory = None,
    temp_dir: scale.TempDir = None,
) -> None:
    """Convert between .blm and ARPA."""
    from burstlm.storage import is_arpa_output

    is_arpa_output(output)
    with burstlm.memory_limit(memory, temp_dir):
        open_model(model, retokenizing).save(output)


def info(model: ModelFile, as_json: AsJson = False) -> None:
    """Show a model's size and settings."""
    print_report(open_model(model).info(), as_json)


def check(
    model: ModelFile,
    tolerance: Annotated[float, typer.Option(help="How far from one a sum may be.")] = 1e-3,
    as_json: AsJson = False,
) -> None:
    """Verify that every context sums to one. The exit status is 1 if not."""
    result = open_model(model).check(tolerance)
    print_report({"ok": result.ok, **asdict(result)}, as_json)
    if not result.ok:
        raise typer.Exit(1)
