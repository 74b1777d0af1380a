"""Filtering JSON Lines. A record is never written afresh, so its fields stay byte for byte."""

import json
from collections.abc import Iterator
from contextlib import suppress
from operator import attrgetter
from typing import Any, BinaryIO, NamedTuple

import msgspec
import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Bytes, Floats, Indexes
from burstlm.base.borrowing import inline, kernel
from burstlm.base.errors import BurstlmError
from burstlm.base.messages import Advance
from burstlm.filtering.judging import Criteria, Tally, document_perplexities
from burstlm.model import Model
from burstlm.text.fields import Fields
from burstlm.text.inputs import TextFile
from burstlm.text.reading import Reading
from burstlm.text.records import Picker, Records, line_records
from burstlm.text.spaced import is_space, unsigned

_OPENING, _CLOSING, _COMMA, _LINE_END = b"{},\n"


class _Block(NamedTuple):
    text: bytes
    bounds: Indexes
    """Where each line that is not blank starts and stops, without the space around it."""
    lines: Indexes
    """The number of each such line in the file."""
    lines_before: int


def filter_json_lines(
    model: Model,
    file: TextFile,
    output: BinaryIO,
    criteria: Criteria,
    reading: Reading,
    advance: Advance | None,
) -> Tally:
    fields = Fields(file.name, reading.text_field)
    decoder = _usual_records(fields.wanted, criteria.field)

    def parsed(block: _Block) -> list[Any]:
        """The records or, sooner where they are all of the usual kind, their texts."""
        data, (starts, stops) = np.frombuffer(block.text, np.uint8), block.bounds.T
        if (wrong := (data[starts] != _OPENING) | (stops - starts == 1)).any():
            raise BurstlmError(
                f"{file.name}, line {block.lines[wrong][0]}: filter needs one whole JSON object "
                "on each line. Remove anything else or, for an array of records, run: jq -c '.[]'"
            )
        # With a brace at each end of each line, no record can run on into the next.
        if decoder and (data[stops - 1] == _CLOSING).all():
            with suppress(msgspec.DecodeError, RecursionError):
                if len(usual := decoder.decode_lines(block.text)) == len(starts):
                    fields.found = True
                    return list(map(attrgetter("text"), usual))
        records = line_records(block.text, file.name, block.lines_before)
        for line, record in zip(block.lines.tolist(), records, strict=True):
            if criteria.field in record:
                raise criteria.field_is_taken(f"{file.name}, line {line}")
        return records

    def judge(job: tuple[_Block, Records]) -> tuple[Bytes, Tally]:
        block, records = job
        perplexities = document_perplexities(model, records.texts)
        kept = criteria.keeps(perplexities)
        text = _written(block.text, block.bounds[kept], criteria.field, perplexities[kept])
        return text, Tally(len(kept), int(np.count_nonzero(kept)))

    blocks = _blocks(file.blocks(reading.encoding, advance))
    picker, total = Picker(fields, f"{file.name}, record"), Tally()
    for text, tally in threads.stream(judge, ((each, picker(parsed(each))) for each in blocks)):
        output.write(text.data)
        total = total.plus(tally)
    picker.report_missing()
    return total


def _usual_records(text_field: str, new_field: str | None) -> "msgspec.json.Decoder[Any] | None":
    """Takes only records that have a string at `text_field` and nothing at `new_field`."""
    members: list[Any] = [("text", str)]
    names = {"text": text_field}
    if new_field is not None:
        members.append(("new", msgspec.UnsetType, msgspec.UNSET))
        names["new"] = new_field
    try:
        return msgspec.json.Decoder(msgspec.defstruct("Record", members, rename=names, gc=False))
    except ValueError:  # The names are the same, or need escapes.
        return None


def _blocks(texts: Iterator[bytes]) -> Iterator[_Block]:
    lines_before = 0
    for text in texts:
        ends = np.flatnonzero(np.frombuffer(text, np.uint8) == _LINE_END)
        bounds = np.empty((len(ends), 2), np.int64)
        _trim_lines(text, ends, bounds)
        if len(filled := np.flatnonzero(bounds[:, 0] < bounds[:, 1])):
            yield _Block(text, bounds[filled], filled + lines_before + 1, lines_before)
        lines_before += len(ends)


def _written(text: bytes, bounds: Indexes, field: str | None, perplexities: Floats) -> Bytes:
    label = numbers = b""
    if field is not None:
        label = f", {json.dumps(field, ensure_ascii=False)}: ".encode()
        with np.errstate(over="ignore"):  # What is not finite becomes null.
            numbers = msgspec.json.encode(perplexities.round(4).tolist())[1:-1] + b","
    written = np.empty(len(text) + len(numbers) + len(label) * len(bounds), np.uint8)
    return written[: _write_records(text, bounds, label, numbers, written)]


@kernel
def _trim_lines(text: bytes, ends: Indexes, bounds: Indexes) -> None:
    for line in range(len(ends)):
        start, stop = ends[line - 1] + 1 if line else 0, ends[line]
        while start < stop and is_space(text[start]):
            start += 1
        while start < stop and is_space(text[stop - 1]):
            stop -= 1
        bounds[line, 0], bounds[line, 1] = start, stop


@inline
def _append(source: bytes, start: int, stop: int, target: Bytes, size: int) -> int:
    for offset in range(stop - start):
        target[unsigned(size + offset)] = source[unsigned(start + offset)]
    return size + stop - start


@kernel
def _write_records(text: bytes, bounds: Indexes, label: bytes, numbers: bytes, out: Bytes) -> int:
    """Any `label`, and the next of the `numbers`, go before each record's closing brace."""
    size = number = 0
    for record in range(len(bounds)):
        last = bounds[record, 1] - 1
        size = _append(text, bounds[record, 0], last, out, size)
        if len(label):
            while is_space(text[last - 1]):
                last -= 1
            # An empty object takes no comma.
            size = _append(label, 2 * (text[last - 1] == _OPENING), len(label), out, size)
            while numbers[number] != _COMMA:
                out[size] = numbers[number]
                size, number = size + 1, number + 1
            number += 1
        out[size], out[size + 1] = _CLOSING, _LINE_END
        size += 2
    return size
