"""Commands that continue a text: `predict`, `distribution` and `sample`."""

from pathlib import Path
from typing import Annotated

import typer

from burstlm.cli.model_options import OtherCase, OtherPunctuation, OtherTokens, open_model
from burstlm.cli.output import AsJson, print_json, shown

TextSoFar = Annotated[str, typer.Argument(metavar="[TEXT]", help="The text so far.")]
ModelOption = Annotated[
    Path, typer.Option("--model", "-m", metavar="MODEL", help="A .blm or ARPA file.")
]


def predict(
    model: ModelOption,
    text: TextSoFar = "",
    k: Annotated[int, typer.Option("-k", help="How many words.", min=1)] = 5,
    tokens: OtherTokens = None,
    lowercase: OtherCase = None,
    punctuation: OtherPunctuation = None,
    as_json: AsJson = False,
) -> None:
    """Suggest the next word, or complete the last one if no space follows it."""
    predictions = open_model(model, tokens, lowercase, punctuation).predict(text, k)
    if as_json:
        print_json({"suggestions": predictions})
    else:
        for word, probability in predictions:
            print(f"{shown(word)}\t{probability:.6g}")


def distribution(
    model: ModelOption,
    text: TextSoFar = "",
    tokens: OtherTokens = None,
    lowercase: OtherCase = None,
    punctuation: OtherPunctuation = None,
    as_json: AsJson = False,
) -> None:
    """Print the probability of every next token, likeliest first."""
    opened = open_model(model, tokens, lowercase, punctuation)
    pairs = zip(opened.vocabulary, opened.distribution(text).tolist(), strict=True)
    ranked = sorted(pairs, key=lambda pair: -pair[1])
    if as_json:
        print_json(dict(ranked))
    else:
        print("\n".join(f"{shown(word)}\t{probability:.6g}" for word, probability in ranked))


def sample(
    model: ModelOption,
    text: TextSoFar = "",
    count: Annotated[int, typer.Option("--count", "-n", help="How many sentences.")] = 1,
    seed: Annotated[int | None, typer.Option(help="For the same sentences every time.")] = None,
    temperature: Annotated[float, typer.Option(help="Below 1 favours likely words.")] = 1.0,
    max_tokens: Annotated[int, typer.Option(help="Cut a sentence off at this length.")] = 200,
    tokens: OtherTokens = None,
    lowercase: OtherCase = None,
    punctuation: OtherPunctuation = None,
    as_json: AsJson = False,
) -> None:
    """Draw random sentences, or endings for the text given."""
    sentences = open_model(model, tokens, lowercase, punctuation).sample(
        text, count=count, seed=seed, temperature=temperature, max_tokens=max_tokens
    )
    if as_json:
        print_json({"sentences": sentences})
    else:
        for sentence in sentences:
            print(shown(sentence))
