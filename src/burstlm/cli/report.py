"""`burstlm report`."""

from pathlib import Path
from typing import Annotated, Literal

import burstlm
from burstlm.base.messages import notify
from burstlm.cli import study_options as shared
from burstlm.cli.study_options import option


def report(
    corpus: shared.Corpora,
    output: Annotated[Path, option("--output", None, "The page to write.", "-o", metavar="HTML")],
    words: Annotated[
        str | None, option("--words", None, "Words to feature and draw.", metavar="A,B,C")
    ] = None,
    reference: shared.Reference = None,
    title: Annotated[str, option("--title", None, "The page's heading.")] = "Adaptation report",
    figures: Annotated[
        Path | None, option("--figures", None, "Also save the figures here.", metavar="FOLDER")
    ] = None,
    figure_format: Annotated[
        Literal["png", "svg"], option("--figure-format", None, "The kind of file for each.")
    ] = "png",
    *,
    settings: shared.Settings,
) -> None:
    """Write one web page with the figures of adaptation and a table of the words."""
    from burstlm.report.page import check_destination

    check_destination(output, figures, figure_format)
    shared.refuse_input(output, corpus, reference)
    study = burstlm.Study(corpus, reference, **settings)
    burstlm.write_report(
        study,
        output,
        words=shared.word_list(words),
        title=title,
        figures=figures,
        figure_format=figure_format,
    )
    notify(f"Wrote {output}.")
