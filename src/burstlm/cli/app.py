"""The `burstlm` command: its subcommands by task, and how failures are shown."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import typer

import burstlm
from burstlm.base.errors import BurstlmError
from burstlm.cli import (
    adapt,
    adaptation,
    comparing,
    decoding,
    documents,
    evaluate,
    models,
    neighbours,
    predict,
    profile,
    report,
    score,
    serve,
    toolkit,
    train,
)
from burstlm.cli.classics import classics
from burstlm.cli.count import count
from burstlm.cli.filter import filter_documents
from burstlm.cli.keystrokes import keystrokes
from burstlm.cli.option_groups import with_groups
from burstlm.cli.terminal import messages_on_stderr

COMMANDS: dict[str, dict[str, Callable[..., None]]] = {
    "Make a model": {
        "train": train.train,
        "count": count,
        "adapt": adapt.adapt,
        "prune": toolkit.prune,
        "mix": toolkit.mix,
        "compact": toolkit.compact,
        "convert": models.convert,
    },
    "Use a model": {
        "score": score.score,
        "filter": filter_documents,
        "predict": predict.predict,
        "serve": serve.serve,
        "distribution": predict.distribution,
        "sample": predict.sample,
    },
    "Put a model to work": {
        "keypad": decoding.keypad,
        "correct": decoding.correct,
        "rescore": decoding.rescore,
        "choose": decoding.choose,
        "authors": documents.authors,
        "search": documents.search,
        "cluster": documents.cluster,
    },
    "Examine a model": {
        "eval": evaluate.evaluate,
        "explain": adapt.explain,
        "keystrokes": keystrokes,
        "info": models.info,
        "check": models.check,
    },
    "Compare models": {
        "compare": comparing.compare,
        "cross-validate": comparing.cross_validate,
        "domains": comparing.domains,
        "classics": classics,
        "smoothers": toolkit.smoothers,
    },
    "Study a corpus": {
        "adaptation": adaptation.adaptation,
        "neighbours": neighbours.neighbours,
        "experiment": neighbours.experiment,
        "shifts": neighbours.shifts,
        "report": report.report,
    },
}

# On Windows, Typer expands *, ? and ~ in arguments as a shell would. That would alter text.
_GIVEN_TEXT = {"predict", "distribution", "sample", "explain", "keypad", "correct", "choose"}

# Tracebacks with local variables could show what a person typed.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for group, commands in COMMANDS.items():
    for name, command in commands.items():
        app.command(name, rich_help_panel=group)(with_groups(command))
app.add_typer(profile.app, name="profile", rich_help_panel="Use a model")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"burstlm {burstlm.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    """Adaptive n-gram language models: train them, score text, and predict the next word."""


def _refuse_empty(arguments: Sequence[str]) -> None:
    """An unset shell variable would otherwise be the path of the whole current folder."""
    for before, argument in pairwise(arguments):
        if not argument and before not in ("--prefix", "--title"):
            raise BurstlmError(f"The argument after {before} is empty. Give it, or leave it out.")


def main(arguments: Sequence[str] | None = None) -> None:
    atexit.register(gc.freeze)  # Collecting Numba's objects at exit would take 0.1 s.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # Drafts then go.
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:  # Closed, as under some schedulers and services.
            setattr(sys, name, Path(os.devnull).open(mode, encoding="utf-8"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows would pipe a legacy code page, and a file's name need not be Unicode.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        given = sys.argv[1:] if arguments is None else arguments
        if takes_paths := _GIVEN_TEXT.isdisjoint(given[:1]):
            _refuse_empty(given)
        with messages_on_stderr():
            try:
                app(arguments, prog_name="burstlm", windows_expand_args=takes_paths)
            finally:
                sys.stdout.flush()  # At exit, a closed pipe or a full disk would be a traceback.
    except BrokenPipeError:  # As after `| head`. This is the remedy in the docs of `signal`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except BurstlmError as error:
        sys.exit(f"burstlm: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"burstlm: {place}{error.strerror or error}.")
    except MemoryError:
        sys.exit("burstlm: there is not enough memory for this. Give a lower --memory or order.")
