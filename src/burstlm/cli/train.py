"""`burstlm train`."""

from pathlib import Path
from typing import Annotated

import typer

import burstlm
from burstlm.base.messages import notify
from burstlm.cli import scale_options as scale
from burstlm.cli import smoothing_options as smoother
from burstlm.cli import text_options as text
from burstlm.cli.model_options import Dev, Output, Seed
from burstlm.cli.output import AsJson, print_json


def train(
    corpus: Annotated[
        list[Path],
        typer.Argument(metavar="CORPUS...", help="Files, folders, or - for standard input."),
    ],
    output: Output,
    order: Annotated[int, typer.Option(help="The length of the longest n-grams.")] = 5,
    static: Annotated[bool, typer.Option("--static", help="The plain n-gram alone.")] = False,
    dev: Dev = None,
    seed: Seed = 0,
    smoothing: smoother.Method = "kneser-ney",
    form: smoother.Form = None,
    discounts: smoother.Discounts = None,
    k: smoother.K = None,
    weights: smoother.Weights = None,
    cutoffs: smoother.Cutoffs = None,
    tokens: text.Tokens = "text",
    lowercase: text.Lowercase = False,
    punctuation: text.Punctuation = True,
    vocabulary: text.VocabularyFile = None,
    vocabulary_size: text.VocabularySize = None,
    min_count: text.MinCount = 1,
    documents: text.Documents = None,
    text_field: text.TextField = None,
    encoding: text.Encoding = None,
    format: text.Format = None,
    memory: scale.Memory = None,
    temp_dir: scale.TempDir = None,
    as_json: AsJson = False,
) -> None:
    """Train a model on text."""
    from burstlm.storage import is_arpa_output

    to_arpa = is_arpa_output(output)
    model = burstlm.train(
        corpus,
        order,
        tokens=burstlm.Tokenizer(tokens, lowercase, punctuation),
        smoothing=smoother.smoothing_of(smoothing, form, discounts, k, weights, cutoffs),
        static=static or to_arpa,
        dev=dev or None,
        seed=seed,
        vocabulary=vocabulary,
        vocabulary_size=vocabulary_size,
        min_count=min_count,
        reading=burstlm.Reading(documents, text_field, encoding, format),
        memory=memory,
        temp_dir=temp_dir,
    )
    model.save(output)
    if as_json:
        print_json(model.info())
    else:
        notify(f"Wrote {output}: order {model.order}, {sum(model.parts.trie.sizes):,} n-grams.")
