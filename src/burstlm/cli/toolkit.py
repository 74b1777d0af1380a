"""`burstlm prune`, `compact`, `mix` and `smoothers`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import burstlm
from burstlm.base.errors import BurstlmError
from burstlm.base.messages import notify
from burstlm.cli import text_options as text
from burstlm.cli.model_options import (
    ModelFile,
    Output,
    Retokenizing,
    numbers,
    open_model,
)
from burstlm.cli.output import AsJson, print_json, print_table, shown
from burstlm.cli.study_options import refuse_input

if TYPE_CHECKING:
    from burstlm.model import Model


def prune(
    model: ModelFile,
    output: Output,
    threshold: Annotated[
        float | None,
        typer.Option(help="Drop n-grams that raise perplexity by less than this, such as 1e-7."),
    ] = None,
    ngrams: Annotated[
        int | None, typer.Option(help="Or keep this many n-grams, unigrams included.")
    ] = None,
    refit: Annotated[
        bool | None,
        typer.Option(
            "--refit/--no-refit",
            help="Re-estimate the n-grams that stay. By default with --ngrams only.",
        ),
    ] = None,
    *,
    retokenizing: Retokenizing,
    as_json: AsJson = False,
) -> None:
    """Drop the n-grams that matter least."""
    _is_arpa(output, model)
    opened = open_model(model, retokenizing)
    _write(burstlm.prune(opened, threshold=threshold, ngrams=ngrams, refit=refit), output, as_json)


def compact(
    model: ModelFile,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Ends in .blm.")],
    bits: Annotated[int, typer.Option(help="Bits for each probability, 4 to 16.")] = 8,
    *,
    retokenizing: Retokenizing,
    as_json: AsJson = False,
) -> None:
    """Quantise a model and pack it into about a fifth of the space."""
    if _is_arpa(output, model):
        raise BurstlmError(f"{output}: ARPA has no compact form. End the name in .blm.")
    opened = open_model(model, retokenizing)
    _write(burstlm.compact(opened, bits), output, as_json)


def mix(
    models: Annotated[list[Path], typer.Argument(metavar="MODEL...", help=".blm or ARPA files.")],
    output: Output,
    weights: Annotated[
        str | None, typer.Option(metavar="W,...", help="One for each model, summing to 1.")
    ] = None,
    dev: Annotated[
        Path | None, typer.Option(metavar="TEXT", help="Or text on which to tune the weights.")
    ] = None,
    *,
    retokenizing: Retokenizing,
    reading: text.RecordReading,
    as_json: AsJson = False,
) -> None:
    """Make one model of a weighted sum of several."""
    _is_arpa(output, *models)
    given = None if weights is None else numbers(weights, "--weights")
    opened = [open_model(model, retokenizing) for model in models]
    mixture = burstlm.mix(opened, given, dev=dev, reading=reading)
    if dev and not as_json:
        notify(f"Weights: {shown(mixture.parts.settings['weights'])}")
    _write(mixture, output, as_json)


def smoothers(
    corpus: Annotated[
        list[Path],
        typer.Argument(metavar="CORPUS...", help="Files, folders, or - for standard input."),
    ],
    test: Annotated[Path, typer.Option(metavar="TEXT", help="Held-out text to measure on.")],
    order: Annotated[int, typer.Option(help="The length of the longest n-grams.")] = 3,
    dev: Annotated[
        Path | None, typer.Option(metavar="TEXT", help="Text for Jelinek-Mercer's weights.")
    ] = None,
    *,
    tokenizer: text.Tokenizer,
    min_count: text.MinCount = 1,
    reading: text.RecordReading,
    as_json: AsJson = False,
) -> None:
    """Compare every smoother on your own text, best first."""
    results = burstlm.compare_smoothers(
        corpus,
        test,
        order,
        dev=dev,
        tokens=tokenizer,
        min_count=min_count,
        reading=reading,
    )
    if as_json:
        print_json({"smoothers": results})
    else:
        rows = [(*row[:2], *(round(each, 2) for each in row[2:])) for row in results]
        print_table(["smoothing", "form", "known words", "all words", "impossible"], rows)


def _is_arpa(output: Path, *models: Path) -> bool:
    """Also refuses a bad path, before the work is done. None of these changes can be undone."""
    from burstlm.storage import is_arpa_output

    refuse_input(output, models)
    return is_arpa_output(output)


def _write(model: "Model", output: Path, as_json: bool) -> None:
    model.save(output)
    if as_json:
        print_json(model.info())
    else:
        size = f"{sum(model.parts.trie.sizes):,} n-grams, {output.stat().st_size:,} bytes"
        notify(f"Wrote {output}: order {model.order}, {size}.")
