"""`burstlm profile`: teach, review and move what a person's profile holds."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import burstlm
from burstlm.base.errors import BurstlmError
from burstlm.base.messages import notify
from burstlm.cli import text_options as options
from burstlm.cli.option_groups import with_groups
from burstlm.cli.output import AsJson, print_json, print_report, print_table, shown

if TYPE_CHECKING:
    from burstlm.predict.profile import Profile

app = typer.Typer(no_args_is_help=True, help="Teach, review and move a personal profile.")

ProfileFile = Annotated[Path, typer.Argument(metavar="PROFILE", help="The person's profile.")]
Words = Annotated[list[str], typer.Argument(metavar="WORD...", help="In any case.")]


def existing_profile(path: Path) -> "Profile":
    """A mistyped path must not pass for an empty profile."""
    if not path.exists() or not path.stat().st_size:
        raise BurstlmError(
            f"{path}: there is no such profile. Check the path, or start one with "
            "`burstlm profile learn`."
        )
    return burstlm.Profile(path)


@contextmanager
def _started_profile(path: Path) -> Iterator["Profile"]:
    """A command that fails, as with its arguments swapped, leaves no new profile behind."""
    is_new = not path.exists()
    with burstlm.Profile(path) as profile:
        try:
            yield profile
        except BurstlmError:
            # Another process may have begun to use it.
            if is_new and profile.database.query("SELECT revision FROM state") == [(0,)]:
                profile.close()
                path.unlink()
            raise
    if is_new:
        notify(f"Started a new profile, {path}.")


@app.command()
@with_groups
def learn(
    profile: ProfileFile,
    text: Annotated[
        list[Path],
        typer.Argument(metavar="TEXT...", help="Files, folders, or - for standard input."),
    ],
    *,
    reading: options.RecordReading,
    as_json: AsJson = False,
) -> None:
    """Learn from documents that the person has written. Creates the profile if need be."""
    with _started_profile(profile) as opened:
        print_report({"words_learned": opened.import_documents(text, reading)}, as_json)


@app.command("list")
def list_words(
    profile: ProfileFile,
    prefix: Annotated[str, typer.Option(help="Only words that start so.")] = "",
    limit: Annotated[int | None, typer.Option(help="Only this many words.", min=0)] = None,
    as_json: AsJson = False,
) -> None:
    """Show the learned words, most used first, the blocked words and the abbreviations."""
    with existing_profile(profile) as opened:
        words, blocked = opened.words(prefix, limit), opened.blocked()
        abbreviations = opened.abbreviations()
    if as_json:
        print_json({"words": words, "blocked": blocked, "abbreviations": abbreviations})
        return
    print_table(["word", "uses"], words)
    if blocked:
        print(f"\nblocked: {shown(blocked)}")
    if abbreviations:
        print()
        print_table(["abbreviation", "expansion"], abbreviations.items())


@app.command()
def forget(profile: ProfileFile, words: Words) -> None:
    """Remove every trace of words, a block on them included."""
    with existing_profile(profile) as opened:
        for word in words:
            if not opened.forget(word):
                notify(f"{shown(word)} was not in the profile.")


@app.command()
def block(profile: ProfileFile, words: Words) -> None:
    """Never suggest or learn these words. Creates the profile if need be."""
    with _started_profile(profile) as opened:
        for word in words:
            opened.block(word)


@app.command()
def unblock(profile: ProfileFile, words: Words) -> None:
    """Lift the block on these words."""
    with existing_profile(profile) as opened:
        for word in words:
            if not opened.unblock(word):
                notify(f"{shown(word)} was not blocked.")


@app.command()
def abbreviate(
    profile: ProfileFile,
    short: Annotated[str, typer.Argument(metavar="SHORT", help="What is typed.")],
    expansion: Annotated[
        str | None, typer.Argument(metavar="[EXPANSION]", help="What is offered.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Remove the abbreviation.")] = False,
) -> None:
    """Offer a longer text whenever a short one is typed."""
    if remove == (expansion is not None):
        raise BurstlmError("Give either an expansion or --remove.")
    with existing_profile(profile) if remove else _started_profile(profile) as opened:
        opened.abbreviate(short, expansion)


@app.command()
def export(
    profile: ProfileFile,
    output: Annotated[Path, typer.Argument(metavar="OUT", help="The JSON file to write.")],
) -> None:
    """Write everything in the profile as JSON."""
    with existing_profile(profile) as opened:
        opened.export(output)


@app.command("import")
def import_profile(
    profile: ProfileFile,
    exported: Annotated[Path, typer.Argument(metavar="EXPORT", help="Written by `export`.")],
    as_json: AsJson = False,
) -> None:
    """Add an exported profile to this one. Creates the profile if need be."""
    with _started_profile(profile) as opened:
        print_report({"words_learned": opened.import_profile(exported)}, as_json)
