"""The HTTP server: a POST for each request, the writing page and the reference."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import get_type_hints

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from burstlm import __version__
from burstlm.server.answering import (
    MOST_BYTES,
    Refusal,
    failure,
    fields_in,
    no_such_request,
    request_of,
    too_large,
)
from burstlm.server.answers import Answer, Failure
from burstlm.server.guard import Access, Guard, response_of
from burstlm.server.requests import REQUESTS
from burstlm.server.typists import Typists

Endpoint = Callable[[Request], Awaitable[Response]]

_PAGE = Path(__file__).with_name("page")
_ADDRESSES = {"index.html": "", "docs.html": "docs"}
# Not from `mimetypes`, which on Windows may call a script plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_PAGE_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}


def create_app(typists: Typists, access: Access) -> FastAPI:
    app = FastAPI(
        title="burstlm",
        version=__version__,
        # FastAPI's own reference pages load scripts from the network, and its telemetry can
        # export errors, which may quote what was typed.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        redirect_slashes=False,
        exception_handlers={404: _wrong_address, 405: _wrong_address},
    )
    desk = _Desk(typists, access)
    endpoints = {f"/{name}": desk.endpoint(name) for name in REQUESTS}
    for name, kind in REQUESTS.items():
        body = {"schema": kind.model_json_schema(), "example": kind.example}
        app.post(
            f"/{name}",
            operation_id=name,
            summary=kind.__doc__,
            response_model=get_type_hints(kind.answer)["return"],
            responses={"4XX": {"model": Failure}},
            openapi_extra={"requestBody": {"content": {"application/json": body}}},
        )(endpoints[f"/{name}"])
    for path in _PAGE.iterdir():
        if path.suffix in _TYPES:
            address = _ADDRESSES.get(path.name, path.name)
            app.add_route(f"/{address}", _file(path), include_in_schema=False)
    app.add_middleware(_Shortcut, endpoints=endpoints)
    if access.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=list(access.origins),
            allow_methods=["POST"],
            allow_headers=["authorization"],
        )
    app.add_middleware(Guard, access=access)
    return app


class _Shortcut:
    """Middleware that calls an endpoint at once. Routing costs more than most suggestions do."""

    def __init__(self, app: ASGIApp, endpoints: Mapping[str, Endpoint]) -> None:
        self._app, self._endpoints = app, endpoints

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope.get("method") == "POST" and scope["path"] in self._endpoints:
            app = await self._endpoints[scope["path"]](Request(scope, receive))
        await app(scope, receive, send)


class _Desk:
    """Answers quick requests on the event loop, since a thread would take longer to wake."""

    def __init__(self, typists: Typists, access: Access) -> None:
        self._typists, self._access = typists, access
        self._busy: list[str] = []
        # Decoders come and go, and malloc keeps their megabytes for each thread that has made one.
        self._decoding = ThreadPoolExecutor(2)

    def endpoint(self, name: str) -> Endpoint:
        async def respond(http: Request) -> Response:
            try:
                self._access.check_token(http.scope)
                return response_of(HTTPStatus.OK, await self._answer(name, await _body_of(http)))
            except Exception as error:
                return response_of(*failure(error))

        return respond

    async def _answer(self, name: str, body: bytes) -> Answer:
        request = request_of(name, fields_in(body))
        answer = partial(request.answer, self._typists)
        owner = "" if self._typists.shared_profile else request.client
        if request.is_quick():
            # A slow request holds its owner's locks, which the loop must not wait for.
            return await run_in_threadpool(answer) if owner in self._busy else answer()
        self._busy.append(owner)
        try:
            if request.decodes:
                return await asyncio.wrap_future(self._decoding.submit(answer))
            return await run_in_threadpool(answer)
        finally:
            self._busy.remove(owner)


async def _body_of(http: Request) -> bytes:
    if int(http.headers.get("content-length", 0)) > MOST_BYTES:
        raise too_large()
    chunks, size = [], 0
    try:
        async for chunk in http.stream():
            chunks.append(chunk)
            if (size := size + len(chunk)) > MOST_BYTES:
                raise too_large()
    except ClientDisconnect:
        raise Refusal(HTTPStatus.BAD_REQUEST, "The request was cut short.") from None
    return b"".join(chunks)


def _file(path: Path) -> Endpoint:
    content = path.read_bytes()

    async def respond(http: Request) -> Response:
        return Response(content, headers=_PAGE_HEADERS, media_type=_TYPES[path.suffix])

    return respond


async def _wrong_address(http: Request, error: Exception) -> Response:
    if http.scope["path"][1:] in REQUESTS:
        message = "Send this request by POST, with JSON as its body. /docs has examples."
        return response_of(HTTPStatus.METHOD_NOT_ALLOWED, Failure(error=message))
    return response_of(*failure(no_such_request()))
