"""Documents that come as records."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from burstlm.base.errors import BurstlmError
from burstlm.base.messages import Advance
from burstlm.text.decoding import BLOCK_BYTES
from burstlm.text.inputs import TextFile, refuse_file_name
from burstlm.text.reading import Reading


class Records(NamedTuple):
    texts: list[str]
    ids: list[Any] | None = None


def file_records(
    file: TextFile, reading: Reading, advance: Advance | None = None, prompt: bool = False
) -> Iterator[Records]:
    raise BurstlmError(f"{file.name}: only plain text is read so far.")


def given_records(items: Iterator[Any], reading: Reading) -> Iterator[Records]:
    texts: list[str] = []
    size = 0
    for text in items:
        refuse_file_name(text)
        texts.append(text)
        size += len(text) + 1
        if size >= BLOCK_BYTES:
            yield Records(texts)
            texts, size = [], 0
    yield Records(texts)
