"""A corpus as a stream: blocks of spaced text for training, or lines for scoring."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from burstlm.base import threads
from burstlm.base.errors import BurstlmError
from burstlm.base.messages import Advance, progress
from burstlm.text.decoding import BLOCK_BYTES, utf8
from burstlm.text.inputs import Source, TextFile, inputs_of
from burstlm.text.layout import laid_out
from burstlm.text.reading import DEFAULT_READING, Reading
from burstlm.text.records import file_records, given_records
from burstlm.text.spaced import DOCUMENT_END, PARAGRAPH_END
from burstlm.text.tokenizer import Tokenizer

__all__ = ["Origin", "RawBlock", "Reading", "Source", "raw_blocks", "read_lines", "spaced_blocks"]

_END = bytes([DOCUMENT_END])


class Origin(NamedTuple):
    """A file, or the documents given in Python, for naming the documents that came from it."""

    name: str
    unit: str
    """"file"; "line" or "record", numbered with the empty ones; or "document", without them."""
    ids: list[Any]
    """Each record's own name, if records have them."""


class RawBlock(NamedTuple):
    """Whole lines of UTF-8, with marks after the documents that end among them."""

    text: bytes
    blank_line: int
    """The mark that a blank line stands for."""
    origins: list[tuple[int, Origin]]
    """Each origin that starts here, after how many of the block's document marks."""

    def spaced(self, tokenizer: Tokenizer) -> bytes:
        return tokenizer.spaced_utf8(laid_out(self.text, self.blank_line, tokenizer.kind == "text"))


def spaced_blocks(
    source: Source, tokenizer: Tokenizer, reading: Reading = DEFAULT_READING
) -> Iterator[bytes]:
    """The corpus as spaced text with its marks, in blocks of whole sentences, on all cores."""
    blocks = raw_blocks(source, tokenizer, reading)
    return threads.stream(lambda block: block.spaced(tokenizer), blocks)


def read_lines(source: Source, reading: Reading = DEFAULT_READING) -> Iterator[list[str]]:
    """Batches of every line, blank or not, or of each record's text. A pipe is never waited on."""
    for part in inputs_of(source, reading):
        if not isinstance(part, TextFile):
            yield from (batch.texts for batch in given_records(part, reading) if batch.texts)
        elif part.format == "text":
            for block in part.blocks(reading.encoding, prompt=True):
                yield block.decode().split("\n")[:-1]
        else:
            batches = file_records(part, reading, prompt=True)
            yield from (batch.texts for batch in batches if batch.texts)


def stored_size(source: Source) -> int | None:
    """The bytes that a corpus takes on disk, if that is quick to tell."""
    listed = isinstance(source, list | tuple)
    paths: Any = source if listed else [source]
    with suppress(TypeError, OSError, ValueError):
        if listed and not all(isinstance(path, Path) for path in paths):
            return None
        if all(Path(path).is_file() for path in paths):
            return sum(Path(path).stat().st_size for path in paths)
    return None


def raw_blocks(source: Source, tokenizer: Tokenizer, reading: Reading) -> Iterator[RawBlock]:
    """The corpus before tokenizing. Small files share a block."""
    with progress("Reading", stored_size(source)) as advance:
        for part in inputs_of(source, reading):
            if isinstance(part, TextFile) and part.format == "text":
                yield from _plain_blocks(part, tokenizer, reading, advance)
            else:
                yield from _record_blocks(part, reading, advance)


def _plain_blocks(
    file: TextFile, tokenizer: Tokenizer, reading: Reading, advance: Advance
) -> Iterator[RawBlock]:
    unit = reading.documents or ("paragraph" if tokenizer.kind == "whitespace" else "file")
    if unit == "record":
        raise BurstlmError(
            f"{file.name} is read as plain text, which has no records. "
            "Give its --format, or another choice of --documents."
        )
    blank_line = DOCUMENT_END if unit == "paragraph" else PARAGRAPH_END
    origins = [(0, Origin(file.name, "document" if unit == "paragraph" else unit, []))]
    for block in file.blocks(reading.encoding, advance):
        yield RawBlock(_by_line(block) if unit == "line" else block, blank_line, origins)
        origins = []
    yield RawBlock(_END, blank_line, origins)


def _record_blocks(
    part: TextFile | Iterator[Any], reading: Reading, advance: Advance
) -> Iterator[RawBlock]:
    unit = reading.documents or "record"
    if isinstance(part, TextFile):
        name, batches = part.name, file_records(part, reading, advance)
    else:
        name, batches = "", given_records(part, reading)
        unit = "record" if unit == "file" else unit
    blank_line = DOCUMENT_END if unit == "paragraph" else PARAGRAPH_END
    origin = Origin(name, unit if unit in ("file", "record") else "document", [])
    origins = [(0, origin)]
    for texts, ids in batches:
        if ids and unit == "record":
            origin.ids.extend(ids)
        block = (b"\n\n" if unit == "file" else b"\n" + _END).join([*map(utf8, texts), b""])
        if len(block) > 512 * BLOCK_BYTES:
            raise BurstlmError(f"{name or 'The corpus'} has a text of over 512 MB. Break it up.")
        yield RawBlock(_by_line(block) if unit == "line" else block, blank_line, origins)
        origins = []
    yield RawBlock(_END, blank_line, origins)


def _by_line(block: bytes) -> bytes:
    return block.replace(b"\n", b"\n" + _END)
