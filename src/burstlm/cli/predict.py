"""Commands that continue a text: `predict`, `distribution` and `sample`."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import burstlm
from burstlm.base.errors import BurstlmError
from burstlm.cli.model_options import OtherTokens, Retokenizing, open_model
from burstlm.cli.output import AsJson, print_json, shown
from burstlm.cli.profile import existing_profile

if TYPE_CHECKING:
    from burstlm.predict.predictor import Predictor
    from burstlm.text.tokenizer import Kind

TextSoFar = Annotated[str, typer.Argument(metavar="[TEXT]", help="The text so far.")]
ModelOption = Annotated[
    Path, typer.Option("--model", "-m", metavar="MODEL", help="A .blm or ARPA file.")
]
LanguageOption = Annotated[
    Path | None,
    typer.Option(
        "--model",
        "-m",
        metavar="MODEL",
        help="A .blm or ARPA file, or a language folder. By default, English.",
    ),
]
ProfileOption = Annotated[
    Path | None,
    typer.Option("--profile", metavar="FILE", help="A personal profile. It is only read."),
]
WordsOption = Annotated[
    Path | None,
    typer.Option("--words", metavar="FILE", help="A word list, for when the model runs out."),
]
SkipPassed = Annotated[
    bool, typer.Option("--skip-passed", help="Do not offer a word again once it is passed over.")
]
AllWords = Annotated[
    bool, typer.Option("--all-words", help="Offer obscenities too, before they have been used.")
]


@contextmanager
def open_predictor(
    model: Path | None,
    profile: Path | None = None,
    words: Path | None = None,
    tokens: "Kind | None" = None,
    all_words: bool = False,
) -> Iterator["Predictor"]:
    """Without a model, the bundled English."""
    from burstlm.predict.language import ENGLISH

    language = burstlm.Language.load(model or ENGLISH, words=words, tokens=tokens)
    with existing_profile(profile) if profile else nullcontext() as opened:
        yield burstlm.Predictor(language, opened, all_words=all_words)


def predict(
    text: Annotated[str, typer.Argument(metavar="[TEXT]", help="The text before the cursor.")] = "",
    model: LanguageOption = None,
    k: Annotated[int, typer.Option("-k", help="How many suggestions.", min=1)] = 5,
    phrases: Annotated[bool, typer.Option("--phrases", help="Suggest phrases.")] = False,
    characters: Annotated[
        bool, typer.Option("--characters", help="Give every next character's probability.")
    ] = False,
    skip_passed: SkipPassed = False,
    all_words: AllWords = False,
    profile: ProfileOption = None,
    words: WordsOption = None,
    tokens: OtherTokens = None,
    as_json: AsJson = False,
) -> None:
    """Suggest the next word, or complete the last one if no space follows it."""
    if phrases and characters:
        raise BurstlmError("Give --phrases or --characters, not both.")
    with open_predictor(model, profile, words, tokens, all_words) as predictor:
        if characters:
            _print_distribution(predictor.next_characters(text), as_json)
            return
        if phrases:
            suggestions = predictor.phrases(text, k)
        else:
            suggestions = predictor.suggest(text, k, skip_passed=skip_passed)
    if as_json:
        print_json({"suggestions": suggestions})
    else:
        for each in suggestions:
            print(f"{shown(each.word)}\t{each.probability:.6g}\t{each.source}")


def _print_distribution(probabilities: dict[str, float], as_json: bool) -> None:
    if as_json:
        print_json(probabilities)
    else:
        print("\n".join(f"{shown(each)}\t{share:.6g}" for each, share in probabilities.items()))


def distribution(
    model: ModelOption,
    text: TextSoFar = "",
    *,
    retokenizing: Retokenizing,
    as_json: AsJson = False,
) -> None:
    """Print the probability of every next token, likeliest first."""
    opened = open_model(model, retokenizing)
    pairs = zip(opened.vocabulary, opened.distribution(text).tolist(), strict=True)
    _print_distribution(dict(sorted(pairs, key=lambda pair: -pair[1])), as_json)


def sample(
    model: ModelOption,
    text: TextSoFar = "",
    count: Annotated[int, typer.Option("--count", "-n", help="How many sentences.", min=0)] = 1,
    seed: Annotated[int | None, typer.Option(help="For the same sentences every time.")] = None,
    temperature: Annotated[float, typer.Option(help="Below 1 favours likely words.")] = 1.0,
    max_tokens: Annotated[int, typer.Option(help="Cut a sentence off at this length.")] = 200,
    *,
    retokenizing: Retokenizing,
    as_json: AsJson = False,
) -> None:
    """Draw random sentences, or endings for the text given."""
    drawn = open_model(model, retokenizing).samples(
        text, seed=seed, temperature=temperature, max_tokens=max_tokens
    )
    sentences = (next(drawn) for _ in range(count))
    if as_json:
        print_json({"sentences": list(sentences)})
    else:
        for sentence in sentences:
            print(shown(sentence))
