"""Documents that come as records: JSON Lines, CSV, Parquet, and Python's own objects."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from typing import Any, NamedTuple

import msgspec

from burstlm.base.errors import BurstlmError, import_extra
from burstlm.base.messages import Advance, notify
from burstlm.base.urls import is_url
from burstlm.text.decoding import BLOCK_BYTES, count_lines, open_bytes
from burstlm.text.delimited import delimited_records
from burstlm.text.fields import ID_FIELD, Fields
from burstlm.text.inputs import TextFile, refuse_file_name
from burstlm.text.reading import Reading

_JSON = json.JSONDecoder(strict=False)
_ARRAY_OF_RECORDS = re.compile(rb'\s*\[\s*(\{|\]|\n\s*")')
_JSON_NAME = re.compile(r"\.json(\.\w+)?$", re.IGNORECASE)
_SPACE = re.compile(r"[ \t\r\n]*")
_PARQUET_ROWS = 1024


class Records(NamedTuple):
    texts: list[str]
    ids: list[Any]
    """None for a record without one."""


def file_records(
    file: TextFile, reading: Reading, advance: Advance | None = None, prompt: bool = False
) -> Iterator[Records]:
    """Batches of a file's records. One with no text is kept, as an empty text."""
    fields = Fields(file.name, reading.text_field)
    if file.format == "parquet":
        batches = _parquet_records(file, fields, advance)
    elif file.format == "jsonl":
        batches = _json_records(file.blocks(reading.encoding, advance, prompt), file.name)
    else:
        blocks = file.blocks(reading.encoding, advance, prompt)
        yield from (Records(*batch) for batch in delimited_records(blocks, file, fields))
        return
    yield from _picked(batches, fields, f"{file.name}, record")


def given_records(items: Iterator[Any], reading: Reading) -> Iterator[Records]:
    """The same for documents given in Python."""
    return _picked(_batched(items), Fields("The corpus", reading.text_field), "Document")


class Picker:
    """Takes the texts and ids from one batch of records after another."""

    def __init__(self, fields: Fields, unit: str) -> None:
        self._fields, self._unit = fields, unit
        self._done = 0

    def __call__(self, batch: list[Any]) -> Records:
        before, self._done = self._done, self._done + len(batch)
        if set(map(type, batch)) == {str}:
            return Records(batch, [None] * len(batch))
        texts: list[str] = []
        try:
            for record in batch:
                texts.append(self._fields.text(record))
        except TypeError as error:
            raise BurstlmError(f"{self._unit} {before + len(texts) + 1}: {error}.") from None
        self._fields.require_found()
        ids = [record.get(ID_FIELD) if type(record) is dict else None for record in batch]
        return Records(texts, ids)

    def report_missing(self) -> None:
        if missing := self._fields.missing:
            notify(f"{missing:,} of {self._done:,} records have no field {self._fields.wanted!r}.")


def _picked(batches: Iterable[list[Any]], fields: Fields, unit: str) -> Iterator[Records]:
    picker = Picker(fields, unit)
    yield from map(picker, filter(None, batches))
    picker.report_missing()


def _batched(items: Iterator[Any]) -> Iterator[list[Any]]:
    batch = []
    size = 0
    for count, item in enumerate(items):
        if isinstance(item, str):
            size += len(item) + 1
            # Asking the disk about every sentence would take longer than training on it.
            if count < 64 or " " not in item:
                refuse_file_name(item, or_folder=count == 0)
        else:
            size += 1024
        batch.append(item)
        if size >= BLOCK_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def _json_records(blocks: Iterator[bytes], name: str) -> Iterator[list[Any]]:
    head = next(blocks, b"")
    start = head[:4096].strip()
    laid_out = start.partition(b"\n")[0].strip() in (b"[", b"{")
    # In JSON Lines, an array of strings is one document's lines.
    dumped_list = start.startswith(b'["') and _JSON_NAME.search(name) and count_lines(head) == 1
    if laid_out or dumped_list or _ARRAY_OF_RECORDS.match(start):
        yield from _whole_json(b"".join([head, *blocks]).decode(), name)
        return
    done = 0
    for block in chain([head], blocks):
        yield line_records(block, name, done)
        done += count_lines(block)


def line_records(block: bytes, name: str, lines_before: int) -> list[Any]:
    """The JSON value on each line that is not blank."""
    lines = block.split(b"\n")[:-1]
    with suppress(msgspec.DecodeError, RecursionError):
        return list(map(msgspec.json.decode, filter(None, lines)))
    # Python's parser is slower, but takes NaN, raw tabs and half a surrogate pair, as people write.
    records = []
    for number, line in enumerate(lines, lines_before + 1):
        if text := line.strip().decode():
            record, end = _parsed(text, 0, name, number)
            if end < len(text):
                raise _not_json(name, number, "more follows the record")
            records.append(record)
    return records


def _whole_json(text: str, name: str) -> Iterator[list[Any]]:
    """An array of records, or records that are each laid out over several lines."""
    records, end = [], 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        value, end = _parsed(text, start, name, 1)
        records += value if isinstance(value, list) else [value]
    return (records[first : first + 1024] for first in range(0, len(records), 1024))


def _parsed(text: str, start: int, name: str, first_line: int) -> tuple[Any, int]:
    try:
        return _JSON.raw_decode(text, start)
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at').lower()} at column {error.colno}"
        raise _not_json(name, first_line + error.lineno - 1, cause) from None
    except (RecursionError, ValueError):
        raise _not_json(name, first_line, "it is nested too deeply or has a huge number") from None


def _not_json(name: str, line: int, cause: str) -> BurstlmError:
    return BurstlmError(
        f"{name}, line {line}: this is not a JSON record: {cause}. "
        "Mend the line or, if the file is of another kind, give its --format."
    )


def _parquet_records(
    file: TextFile, fields: Fields, advance: Advance | None
) -> Iterator[list[Any]]:
    with opened_parquet(file) as (table, size):
        names = table.schema_arrow.names
        columns = list({fields.column_among(names), ID_FIELD}.intersection(names))
        for batch in table.iter_batches(_PARQUET_ROWS, columns=columns):
            yield batch.to_pylist()
            if advance:
                advance(size * batch.num_rows // table.metadata.num_rows)


@contextmanager
def opened_parquet(file: TextFile) -> Iterator[tuple[Any, int]]:
    """PyArrow's reader, and the file's size. Errors within the block are blamed on the file."""
    parquet = import_extra("pyarrow.parquet", "parquet", "Reading Parquet")
    arrow = import_extra("pyarrow", "parquet", "Reading Parquet")
    with open_bytes(file.path) as content:
        # The index is at the end, so a stream must be read whole.
        in_place = isinstance(getattr(content, "raw", None), io.FileIO) or is_url(file.path)
        stored = content if in_place and content.seekable() else io.BytesIO(content.read())
        size = stored.seek(0, io.SEEK_END)
        try:
            yield parquet.ParquetFile(stored, buffer_size=BLOCK_BYTES, pre_buffer=False), size
        except (arrow.ArrowException, OSError, UnicodeError) as error:
            raise BurstlmError(
                f"{file.name} cannot be read as Parquet: {str(error).rstrip('.')}. Copy it again."
            ) from error
