"""`burstlm adaptation`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

import burstlm
from burstlm.base.errors import BurstlmError
from burstlm.base.urls import as_path, location
from burstlm.cli import scale_options as scale
from burstlm.cli import study_options as shared
from burstlm.cli.output import AsJson
from burstlm.cli.study_options import COUNTING, RESULTS, option

if TYPE_CHECKING:
    from burstlm.burstiness.table import Table

_OTHER = "Other tables"
_LABELS = ("corpus", "group", "history", "test", "word")
_METHOD_ONE = (*"abcd", "prior", "positive", "positive_low", "positive_high", "negative", "alone")


def adaptation(
    corpus: Annotated[
        list[str],
        typer.Argument(metavar="CORPUS...", help="Files, folders, URLs, or - for standard input."),
    ],
    words: shared.Words = None,
    separately: Annotated[
        bool, option("--separately", None, "Measure each CORPUS apart, to compare them.")
    ] = False,
    reference: shared.Reference = None,
    repeats: Annotated[
        int, option("--repeats", COUNTING, "Method 2 counts up to this many instances.")
    ] = 3,
    smoothing: Annotated[
        Literal["enhanced", "deleted-interpolation", "good-turing"],
        option(
            "--smoothing",
            COUNTING,
            "enhanced (by df1 and df2), deleted-interpolation (by df1) or good-turing.",
            metavar="METHOD",
        ),
    ] = "enhanced",
    group: Annotated[
        list[str] | None,
        option(
            "--group",
            _OTHER,
            "weekdays, months, cities, first-names, function-words, or a file of words. "
            "Repeat it for more groups.",
            metavar="NAME|FILE",
        ),
    ] = None,
    variants: Annotated[
        str | None,
        option(
            "--variants",
            _OTHER,
            "How these forms foretell each other. One English word finds its other forms.",
            metavar="A,B",
        ),
    ] = None,
    bins: Annotated[bool, option("--bins", _OTHER, "The smoothed table of each bin.")] = False,
    shares: Annotated[
        bool, option("--shares", _OTHER, "Histories from 5% to 95%, for --words or by frequency.")
    ] = False,
    sort: Annotated[
        str | None,
        option("--sort", RESULTS, "The column to sort by, highest first.", metavar="COLUMN"),
    ] = None,
    lowest: Annotated[bool, option("--lowest", RESULTS, "Sort with the lowest first.")] = False,
    min_df: Annotated[
        int, option("--min-df", RESULTS, "Leave out words in fewer documents than this.", min=0)
    ] = 0,
    columns: Annotated[
        str | None, option("--columns", RESULTS, "Keep only these columns.", metavar="A,B,C")
    ] = None,
    top: shared.Top = None,
    output: Annotated[str | None, shared.OUTPUT] = None,
    *,
    settings: shared.Settings,
    memory: scale.Memory = None,
    temp_dir: scale.TempDir = None,
    scheduler: scale.Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Measure which words come in bursts. With no --words, list the best keywords."""
    names = shared.word_list(words)
    wanted = shared.word_list(columns)
    others = [bool(group), variants is not None, bins, shares]
    if sum(others) > 1 or (names is not None and any(others) and not shares):
        raise BurstlmError(
            "--words, --group, --variants, --bins and --shares make different tables. "
            "Give one of them, or --shares with --words."
        )
    shared.check_output(output, corpus, reference, group)

    def measure(study: burstlm.Study) -> "Table":
        if group:
            table = study.groups(group)
        elif variants is not None:
            table = study.variants(shared.word_list(variants) or [])
        elif bins:
            table = study.bins(smoothing)
        elif shares:
            table = study.history_shares(names)
        else:
            table = study.words(names, smoothing=smoothing, repeats=repeats, min_df=min_df)
        if min_df and any(others):
            df = table["df1"] if "df1" in table else table["a"] + table["b"] + table["c"]
            table = table.take(df >= min_df)
        if sort or lowest:
            table = table.top(sort or "keyword", lowest=lowest)
        if wanted:
            table = table.select(*(name for name in _LABELS if name in table), *wanted)
        return table.take(slice(top))

    from burstlm.burstiness.scattered import opened_study

    tables = {}
    for paths in [[path] for path in corpus] if separately else [corpus]:
        with opened_study(
            list(map(location, paths)),
            reference=reference,
            **settings,
            memory=memory,
            temp_dir=temp_dir,
            scheduler=scheduler,
            shared_dir=scheduler and location(as_path(output or ".").parent),
        ) as study:
            tables[paths[0]] = measure(study)
    table = burstlm.Table.labelled("corpus", tables) if separately else tables[corpus[0]]
    if as_json and not any(others):
        if output is not None:
            table.save(output)
        results = {name: {"words": each} for name, each in tables.items()}
        shared.print_json_tables({"corpora": results} if separately else {"words": table}, True)
        return
    shown: list[str] = []
    if "positive_low" in table and not wanted:
        shown = [*_LABELS, *_METHOD_ONE, *(["positive2", "keyword"] if names is None else [])]
        shown += [sort] if sort and sort not in shown else []
    whole = bool(top or names or (any(others) and not bins))
    if separately and not whole and output is None and not as_json:
        tops = {name: each.take(slice(shared.SHOWN_ROWS)) for name, each in tables.items()}
        table, whole = burstlm.Table.labelled("corpus", tops), True
    shared.deliver(table, output, as_json, shown, whole)
    if names and shown and not (shares or output):
        _show_the_rest(table, repeats)


def _show_the_rest(table: "Table", repeats: int) -> None:
    """Named words are few, so there is room for method 2, smoothing and asymmetry too."""
    kinds = ("df", "positive", "poisson", "negative_binomial")
    method_two = ["count", "df1", *(f"{kind}{j}" for j in range(2, repeats + 1) for kind in kinds)]
    smoothed = [name for name in table if name.startswith("smoothed")]
    for columns in method_two, [*smoothed, "keyword", "asymmetry", "asymmetry_p"]:
        print()
        shared.show(table, [*_LABELS, *columns])
