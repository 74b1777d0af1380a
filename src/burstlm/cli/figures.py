"""The options and the layout of every command that reports perplexity."""

import math
from collections.abc import Callable
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated, Any

import typer

from burstlm.cli.output import print_json, print_report, print_table, shown

if TYPE_CHECKING:
    from burstlm.evaluate.comparison import Comparison, Contrast
    from burstlm.ngram.perplexity import Evaluation

_PANEL = "Figures"

UnseenWords = Annotated[
    int | None,
    typer.Option(
        "--unseen-words",
        metavar="N0",
        min=1,
        help="Also charge for unknown words, as if <unk> stood for this many, all equally likely.",
        rich_help_panel=_PANEL,
    ),
]
Intervals = Annotated[
    bool, typer.Option("--intervals", help="Add 95% bootstrap intervals.", rich_help_panel=_PANEL)
]
ByDocument = Annotated[
    bool, typer.Option("--by-document", help="Add each document's result.", rich_help_panel=_PANEL)
]


def asked_for(result: "Evaluation") -> dict[str, Any]:
    """Figures that were not asked for are left out, so that in JSON null means infinite."""
    return {name: value for name, value in vars(result).items() if value is not None}


def print_evaluation(result: "Evaluation", as_json: bool) -> None:
    fields = asked_for(result)
    if as_json:
        print_json(fields)
        return
    if documents := fields.pop("by_document", None):
        print_table([name.replace("_", " ") for name in documents[0]._fields], documents)
        print()
    for name, interval in fields.pop("intervals", {}).items():
        fields[name] = f"{shown(fields[name])}  (95%: {_span(interval, shown)})"
    print_report(fields, as_json=False)


def print_comparison(result: "Comparison", as_json: bool) -> None:
    if as_json:
        print_json(result)
        return
    _print_contrasts(
        f"Over the {result.known_tokens:,} tokens that every model knows", result.known
    )
    if result.all is None:
        print("The vocabularies differ. To compare over all tokens, state --unseen-words.")
        print_table(["model", "unknown"], [(each.model, each.unknown) for each in result.models])
        print()
    elif result.tokens > result.known_tokens:
        _print_contrasts(f"Over all {result.tokens:,} tokens", result.all)
    print(f"Ratios are to {shown(result.reference)}. Wins and losses count {result.units}.")
    print(f"signature  {result.signature}")


def _print_contrasts(title: str, contrasts: "list[Contrast]") -> None:
    print(title)
    header = ["model", "perplexity", "95% interval", "ratio", "95% interval", "p", "wins", "losses"]
    rows = [
        (
            *(each.model, _fixed(each.perplexity, 2), _span(each.interval, "{:.1f}".format)),
            *(_fixed(each.ratio, 3), _span(each.ratio_interval, "{:.3f}".format)),
            *(_fixed(each.p_value, 3), each.wins, each.losses),
        )
        for each in contrasts
    ]
    print_table(header, rows)
    print()


def _span(interval: tuple[float, float], written: Callable[[float], str]) -> str:
    return "too little text" if math.isnan(interval[0]) else " to ".join(map(written, interval))


def _fixed(value: float, places: int) -> Decimal:
    """A number that keeps its last zeros, so that a column's points line up."""
    return Decimal(f"{value:.{places}f}")
