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
    listed = set(opened.vocabulary)
    read = {word for sentence in opened.tokenizer.sentences(text) for word in sentence}
    if words:
        words = [word.lower() for word in words] if opened.tokenizer.lowercase else words
        explained = [(word, opened.explain(text, word)) for word in words]
        for word in sorted(set(words) - listed - read):
            notify(f"{word!r} is unknown, so its row is for all unknown words together.")
    else:
        # The distribution counts the text's new words as <unk>, which may then drop out.
        likeliest = (-opened.distribution(text)).argsort(kind="stable")[: k + 1]
        words = [*(opened.vocabulary[index] for index in likeliest), *sorted(read - listed)]
        explained = [(word, opened.explain(text, word)) for word in words]
        explained = sorted(explained, key=lambda each: -each[1].probability)[:k]
    rows = [{"word": word, **explanation._asdict()} for word, explanation in explained]
    if as_json:
        print_json({"explanations": rows})
    else:
        print_table(list(rows[0]), [list(row.values()) for row in rows])
