"""Commands that weigh models against each other: `compare`, `cross-validate` and `domains`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import burstlm
from burstlm.base.errors import BurstlmError
from burstlm.cli import figures
from burstlm.cli import text_options as text
from burstlm.cli.model_options import Retokenizing, open_model
from burstlm.cli.output import AsJson, print_json, print_table
from burstlm.ngram.smoothing.settings import FORMS, Method

if TYPE_CHECKING:
    from burstlm.evaluate.domains import Domains

_MODEL = "The model to train"

Corpus = Annotated[
    list[Path], typer.Argument(metavar="CORPUS...", help="Files, folders, or - for standard input.")
]
Test = Annotated[
    list[Path],
    typer.Option("--test", metavar="TEXT", help="The text to measure on. Can be repeated."),
]
Order = Annotated[
    int, typer.Option(help="The length of the longest n-grams.", rich_help_panel=_MODEL)
]
Smoothing = Annotated[
    Method,
    typer.Option(metavar="NAME", help=f"One of {', '.join(FORMS)}.", rich_help_panel=_MODEL),
]
Static = Annotated[
    bool,
    typer.Option("--static", help="The plain n-gram alone: far quicker.", rich_help_panel=_MODEL),
]
Seed = Annotated[int, typer.Option(help="For every random choice.", min=0)]


def compare(
    models: Annotated[
        list[Path],
        typer.Argument(
            metavar="MODEL...",
            help="Each is compared with the first, and one adaptive model with its plain n-gram.",
        ),
    ],
    test: Test,
    static: Annotated[bool, typer.Option("--static", help="The plain n-grams alone.")] = False,
    unseen_words: figures.UnseenWords = None,
    *,
    retokenizing: Retokenizing,
    reading: text.Reading,
    as_json: AsJson = False,
) -> None:
    """Test whether one model predicts a text better than another."""
    opened = {str(path): open_model(path, retokenizing) for path in models}
    result = burstlm.compare(
        opened, test, static=static, unseen_words=unseen_words, reading=reading
    )
    figures.print_comparison(result, as_json)


def cross_validate(
    corpus: Corpus,
    folds: Annotated[int, typer.Option("--folds", "-k", help="How many.", min=2)] = 10,
    split: Annotated[
        Literal["balanced", "random", "vocabulary", "spread", "grouped"],
        typer.Option(
            metavar="NAME",
            help="balanced: as many documents and words in each fold. random. vocabulary: "
            "balanced, with few unknown words. spread: every topic in every fold. grouped: each "
            "topic in one fold.",
        ),
    ] = "balanced",
    seed: Seed = 0,
    order: Order = 5,
    smoothing: Smoothing = "kneser-ney",
    static: Static = False,
    unseen_words: figures.UnseenWords = None,
    intervals: figures.Intervals = False,
    by_document: figures.ByDocument = False,
    *,
    tokenizer: text.Tokenizer,
    vocabulary: text.VocabularyFile = None,
    vocabulary_size: text.VocabularySize = None,
    min_count: text.MinCount = 1,
    reading: text.Reading,
    as_json: AsJson = False,
) -> None:
    """Train on all folds but one and test on that, for each fold."""
    result = burstlm.cross_validate(
        corpus,
        folds,
        split=split,
        seed=seed,
        unseen_words=unseen_words,
        intervals=intervals,
        by_document=by_document,
        tokens=tokenizer,
        reading=reading,
        order=order,
        smoothing=smoothing,
        static=static,
        vocabulary=vocabulary,
        vocabulary_size=vocabulary_size,
        min_count=min_count,
    )
    if as_json:
        print_json({**vars(result), "pooled": figures.asked_for(result.pooled)})
        return
    print_table([name.replace("_", " ") for name in result.folds[0]._fields], result.folds)
    print()
    figures.print_evaluation(result.pooled, as_json=False)


def domains(
    corpora: Annotated[
        list[Path], typer.Argument(metavar="CORPUS...", help="A file or folder for each domain.")
    ],
    parts: Annotated[int, typer.Option(help="Test on one of so many parts of each.", min=2)] = 10,
    equal_size: Annotated[
        bool, typer.Option("--equal-size", help="Train on as much of each as the smallest has.")
    ] = False,
    seed: Seed = 0,
    order: Order = 5,
    smoothing: Smoothing = "kneser-ney",
    static: Static = False,
    unseen_words: figures.UnseenWords = None,
    *,
    tokenizer: text.Tokenizer,
    reading: text.Reading,
    as_json: AsJson = False,
) -> None:
    """Train on each corpus and test on all: in-domain against out-of-domain."""
    if len({path.resolve() for path in corpora}) < len(corpora):
        raise BurstlmError("A corpus is given twice, so it would be tested on itself. Drop one.")
    result = burstlm.compare_domains(
        dict(zip(_short_names(corpora), corpora, strict=True)),
        parts,
        equal_size=equal_size,
        seed=seed,
        unseen_words=unseen_words,
        tokens=tokenizer,
        reading=reading,
        order=order,
        smoothing=smoothing,
        static=static,
    )
    if as_json:
        print_json(result)
    else:
        _print_domains(result)


def _short_names(paths: Sequence[Path]) -> list[str]:
    names = [path.name for path in paths]
    return names if all(names) and len(set(names)) == len(names) else list(map(str, paths))


def _print_domains(result: "Domains") -> None:
    tests = result.tested_on.values()
    tables = {
        "Perplexity over the tokens that every model knows (and its ratio to in-domain)": [
            [f"{each.perplexity:,.1f} ({each.ratio:.2f})" for each in test.known] for test in tests
        ],
        "Perplexity over all tokens": [
            [f"{each.perplexity:,.1f} ({each.ratio:.2f})" for each in test.all or []]
            for test in tests
        ],
        "Unknown tokens": [
            [f"{each.unknown / test.tokens:.1%}" for each in test.models] for test in tests
        ],
    }
    header = ["trained on", "tokens", *(f"on {name}" for name in result.tested_on)]
    sizes = result.training_tokens
    for title, columns in tables.items():
        if all(columns):
            print(title)
            print_table(header, zip(sizes, sizes.values(), *columns, strict=True))
            print()
    print(f"signature  {result.signature}")
