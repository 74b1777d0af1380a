"""From the bytes of a request to its answer or its refusal, whichever way it came."""

import json
import traceback
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from burstlm.base.errors import BurstlmError
from burstlm.base.messages import notify
from burstlm.predict.language import Language
from burstlm.server.answers import Answer, Failure
from burstlm.server.requests import REQUESTS, Request
from burstlm.server.typists import Typists
from burstlm.text.decoding import utf8

MOST_BYTES = 8 << 20


class Refusal(BurstlmError):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


def too_large() -> Refusal:
    return Refusal(
        HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
        f"The request is over {MOST_BYTES >> 20} MB. Send only the end of the document, or learn "
        "it in parts.",
    )


def no_such_request() -> Refusal:
    return Refusal(
        HTTPStatus.NOT_FOUND, f"There is no such request. Use one of: {', '.join(REQUESTS)}."
    )


def fields_in(body: bytes) -> dict[str, Any]:
    try:
        fields = _parsed(body or b"{}")
    except json.JSONDecodeError as error:
        problem = f"is not JSON ({error.msg}: character {error.pos + 1})"
    except UnicodeDecodeError as error:
        problem = f"is not UTF-8 (byte {error.start + 1})"
    except (ValueError, RecursionError):
        problem = "has a number too long or lists too deep to read"
    else:
        if isinstance(fields, dict):
            return fields
        problem = "is not a JSON object"
    raise Refusal(
        HTTPStatus.BAD_REQUEST, f'The request {problem}. Send an object like {{"text": "I w"}}.'
    )


def _parsed(body: bytes) -> object:
    try:
        return from_json(body, cache_strings="keys")  # Five times as fast on a long text.
    except ValueError:
        # It refuses half an emoji, which a cursor that counts UTF-16 units can leave.
        return json.loads(utf8(json.dumps(json.loads(body), ensure_ascii=False)))


def request_of(name: object, fields: Mapping[str, Any]) -> Request:
    if not isinstance(name, str) or name not in REQUESTS:
        raise no_such_request()
    kind = REQUESTS[name]
    # Checked here since pydantic would list them all, even a million.
    if not fields.keys() <= kind.model_fields.keys():
        unknown = next(field for field in fields if field not in kind.model_fields)
        raise BurstlmError(
            f"{name} has no field {json.dumps(unknown[:40])}. Use: {', '.join(kind.model_fields)}."
        )
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise BurstlmError(f'"{first["loc"][0]}" of {name}: {first["msg"]}.') from None


def failure(error: Exception) -> tuple[HTTPStatus, Answer]:
    if isinstance(error, BurstlmError):
        status = error.status if isinstance(error, Refusal) else HTTPStatus.UNPROCESSABLE_ENTITY
        return status, Failure(error=str(error))
    # The exception's own message may quote what was typed.
    places = "".join(traceback.format_tb(error.__traceback__))
    notify(f"A request failed with {type(error).__name__}. Please report this:\n{places}")
    message = "This is a fault in burstlm. The server has printed where; please report it."
    return HTTPStatus.INTERNAL_SERVER_ERROR, Failure(error=message)


def warm_up(language: Language) -> None:
    """Load or compile what each request needs, so that no typist waits for that."""
    typists = Typists(language, trusted=True)
    for name in ["learn", *REQUESTS]:
        request_of(name, REQUESTS[name].example).answer(typists)
    typists.predictor("", "").suggest("We met Qzxv. Then Qzxv wnat")  # A new name, and a slip.
    Typists(language).predictor("", "").suggest("We met Qzxv. Then Q")
