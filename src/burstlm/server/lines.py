"""The requests as JSON lines, for an app that starts burstlm as a child process."""

from typing import BinaryIO

from pydantic_core import to_json

from burstlm.base.errors import BurstlmError
from burstlm.server.answering import MOST_BYTES, failure, fields_in, request_of, too_large
from burstlm.server.typists import Typists


def serve_lines(typists: Typists, requests: BinaryIO, answers: BinaryIO) -> None:
    """One line out for each line in that is not blank, in order, until the input ends."""
    while line := requests.readline(MOST_BYTES + 1):
        rest = line
        while len(rest) > MOST_BYTES and not rest.endswith(b"\n"):
            rest = requests.readline(MOST_BYTES + 1)
        if not line.isspace() or rest is not line:
            answers.write(_answer(typists, line))
            answers.flush()


def _answer(typists: Typists, line: bytes) -> bytes:
    tag = None
    try:
        if len(line) > MOST_BYTES:
            raise too_large()
        fields = fields_in(line)
        if not isinstance(fields.get("id"), str | int | None):
            raise BurstlmError('"id" must be a string or a whole number.')
        tag = fields.pop("id", None)
        if "request" not in fields:
            raise BurstlmError('Name the request, as in {"request": "suggest", "text": "I w"}.')
        answer = request_of(fields.pop("request"), fields).answer(typists)
    except Exception as error:
        _, answer = failure(error)
    # ASCII survives any code page, and has no U+2028 for a reader to take as a line end.
    return (
        to_json(answer if tag is None else {"id": tag, **vars(answer)}, ensure_ascii=True) + b"\n"
    )
