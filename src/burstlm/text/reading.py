"""The settings that say how files are read."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from burstlm.base.errors import BurstlmError

Unit: TypeAlias = Literal["file", "record", "paragraph", "line"]
Format: TypeAlias = Literal["text", "jsonl", "csv", "tsv", "parquet"]


@dataclass(frozen=True)
class Reading:
    """None is the default of each setting; docs/text.md says what that is."""

    documents: Unit | None = None
    text_field: str | None = None
    encoding: str | None = None
    format: Format | None = None

    def __post_init__(self) -> None:
        for name, choices in ("documents", get_args(Unit)), ("format", get_args(Format)):
            if (value := getattr(self, name)) not in (None, *choices):
                raise BurstlmError(f"{name} is {value!r}. Use one of: {', '.join(choices)}.")
        if not isinstance(self.text_field, str | None):
            raise BurstlmError(f"text_field is {self.text_field!r}. Give a field's name.")
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError, TypeError):
            raise BurstlmError(
                f"There is no encoding {self.encoding!r}. Use one such as utf-8 or cp1252."
            ) from None


DEFAULT_READING = Reading()
