"""CSV and TSV files, as spreadsheets and scripts write them."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

from burstlm.base.errors import BurstlmError
from burstlm.text.decoding import LONGEST_LINE, count_lines
from burstlm.text.fields import ID_FIELD, Fields, matching
from burstlm.text.inputs import TextFile

_MOST_TITLE_ROWS = 50
_MOST_ROWS_BELOW_TITLE = 3


class _Header(NamedTuple):
    lines: int
    """How many lines there are up to its end."""
    separator: str
    names: list[str]
    padded: bool
    """Whether a space follows each separator, as when the file is typed."""


def delimited_records(
    blocks: Iterator[bytes], file: TextFile, fields: Fields
) -> Iterator[tuple[list[str], list[Any]]]:
    """Batches of texts and ids. The header is the first row that names the text's column."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    head = b""
    for block in blocks:  # A pipe can give the titles before the header.
        head += block
        if fields.wanted.casefold() in block.decode().casefold() or len(head) > 1 << 16:
            break
    if not head.strip():
        return
    header = _find_header(head, file, fields)
    width = len(header.names)
    column = header.names.index(matching(fields.wanted, header.names))
    id_name = matching(ID_FIELD, header.names)
    id_column = header.names.index(id_name) if id_name else width
    lines_read = 0

    def lines() -> Iterator[str]:
        nonlocal lines_read
        for block in chain([head], blocks):
            lines_read += count_lines(block)
            yield from _lines(block)

    body = islice(lines(), header.lines, None)
    rows = csv.reader(
        body,
        delimiter=header.separator,
        strict=True,
        quoting=_quoting(head, header),
        skipinitialspace=header.padded,
    )
    texts: list[str] = []
    ids: list[Any] = []
    line = header.lines
    try:
        for row in rows:
            if len(row) > width and "".join(row[width:]).strip():
                if width > 1:
                    raise csv.Error(f"{len(row)} cells, where the header has {width}")
                row = [header.separator.join(row)]  # With one column, nothing needs quoting.
            if "".join(row).strip() and row != header.names:
                texts.append(row[column] if column < len(row) else "")
                ids.append(row[id_column] if id_column < min(len(row), width) else None)
            # Passing the batch on before the next block is read keeps a pipe prompt.
            if (line := header.lines + rows.line_num) == lines_read or len(texts) == 1024:
                yield texts, ids
                texts, ids = [], []
    except csv.Error as error:
        cause = str(error).partition(" - ")[0]  # The rest is advice to programmers.
        raise BurstlmError(
            f"{file.name}, line {line + 1}: this row cannot be read: {cause}. Put text with "
            f'{header.separator!r}, " or a line end in double quotes, and write each " in it twice.'
        ) from None


def _lines(block: bytes) -> Iterator[str]:
    return map(bytes.decode, io.BytesIO(block))


def _find_header(head: bytes, file: TextFile, fields: Fields) -> _Header:
    separators = "\t,;|" if file.format == "tsv" else ",;\t|"
    candidates: list[_Header] = []
    naming: list[_Header] = []
    for number, line in enumerate(islice(_lines(head), _MOST_TITLE_ROWS), 1):
        splits = []
        for separator in separators:
            with suppress(csv.Error):
                row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                splits.append(_Header(number, separator, row, f"{separator} " in line))
        splits.sort(key=lambda split: -len(split.names))
        naming += [split for split in splits if matching(fields.wanted, split.names)][:1]
        candidates += splits[:1]
        if naming and (_is_wide(naming[0]) or number >= naming[0].lines + _MOST_ROWS_BELOW_TITLE):
            break
    if naming:  # A title can be the very word "Text", above the true header.
        return next((row for row in naming if _is_wide(row) and not row.padded), naming[0])
    # Titles have one cell, so the first row with more is the likely header.
    rows = [[name for name in candidate.names if name] for candidate in candidates]
    raise fields.not_among(max(rows, key=lambda row: min(len(row), 2), default=[]))


def _is_wide(header: _Header) -> bool:
    return sum(map(bool, header.names)) > 1


def _quoting(head: bytes, header: _Header) -> Any:
    """Spreadsheets quote cells in TSV, and most scripts leave quotation marks as they are."""
    if header.separator != "\t" or b'"' not in head:
        return csv.QUOTE_MINIMAL
    lines = list(islice(_lines(head), header.lines, None))
    if all(line.count("\t") == len(header.names) - 1 for line in lines if line.strip()):
        try:
            rows = list(csv.reader(lines, delimiter="\t", strict=True))
        except csv.Error:
            return csv.QUOTE_NONE
        if len(rows) != len(lines) and len(header.names) > 1:
            return csv.QUOTE_NONE
    return csv.QUOTE_MINIMAL
