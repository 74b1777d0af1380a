"""Commands about whole documents: `authors`, `search` and `cluster`."""

from pathlib import Path
from typing import Annotated

import typer

import burstlm
from burstlm.base.errors import BurstlmError
from burstlm.base.messages import notify
from burstlm.cli import text_options as text
from burstlm.cli.option_groups import OptionGroup
from burstlm.cli.output import AsJson, print_json, print_table

Collection = Annotated[list[Path], typer.Argument(metavar="CORPUS...", help="Files or folders.")]
Order = Annotated[int, typer.Option(help="The longest n-grams to use.")]
Lowercase = Annotated[
    bool, typer.Option("--lowercase/--keep-case", help="Fold case.", rich_help_panel="Tokens")
]


def _terms(
    tokens: text.Tokens = "text", lowercase: Lowercase = True, punctuation: text.Punctuation = False
) -> "burstlm.Tokenizer":
    return burstlm.Tokenizer(tokens, lowercase, punctuation)


TermTokenizer = Annotated["burstlm.Tokenizer", OptionGroup(_terms)]


def authors(
    texts: Annotated[list[Path], typer.Argument(metavar="TEXT...", help="What to attribute.")],
    author: Annotated[
        list[str],
        typer.Option(
            "--author",
            "-a",
            metavar="[NAME=]PATH",
            help="A file or folder by one author. Repeat it, with the same name or another. "
            "Or give just one folder, which has a folder for each author.",
        ),
    ],
    order: Annotated[
        int | None, typer.Option(help="By default 2, or 5 with --tokens chars.")
    ] = None,
    *,
    tokenizer: text.Tokenizer,
    reading: text.Reading,
    as_json: AsJson = False,
) -> None:
    """Say which of some authors wrote each document."""
    examples: dict[str, list[Path]] = {}
    for entry in author:
        name, equals, path = entry.partition("=")
        if entry and (not equals or Path(entry).exists()):
            name, path = str(Path(entry)), entry
        if not name or not path:
            raise BurstlmError(f"--author {entry} lacks a name or a path. Give NAME=PATH, or PATH.")
        examples.setdefault(name, []).append(Path(path))
    known = author[0] if len(author) == 1 else examples
    found = burstlm.Authors(known, order, tokens=tokenizer, reading=reading).identify(texts)
    if as_json:
        print_json({"documents": found})
        return
    pairs = ([*each.scores.items()] for each in found)
    rows = [(each.document, *best[0], *best[1]) for each, best in zip(found, pairs, strict=True)]
    print_table(["document", "author", "score", "next", "score"], rows)


def search(
    query: Annotated[str, typer.Argument(help="Words to look for.")],
    corpus: Collection,
    k: Annotated[int, typer.Option("-k", help="How many documents.", min=1)] = 10,
    order: Order = 2,
    strength: Annotated[
        float | None,
        typer.Option(help="Of the smoothing, in words. By default, two documents' worth."),
    ] = None,
    *,
    tokenizer: TermTokenizer,
    reading: text.Reading,
    as_json: AsJson = False,
) -> None:
    """Rank documents by the likelihood of a query."""
    if not query.strip():
        raise BurstlmError("The query is empty. Give some words to look for.")
    index = burstlm.Search(corpus, order, strength=strength, tokens=tokenizer, reading=reading)
    hits = index.find(query, k)
    if as_json:
        print_json({"hits": [{**hit._asdict(), "opening": index.opening(hit)} for hit in hits]})
    elif hits:
        rows = [(hit.score, hit.document, index.opening(hit)) for hit in hits]
        print_table(["log10", "document", "opening"], rows)
    else:
        notify("No document has any of these words.")


def cluster(
    corpus: Collection,
    k: Annotated[int, typer.Option("-k", help="How many clusters.", min=1)] = 8,
    order: Order = 1,
    members: Annotated[bool, typer.Option("--members", help="List every document.")] = False,
    seed: Annotated[int, typer.Option(help="The same seed gives the same clusters.")] = 0,
    *,
    tokenizer: TermTokenizer,
    reading: text.Reading,
    as_json: AsJson = False,
) -> None:
    """Group documents that use the same n-grams."""
    found = burstlm.cluster(corpus, k, order, seed=seed, tokens=tokenizer, reading=reading)
    if as_json:
        print_json({"clusters": found})
    elif members:
        rows = [(n, name) for n, each in enumerate(found, 1) for name in each.documents]
        print_table(["cluster", "document"], rows)
    else:
        sizes = [(n, len(each.numbers), ", ".join(each.terms)) for n, each in enumerate(found, 1)]
        print_table(["cluster", "documents", "terms"], sizes)
