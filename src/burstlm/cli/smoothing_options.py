"""The options that choose and set a smoother."""

from typing import Annotated, Any

import typer

from burstlm.cli.model_options import numbers
from burstlm.cli.option_groups import OptionGroup
from burstlm.ngram.smoothing import settings


def _option(name: str, description: str, **more: Any) -> Any:
    return typer.Option(name, help=description, rich_help_panel="Smoothing", **more)


Method = Annotated[
    settings.Method,
    _option("--smoothing", f"One of {', '.join(settings.FORMS)}.", metavar="NAME"),
]
Form = Annotated[
    settings.Form | None,
    _option(
        "--form",
        "interpolated, backoff, or flat (no shorter contexts). By default the method's usual one.",
        metavar="NAME",
    ),
]
Discounts = Annotated[
    str | None,
    _option(
        "--discounts",
        "kneser-ney, absolute: fixed discounts for every order, instead of estimated ones.",
        metavar="D|D1,D2,D3",
    ),
]
K = Annotated[
    float | None,
    _option("--k", "add-k: what is added (1). katz: the largest count discounted (5)."),
]
Weights = Annotated[
    str | None,
    _option(
        "--weights",
        "jelinek-mercer: fixed weights for uniform, unigram, bigram..., instead of learned ones.",
        metavar="W,...",
    ),
]
Cutoffs = Annotated[
    str | None,
    _option(
        "--cutoffs",
        "By order, leave out n-grams seen this often or less: 0,0,1 drops singletons from "
        "trigrams up.",
        metavar="C,...",
    ),
]


def _smoothing(
    smoothing: Method = "kneser-ney",
    form: Form = None,
    discounts: Discounts = None,
    k: K = None,
    weights: Weights = None,
    cutoffs: Cutoffs = None,
) -> settings.Smoothing:
    return settings.Smoothing(
        smoothing,
        form,
        discounts=None if discounts is None else numbers(discounts, "--discounts"),
        k=k,
        weights=None if weights is None else numbers(weights, "--weights"),
        cutoffs=() if cutoffs is None else numbers(cutoffs, "--cutoffs"),
    )


Smoothing = Annotated[settings.Smoothing, OptionGroup(_smoothing)]
