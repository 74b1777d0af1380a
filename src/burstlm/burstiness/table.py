"""Results as named columns, and as CSV, JSON and Parquet files."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, repeat
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Array
from burstlm.base.errors import BurstlmError, import_extra
from burstlm.base.files import PathLike, atomic_write, require_writable

_ROWS_AT_ONCE = 1 << 14
# What a spreadsheet would run. Leading apostrophes match too, so that the escape can be undone.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


class Table(dict[str, Array]):
    """A dict of equally long NumPy columns: pandas, Polars and PyArrow take it as it is."""

    @classmethod
    def of(cls, **columns: Any) -> "Table":
        """From arrays, lists, and single values to repeat. Text is held as Python strings."""
        arrays = np.broadcast_arrays(*map(_column, columns.values()))
        return cls(zip(columns, map(np.ascontiguousarray, arrays), strict=True))

    @classmethod
    def stacked(cls, tables: Sequence["Table"]) -> "Table":
        return cls({name: np.concatenate([table[name] for table in tables]) for name in tables[0]})

    @classmethod
    def labelled(cls, column: str, tables: Mapping[str, "Table"]) -> "Table":
        """Tables stacked, with a first column that says which each row is from."""
        return cls.stacked([cls.of(**{column: name}, **table) for name, table in tables.items()])

    @property
    def height(self) -> int:
        return len(next(iter(self.values()), ()))

    def take(self, rows: Array | slice) -> "Table":
        """The rows picked by a slice, a mask or their numbers."""
        return Table({name: column[rows] for name, column in self.items()})

    def select(self, *names: str) -> "Table":
        return Table({name: self[name] for name in names})

    def top(self, column: str, count: int | None = None, *, lowest: bool = False) -> "Table":
        """The rows with the highest, or lowest, numbers in `column`. Undefined ones come last."""
        numeric = [name for name in self if self[name].dtype != object]
        if column not in numeric:
            raise BurstlmError(f"Cannot sort by {column!r}. Use one of: {', '.join(numeric)}.")
        values = self[column].astype(np.float64)
        return self.take(np.argsort(values if lowest else -values, kind="stable")[:count])

    def row(self, key: Any) -> dict[str, Any]:
        """The first row whose first column holds `key`."""
        for row in self.take(next(iter(self.values())) == key).rows():
            return row
        raise KeyError(key)

    def rows(self) -> Iterator[dict[str, Any]]:
        """Each row as plain Python values, with None for what is undefined."""
        for part in self._parts():
            for values in zip(*map(_plain, part.values()), strict=True):
                yield dict(zip(self, values, strict=True))

    def json(self, keyed: bool = False) -> Iterator[str]:
        """Pieces of a JSON list of rows or, keyed, of an object from first column to the rest."""
        encode = json.JSONEncoder(ensure_ascii=False).encode
        key, *others = self
        yield "{" if keyed else "["
        for number, part in enumerate(self._parts()):
            fields = [
                _spelled(part[name], encode, "null", f"{encode(name)}: ")
                for name in (others if keyed else self)
            ]
            openings = [f"{encode(str(word))}: {{" for word in part[key]] if keyed else repeat("{")
            rows = zip(openings, map(", ".join, zip(*fields, strict=True)), strict=False)
            yield (", " if number else "") + "}, ".join(map("".join, rows)) + "}"
        yield "}" if keyed else "]"

    def save(self, path: PathLike) -> None:
        """Write the table. The extension decides: .csv, .json or .parquet."""
        require_table_path(path)
        with atomic_write(path) as file:
            _WRITERS[Path(path).suffix.lower()](self, file)

    def _parts(self) -> Iterator["Table"]:
        return (self.take(slice(*ends)) for ends in threads.even_ranges(self.height, _ROWS_AT_ONCE))


def require_table_path(path: PathLike) -> None:
    """Refuse a path that `Table.save` could not write, before the table is made."""
    suffix = Path(path).suffix.lower()
    if suffix not in _WRITERS:
        raise BurstlmError(f"{path}: the name of a table must end in .csv, .json or .parquet.")
    if suffix == ".parquet":
        import_extra("pyarrow.parquet", "parquet", "Writing Parquet")
    require_writable(path)


def _column(values: Any) -> Array:
    is_text = isinstance(values, list) and all(isinstance(value, str) for value in values[:1])
    return np.atleast_1d(np.asarray(values, object if is_text or isinstance(values, str) else None))


def _plain(column: Array) -> list[Any]:
    if column.dtype.kind == "f":
        column = np.where(np.isfinite(column), column, np.array(None))
    return column.tolist()


def _spelled(column: Array, quote: Callable[[str], str], null: str, label: str = "") -> list[str]:
    """A column as text. Printing numbers is slow, but rare words share a few, each printed once."""
    if column.dtype == object:
        return [label + quote(text) for text in column]
    distinct, places = np.unique(column, return_inverse=True)
    texts = [label + (null if value is None else repr(value).lower()) for value in _plain(distinct)]
    return np.array(texts, object)[places].tolist()


def _as_text(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _write_csv(table: Table, file: BinaryIO) -> None:
    # Without the byte-order mark, Excel reads UTF-8 as the local code page.
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    writer = csv.writer(text)
    writer.writerow(table)
    for part in table._parts():
        columns = [_spelled(column, _as_text, "") for column in part.values()]
        writer.writerows(zip(*columns, strict=True))
    text.detach()


def _write_json(table: Table, file: BinaryIO) -> None:
    file.writelines(piece.encode() for piece in chain(table.json(), "\n"))


def _write_parquet(table: Table, file: BinaryIO) -> None:
    import pyarrow
    import pyarrow.parquet

    columns = {name: pyarrow.array(column, from_pandas=True) for name, column in table.items()}
    pyarrow.parquet.write_table(pyarrow.table(columns), file)


_WRITERS = {".csv": _write_csv, ".json": _write_json, ".parquet": _write_parquet}
