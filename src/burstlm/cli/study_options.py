"""The options and the output that the commands for measuring adaptation share."""

import json
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

import burstlm
from burstlm.base.errors import BurstlmError
from burstlm.base.messages import notify
from burstlm.base.urls import as_path
from burstlm.cli import text_options as text
from burstlm.cli.option_groups import OptionGroup
from burstlm.cli.output import print_table

if TYPE_CHECKING:
    from burstlm.burstiness.table import Table

SHOWN_ROWS = 25

_ENTRY = re.compile(r'\s*"([^"]+)"\s*(?=,|$)|([^,]+)')

COUNTING, NEIGHBOURS, RESULTS = "Counting", "Neighbours", "Results"


def option(name: str, panel: str | None, description: str, *short: str, **more: Any) -> Any:
    return typer.Option(name, *short, help=description, rich_help_panel=panel, **more)


Corpora = Annotated[
    list[Path], typer.Argument(metavar="CORPUS...", help="Files, folders, or - for standard input.")
]
Words = Annotated[
    str | None, option("--words", None, "Words or phrases to measure.", metavar="A,B,C")
]
Reference = Annotated[
    list[Path] | None,
    option(
        "--reference",
        None,
        "A separate collection for smoothing and neighbours. Repeat it for more files. "
        "By default each half of the corpus serves the other.",
        metavar="CORPUS",
    ),
]
Order = Annotated[int, option("--order", COUNTING, "Count n-grams of this length.")]
Unit = Annotated[
    Literal["document", "paragraph", "sentence"],
    option("--unit", COUNTING, "What is split: document, paragraph or sentence.", metavar="UNIT"),
]
History = Annotated[
    float, option("--history", COUNTING, "The history's share of each unit, from 0.05 to 0.95.")
]
Stem = Annotated[
    str | None,
    option(
        "--stem",
        COUNTING,
        "Count variant forms as one word, with the stemmer for, say, english.",
        metavar="LANGUAGE",
    ),
]
K = Annotated[int, option("-k", NEIGHBOURS, "How many near documents make a neighbourhood.")]
Retrieval = Annotated[
    Literal["tfidf", "bm25"], option("--retrieval", NEIGHBOURS, "How they are found.")
]
Top = Annotated[
    int | None,
    option(
        "--top",
        RESULTS,
        f"Keep this many rows. By default files and JSON get all, and the screen {SHOWN_ROWS}.",
        min=1,
    ),
]
OUTPUT = option(
    "--output", RESULTS, "Write the table as .csv, .json or .parquet.", "-o", metavar="FILE"
)
Output = Annotated[Path | None, OUTPUT]


def _settings(
    order: Order = 1,
    unit: Unit = "document",
    history: History = 0.5,
    stem: Stem = None,
    *,
    tokenizer: text.Tokenizer,
    reading: text.Reading,
) -> dict[str, Any]:
    counting = {"order": order, "unit": unit, "history": history, "stem": stem}
    return counting | {"tokens": tokenizer, "reading": reading}


Settings = Annotated[dict[str, Any], OptionGroup(_settings)]
"""The keyword arguments of a `Study`."""


def word_list(words: str | None) -> list[str] | None:
    """Commas separate the words, unless they are in double quotes, as in "25,000"."""
    if words is None:
        return None
    entries = (quoted or plain.strip() for quoted, plain in _ENTRY.findall(words))
    return [entry for entry in entries if entry]


def check_output(output: str | Path | None, *inputs: Sequence[str | Path] | None) -> None:
    """Before the work. A table can have the extension of a corpus, so it must not replace one."""
    from burstlm.burstiness.export import require_table_path

    if output is not None:
        require_table_path(output)
        refuse_input(output, *inputs)


def refuse_input(target: str | Path, *inputs: Sequence[str | Path] | None) -> None:
    output = as_path(target)
    given = (as_path(path) for paths in inputs for path in paths or ())
    for path in (path for path in given if type(path) is type(output) and path.exists()):
        inside = output.resolve().is_relative_to(path.resolve())
        if output.exists() and (inside or output.samefile(path)):
            raise BurstlmError(f"{output} is also being read. Write the result somewhere else.")
        if inside:
            notify(f"{output} will be in the corpus's folder. Move it before reading that again.")


def print_json_tables(tables: Mapping[str, Any], keyed: bool = False, end: str = "\n") -> None:
    """Tables, or dicts of them, written as they are formatted: a vocabulary's can be huge."""
    from burstlm.burstiness.export import json_pieces

    print("{", end="")
    for number, (name, value) in enumerate(tables.items()):
        print(f"{', ' if number else ''}{json.dumps(name)}: ", end="")
        if isinstance(value, burstlm.Table):
            sys.stdout.flush()
            sys.stdout.buffer.writelines(json_pieces(value, keyed))
        else:
            print_json_tables(value, keyed, end="")
    print("}", end=end)


def deliver(
    table: "Table",
    output: str | Path | None,
    as_json: bool,
    columns: Sequence[str] = (),
    whole: bool = True,
) -> None:
    """Save the table, print it as JSON rows, or show `columns`: if not `whole`, only their top."""
    if output is not None:
        table.save(output)
        notify(f"Wrote {output}: {table.height:,} row{'s' * (table.height != 1)}.")
    if as_json:
        print_json_tables({"rows": table})
    elif output is None:
        show(table.take(slice(None if whole else SHOWN_ROWS)), columns)
        if not whole and table.height > SHOWN_ROWS:
            notify(
                f"The first {SHOWN_ROWS} of {table.height:,} rows. --top, --json or -o give more."
            )


def show(table: "Table", columns: Sequence[str] = ()) -> None:
    names = [name for name in columns if name in table] or list(table)
    print_table(names, ([_rounded(row[name]) for name in names] for row in table.rows()))


def _rounded(value: Any) -> Any:
    if not isinstance(value, float):
        return value
    return round(value) if abs(value) >= 1000 else float(f"{value:.3g}")
