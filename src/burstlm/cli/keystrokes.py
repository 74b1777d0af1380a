"""`burstlm keystrokes`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import burstlm
from burstlm.base.errors import BurstlmError
from burstlm.cli import text_options as options
from burstlm.cli.model_options import OtherTokens, numbers
from burstlm.cli.output import AsJson, print_json, print_report, print_table
from burstlm.cli.predict import AllWords, ProfileOption, SkipPassed, WordsOption, open_predictor


def _convention(description: str) -> Any:
    return typer.Option(help=description, rich_help_panel="What counts as a key press")


def keystrokes(
    model: Annotated[
        Path,
        typer.Argument(
            metavar="MODEL", help="A model file, a language folder, or `default` for English."
        ),
    ],
    text: Annotated[
        list[Path],
        typer.Argument(
            metavar="TEXT...", help="Files, folders, or -. A blank line ends a document."
        ),
    ],
    windows: Annotated[
        str | None,
        typer.Option(metavar="N,...", help="How many suggestions are shown. By default 1 to 10."),
    ] = None,
    capitals: Annotated[
        Literal["ignored", "matched", "shifted"],
        _convention(
            "ignored: any case will do. matched: a suggestion must have the right case. "
            "shifted: so must it, and a capital costs two keys."
        ),
    ] = "ignored",
    punctuation: Annotated[
        Literal["attached", "typed", "dropped"] | None,
        _convention(
            "attached: part of the word that it touches. typed: a key for each mark. dropped: "
            "taken out of the text. By default typed, or attached for a whitespace model."
        ),
    ] = None,
    line_ends: Annotated[
        Literal["space", "key", "free"],
        _convention(
            "space: a key, which a suggestion includes. key: always a key. free: never a key."
        ),
    ] = "space",
    mode: Annotated[
        Literal["prediction", "completion"],
        _convention("completion shows no list until a word's first letter is typed."),
    ] = "prediction",
    skip_passed: SkipPassed = False,
    all_words: AllWords = False,
    baseline: Annotated[bool, typer.Option(help="Also run Trnka's simple predictor.")] = True,
    profile: ProfileOption = None,
    words: WordsOption = None,
    tokens: OtherTokens = None,
    documents: Annotated[
        Literal["file", "record", "paragraph", "line"] | None,
        typer.Option(help="What one document is.", rich_help_panel="Reading text"),
    ] = None,
    text_field: options.TextField = None,
    encoding: options.Encoding = None,
    format: options.Format = None,
    as_json: AsJson = False,
) -> None:
    """Measure the share of key presses that suggestions save on a text."""
    sizes = range(1, 11) if windows is None else numbers(windows, "--windows")
    if not all(float(size).is_integer() for size in sizes):
        raise BurstlmError(f"--windows is {windows!r}. Give whole numbers between commas.")
    path = None if str(model) == "default" and not model.exists() else model
    with open_predictor(path, profile, words, tokens, all_words) as predictor:
        result = burstlm.keystrokes(
            predictor,
            text,
            windows=map(int, sizes),
            conventions=burstlm.Conventions(capitals, punctuation, line_ends, mode),
            skip_passed=skip_passed,
            baseline=baseline,
            reading=burstlm.Reading(documents, text_field, encoding, format),
        )
    if as_json:
        print_json(result)
        return
    columns = [result.savings, *([result.baseline] if result.baseline else [])]
    print_table(
        ["window", "keys", "saved", "baseline"][: 2 + len(columns)],
        [
            [size, keys, *(f"{column[size]:5.2f}%" for column in columns)]
            for size, keys in result.pressed_keys.items()
        ],
    )
    print()
    limits = ("theoretical_limit", "document_limit", "vocabulary_limit")
    summary = {name: f"{getattr(result, name):.2f}%" for name in limits}
    counts = {"words": result.words, "unaided_keys": result.unaided_keys}
    print_report({**summary, **counts, "settings": result.settings}, as_json=False)
