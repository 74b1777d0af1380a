"""Who may reach the server. A web page from anywhere can send requests to a loopback port."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass
from http import HTTPStatus

from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from burstlm.server.answering import Refusal, failure
from burstlm.server.answers import Answer

_LOOPBACK = frozenset(["localhost", "127.0.0.1", "::1"])


@dataclass(frozen=True)
class Access:
    """Hosts and origins are in lower case, and add to the server's own."""

    token: str | None = None
    hosts: Collection[str] = ()
    origins: Collection[str] = ()

    def check(self, scope: Scope) -> None:
        headers = dict(scope["headers"])
        host = headers.get(b"host", b"").decode("latin-1").lower()
        name, colon, port = host.rpartition(":")
        name = (name if colon and port.isdecimal() else host).removeprefix("[").removesuffix("]")
        # Any site can point a name of its own at this machine (DNS rebinding).
        reached_at, _ = scope.get("server") or (None, None)
        if name not in _LOOPBACK and name not in self.hosts and name != reached_at:
            raise Refusal(
                HTTPStatus.FORBIDDEN,
                "The Host header is not this server's. Use its address, or serve with "
                "--allow-host NAME.",
            )
        if b"origin" in headers:
            origin = headers[b"origin"].decode("latin-1").lower()
            if origin != f"http://{host}" and origin not in self.origins:
                raise Refusal(
                    HTTPStatus.FORBIDDEN,
                    "Pages from other sites may not use this server. To let one, serve with "
                    "--allow-origin ORIGIN.",
                )

    def check_token(self, scope: Scope) -> None:
        if self.token is None:
            return
        scheme, _, given = dict(scope["headers"]).get(b"authorization", b"").partition(b" ")
        if scheme.lower() != b"bearer" or not secrets.compare_digest(given, self.token.encode()):
            raise Refusal(
                HTTPStatus.UNAUTHORIZED,
                "This server needs its token. Open the whole address that it printed, or send "
                "the header Authorization: Bearer TOKEN.",
            )


class Guard:
    """Middleware that refuses a foreign Host or Origin."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        try:
            if scope["type"] != "lifespan":
                self._access.check(scope)
        except Refusal as refusal:
            app = response_of(*failure(refusal))
        await app(scope, receive, send)


def response_of(status: HTTPStatus, answer: Answer) -> Response:
    headers = {"cache-control": "no-store", "x-content-type-options": "nosniff"}
    if status == HTTPStatus.UNAUTHORIZED:
        headers["www-authenticate"] = "Bearer"
    elif status == HTTPStatus.METHOD_NOT_ALLOWED:
        headers["allow"] = "POST"
    return Response(answer.model_dump_json(), status, headers, "application/json")
