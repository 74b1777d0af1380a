"""`burstlm count`."""

from typing import Annotated

import typer

import burstlm
from burstlm.cli import scale_options as scale
from burstlm.cli import text_options as text
from burstlm.cli.output import AsJson
from burstlm.cli.study_options import refuse_input


def count(
    output: Annotated[
        str,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Ends in .blc, or else gets SRILM's text form."
        ),
    ],
    corpus: scale.TextOrCounts = None,
    counts: scale.Counts = None,
    order: scale.Order = None,
    *,
    tokenizer: scale.TokenizerIfGiven,
    reading: text.Reading,
    memory: scale.Memory = None,
    temp_dir: scale.TempDir = None,
    scheduler: scale.Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Count n-grams to train on later, or merge and convert earlier counts."""
    from burstlm.tally.counts import is_counts_name

    # Adding to a file of counts in place is safe. Replacing text by its counts is a slip.
    refuse_input(output, [path for path in corpus or () if not is_counts_name(path)])
    info = burstlm.count_to_file(
        output,
        scale.locations(corpus),
        order,
        tokens=tokenizer,
        counts=counts or (),
        reading=reading,
        memory=memory,
        temp_dir=temp_dir,
        scheduler=scheduler,
    )
    scale.report(output, info, as_json)
