"""Columns as CSV, JSON and Parquet."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeAlias

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Array, Bytes, Indexes, starts_of
from burstlm.base.borrowing import kernel
from burstlm.base.errors import BurstlmError, import_extra
from burstlm.base.files import PathLike, atomic_write, require_writable

Columns: TypeAlias = Mapping[str, Array]

_ROWS_AT_ONCE = 1 << 15
# What a spreadsheet would run. Leading apostrophes match too, so that the escape can be undone.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')  # Some locales split cells at semicolons.
_json_text = json.JSONEncoder(ensure_ascii=False).encode


class _Spelled(NamedTuple):
    """Row i of a column reads `texts[choices[i]]`."""

    texts: list[bytes]
    choices: Indexes


def require_table_path(path: PathLike) -> None:
    """Refuse a path that `save` could not write, before the table is made."""
    suffix = Path(path).suffix.lower()
    if suffix not in _WRITERS:
        raise BurstlmError(f"{path}: the name of a table must end in .csv, .json or .parquet.")
    if suffix == ".parquet":
        import_extra("pyarrow.parquet", "parquet", "Writing Parquet")
    require_writable(path)


def save(columns: Columns, path: PathLike) -> None:
    require_table_path(path)
    with atomic_write(path) as file:
        _WRITERS[Path(path).suffix.lower()](columns, file)


def json_pieces(columns: Columns, keyed: bool = False) -> Iterator[Any]:
    """UTF-8 for a JSON list of rows or, keyed, for an object from first column to the rest."""
    labels = [*(f", {_json_text(name)}: " for name in columns), "}"]
    if keyed:
        labels[:2] = ", ", ": {" + labels[1].removeprefix(", ")
    else:
        labels[0] = ", {" + labels[0].removeprefix(", ")
    yield b"{" if keyed else b"["
    for number, piece in enumerate(_rows(columns, labels, _json_text, b"null")):
        yield piece if number else piece[2:]
    yield b"}" if keyed else b"]"


def _rows(
    columns: Columns, labels: Sequence[str], quote: Callable[[str], str], null: bytes
) -> Iterator[Any]:
    """Blocks of rows, in which each value follows its label and the last label ends the row."""

    def block(ends: tuple[int, int]) -> Any:
        spelled = [_spelled(column[slice(*ends)], quote, null) for column in columns.values()]
        texts = [*(label.encode() for label in labels), *chain(*(each.texts for each in spelled))]
        starts = starts_of(np.fromiter(map(len, texts), np.int64, len(texts)))
        choices = np.array([each.choices for each in spelled], np.int64)
        choices += len(labels) + starts_of(np.array([len(e.texts) for e in spelled]))[:-1, None]
        size = np.diff(starts)[choices].sum() + starts[len(labels)] * choices.shape[1]
        text = np.empty(size, np.uint8)
        _join(np.frombuffer(b"".join(texts), np.uint8), starts, choices, text)
        return text.data

    height = len(next(iter(columns.values())))
    return threads.stream(block, threads.even_ranges(height, _ROWS_AT_ONCE))


def _spelled(column: Array, quote: Callable[[str], str], null: bytes) -> _Spelled:
    """Printing numbers is slow, but rare words share a few, and each is printed once."""
    if column.dtype == object:
        texts = [quote(text).encode(errors="replace") for text in column]
        return _Spelled(texts, np.arange(len(column)))
    runs = np.flatnonzero(np.append(True, column[1:] != column[:-1]))
    distinct, choices = np.unique(column[runs], return_inverse=True)
    texts = json.dumps(distinct.tolist())[1:-1].encode().split(b", ")
    for undefined in np.flatnonzero(~np.isfinite(distinct)):
        texts[undefined] = null
    return _Spelled(texts, np.repeat(choices, np.diff(runs, append=len(column))))


@kernel
def _join(texts: Bytes, starts: Indexes, choices: Indexes, joined: Bytes) -> None:
    """The first texts are the labels, of which there is one more than there are columns."""
    width, height = choices.shape
    size = 0
    for row in range(height):
        for piece in range(2 * width + 1):
            number = choices[piece // 2, row] if piece % 2 else piece // 2
            source, target = texts[starts[number] : starts[number + 1]], joined[size:]
            for place in range(len(source)):
                target[place] = source[place]
            size += len(source)


def _csv_text(cell: str) -> str:
    """As RFC 4180 has it, and never a formula."""
    if _FORMULA.match(cell):
        cell = f"'{cell}"
    return '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell


def _write_csv(columns: Columns, file: BinaryIO) -> None:
    # Without the byte-order mark, Excel reads UTF-8 as the local code page.
    file.write((",".join(map(_csv_text, columns)) + "\r\n").encode("utf-8-sig"))
    file.writelines(_rows(columns, ["", *"," * (len(columns) - 1), "\r\n"], _csv_text, b""))


def _write_json(columns: Columns, file: BinaryIO) -> None:
    file.writelines(chain(json_pieces(columns), [b"\n"]))


def _write_parquet(columns: Columns, file: BinaryIO) -> None:
    import pyarrow
    import pyarrow.parquet

    arrays = {name: pyarrow.array(column, from_pandas=True) for name, column in columns.items()}
    pyarrow.parquet.write_table(pyarrow.table(arrays), file)


_WRITERS = {".csv": _write_csv, ".json": _write_json, ".parquet": _write_parquet}
