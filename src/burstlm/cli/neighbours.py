"""`burstlm neighbours`, `burstlm experiment` and `burstlm shifts`."""

from pathlib import Path
from typing import Annotated, Literal

import burstlm
from burstlm.base.errors import BurstlmError
from burstlm.base.messages import notify
from burstlm.cli import study_options as shared
from burstlm.cli import text_options as text
from burstlm.cli.output import AsJson, print_json, print_report
from burstlm.cli.study_options import NEIGHBOURS, RESULTS, option

_WORD_COLUMNS = "word k a b e f g h prior history neighbourhood otherwise ratio"
_DOCUMENT_COLUMNS = ("document", "types", "score", "score_over_prior", "opening")


def neighbours(
    corpus: shared.Corpora,
    words: shared.Words = None,
    by: Annotated[
        Literal["word", "frequency", "k", "history", "holders", "method"] | None,
        option(
            "--by",
            None,
            "What each row is. word: the default with --words. frequency: the default without. "
            "k: from 1 to 100. history: its best k. holders: how many near documents hold the "
            "word. method: tf-idf against BM25.",
            metavar="ROWS",
        ),
    ] = None,
    reference: shared.Reference = None,
    k: shared.K = 10,
    retrieval: shared.Retrieval = "tfidf",
    sample: Annotated[
        int | None,
        option("--sample", NEIGHBOURS, "Use only this many units of each collection."),
    ] = None,
    top: shared.Top = None,
    output: shared.Output = None,
    *,
    settings: shared.Settings,
    as_json: AsJson = False,
) -> None:
    """Measure how well the documents nearest to a history predict the rest."""
    names = shared.word_list(words)
    by = by or ("frequency" if names is None else "word")
    if names is not None and by not in ("word", "k"):
        raise BurstlmError(f"--by {by} pools all words. Leave out --words.")
    shared.check_output(output, corpus, reference)
    study = burstlm.Study(corpus, reference, **settings)
    found = (study if sample is None else study.sample(sample)).neighbours(k, retrieval)
    table = {
        "word": lambda: found.by_word(names),
        "frequency": found.by_frequency,
        "k": lambda: found.by_k(names),
        "history": found.by_history,
        "holders": found.by_holders,
        "method": found.by_method,
    }[by]().take(slice(top))
    columns = _WORD_COLUMNS.split() if "word" in table else []
    shared.deliver(table, output, as_json, columns, whole=bool(top or names or by != "word"))


def experiment(
    corpus: shared.Corpora,
    train: Annotated[
        list[Path] | None,
        option(
            "--train",
            None,
            "The collection to learn from. Repeat it for more files. "
            "By default the first half of CORPUS, and the second half is scored.",
            metavar="CORPUS",
        ),
    ] = None,
    k: shared.K = 10,
    retrieval: shared.Retrieval = "tfidf",
    top: Annotated[int, option("--top", RESULTS, "How many winners and losers.", min=1)] = 5,
    output: shared.Output = None,
    *,
    settings: shared.Settings,
    as_json: AsJson = False,
) -> None:
    """Score documents by what adaptation gains on them, and list the winners and losers."""
    shared.check_output(output, corpus, train)
    result = burstlm.Study(corpus, train, **settings).experiment(k, retrieval)
    if output is not None:
        shared.deliver(result.documents, output, as_json=False)
    extremes = {"winners": result.winners(top), "losers": result.losers(top)}
    if as_json:
        print_json(result.summary | {name: list(table.rows()) for name, table in extremes.items()})
        return
    print_report(result.summary, as_json=False)
    for name, table in extremes.items():
        print(f"\n{name.capitalize()}")
        shared.show(table, _DOCUMENT_COLUMNS)


def shifts(
    corpus: shared.Corpora,
    reference: Annotated[
        list[Path] | None,
        option(
            "--reference",
            None,
            "A collection that shows which words adapt. By default, CORPUS itself.",
            metavar="CORPUS",
        ),
    ] = None,
    window: Annotated[
        int, option("--window", None, "The words compared on each side of a sentence's start.")
    ] = 150,
    every: Annotated[
        bool, option("--all", RESULTS, "Give every sentence's cohesion, shift or not.")
    ] = False,
    stem: shared.Stem = None,
    output: shared.Output = None,
    *,
    tokenizer: text.Tokenizer,
    reading: text.Reading,
    as_json: AsJson = False,
) -> None:
    """Find where the topic changes inside each document."""
    shared.check_output(output, corpus, reference)
    table = burstlm.Study(
        corpus, reference, stem=stem, tokens=tokenizer, reading=reading
    ).topic_shifts(window)
    if not table["shift"].any():
        notify("No topic shift was found. --all gives the cohesion at every sentence.")
    shared.deliver(table if every else table.take(table["shift"]), output, as_json)
