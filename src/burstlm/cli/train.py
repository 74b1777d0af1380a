"""`burstlm train`."""

from typing import Annotated

import typer

import burstlm
from burstlm.cli import scale_options as scale
from burstlm.cli import text_options as text
from burstlm.cli.model_options import Dev, Seed
from burstlm.cli.output import AsJson
from burstlm.cli.smoothing_options import Smoothing


def train(
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="Ends in .blm, .arpa or .arpa.gz.")
    ],
    corpus: scale.TextOrCounts = None,
    order: scale.Order = None,
    static: Annotated[bool, typer.Option("--static", help="The plain n-gram alone.")] = False,
    dev: Dev = None,
    seed: Seed = 0,
    *,
    smoothing: Smoothing,
    tokenizer: scale.TokenizerIfGiven,
    vocabulary: text.VocabularyFile = None,
    vocabulary_size: text.VocabularySize = None,
    min_count: text.MinCount = 1,
    reading: text.Reading,
    counts: scale.Counts = None,
    memory: scale.Memory = None,
    temp_dir: scale.TempDir = None,
    scheduler: scale.Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Train a model on text."""
    info = burstlm.train_to_file(
        output,
        scale.locations(corpus),
        order,
        tokens=tokenizer,
        smoothing=smoothing,
        static=static,
        dev=dev or None,
        seed=seed,
        vocabulary=vocabulary,
        vocabulary_size=vocabulary_size,
        min_count=min_count,
        reading=reading,
        counts=counts or (),
        scheduler=scheduler,
        memory=memory,
        temp_dir=temp_dir,
    )
    scale.report(output, info, as_json)
