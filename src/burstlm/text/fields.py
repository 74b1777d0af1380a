"""Finding the text in a record."""

from collections.abc import Iterable, Mapping
from typing import Any

from burstlm.base.errors import BurstlmError

USUAL_FIELD, ID_FIELD = "text", "id"


class MissingField(BurstlmError):
    """No record has the field that was asked for."""


class Fields:
    """Takes the text and the id from each of one file's records."""

    def __init__(self, name: str, wanted: str | None) -> None:
        self._name = name
        self.wanted = wanted or USUAL_FIELD
        self.missing = 0
        """How many records had no such field."""
        self.found = False
        self._others: dict[str, None] = {}

    def text(self, record: Any) -> str:
        """Null is empty text. Raises TypeError, saying what it met, for what cannot be text."""
        if type(record) is dict or isinstance(record, Mapping):
            value = record.get(self.wanted, self)
            if value is self:
                value = self._search(record)
            else:
                self.found = True
            return value if type(value) is str else _as_text(value)
        return _as_text(record)

    def require_found(self) -> None:
        """Refuse records of which none so far has had the field."""
        if self.missing and not self.found:
            raise self.not_among(self._others)

    def column_among(self, names: list[str]) -> str:
        """The column of a table that holds the text, directly or within it."""
        column = matching(self.wanted, names) or matching(self.wanted.split(".")[0], names)
        if column is None:
            raise self.not_among(names)
        return column

    def not_among(self, names: Iterable[str]) -> MissingField:
        shown = ", ".join(repr(name[:40]) for name in list(names)[:20]) or "none"
        return MissingField(
            f"{self._name} has no field {self.wanted!r}. "
            f"Name the one that holds the text with --text-field. It has: {shown}."
        )

    def _search(self, record: Mapping[Any, Any]) -> Any:
        """Look again, in any letter case, and along a path such as `article.body`."""
        for path in [self.wanted], self.wanted.split("."):
            value: Any = record
            for step in path:
                key = matching(step, value) if isinstance(value, Mapping) else None
                if key is None:
                    break
                value = value[key]
            else:
                self.found = True
                return value
        self.missing += 1
        if not self.found and len(self._others) < 20:
            self._others.update(dict.fromkeys(map(str, record)))
        return None


def matching(wanted: str, names: Iterable[Any]) -> Any:
    """The name that is `wanted`, or else is but for letter case and space around it, or None."""
    loose = wanted.strip().casefold()
    close = [name for name in names if str(name).strip().casefold() == loose]
    return wanted if wanted in close else next(iter(close), None)


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or type(value).__name__ == "NAType":
        return ""
    if isinstance(value, int | float):
        return str(value) if value == value else ""  # NaN is how pandas writes an empty cell.
    if not isinstance(value, list | tuple):
        raise TypeError(f"the text is of type {type(value).__name__}, not a string")
    if all(isinstance(line, str) for line in value):
        if len(value) > 1 and not any(" " in line or "\n" in line for line in value):
            raise TypeError(
                "a list of single words could be tokens or lines. "
                "Join them into one string, or put a sentence's tokens in a list of their own"
            )
        return "\n".join(value)
    try:
        return "\n".join(line if isinstance(line, str) else " ".join(line) for line in value)
    except TypeError:
        raise TypeError("the text is a list of things that are not strings") from None
