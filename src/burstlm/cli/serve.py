"""`burstlm serve`: the writing page, and the predictor over HTTP or JSON lines."""

import gc
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

import typer

import burstlm
from burstlm.base.errors import import_extra
from burstlm.base.messages import notify, progress
from burstlm.cli.model_options import OtherTokens
from burstlm.cli.predict import AllWords, LanguageOption, WordsOption

_HTTP = "HTTP"


def serve(
    model: LanguageOption = None,
    profile: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Serve one person, and keep their words in this file. Without it, nothing is "
            "written to disk.",
        ),
    ] = None,
    stdio: Annotated[
        bool, typer.Option("--stdio", help="Use JSON lines on standard input and output, not HTTP.")
    ] = False,
    typists: Annotated[
        int, typer.Option(help="How many typists' work to keep between key presses.", min=1)
    ] = 64,
    words: WordsOption = None,
    all_words: AllWords = False,
    host: Annotated[
        str, typer.Option(help="The address to listen on.", rich_help_panel=_HTTP)
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(help="0 takes any free one.", min=0, max=65535, rich_help_panel=_HTTP)
    ] = 8642,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Another name for this server.", rich_help_panel=_HTTP),
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ORIGIN", help="A site whose pages may use this server.", rich_help_panel=_HTTP
        ),
    ] = None,
    tokens: OtherTokens = None,
) -> None:
    """Serve a page to write in, and suggestions for other apps."""
    for module in ["pydantic"] if stdio else ["fastapi", "uvicorn"]:
        import_extra(module, "server", "Serving")
    from burstlm.predict.language import ENGLISH
    from burstlm.server.answering import warm_up
    from burstlm.server.typists import Typists

    with ExitStack() as stack, suppress(KeyboardInterrupt):
        if not stdio:  # Before the slow part, so that a port in use is reported at once.
            from burstlm.server import listening

            listener = stack.enter_context(listening.listen(host, port))
            local = listening.is_loopback(listener)
            hosts = [host, *(allow_host or [])] if host else allow_host or []
            access = listening.access_for(bool(profile) or not local, hosts, allow_origin or [])
        language = burstlm.Language.load(model or ENGLISH, words=words, tokens=tokens)
        language = language.with_all_words() if all_words else language
        if profile and not profile.exists():
            notify(f"Starting a new profile in {profile}.")
        opened = stack.enter_context(burstlm.Profile(profile)) if profile else None
        with progress("Getting ready"):
            warm_up(language)
        gc.freeze()  # Or each full collection would stall a key press to look through Numba.
        served = Typists(language, opened, most=typists, trusted=stdio)
        if stdio:
            from burstlm.server.lines import serve_lines

            serve_lines(served, sys.stdin.buffer, sys.stdout.buffer)
            return
        server = listening.http_server(served, access)
        if not local:
            notify("Other machines can reach this server, and HTTP does not encrypt what is typed.")
        if not profile:
            notify("Learned words last until the server stops. To keep them, add --profile FILE.")
        notify("Open this address to write. Ctrl-C stops the server.")
        print(listening.page_address(listener, access), flush=True)
        server.run([listener])
