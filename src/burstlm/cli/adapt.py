"""Commands for the adaptive parts of a model: `adapt` and `explain`."""

from typing import Annotated

import typer

from burstlm.base.errors import BurstlmError
from burstlm.base.messages import notify
from burstlm.cli import text_options as options
from burstlm.cli.model_options import (
    Dev,
    ModelFile,
    Output,
    Retokenizing,
    Seed,
    open_model,
)
from burstlm.cli.output import AsJson, print_json, print_table


def adapt(
    model: ModelFile,
    output: Output,
    dev: Dev = None,
    seed: Seed = 0,
    *,
    retokenizing: Retokenizing,
    reading: options.Reading,
) -> None:
    """Make an ARPA file or static model adaptive, or tune an adaptive one."""
    from burstlm.storage import is_arpa_output

    if is_arpa_output(output):
        raise BurstlmError(f"{output}: ARPA cannot hold an adaptive model. End the name in .blm.")
    opened = open_model(model, retokenizing)
    opened.adapted(dev or None, seed=seed, reading=reading).save(output)
    notify(f"Wrote {output}.")


def explain(
    model: ModelFile,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The text so far.")],
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[WORD...]", help="Next words. By default, the likeliest."),
    ] = None,
    k: Annotated[int, typer.Option("-k", help="How many of the likeliest.", min=1)] = 5,
    as_json: AsJson = False,
) -> None:
    """Show how much of a next word's probability comes from each part of the model."""
    opened = open_model(model)
    if not words:
        likeliest = (-opened.distribution(text)).argsort(kind="stable")[:k]
        words = [opened.vocabulary[index] for index in likeliest]
    rows = [{"word": word, **opened.explain(text, word)._asdict()} for word in words]
    if as_json:
        print_json({"explanations": rows})
    else:
        print_table(list(rows[0]), [list(row.values()) for row in rows])
