"""Opening a port, and serving on it."""

import ipaddress
import os
import re
import secrets
import socket
from collections.abc import Iterable

import uvicorn

from burstlm.base.errors import BurstlmError
from burstlm.server.app import create_app
from burstlm.server.guard import Access
from burstlm.server.typists import SHORTEST_SECRET, Typists

_TOKEN = re.compile(rf"[\w.~+/=-]{{{SHORTEST_SECRET},}}", re.ASCII)
_ORIGIN = re.compile(r"[a-z][a-z\d+.-]*://[^/\s*]+")
_HOST = re.compile(r"[\w.-]+|[\da-f]*:[\da-f]*:[\da-f:.]*", re.ASCII)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # The second is for a name that DNS cannot spell.
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise BurstlmError(
            f"Port {port} of {host} cannot be opened: {cause}. Choose another --port or --host."
        ) from error
    # Otherwise an answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def access_for(private: bool, hosts: Iterable[str], origins: Iterable[str]) -> Access:
    """A `private` server needs a token: every account on a machine can reach its ports."""
    token = os.environ.get("BURSTLM_TOKEN") or (secrets.token_urlsafe(24) if private else None)
    if token and not _TOKEN.fullmatch(token):
        raise BurstlmError(
            f"BURSTLM_TOKEN must be {SHORTEST_SECRET} or more random letters and digits."
        )
    hosts = {host.lower() for host in hosts}
    origins = {origin.lower().removesuffix("/") for origin in origins}
    for given, form, example in (hosts, _HOST, "tablet.local"), (origins, _ORIGIN, "http://a:3000"):
        if wrong := [each for each in given if not form.fullmatch(each)]:
            raise BurstlmError(f"{wrong[0]!r} cannot be allowed. Write it like {example}.")
    return Access(token, hosts, origins)


def page_address(listener: socket.socket, access: Access) -> str:
    """The token is in the fragment, which a browser never sends."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    host = f"[{host}]" if ":" in host else host
    return f"http://{host}:{port}/" + (f"#token={access.token}" if access.token else "")


def http_server(typists: Typists, access: Access) -> uvicorn.Server:
    """Start it with `run([listener])`."""
    config = uvicorn.Config(
        create_app(typists, access),
        ws="none",
        lifespan="off",
        log_config=None,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        limit_concurrency=1000,
        timeout_keep_alive=120,  # A typist may take long over one key.
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(config)
