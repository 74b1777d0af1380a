"""The options of every command that reads text."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import burstlm
from burstlm.cli.option_groups import OptionGroup

_TOKENS, _READING, _VOCABULARY = "Tokens", "Reading text", "Vocabulary"


def _option(name: str, panel: str, description: str, **more: Any) -> Any:
    return typer.Option(name, help=description, rich_help_panel=panel, **more)


Tokens = Annotated[
    Literal["text", "whitespace", "chars"],
    _option(
        "--tokens",
        _TOKENS,
        "text: prose as people write it. whitespace: tokens between spaces, a sentence a line. "
        "chars: characters.",
    ),
]
Lowercase = Annotated[bool, _option("--lowercase", _TOKENS, "Turn capitals into small letters.")]
Punctuation = Annotated[
    bool, _option("--punctuation/--no-punctuation", _TOKENS, "Keep or drop punctuation tokens.")
]
Documents = Annotated[
    Literal["file", "record", "paragraph", "line"] | None,
    _option(
        "--documents",
        _READING,
        "What one document is. By default a record or a plain file; with --tokens whitespace, "
        "a blank line in a plain file also ends one.",
    ),
]
TextField = Annotated[
    str | None,
    _option(
        "--text-field",
        _READING,
        "The field or column that holds the text, if it is not called text.",
        metavar="NAME",
    ),
]
Encoding = Annotated[
    str | None,
    _option(
        "--encoding",
        _READING,
        "For files that are not UTF-8 and have no byte-order mark, such as cp1252.",
        metavar="NAME",
    ),
]
Format = Annotated[
    Literal["text", "jsonl", "csv", "tsv", "parquet"] | None,
    _option("--format", _READING, "The kind of file, if its extension does not say."),
]
VocabularyFile = Annotated[
    Path | None,
    _option(
        "--vocabulary",
        _VOCABULARY,
        "A file of the words to know, one a line. Others become <unk>.",
        metavar="FILE",
    ),
]
VocabularySize = Annotated[
    int | None,
    _option("--vocabulary-size", _VOCABULARY, "Keep only this many words, the commonest.", min=1),
]
MinCount = Annotated[
    int, _option("--min-count", _VOCABULARY, "Words seen fewer times become <unk>.", min=1)
]


def _tokenizer(
    tokens: Tokens = "text", lowercase: Lowercase = False, punctuation: Punctuation = True
) -> "burstlm.Tokenizer":
    return burstlm.Tokenizer(tokens, lowercase, punctuation)


def _reading(
    documents: Documents = None,
    text_field: TextField = None,
    encoding: Encoding = None,
    format: Format = None,
) -> "burstlm.Reading":
    return burstlm.Reading(documents, text_field, encoding, format)


def _record_reading(
    text_field: TextField = None, encoding: Encoding = None, format: Format = None
) -> "burstlm.Reading":
    return burstlm.Reading(None, text_field, encoding, format)


Tokenizer = Annotated["burstlm.Tokenizer", OptionGroup(_tokenizer)]
Reading = Annotated["burstlm.Reading", OptionGroup(_reading)]
RecordReading = Annotated["burstlm.Reading", OptionGroup(_record_reading)]
"""For commands to which it makes no difference where documents end."""
