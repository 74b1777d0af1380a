"""What a corpus is made of: files, the files in folders, and documents given in Python."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path
from typing import Any, TypeAlias

from burstlm.base.compression import plain_suffix
from burstlm.base.container import MAGIC
from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike
from burstlm.base.messages import Advance, notify
from burstlm.base.urls import as_path, is_url, location
from burstlm.text.decoding import (
    STANDARD_INPUT,
    byte_chunks,
    decoded,
    marked_encoding,
    name_of,
    open_bytes,
)
from burstlm.text.reading import Format, Reading

Document: TypeAlias = str | Sequence[str] | Sequence[Sequence[str]] | Mapping[str, Any]
Source: TypeAlias = PathLike | Iterable[os.PathLike[str] | Document]

_FORMATS: dict[str, Format] = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".tsv": "tsv",
    ".parquet": "parquet",
}
_HEAD_BYTES = 8192
_ARPA = re.compile(rb"^\\data\\\s+ngram\s+1\s*=", re.MULTILINE)
_OTHER_FILES = {
    MAGIC: "a burstlm model",
    b"mmap lm http://kheafield.com/code": "a KenLM model",
    b"SQLite format 3\0": "a profile or other database",
    b"%PDF-": "a PDF file",
    b"PK\x03\x04": "a ZIP archive or office document",
    b"\xd0\xcf\x11\xe0": "an office document",
    b"{\\rtf1": "a rich text document",
    b"PAR1\x15": "a Parquet file",
}
_TAR_MARK, _TAR_MARK_START = (b"ustar\0", b"ustar  \0"), 257
_REMEDIES = {
    "model": "Check the order of the arguments.",
    "profile": "Check the order of the arguments.",
    "Parquet": "Give --format parquet.",
    "archive": "Unpack an archive and give its folder; save a document as plain text.",
    "": "Save it as plain text.",
}


@dataclass(frozen=True)
class TextFile:
    path: PathLike
    format: Format

    @property
    def name(self) -> str:
        return name_of(self.path)

    def blocks(
        self, encoding: str | None, advance: Advance | None = None, prompt: bool = False
    ) -> Iterator[bytes]:
        """As `utf8_blocks`, but a file that is known not to be text is refused."""
        chunks = byte_chunks(self.path, advance, prompt)
        head = next(chunks, b"")
        if kind := _other_kind(head[:_HEAD_BYTES]):
            remedy = next(text for word, text in _REMEDIES.items() if word in kind)
            raise BurstlmError(f"{self.name} is {kind}, where text was expected. {remedy}")
        return decoded(chain([head], chunks), self.name, encoding)


def inputs_of(source: Source, reading: Reading) -> Iterator[TextFile | Iterator[Any]]:
    """Files, and runs of documents given in Python. Use each run before asking for more."""
    if isinstance(source, str | os.PathLike):
        yield from _files_at(source, reading)
        return
    if not isinstance(source, Iterable) or isinstance(source, bytes | Mapping):
        raise BurstlmError(
            f"A corpus cannot be a {type(source).__name__}. Give a path or a list of texts."
        )
    if hasattr(source, "columns"):
        raise BurstlmError("A table is not a corpus. Give its column of text: table['text'].")
    paths: dict[type, bool] = {}

    def is_path(item: Any) -> bool:
        if type(item) not in paths:
            paths[type(item)] = isinstance(item, os.PathLike | TextFile)
        return paths[type(item)]

    for are_paths, items in groupby(source, is_path):
        if are_paths:
            for path in items:
                yield from _files_at(path, reading)  # type: ignore[arg-type]
        else:
            yield items


def refuse_file_name(text: str, or_folder: bool) -> None:
    """In a list a `str` is text, so a file's name there is most likely a slip."""
    if len(text) > 1024 or "\n" in text:
        return
    exists = os.path.exists if or_folder and text.strip("./\\") else os.path.isfile
    if exists(text):
        raise BurstlmError(
            f"{text!r} is given as text, but is also the name of a file or folder. "
            f"Write Path({text!r}) to read that, or end the text with a line end."
        )


def _files_at(path: PathLike | TextFile, reading: Reading) -> Iterator[TextFile]:
    if isinstance(path, TextFile):
        yield path
    elif os.fspath(path) == STANDARD_INPUT:
        yield TextFile(STANDARD_INPUT, reading.format or _unnamed_format(reading))
    elif not (as_path(path).exists() if is_url(path) else os.path.exists(path)):  # noqa: PTH110
        shown = os.fspath(path)[:200].partition("\n")[0]
        advice = " To give text itself, put it in a list." if isinstance(path, str) else ""
        raise BurstlmError(f"{shown}: there is no such file or folder. Check the path.{advice}")
    elif as_path(path).is_dir():
        yield from _files_in(as_path(path), reading)
    else:
        yield _text_file(as_path(path), reading)


def _text_file(path: Path, reading: Reading) -> TextFile:
    suffix = plain_suffix(path)
    return TextFile(
        location(path),
        reading.format or _FORMATS.get(suffix) or ("text" if suffix else _unnamed_format(reading)),
    )


def _unnamed_format(reading: Reading) -> Format:
    return "jsonl" if reading.text_field else "text"


def _files_in(folder: Path, reading: Reading) -> Iterator[TextFile]:
    skipped: list[Path] = []
    seen = set()

    def walk(parent: Path) -> Iterator[TextFile]:
        if (real := parent.resolve()) in seen:  # A link can lead back to its own folder.
            return
        seen.add(real)
        try:
            listed: Iterable[Any] = parent.iterdir() if is_url(str(parent)) else os.scandir(parent)
            entries = sorted(listed, key=lambda entry: entry.name)
        except OSError as error:
            raise BurstlmError(f"{parent}: {error.strerror}. Check the path.") from error
        for entry in entries:
            path = parent / entry.name
            if entry.name.startswith(".") or entry.name.lower() in ("desktop.ini", "__macosx"):
                skipped.append(path)
            elif entry.is_dir():
                yield from walk(path)
            elif entry.is_file() and _holds_text(file := _text_file(path, reading), reading):
                yield file
            else:
                skipped.append(path)

    yield from walk(folder)
    if skipped:
        names = ", ".join(str(path.relative_to(folder)) for path in skipped[:3])
        more = f" and {len(skipped) - 3:,} more" if len(skipped) > 3 else ""
        notify(f"{folder}: skipped as hidden or not text: {names}{more}.")


def _holds_text(file: TextFile, reading: Reading) -> bool:
    if file.format == "parquet":
        return True
    with open_bytes(file.path) as content:
        head = content.read(_HEAD_BYTES)
    if _other_kind(head):
        return False
    wide = b"\0" in "a".encode(marked_encoding(head) or reading.encoding or "utf-8")
    # Zero bytes in a file that is named as text get an error, since it may be unmarked UTF-16.
    named_text = file.format != "text" or ".txt" in file.name.lower()[-8:]
    return wide or named_text or b"\0" not in head


def _other_kind(head: bytes) -> str | None:
    if b"\\data\\" in head and _ARPA.search(head):
        return "an ARPA model"
    if head.startswith(_TAR_MARK, _TAR_MARK_START):
        return "a tar archive"
    return next((kind for magic, kind in _OTHER_FILES.items() if head.startswith(magic)), None)
