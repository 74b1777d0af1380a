"""The options and the layout of every command that reports perplexity."""

from typing import TYPE_CHECKING, Annotated

import typer

from burstlm.cli.output import print_json, print_report, print_table, shown

if TYPE_CHECKING:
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


def print_evaluation(result: "Evaluation", as_json: bool) -> None:
    """Figures that were not asked for are left out, so that in JSON null means infinite."""
    fields = {name: value for name, value in vars(result).items() if value is not None}
    if as_json:
        print_json(fields)
        return
    if documents := fields.pop("by_document", None):
        print_table([name.replace("_", " ") for name in documents[0]._fields], documents)
        print()
    for name, (low, high) in fields.pop("intervals", {}).items():
        fields[name] = f"{shown(fields[name])}  (95%: {shown(low)} to {shown(high)})"
    print_report(fields, as_json=False)
