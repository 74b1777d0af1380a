"""Starting `burstlm serve`, and clients that add as little delay of their own as they can."""

import json
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from common import BURSTLM


@contextmanager
def started(*options: object) -> Iterator[subprocess.Popen[bytes]]:
    command = [*BURSTLM, "serve", *map(str, options)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.terminate()


def port_of(process: subprocess.Popen[bytes]) -> int:
    """Waits until the server is ready."""
    return urlsplit(process.stdout.readline().decode().strip()).port


class Client:
    def ask(self, name: str, **fields: Any) -> dict[str, Any]:
        return json.loads(self.exchange(self.encode(name, fields)))


class Http(Client):
    """One connection, kept open."""

    def __init__(self, port: int) -> None:
        self._socket = socket.create_connection(("127.0.0.1", port))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._answers = self._socket.makefile("rb")

    def encode(self, name: str, fields: dict[str, Any]) -> bytes:
        body = json.dumps(fields)
        head = f"POST /{name} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}"
        return f"{head}\r\n\r\n{body}".encode()

    def exchange(self, request: bytes) -> bytes:
        self._socket.sendall(request)
        status, length = self._answers.readline(), 0
        while (header := self._answers.readline()).strip():
            if header.startswith(b"content-length:"):
                length = int(header.partition(b":")[2])
        body = self._answers.read(length)
        if b" 200 " not in status:
            raise ConnectionError(f"{status!r} {body!r}")
        return body


class Lines(Client):
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process = process

    def encode(self, name: str, fields: dict[str, Any]) -> bytes:
        return json.dumps({"request": name, **fields}).encode() + b"\n"

    def exchange(self, request: bytes) -> bytes:
        self._process.stdin.write(request)
        self._process.stdin.flush()
        answer = self._process.stdout.readline()
        if not answer or answer.startswith(b'{"error"'):
            raise ConnectionError(answer)
        return answer
