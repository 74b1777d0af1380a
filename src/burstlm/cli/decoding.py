"""The decoder's commands: `keypad`, `correct`, `rescore` and `choose`."""

import os
import sys
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

import burstlm
from burstlm.base.errors import BurstlmError
from burstlm.base.messages import notify
from burstlm.cli import text_options as options
from burstlm.cli.model_options import (
    ModelFile,
    OtherTokens,
    Retokenizing,
    numbers,
    open_model,
)
from burstlm.cli.output import AsJson, print_json, shown
from burstlm.cli.predict import LanguageOption, ProfileOption, WordsOption, open_predictor

Before = Annotated[str, typer.Option(metavar="TEXT", help="The text that comes before.")]


def keypad(
    keys: Annotated[list[str], typer.Argument(help="The keys of one word, or of several.")],
    before: Before = "",
    layout: Annotated[
        str, typer.Option(help='phone, four, fingers, or keys and letters: "1=abc 2=def".')
    ] = "phone",
    wrong_keys: Annotated[float, typer.Option(help="The chance that a key is a slip.")] = 0.0,
    k: Annotated[int, typer.Option("-k", help="How many choices for one word.", min=1)] = 5,
    model: LanguageOption = None,
    profile: ProfileOption = None,
    words: WordsOption = None,
    tokens: OtherTokens = None,
    as_json: AsJson = False,
) -> None:
    """Turn presses of keys with several letters into a word's choices, or into a sentence."""
    from burstlm.predict.channels.layouts import layout_of

    typed = " ".join(keys).strip()
    with open_predictor(model, profile, words, tokens) as predictor:
        if not set(typed) <= layout_of(layout).keys.keys():
            text = predictor.keypad_sentence(typed, before, layout=layout, wrong_keys=wrong_keys)
            print_json({"text": text}) if as_json else print(shown(text))
            return
        suggestions = predictor.keypad(typed, before, k, layout=layout, wrong_keys=wrong_keys)
    if as_json:
        print_json({"suggestions": suggestions})
    else:
        for each in suggestions:
            print(f"{shown(each.word)}\t{each.probability:.6g}\t{each.source}")


def correct(
    text: Annotated[
        str | None, typer.Argument(metavar="[TEXT]", help="By default, standard input.")
    ] = None,
    file: Annotated[
        Path | None, typer.Option("--file", "-f", help="Read this file. It is not changed.")
    ] = None,
    resegment: Annotated[bool, typer.Option(help="Also add, drop and move spaces.")] = True,
    before: Before = "",
    model: LanguageOption = None,
    profile: ProfileOption = None,
    words: WordsOption = None,
    tokens: OtherTokens = None,
    encoding: options.Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Correct spelling in context, keeping case, punctuation and spacing."""
    from burstlm.predict.channels.draft import applied
    from burstlm.tasks.verbatim import encoded, read_verbatim

    if text is None:
        text, encoding = read_verbatim(file or "-", burstlm.Reading(encoding=encoding))
    elif file:
        raise BurstlmError("Give a text or --file, not both.")
    elif os.path.isfile(text):  # noqa: PTH113 (Path.is_file raises on a long text)
        raise BurstlmError(f"{text} is a file. To correct what is in it, give --file {text}.")
    else:
        encoding = None
    with open_predictor(model, profile, words, tokens) as predictor:
        changes = predictor.corrections(text, resegment, before=before)
    corrected = applied(text, changes)
    if as_json:
        print_json({"text": corrected, "changes": changes})
    elif encoding:
        sys.stdout.buffer.write(encoded(corrected, encoding))
    else:
        print(corrected)


def rescore(
    model: ModelFile,
    lists: Annotated[
        Path, typer.Argument(help="JSON Lines, Moses' format, or a folder of Kaldi's.")
    ],
    dev: Annotated[
        Path | None, typer.Option(metavar="LISTS", help="Lists to tune the weights on.")
    ] = None,
    weights: Annotated[
        str | None,
        typer.Option(metavar="MODEL,WORD", help="The model's weight, and what each word adds."),
    ] = None,
    references: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A right text a line, in order or by id.")
    ] = None,
    dev_references: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The same for the dev lists.")
    ] = None,
    static: Annotated[bool, typer.Option("--static", help="Do not adapt to documents.")] = False,
    acoustic_scale: Annotated[float, typer.Option(help="Of Kaldi's acoustic costs.")] = 0.1,
    ids: Annotated[bool, typer.Option("--ids", help="Start each line with its id.")] = False,
    *,
    retokenizing: Retokenizing,
    as_json: AsJson = False,
) -> None:
    """Choose the best of each list from a recogniser or translator, and report word errors."""
    found = burstlm.rescore(
        open_model(model, retokenizing),
        lists,
        dev=dev,
        weights=None if weights is None else numbers(weights, "--weights"),
        references=references,
        dev_references=dev_references,
        static=static,
        acoustic_scale=acoustic_scale,
    )
    if as_json:
        print_json(found)
        return
    for name, text in zip(found.ids, found.texts, strict=True):
        print(shown(f"{name} {text}" if ids else text))
    if dev:
        notify(f"Tuned: --weights {found.weights.model:.4g},{found.weights.word:.4g}")
    if rates := found.errors:
        notify(
            f"Word error rate over {rates.words:,} words: {rates.before:.2%} before, "
            f"{rates.after:.2%} after, {rates.oracle:.2%} at best."
        )


def choose(
    template: Annotated[
        str | None,
        typer.Argument(
            metavar="[TEMPLATE]",
            help='Such as "she {eat|eats} {a|an} apple". By default, each line of standard input.',
        ),
    ] = None,
    file: Annotated[
        Path | None, typer.Option("--file", "-f", help="Read a template from each line.")
    ] = None,
    before: Before = "",
    word_bonus: Annotated[float, typer.Option(help="Added for each word, in log10.")] = 0.0,
    model: LanguageOption = None,
    tokens: OtherTokens = None,
    as_json: AsJson = False,
) -> None:
    """Print the likeliest sentence through word alternatives."""
    from burstlm.predict.language import ENGLISH
    from burstlm.text.sources import read_lines

    if file and template is not None:
        raise BurstlmError("Give a template or --file, not both.")
    opened = burstlm.Language.load(model or ENGLISH, tokens=tokens).model
    lines = chain.from_iterable(read_lines(file or "-", burstlm.Reading(format="text")))
    templates = lines if template is None else [template]
    for path in burstlm.best_paths(opened, templates, before=before, word_bonus=word_bonus):
        print_json(path) if as_json else print(shown(path.text))
