"""Results as named columns."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Array
from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike
from burstlm.burstiness import export

_ROWS_AT_ONCE = 1 << 14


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
        if missing := [name for name in names if name not in self]:
            raise BurstlmError(f"There is no column {missing[0]!r}. Use: {', '.join(self)}.")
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
        for ends in threads.even_ranges(self.height, _ROWS_AT_ONCE):
            for values in zip(*map(_plain, self.take(slice(*ends)).values()), strict=True):
                yield dict(zip(self, values, strict=True))

    def save(self, path: PathLike) -> None:
        """Write the table. The extension decides: .csv, .json or .parquet."""
        export.save(self, path)


def _column(values: Any) -> Array:
    is_text = isinstance(values, list) and all(isinstance(value, str) for value in values[:1])
    return np.atleast_1d(np.asarray(values, object if is_text or isinstance(values, str) else None))


def _plain(column: Array) -> list[Any]:
    if column.dtype.kind == "f":
        column = np.where(np.isfinite(column), column, np.array(None))
    return column.tolist()
